import pytest
from playwright.sync_api import sync_playwright

from tests.driving import CHROMIUM, CHROMIUM_FLAGS, Server, Tab


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("home"))
    yield running
    running.kill()
    assert "Traceback" not in "".join(running.log), "".join(running.log)


@pytest.fixture
def tab(browser, server):
    """Fails the test on any console error or outside request."""
    opened = Tab(browser, server)
    yield opened
    opened.close()
    assert opened.complaints == []
