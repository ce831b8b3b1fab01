"""Retakes the tutorial's pictures: ``python -m docs.take_screenshots``, from the checkout's root."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.driving import CHROMIUM, CHROMIUM_FLAGS, Server, Tab
from tests.garvis_walk import walk

IMAGES = Path(__file__).parent / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = Server(home)
        try:
            tab = Tab(playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS), server)

            def picture(name: str) -> None:
                tab.page.mouse.move(0, 0)
                tab.settle()
                tab.page.evaluate("document.getElementById('toast').textContent = ''")
                tab.page.screenshot(path=IMAGES / f"{name}.png")

            walk(tab, picture)
            tab.open_sample("Adult")
            tab.step("Clusters")
            picture("clusters")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
