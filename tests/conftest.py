import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,  # a kernel's first call compiles it
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside_data():
    """The folder that holds ``public/`` and ``rules/``: real files that the project does not ship."""
    folder = os.environ.get("RULEE_GARVIS_DATA")
    if not folder:
        pytest.skip("set RULEE_GARVIS_DATA to the folder that holds public/ and rules/")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure. {report.longrepr[-1]}"
    return report
