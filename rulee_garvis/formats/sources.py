"""What every format is read into: rows of cells, with no meaning given to them yet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.formats.columns import Column, as_text
from rulee_garvis.formats.findings import Findings

HEAD_ROWS = 200


class Cells(NamedTuple):
    """Rows of uneven length: how many cells each has, and all the cells, row after row."""

    lengths: IntArray
    values: Column

    @property
    def rows(self) -> IntArray:
        """The row of each cell."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @property
    def starts(self) -> IntArray:
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    def column(self, position: int) -> Column:
        """Each row's cell at ``position``, blank where the row is too short."""
        padded = Column.concatenate([self.values, Column.of_values([""])])
        return padded.take(np.where(self.lengths > position, self.starts + position, -1))


class Source(ABC):
    """A file or table that has been opened, of which only the head need have been read."""

    header: bool | None = None  # whether the first row names the columns, where the format says so
    lists_baskets = False  # whether the format says that each row is a basket

    def __init__(self, name: str) -> None:
        self.name = name
        self.settled: dict[str, Any] = {}  # the options that opening it decided, such as its separator
        self.sheets: tuple[str, ...] = ()
        self.item_names: dict[str, str] = {}  # by code, where the file has a legend
        self.findings = Findings()

    @property
    @abstractmethod
    def head(self) -> list[list[str]]:
        """The first rows, with any title and header."""

    @abstractmethod
    def columns(self, skip: int, width: int) -> list[Column]:
        """All but the first ``skip`` rows, as at least ``width`` columns."""

    @abstractmethod
    def cells(self, skip: int) -> Cells:
        """All but the first ``skip`` rows, however long each is."""


class RowSource(Source):
    """Rows of Python objects."""

    def __init__(self, name: str, rows: Sequence[Sequence[Any]]) -> None:
        super().__init__(name)
        self._rows = rows

    @cached_property
    def head(self) -> list[list[str]]:
        return [[as_text(cell) for cell in row] for row in self._rows[:HEAD_ROWS]]

    def columns(self, skip: int, width: int) -> list[Column]:
        return columns_of_rows(self._rows[skip:], width)

    def cells(self, skip: int) -> Cells:
        return cells_of_rows(self._rows[skip:])


class ColumnSource(Source):
    """Named columns. ``load(n)`` gives at least their first ``n`` rows, and ``load(None)`` all."""

    header = True

    def __init__(self, name: str, names: Sequence[str], load: Callable[[int | None], list[Column]]) -> None:
        super().__init__(name)
        self._names = list(names)
        self._load = load

    @cached_property
    def head(self) -> list[list[str]]:
        columns = [column.cells(slice(HEAD_ROWS)) for column in self._load(HEAD_ROWS)]
        return [self._names, *map(list, zip(*columns, strict=True))]

    def columns(self, skip: int, width: int) -> list[Column]:
        columns = self._load(None)
        return columns if skip <= 1 else [column.take(slice(skip - 1, None)) for column in columns]

    def cells(self, skip: int) -> Cells:
        columns = self.columns(skip, 0)
        stacked = Column.concatenate(columns)
        by_row = stacked.codes.reshape(len(columns), -1).T.ravel()
        return Cells(np.full(len(columns[0]), len(columns)), Column(by_row, stacked.labels, stacked.respaced))


def columns_of_rows(rows: Sequence[Sequence[Any]], width: int) -> list[Column]:
    columns = [Column.of_values(cells) for cells in zip_longest(*rows)]
    return columns + [Column.of_values([None] * len(rows))] * (width - len(columns))


def cells_of_rows(rows: Sequence[Sequence[Any]]) -> Cells:
    return Cells(np.fromiter(map(len, rows), np.int64), Column.of_values(chain.from_iterable(rows)))


def join_cells(parts: Sequence[Cells]) -> Cells:
    lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
    return Cells(lengths, Column.concatenate([part.values for part in parts]))


def columns_in_batches(rows: Iterator[Sequence[Any]], width: int = 0) -> list[Column]:
    """As ``columns_of_rows``, without holding every row as Python objects at once."""
    batches = []
    while batch := list(islice(rows, 50_000)):
        batches.append(columns_of_rows(batch, max(width, 1)))
        width = len(batches[-1])
    for columns in batches:
        columns += [Column.of_values([None] * len(columns[0]))] * (width - len(columns))
    return [Column.concatenate([columns[position] for columns in batches]) for position in range(width)]
