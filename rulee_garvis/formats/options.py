"""What a user can say about how a file is to be read."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rulee_garvis.engine.errors import InputError

LAYOUTS = ("baskets", "lines", "matrix", "records")
LINE_OPTIONS = ("item_name", "quantity", "price", "amount", "categories")  # which only order lines use
SIZE_LIMIT = 4 * 2**30
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read baskets. Whatever is ``None`` or empty is guessed.

    Lists, a lone name and (for ``where``) a dict are accepted where tuples are stored.
    """

    layout: str | None = None  # one of LAYOUTS
    basket: tuple[str, ...] = ()  # the columns that identify a basket
    item: str | None = None
    item_name: str | None = None  # display names, where ``item`` holds codes
    item_separator: str | None = None  # between names joined in one cell
    quantity: str | None = None
    price: str | None = None  # of one unit
    amount: str | None = None  # of a whole line
    categories: tuple[str, ...] = ()  # columns of order lines that form a taxonomy
    ignore: tuple[str, ...] = ()  # columns left out, which no guess will use
    bins: int | None = None  # for numeric columns of records
    exclude: tuple[str, ...] = ()  # items or categories
    merge_names: bool = True
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (attribute, values or "low..high" ranges to keep)
    sheet: str | None = None  # of a workbook, or a file in a zip archive
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None  # title rows above the header or the data
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    size_limit: int = SIZE_LIMIT  # bytes, after unpacking

    def __post_init__(self) -> None:
        for name, value in self._tidied().items():
            object.__setattr__(self, name, value)
        self._check()

    @property
    def implies_lines(self) -> bool:
        return self.layout is None and any(getattr(self, option) for option in LINE_OPTIONS)

    def _tidied(self) -> dict[str, Any]:
        tidy: dict[str, Any] = {}
        for name in ("basket", "categories", "ignore", "exclude"):
            tidy[name] = _texts(getattr(self, name))
        for name in ("layout", "item", "item_name", "quantity", "price", "amount", "sheet", "encoding"):
            tidy[name] = None if (value := getattr(self, name)) in (None, "") else str(value)
        for name in ("separator", "item_separator", "decimal"):
            tidy[name] = _SEPARATOR_NAMES.get(value := getattr(self, name), value) or None
        where: Any = self.where or ()
        try:
            pairs = where.items() if isinstance(where, Mapping) else where
            tidy["where"] = tuple((str(column), _texts(values)) for column, values in pairs)
        except (TypeError, ValueError):
            raise InputError("where takes columns and their values, as in {'country': ['France']}.") from None
        return tidy

    def _check(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise InputError(f"There is no layout {self.layout!r}. Choose from {', '.join(LAYOUTS)}.")
        if self.separator and (len(self.separator.encode()) > 1 or self.separator in '"\r\n'):
            raise InputError("separator takes one character, such as ',' or ';', or 'tab' or 'space'.")
        if self.decimal not in (None, ".", ","):
            raise InputError("decimal takes '.' or ','.")
        if self.price and self.amount:
            raise InputError("Give price (of one unit) or amount (of a whole line), not both.")
        for name in ("header", "day_first", "merge_names"):
            if not isinstance(getattr(self, name), bool | None):
                raise InputError(f"{name} takes True or False.")
        for name, least in (("bins", 2), ("skip_rows", 0), ("size_limit", 1)):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int) or value < least):
                raise InputError(f"{name} takes a whole number of at least {least}, not {value!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"There is no encoding {self.encoding!r}. Try 'utf-8' or 'cp1252'.") from None


def _texts(values: Any) -> tuple[str, ...]:
    if values is None or (isinstance(values, str) and not values):
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(map(str, values))) if several else (str(values),)
