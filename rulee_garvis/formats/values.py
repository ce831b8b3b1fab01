"""Numbers, dates and yes-or-no values in columns of text."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine.arrays import BoolArray, FloatArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column

YES = frozenset({"1", "true", "t", "yes", "y", "x", "✓", "✔", "wahr", "vrai", "ja", "oui", "sim", "sí", "si"})
NO = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "nein", "non", "não"})
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
NO_NUMBER = frozenset({"", "?", "-", "–", "na", "n/a", "nan", "null", "none", "\\n", *_SPREADSHEET_ERRORS})
# How programs write an empty cell. "NA", "None" and "-" may be names, but are no key or date.
NO_NAME = frozenset({"", "NULL", "null", "\\N", "NaN", "<NA>", *map(str.upper, _SPREADSHEET_ERRORS)})
NO_KEY = NO_NAME | {"NA", "N/A", "n/a", "nan", "NaT", "None", "?", "-"}
FLAGS = YES | NO | NO_NUMBER

_DECORATION = "[$€£¥₹₽₩₺₪₫₴₦₱฿%'’ \u00a0\u202f]|^R\\$|^(EUR|USD|GBP|CHF)|(EUR|USD|GBP|CHF)$"
_WITH_DECIMAL = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)([eE][-+]?\d+)?$",
}
_UNIT = r"^(\pL{1,3}\.?)?[^\pL]*\d(\pL{1,6}\.?)?$"  # as in "Rs.12", "12kr" or "2pcs"
_NUMBER = re.compile(r"[-+−(]?\d*[.,]?\d[\d.,]*([eE][-+]?\d+)?[-)]?")
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
_DATE = re.compile(rf"({_DAY}|[A-Za-z]{{3,9}} \d\d?, \d{{4}})(?=$|,?[ T]\d\d?:)")
_DAY_AND_MONTH = r"(\d\d?)([-/.])(\d\d?)[-/.]"
_CLOCK = (
    r"(?i)^(?:(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r"\pZ?(?P<half>[AP]M)? ?(?:[A-Z]{1,4})?(?:[-+]\d\d(?::?\d\d)?)?$"  # the zone is left out
)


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
    examples = [text for text in column.examples(50) if text not in NO_KEY]
    return bool(examples) and all(map(is_date, examples))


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

    def read(self, column: Column, name: str, *, signs_only: bool = False, units: bool = False) -> FloatArray:
        """The number that each label stands for, NaN where it is missing.

        With ``units``, numbers may have a unit or currency in letters: the same one, unless ``signs_only``.
        """
        texts, missing = _bare(column.labels)
        if units:
            texts = _without_units(texts, missing, mixed=signs_only)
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
    texts = pc.replace_substring_regex(labels, _DECORATION, "")
    missing = pc.is_in(pc.utf8_lower(texts), pa.array(sorted(NO_NUMBER))).to_numpy(False)
    return pc.replace_substring_regex(texts, r"^(?:\((.+)\)|(.+)-|−(.+))$", r"-\1\2\3"), missing


def _without_units(texts: Any, missing: BoolArray, *, mixed: bool) -> Any:
    units = pc.unique(pc.replace_substring_regex(texts.filter(~missing), _UNIT, r"\1\2"))
    if len(units) > 1 and not mixed:
        return texts
    return pc.replace_substring_regex(texts, r"^\pL{1,3}\.?|\pL{1,6}\.?$", "")


def read_dates(column: Column, day_first: bool | None = None) -> "pd.DatetimeIndex | None":
    """Each label's local time; ``None`` if day and month cannot be told apart, or a label is no date."""
    labels = pc.if_else(column.is_in(NO_KEY), None, column.labels)
    with suppress(pa.ArrowInvalid):
        return pd.DatetimeIndex(labels.cast(pa.timestamp("us")).to_numpy(False))
    # Days and times are read apart: each has far fewer values, and spreadsheets leave out midnight.
    parts = pc.extract_regex(labels, r"^(?P<day>.+?)(?:,?[ T](?P<time>\d\d?:.*))?$")
    days, times = (part.dictionary_encode() for part in parts.flatten())
    try:
        midnights = _read_days(days.dictionary.to_pandas(), day_first)
        hours = _read_times(times.dictionary)
    except ValueError:
        return None
    moments = pc.add(pa.array(midnights).take(days.indices), pa.array(hours).take(times.indices))
    return pd.DatetimeIndex(moments.to_numpy(False)).as_unit("us")


def _read_times(times: Any) -> Any:
    """The time since midnight, which pandas reads slowly with AM and PM."""
    parts = pc.extract_regex(times, _CLOCK)
    if parts.null_count:
        raise ValueError
    *fields, half = parts.flatten()
    hour, minute, second = (pc.utf8_lpad(field, 1, "0").cast(pa.float64()).to_numpy() for field in fields)
    half = pc.utf8_upper(half).to_numpy(False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "PM"))
    return np.rint((3600 * hour + 60 * minute + second) * 1e6).astype("timedelta64[us]")


def _read_days(days: "pd.Series[str]", day_first: bool | None) -> "pd.Series[pd.Timestamp]":
    """Days in any mix of spellings. Raises ValueError unless they show one order of day and month."""
    parts = days.str.extract(f"^{_DAY_AND_MONTH}").dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if day_first is None:
        # Nobody writes the month first with full stops.
        day_first = bool((first > 12).any() or (parts[1] == ".").any() or (first == second).all())
        if not day_first and (second <= 12).all():
            raise ValueError
    if ((second if day_first else first) > 12).any() or not days.map(is_date).all():
        raise ValueError
    ordered = pd.to_datetime(days[parts.index], format="mixed", dayfirst=day_first)
    return pd.concat([ordered, pd.to_datetime(days.drop(parts.index), format="mixed")]).sort_index()
