"""Numbers, dates and yes-or-no values in columns of text."""

import re
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column

YES = frozenset({"1", "true", "t", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui", "sim", "sí", "si"})
NO = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "nein", "non", "não"})
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
NO_NUMBER = frozenset({"", "?", "-", "–", "na", "n/a", "nan", "null", "none", "\\n", *_SPREADSHEET_ERRORS})
FLAGS = YES | NO | NO_NUMBER

_DECORATION = "[$€£¥%'’ \u00a0\u202f]|^R\\$|^(EUR|USD|GBP|CHF)|(EUR|USD|GBP|CHF)$"
_WITH_DECIMAL = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
_NUMBER = re.compile(r"[-+−(]?\d*[.,]?\d[\d.,]*([eE][-+]?\d+)?[-)]?")
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
_DATE = re.compile(rf"({_DAY}|[A-Za-z]{{3,9}} \d\d?, \d{{4}})(?=$|[ T]\d\d?:)")


@lru_cache(maxsize=4096)  # the guesses ask about the same few cells many times
def is_number(text: str) -> bool:
    return text.isdecimal() or bool(_NUMBER.fullmatch(re.sub(_DECORATION, "", text)) and not is_date(text))


def is_code(text: str) -> bool:
    """Whether ``text`` is like an order's number: "1042", "C1042" or "INV-24-7"."""
    return bool(re.fullmatch(r"[A-Za-z#]{0,5}[-_]?\d[-\d]*", text))


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def day_of(text: str) -> str:
    """A date without its time."""
    return found[0] if (found := _DATE.match(text)) else text


def holds_numbers(column: Column) -> bool:
    """Whether the first distinct values are all numbers."""
    examples = [text for text in column.examples() if text.casefold() not in NO_NUMBER]
    return bool(examples) and all(map(is_number, examples))


def holds_mostly_numbers(column: Column) -> bool:
    examples = column.examples(50)
    return bool(examples) and sum(map(is_number, examples)) >= 0.9 * len(examples)


def holds_dates(column: Column) -> bool:
    return bool(examples := column.examples(50)) and all(map(is_date, examples))


def holds_flags(column: Column) -> bool:
    """Whether a column says yes or no, in any of the usual ways."""
    values = {re.sub(r"([.,]0+)?(e\+0+)?$", "", text.casefold()) for text in column.examples(12)}
    return values <= FLAGS


class NumberReader:
    """Reads a file's numbers with the decimal mark that the user gave, or else that each column shows."""

    def __init__(self, decimal: str | None, usual: str = ".") -> None:
        self.decimal = decimal
        self._usual = usual  # for a column that does not show which it has
        self._shown: set[str] = set()
        self._unclear: dict[str, str] = {}

    def read(self, column: Column, name: str, *, signs_only: bool = False) -> FloatArray:
        """The number that each label stands for, NaN where it is missing."""
        texts, missing = _bare(column.labels)
        fitting = {
            mark: missing | pc.match_substring_regex(texts, _WITH_DECIMAL[mark]).to_numpy(False)
            for mark in self.decimal or ".,"
        }
        marks = [mark for mark, fits in fitting.items() if fits.all()]
        if not marks:
            odd = column.labels[int(np.argmin(max(fitting.values(), key=np.count_nonzero)))].as_py()
            raise InputError(
                f"Column {name!r} holds {odd!r}, which is not a number like its others. Correct the value, "
                "set decimal, or add the column to ignore."
            )
        mark = marks[0] if len(marks) == 1 else self._unshown_mark
        if len(marks) == 1:
            self._shown.add(mark)
        elif not signs_only:
            grouped = texts.filter(pc.match_substring_regex(texts, "," if self._usual == "." else "[.,]"))
            if len(grouped) and len(self._shown) != 1:
                self._unclear[name] = grouped[0].as_py()
        plain = pc.replace_substring(texts, "," if mark == "." else ".", "")
        plain = pc.if_else(missing, "nan", pc.replace_substring(plain, ",", "."))
        return np.asarray(plain.cast(pa.float64()).to_numpy())

    def try_read(self, column: Column, *, signs_only: bool = True, name: str = "") -> FloatArray | None:
        """As ``read``, but ``None`` for a column that is not all numbers."""
        try:
            return self.read(column, name, signs_only=signs_only) if holds_numbers(column) else None
        except InputError:
            return None

    @property
    def _unshown_mark(self) -> str:
        return next(iter(self._shown)) if len(self._shown) == 1 else self._usual

    @property
    def guessed_decimal(self) -> str | None:
        return self._usual if self._unclear else None

    @property
    def doubts(self) -> list[str]:
        return [
            f"In column {name!r}, {text!r} may have a decimal mark or a thousands mark. "
            "Set decimal to '.' or ','."
            for name, text in self._unclear.items()
        ]


def _bare(labels: Any) -> tuple[Any, Any]:
    """Labels without currency signs and with a leading minus, and a mask of those that mean "missing"."""
    missing = pc.is_in(pc.utf8_lower(labels), pa.array(sorted(NO_NUMBER))).to_numpy(False)
    texts = pc.replace_substring_regex(labels, _DECORATION, "")
    return pc.replace_substring_regex(texts, r"^(?:\((.+)\)|(.+)-|−(.+))$", r"-\1\2\3"), missing


def read_dates(column: Column, day_first: bool | None = None) -> "pd.DatetimeIndex | None":
    """Each label's moment; ``None`` if day and month cannot be told apart, or a label is no date."""
    labels = pc.if_else(pc.equal(column.labels, ""), None, column.labels)
    try:
        return pd.DatetimeIndex(labels.cast(pa.timestamp("us")).to_numpy(False))
    except pa.ArrowInvalid:
        pass
    example = column.examples(2)[0]
    if day_first is None and re.match(r"\d\d?\.\d", example):
        day_first = True  # nobody writes the month first with full stops
    orders = [False] if example[:4].isdecimal() else [True, False] if day_first is None else [day_first]
    readings = []
    for pattern in {_date_format(example, order) for order in orders} - {None}:
        try:
            readings.append(pd.DatetimeIndex(pd.to_datetime(labels.to_pandas(), format=pattern)))
        except ValueError:
            continue
    if not readings or not readings[0].equals(readings[-1]):
        return None
    return readings[0].tz_localize(None).as_unit("us")


def _date_format(example: str, day_first: bool) -> str | None:
    # pandas recognizes only four-digit years.
    widened = re.sub(r"^(\d\d?[-/. ]\w+[-/. ])(\d\d)\b", r"\g<1>20\2", example)
    with warnings.catch_warnings(action="ignore"):  # it warns when the example overrules day_first
        pattern = guess_datetime_format(widened, dayfirst=day_first)
    return pattern.replace("%Y", "%y") if pattern and widened != example else pattern
