"""Data: how the file was read."""

from typing import Any

from rulee_garvis.dashboard.components.controls import page_head
from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.study.desk import Desk


def tally(desk: Desk) -> str:
    return "" if desk.contents.baskets is None else f"{len(desk.contents.baskets):,}"


def layout(desk: Desk) -> list[Any]:
    return [page_head("Data", "Check how the file was read.")]


def wire(ui: Wiring) -> None:
    pass
