"""Rules as tables in a terminal. Users' names go in as ``Text``, which Rich never reads as markup."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rulee_garvis.cli.terminal import harmless
from rulee_garvis.dashboard.words import counted, number
from rulee_garvis.engine.frames import value_columns
from rulee_garvis.engine.rules import RuleSet

if TYPE_CHECKING:
    from rulee_garvis.engine.parcom import Clusters

MEASURES = ("support", "confidence", "lift")
_RULES = 25
_RULES_A_CLUSTER = 8
_FOR_ALL = "For all of them, give -o FILE or use a pipe."


def print_rules(rules: RuleSet, measures: Sequence[str], limit: int | None) -> None:
    console, shown = Console(), min(len(rules), limit or _RULES)
    if shown:
        console.print(_table(rules.take(np.arange(shown)), measures))
    if shown < len(rules):
        console.print(Text(f"{shown:,} of {len(rules):,} rules. {_FOR_ALL}", "dim"))


def print_clusters(found: "Clusters", measures: Sequence[str]) -> None:
    console = Console()
    for cluster in found.shown.tolist():
        rows = found.rows_of(cluster)
        label = harmless(", ".join(node.name for node in found.label_items(cluster)))
        best, top = rows[:_RULES_A_CLUSTER], np.isin(rows, found.top_rows).sum()
        size = f"{counted(len(rows), 'rule')}, {top} of the top {len(found.top_rows)}"
        cut = f"; the best {len(best)} follow" if len(best) < len(rows) else ""
        console.print(Text.assemble("\n", (f"Cluster {cluster}: {label}", "bold"), f" ({size}{cut})"))
        console.print(_table(found.rules.take(best), measures))
    if found.reduction or found.sizes.max() > _RULES_A_CLUSTER:
        console.print(Text(f"\nThere are {len(found.rules):,} rules. {_FOR_ALL}", "dim"))


def _table(rules: RuleSet, measures: Sequence[str]) -> Table:
    columns = value_columns(rules, measures, None)
    for name in {"lhs_count", "rhs_count"}.difference(measures):
        del columns[name]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("rule", overflow="fold")
    for name in columns:
        table.add_column(Text(name), justify="right", no_wrap=True)
    for row in range(len(rules)):
        figures = (number(float(column[row]), name) for name, column in columns.items())
        table.add_row(Text(harmless(str(rules.rule(row)))), *figures)
    return table
