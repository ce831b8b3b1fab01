"""Turn thousands of association rules into the few worth acting on.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.progress import Progress

if TYPE_CHECKING:
    from rulee_garvis.api.baskets import Baskets, read_baskets, read_taxonomy
    from rulee_garvis.api.clusters import Clusters, parcom, parcom_suggest, parcom_sweep
    from rulee_garvis.api.questions import (
        Evidence,
        compare,
        evidence,
        groupings,
        related,
        subjective,
        suggest,
    )
    from rulee_garvis.api.rules import Rules, generalize, mine, read_rules
    from rulee_garvis.dashboard.figures.standalone import plot_matrix, plot_parallel

__all__ = [
    "Baskets",
    "CancelledError",
    "Clusters",
    "Evidence",
    "InputError",
    "Progress",
    "Rules",
    "compare",
    "evidence",
    "generalize",
    "groupings",
    "mine",
    "parcom",
    "parcom_suggest",
    "parcom_sweep",
    "plot_matrix",
    "plot_parallel",
    "read_baskets",
    "read_rules",
    "read_taxonomy",
    "related",
    "subjective",
    "suggest",
]

# The module that holds each name.
_MODULES = {
    **dict.fromkeys(["Baskets", "read_baskets", "read_taxonomy"], "api.baskets"),
    **dict.fromkeys(["Clusters", "parcom", "parcom_suggest", "parcom_sweep"], "api.clusters"),
    **dict.fromkeys(
        ["Evidence", "compare", "evidence", "groupings", "related", "subjective", "suggest"], "api.questions"
    ),
    **dict.fromkeys(["Rules", "generalize", "mine", "read_rules"], "api.rules"),
    **dict.fromkeys(["plot_matrix", "plot_parallel"], "dashboard.figures.standalone"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
