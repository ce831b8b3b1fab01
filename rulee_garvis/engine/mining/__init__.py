"""Finding association rules in baskets. ``miner`` shows the steps."""

from typing import TYPE_CHECKING, Any

from rulee_garvis.engine.mining.settings import MiningSettings

if TYPE_CHECKING:
    from rulee_garvis.engine.mining.miner import mine
else:

    def __getattr__(name: str) -> Any:
        # Imported on first use, so that the settings load without Numba.
        if name != "mine":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rulee_garvis.engine.mining.miner import mine

        return mine


__all__ = ["MiningSettings", "mine"]
