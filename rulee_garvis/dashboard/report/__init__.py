"""The report."""

from typing import Any

from rulee_garvis.dashboard.wiring import Wiring


def download_button() -> Any:
    return None


def wire(ui: Wiring) -> None:
    pass
