"""Rules laid out as groups of left sides against right sides (Hahsler and Karpienko's grouped matrix)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.counting import distinct_rows
from rulee_garvis.engine.ragged import Ragged

MAX_ROWS = 20
MAX_COLUMNS = 20
_BEST_COLUMNS = 8  # go to the right sides of the best rules, however rare
_MOST_FITTED = 5_000  # left sides that place the groups' centres; the rest join the nearest


@dataclass(frozen=True, eq=False)
class GroupedMatrix:
    """Rule ``places[i]`` lies in row ``rows[i]`` and column ``columns[i]``. Rules keep their order."""

    places: IntArray
    rows: IntArray
    columns: IntArray
    lhs: Ragged  # of each rule in ``places``
    n_left_sides: IntArray  # in each row
    n_right_sides: int  # of all the rules, also those that were left out

    def in_row(self, row: int, column: int | None = None) -> IntArray:
        return np.asarray(self.places[(self.rows == row) & (column is None or self.columns == column)])

    def in_column(self, column: int) -> IntArray:
        return np.asarray(self.places[self.columns == column])

    def medians(self, values: FloatArray) -> pd.DataFrame:
        """For each cell that has rules: row, column, size, and the median of their defined ``values``."""
        cells = pd.DataFrame({"row": self.rows, "column": self.columns, "value": values[self.places]})
        return cells.groupby(["row", "column"])["value"].agg(["size", "median"]).reset_index()

    def typical_nodes(self, row: int) -> IntArray:
        """The nodes of a row's left sides, from the one that most sets it apart from the other rows."""
        overall = np.bincount(self.lhs.values)
        mine = self.rows == row
        here = np.bincount(self.lhs.values[mine[self.lhs.owners]], minlength=len(overall))
        order = np.lexsort((-here, overall * mine.mean() - here))
        return order[here[order] > 0]


def grouped_matrix(lhs: Ragged, rhs: Ragged) -> GroupedMatrix:
    """Lay out at least one rule, given best first. Rows and columns come in the order of their best rules.

    The columns are the best and the commonest right sides. Left sides that lead to the same ones, about as
    well, share a row. "As well" is by rank, so infinite and undefined values need no care.
    """
    right_sides, _ = distinct_rows(rhs)
    sizes = np.bincount(right_sides)
    wanted = np.concatenate([np.arange(_BEST_COLUMNS), np.argsort(-sizes, kind="stable")[:MAX_COLUMNS]])
    places = np.flatnonzero(np.isin(right_sides, pd.unique(wanted)[:MAX_COLUMNS]))
    columns, lhs = pd.factorize(right_sides[places])[0], lhs.take(places)
    left_sides, firsts = distinct_rows(lhs)
    profiles = np.zeros((len(firsts), columns.max() + 1))
    profiles[left_sides, columns] = np.linspace(1, 0.5, len(places))  # no rule at all is 0
    rows = pd.factorize(_groups(profiles)[left_sides])[0]
    return GroupedMatrix(places, rows, columns, lhs, np.bincount(rows[firsts]), len(sizes))


def _groups(profiles: FloatArray) -> IntArray:
    """K-means from evenly spaced starts, so the same rules always give the same picture."""
    from scipy.cluster.vq import kmeans, vq

    if len(profiles) <= MAX_ROWS:
        return np.arange(len(profiles))
    fitted = profiles[:: -(-len(profiles) // _MOST_FITTED)]
    centres, _ = kmeans(fitted, fitted[np.linspace(0, len(fitted) - 1, MAX_ROWS).astype(int)])
    return np.asarray(vq(profiles, centres)[0])
