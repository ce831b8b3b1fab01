"""Applying the rules to a basket."""

from typing import Any

from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.study.desk import Desk


def layout(desk: Desk) -> list[Any]:
    return []


def wire(ui: Wiring) -> None:
    pass
