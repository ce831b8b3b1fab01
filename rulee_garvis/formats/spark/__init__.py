"""Mining order lines that live in Spark. Importing this package does not import Spark.

``lines`` makes the baskets, ``growth`` has MLlib count their itemsets, and the engine does the rest.
"""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.taxonomy import TaxonomyData, read_taxonomy

__all__ = ["SparkRules", "is_spark_frame", "mine_parquet", "mine_spark"]


class SparkRules(RuleSet):
    """Rules without baskets."""

    notes: tuple[str, ...] = ()  # what was dropped or merged


def is_spark_frame(value: object) -> bool:
    return any(
        kind.__name__ == "DataFrame" and kind.__module__.startswith("pyspark.sql.")
        for kind in type(value).__mro__
    )


def mine_spark(
    frame: Any,
    settings: MiningSettings,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    taxonomy: TaxonomyData | None = None,
    progress: Progress | None = None,
) -> SparkRules:
    """Mine a Spark DataFrame with one row an order line. ``basket`` and ``item`` must be given."""
    _check_request(settings, basket, item, taxonomy)
    if not is_spark_frame(frame):
        raise InputError(f"Mining on Spark takes a Spark DataFrame, not a {type(frame).__name__}.")
    if ".connect." in type(frame).__module__ or frame.isStreaming:
        raise InputError(
            "A streaming or Spark Connect DataFrame cannot be mined. Write the lines as Parquet, "
            "and read them in a classic Spark session."
        )
    from rulee_garvis.formats.spark.growth import mine_lines

    options = ReadOptions(basket=basket, item=item, quantity=quantity)  # type: ignore[arg-type]
    hierarchy = None if taxonomy is None else read_taxonomy(taxonomy)
    return mine_lines(frame, settings, options, hierarchy, progress or Progress())


def mine_parquet(
    folder: str | os.PathLike[str],
    master: str,
    settings: MiningSettings,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    taxonomy: TaxonomyData | None = None,
    progress: Progress | None = None,
) -> SparkRules:
    """Start a session on ``master``, mine the Parquet files at a path or URL, and stop the session."""
    _check_request(settings, basket, item, taxonomy)
    from rulee_garvis.formats.spark.session import own_session, watched

    hierarchy = None if taxonomy is None else read_taxonomy(taxonomy)
    progress = progress or Progress()
    progress.report("Starting Spark")
    with own_session(master) as session:
        frame = watched(
            session, lambda: session.read.parquet(os.fspath(folder)), progress, "Finding the files"
        )
        return mine_spark(
            frame,
            settings,
            basket=basket,
            item=item,
            quantity=quantity,
            taxonomy=hierarchy,
            progress=progress,
        )


def _check_request(settings: MiningSettings, basket: object, item: object, taxonomy: object) -> None:
    """Refuse what can be refused before Spark does any work."""
    from rulee_garvis.engine.mining.choices import check_levels  # loads Numba

    if find_spec("pyspark") is None:
        raise InputError(
            "Mining on Spark needs the spark extra and Java 17 or later. "
            'In the checkout of RulEE-GARVis, run: pip install ".[spark]"'
        )
    if not basket or not item:
        raise InputError("Mining on Spark does not guess the columns. Set both basket and item.")
    check_levels(settings, taxonomy is not None)
