"""The commands that make rules. They load the engine only once their options are parsed."""

import atexit
import gc
from typing import Annotated, Any

import typer

from rulee_garvis.cli import options, terminal
from rulee_garvis.cli.options import (
    CLUSTERING,
    FILTERING,
    GENERALIZING,
    MINING,
    ORDER,
    OUTPUT,
    READING,
    SOURCES,
)

# Text, since a path would lose a slash of the URL that Spark may be given.
File = Annotated[
    str, typer.Argument(metavar="FILE", help="Baskets, or rules from arules, mlxtend, PMML, Spark or -o.")
]


@options.taking(MINING, GENERALIZING, FILTERING, ORDER, OUTPUT, SOURCES, READING)
def mine(file: File, **given: Any) -> None:
    """Find the rules in a basket file, or convert a rule file.

    Without -o, a terminal gets a table and a pipe gets CSV.
    """
    _collect_garbage_rarely()
    from rulee_garvis.cli.output import Output
    from rulee_garvis.cli.pipeline import Pipeline

    output = Output(file, given)
    with terminal.watched(output.quiet) as progress:
        pipeline = Pipeline(file, given, progress, output.note)
        rules = pipeline.in_order(pipeline.rules(), by_default=output.is_table)
    if output.is_table:
        from rulee_garvis.cli import tables

        tables.print_rules(rules, output.columns(tables.MEASURES, given["sort"]), given["top"])
    else:
        output.deliver(rules, ranked_by=given["sort"])


@options.taking(CLUSTERING, MINING, GENERALIZING, FILTERING, OUTPUT, SOURCES, READING)
def cluster(file: File, **given: Any) -> None:
    """Mine or import rules, and find the few clusters worth reading.

    Without -o, a terminal gets a table and a pipe gets CSV.
    """
    _collect_garbage_rarely()
    from rulee_garvis.cli.clustering import Clustering
    from rulee_garvis.cli.output import Output
    from rulee_garvis.cli.pipeline import Pipeline

    output, clustering = Output(file, given), Clustering(given)
    with terminal.watched(output.quiet) as progress:
        found = clustering.run(Pipeline(file, given, progress, output.note).rules(), progress)
    output.note(clustering.describe(found))
    if output.is_table:
        from rulee_garvis.cli import tables

        tables.print_clusters(found, output.columns(tables.MEASURES, found.settings.measure))
    else:
        output.deliver(*clustering.listing(found), ranked_by=found.settings.measure)


def _collect_garbage_rarely() -> None:
    """A small job is mostly imports, whose objects the collector would walk many times and again at exit."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
