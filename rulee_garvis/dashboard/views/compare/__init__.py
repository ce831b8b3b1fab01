"""Compare."""

from typing import Any

from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.study.desk import Desk


def tally(desk: Desk) -> str:
    return ""


def layout(desk: Desk) -> list[Any]:
    return []


def wire(ui: Wiring) -> None:
    pass
