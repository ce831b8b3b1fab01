"""Columns of text, held as codes so that each distinct value is looked at only once."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import fold
from rulee_garvis.formats.findings import some

# A cell that holds a list is stored as its members, each followed by this control character.
LIST_MARK = "\x01"
# Spaces of every kind, and the invisible characters that exports leave round a value.
PADDING = "\x00\u200b\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True, eq=False)
class Column:
    """Row ``i`` holds ``labels[codes[i]]``. Labels are distinct and trimmed, and a missing value is ""."""

    codes: IntArray
    labels: Any  # an Arrow array of strings
    respaced: tuple[str, ...] = ()  # labels that the file also spelled with stray spaces

    @classmethod
    def of_labels(cls, codes: IntArray, labels: Any, *, distinct: bool = False) -> Self:
        """From labels that may have stray spaces and, unless ``distinct``, repeats."""
        trimmed = pc.utf8_trim(labels, PADDING)
        untouched = trimmed.equals(labels)
        if distinct and untouched:
            return cls(codes, labels)
        encoded = trimmed.dictionary_encode()
        merged = encoded.indices.to_numpy()
        respaced = np.flatnonzero(np.bincount(merged[: 0 if untouched else None]) > 1)
        names = encoded.dictionary.take(pa.array(respaced, pa.int64())).to_pylist()
        if len(encoded.dictionary) < len(labels):
            codes = merged[codes]
        return cls(codes, encoded.dictionary, tuple(filter(None, names)))

    @classmethod
    def of_texts(cls, codes: IntArray, texts: Sequence[str]) -> Self:
        return cls.of_labels(codes, pa.array(texts, pa.string()))

    @classmethod
    def of_values(cls, values: Iterable[Any]) -> Self:
        """From Python objects of any type."""
        cells = np.fromiter(values, object)
        try:
            codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        except TypeError:  # lists cannot be hashed
            codes, distinct = pd.factorize(np.fromiter(map(as_text, cells), object))
        return cls.of_texts(codes.astype(np.int32), [as_text(value) for value in distinct])

    @classmethod
    def of_arrow(cls, values: Any) -> Self:
        """From a chunked Arrow array of any type."""
        if not len(values) or pa.types.is_nested(values.type) or pa.types.is_null(values.type):
            return cls.of_values(value for chunk in values.chunks for value in chunk.to_pylist())
        encoded = values.dictionary_encode().combine_chunks()
        labels, indices = encoded.dictionary, encoded.indices.cast(pa.int32())
        distinct = labels.type in (pa.string(), pa.large_string()) or pa.types.is_integer(labels.type)
        labels = _as_texts(labels)
        if indices.null_count:
            if (blank := labels.index("").as_py()) < 0:
                blank, labels = len(labels), pa.concat_arrays([labels, pa.array([""])])
            indices = indices.fill_null(blank)
        narrowest = np.min_scalar_type(-len(labels) - 1)  # a wide matrix takes a byte a cell
        return cls.of_labels(indices.to_numpy().astype(narrowest, copy=False), labels, distinct=distinct)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        labels = pa.chunked_array([part.labels for part in parts], pa.string())
        encoded = labels.dictionary_encode().combine_chunks()
        merged = np.split(encoded.indices.to_numpy(), np.cumsum([len(part.labels) for part in parts]))
        codes = [new[part.codes] for new, part in zip(merged, parts, strict=False)]
        respaced = dict.fromkeys(label for part in parts for label in part.respaced)
        return cls(np.concatenate([np.empty(0, np.int32), *codes]), encoded.dictionary, tuple(respaced))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.labels.to_pylist())

    @cached_property
    def counts(self) -> IntArray:
        """The number of rows with each label."""
        counts = np.zeros(len(self.labels), np.int64)
        np.add.at(counts, self.codes, 1)  # bincount would first copy the codes to 64 bits
        return counts

    @cached_property
    def blank(self) -> int:
        """The code of a missing value, or -1."""
        return self.code_of("")

    @property
    def n_values(self) -> int:
        return len(self.labels) - (self.blank >= 0)

    @property
    def filled(self) -> BoolArray:
        return np.asarray(self.codes != self.blank)

    def code_of(self, text: str) -> int:
        return int(self.labels.index(text).as_py())

    def examples(self, limit: int = 200) -> list[str]:
        """The first distinct values."""
        return [text for text in self.labels[:limit].to_pylist() if text]

    def cells(self, rows: IntArray | slice) -> list[str]:
        return list(self.labels.take(self.codes[rows]).to_pylist())

    def blanked(self, *unwanted: str) -> Self:
        """With ``unwanted`` as missing values."""
        found = self.is_in(filter(None, unwanted))
        return self.of_labels(self.codes, pc.if_else(found, "", self.labels)) if found.any() else self

    def as_typed(self) -> Self:
        """Without the ".0" that pandas puts after a code, or the ="007" that keeps Excel from its zeros."""
        if not any(pc.any(pc.ends_with(self.labels, end)).as_py() for end in (".0", '"')):
            return self
        labels = pc.replace_substring_regex(self.labels, r'^(?:="(.*)"|(\d+)\.0)$', r"\1\2")
        encoded = labels.dictionary_encode()
        renumbered = encoded.indices.to_numpy().astype(self.codes.dtype)
        return type(self)(renumbered[self.codes], encoded.dictionary, self.respaced)

    def evenly_spelled(self) -> Self:
        """With labels that differ only in case or spacing in their commonest spelling."""
        keys = list(map(fold, self.texts))
        commonest = {keys[label]: self.texts[label] for label in np.argsort(-self.counts, stable=True)[::-1]}
        return (
            self if len(commonest) == len(keys) else self.of_texts(self.codes, [commonest[k] for k in keys])
        )

    def is_in(self, texts: Iterable[str]) -> BoolArray:
        """For each label, whether it is one of ``texts``."""
        return np.asarray(pc.is_in(self.labels, pa.array(list(texts), pa.string())).to_numpy(False))

    def take(self, rows: IntArray | BoolArray | slice) -> Self:
        """These rows, without the labels that they do not use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.labels), bool)
        used[codes] = True
        if used.all():
            return type(self)(codes, self.labels, self.respaced)
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return type(self)(renumbered[codes], self.labels.filter(used), self.respaced)


Table = dict[str, Column]


def n_rows(table: Table) -> int:
    return len(next(iter(table.values())))


def find_column(wanted: str, names: Iterable[str], option: str) -> str:
    """The column that the user means by ``wanted``, in any case or spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    for name in names:
        if fold(name) == fold(wanted):
            return name
    remedy = f"Choose from {some(names, 20)}." if names else "The data has none to choose from."
    raise InputError(f"There is no column {wanted!r} for {option}. {remedy}")


def first_rows(codes: IntArray, n_codes: int) -> IntArray:
    """The first row that has each code."""
    first = np.full(n_codes, len(codes), np.int32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.int32))
    return first


def group_rows(columns: Sequence[Column]) -> tuple[IntArray, IntArray]:
    """Group equal rows in order of appearance. Returns each row's group, and each group's first row."""
    groups, n_groups = columns[0].codes, len(columns[0].labels)
    for column in columns[1:]:
        groups, distinct = pd.factorize(groups.astype(np.int64) * len(column.labels) + column.codes)
        n_groups = len(distinct)
    first = first_rows(groups, n_groups)
    order = np.argsort(first, kind="stable")
    rank = np.empty(n_groups, np.int32)
    rank[order] = np.arange(n_groups)
    return rank[groups], first[order][: np.count_nonzero(first < len(groups))]


def as_text(value: Any) -> str:
    """A cell as a person would type it: 7 for 7.0, a day without its midnight, nothing if missing."""
    if isinstance(value, str):
        return value
    if isinstance(value, _COLLECTIONS):
        members = sorted(map(as_text, value)) if isinstance(value, set | frozenset) else map(as_text, value)
        return LIST_MARK.join(members) + LIST_MARK
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _as_texts(values: Any) -> Any:
    kind = values.type
    if pa.types.is_timestamp(kind):
        local = pc.local_timestamp(values) if kind.tz else values
        return local.cast(pa.timestamp("s"), safe=False).cast(pa.string())
    if kind in (pa.string(), pa.large_string(), pa.string_view()) or pa.types.is_integer(kind):
        return values.cast(pa.string())
    return pa.array([as_text(value) for value in values.to_pylist()], pa.string())
