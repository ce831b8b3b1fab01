"""Pictures of any selection of rules."""

from typing import Any

from rulee_garvis.dashboard.wiring import Wiring


def opener(scope_store: str) -> Any:
    return None


def dialog() -> list[Any]:
    return []


def wire(ui: Wiring) -> None:
    pass
