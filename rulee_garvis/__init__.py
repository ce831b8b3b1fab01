"""Turn thousands of association rules into the few worth acting on.

Names load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.progress import Progress

if TYPE_CHECKING:
    from rulee_garvis.api import Rules, generalize, mine, read_rules, subjective
    from rulee_garvis.engine.baskets import Baskets
    from rulee_garvis.engine.parcom import Clusters, parcom, parcom_suggest, parcom_sweep
    from rulee_garvis.formats import read_baskets, read_taxonomy

__all__ = [
    "Baskets",
    "CancelledError",
    "Clusters",
    "InputError",
    "Progress",
    "Rules",
    "generalize",
    "mine",
    "parcom",
    "parcom_suggest",
    "parcom_sweep",
    "read_baskets",
    "read_rules",
    "read_taxonomy",
    "subjective",
]

# Every other name is in ``api``.
_MODULES = {
    **dict.fromkeys(["Clusters", "parcom", "parcom_suggest", "parcom_sweep"], "engine.parcom"),
    **dict.fromkeys(["read_baskets", "read_taxonomy"], "formats"),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
