"""Rows of ids of uneven length, held in two flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse

from rulee_garvis.engine.arrays import BoolArray, IntArray


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row ``i`` is ``values[offsets[i]:offsets[i + 1]]``, in ascending order and without repeats.

    Offsets are always int64 and values int32, so each kernel is compiled once.
    """

    offsets: IntArray
    values: IntArray

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", np.require(self.offsets, np.int64, ("C", "A", "W")))
        object.__setattr__(self, "values", np.require(self.values, np.int32, ("C", "A", "W")))

    @classmethod
    def from_lengths(cls, lengths: IntArray, values: IntArray) -> Self:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(offsets, values)

    @classmethod
    def from_lists(cls, rows: Iterable[Iterable[int]]) -> Self:
        tidy = [sorted(set(row)) for row in rows]
        lengths = np.fromiter(map(len, tidy), np.int64, len(tidy))
        return cls.from_lengths(lengths, np.fromiter(chain.from_iterable(tidy), np.int32))

    @classmethod
    def from_pairs(cls, rows: IntArray, values: IntArray, n_rows: int) -> Self:
        """Put ``values[i]`` in row ``rows[i]``. Pairs may come in any order, and may repeat."""
        shape = (n_rows, int(values.max(initial=0)) + 1)
        return cls.from_matrix(sparse.coo_array((np.ones(len(rows), bool), (rows, values)), shape=shape))

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """The columns of the stored cells in each row of a SciPy sparse array."""
        compressed = matrix.tocsr()
        compressed.sum_duplicates()
        return cls(compressed.indptr, compressed.indices)

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls.from_lengths(lengths, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> IntArray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[IntArray]:
        return (self[row] for row in range(len(self)))

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def owners(self) -> IntArray:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def positions(self, rows: IntArray) -> IntArray:
        """Where the values of ``rows`` lie in ``values``, row after row."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return np.asarray(shifts + np.arange(len(shifts)))

    def take(self, rows: IntArray) -> Self:
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        return self.from_lengths(lengths, self.values[self.positions(rows)])

    def count_of(self, wanted: BoolArray) -> IntArray:
        """How many of each row's values are marked in ``wanted``, a mask over the ids."""
        running = np.zeros(len(self.values) + 1, np.int32)
        np.cumsum(wanted[self.values], out=running[1:])
        return np.diff(running[self.offsets])

    def to_matrix(self, n_columns: int) -> Any:
        """A boolean SciPy CSR array with a cell for each value."""
        cells = np.ones(len(self.values), bool)
        offsets = self.offsets.astype(np.int32) if len(cells) < 2**31 else self.offsets
        return sparse.csr_array((cells, self.values, offsets), shape=(len(self), n_columns))

    def transpose(self, n_columns: int) -> Self:
        """For each id, the rows that hold it."""
        return self.from_matrix(self.to_matrix(n_columns).T)

    def union(self, other: "Ragged") -> Self:
        """Row by row, the values of both."""
        width = int(max(self.values.max(initial=0), other.values.max(initial=0))) + 1
        return self.from_matrix(self.to_matrix(width) + other.to_matrix(width))

    def through(self, mapping: "Ragged") -> Self:
        """Replace each value ``v`` by all the values in ``mapping[v]``."""
        width = int(mapping.values.max(initial=0)) + 1
        return self.from_matrix(self.to_matrix(len(mapping)) @ mapping.to_matrix(width))
