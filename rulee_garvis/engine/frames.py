"""Rules as pandas DataFrames and Arrow columns."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import MEASURES, available, resolve, values
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet

MeasureNames = str | Iterable[str] | None
ExtraColumns = Mapping[str, Any] | None

_COUNTS = ("count", "lhs_count", "rhs_count")
_MLXTEND_MEASURES = (
    *("antecedent support", "consequent support", "support", "confidence", "lift", "leverage"),
    *("conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"),
)


def to_frame(rules: RuleSet, measures: MeasureNames = None, extra: ExtraColumns = None) -> pd.DataFrame:
    """One row a rule: its sides as tuples of names, its three counts, ``measures`` and ``extra``.

    ``measures`` is None for the common ones, "all", or names and aliases, which head their columns as given.
    """
    sides = {"lhs": _collect(tuple, rules.lhs, rules.nodes), "rhs": _collect(tuple, rules.rhs, rules.nodes)}
    return pd.DataFrame(sides | value_columns(rules, measures, extra))


def to_mlxtend(rules: RuleSet) -> pd.DataFrame:
    """The columns of mlxtend's ``association_rules``, with frozensets for sides."""
    frame = pd.DataFrame(
        {
            "antecedents": _collect(frozenset, rules.lhs, rules.nodes),
            "consequents": _collect(frozenset, rules.rhs, rules.nodes),
            **{name: values(rules, name) for name in _MLXTEND_MEASURES},
        }
    )
    frame.insert(list(frame).index("leverage"), "representativity", 1.0)  # no basket has unknown items
    return frame


def name_lists(side: Ragged, nodes: Nodes) -> pa.Array:
    """Each row's names as an Arrow list."""
    # A dictionary would spare the copy, but DuckDB 2.0's list_has_any and list_has_all misread one.
    names = pa.array(nodes.names, pa.large_string()).take(side.values)
    return pa.ListArray.from_arrays(pa.array(side.offsets, pa.int32()), names)


def measure_column(rules: RuleSet, name: str) -> NDArray[Any]:
    """A measure's values, as whole numbers if that is what they are."""
    column = values(rules, name)
    return column.astype(np.int64) if resolve(name).is_integer else column


def value_columns(rules: RuleSet, measures: MeasureNames, extra: ExtraColumns) -> dict[str, Any]:
    """Every column of ``to_frame`` but the two sides."""
    # A Series would be matched to the rules by its index, not by position.
    given = {
        name: column.array if isinstance(column, pd.Series) else column
        for name, column in (extra or {}).items()
    }
    for name, column in given.items():
        if name in ("lhs", "rhs", *_COUNTS):
            raise InputError(f"Every table of rules has a column {name!r}. Give yours another name.")
        if len(column) != len(rules):
            raise InputError(
                f"The column {name!r} has {len(column):,} values for {len(rules):,} rules. Give one a rule."
            )
    names = dict.fromkeys([*_COUNTS, *_measure_names(rules, measures), *given])
    return {name: given[name] if name in given else measure_column(rules, name) for name in names}


def _measure_names(rules: RuleSet, measures: MeasureNames) -> list[str]:
    if measures is None:
        return [name for name, measure in MEASURES.items() if measure.group == "common"]
    names = [measures] if isinstance(measures, str) else list(measures)
    return [measure.name for measure in available(rules)] if names == ["all"] else names


def _collect(kind: type, side: Ragged, nodes: Nodes) -> NDArray[np.object_]:
    names = np.array(nodes.names, object)[side.values].tolist()
    rows = (kind(names[start:end]) for start, end in pairwise(side.offsets.tolist()))
    return np.fromiter(rows, object, len(side))
