"""The ``baskets`` layout: each row lists its items, across its cells or joined in one."""

import csv
import re
from dataclasses import replace
from functools import cache

import numpy as np

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.formats.baskets.entries import Entries
from rulee_garvis.formats.baskets.header import slots
from rulee_garvis.formats.baskets.lines import constant_columns
from rulee_garvis.formats.baskets.typed import leading_date, only_items, question_top
from rulee_garvis.formats.columns import LIST_MARK, Column, Table, group_rows, n_rows
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.sources import Cells, Source, cells_of_rows
from rulee_garvis.formats.tables import Head, is_footer, no_rows, note_footer
from rulee_garvis.formats.values import NO_KEY, NO_NAME

BRACKETED = re.compile(r"(?:frozenset\(|c(?=\())?[\[{(](.*?)[\]})]\)?", re.DOTALL)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TIMES = re.compile(r"\d+ ?[x×] ")  # as in "2x fig"
_OBJECT = re.compile(r"""\{['"].*?['"]: """)


def read_across(source: Source, head: Head, options: ReadOptions, *, guessed_start: bool) -> Entries:
    """Every cell is an item, but for those in the basket's key, ignored, or beside numbered item columns."""
    if not head.rows:
        raise no_rows(source, head)
    cells = source.cells(head.data_start)
    if not source.lists_baskets:
        cells = _without_footer(cells, source.findings)
    numbered = slots(head.headings or [])
    beside = [name for at, name in enumerate(head.names[: len(head.headings or [])]) if at not in numbered]
    aside = dict.fromkeys(
        [*options.basket, *options.ignore, *leading_date(head), *(beside if numbered else [])]
    )
    attributes = {name: cells.column(head.names.index(name)) for name in aside if name not in options.ignore}
    rows, items = cells.rows, cells.values.as_typed() if options.merge_names else cells.values
    if not source.lists_baskets:
        items = only_items(items, head, source.findings)
    used = (
        cells.lengths > 0
        if items.blank < 0
        else np.bincount(rows[items.filled], minlength=len(cells.lengths)) > 0
    )
    if aside:
        positions = np.arange(len(rows)) - cells.starts[rows]
        kept = ~np.isin(positions, [head.names.index(name) for name in aside])
        rows, items = rows[kept], items.take(kept)
        source.findings.count("Columns not read as items", len(aside), aside)
    if guessed_start and len(rows) and not aside:
        question_top(head, rows, items, source.findings)
    if source.lists_baskets:
        used |= cells.lengths == 0  # an empty list is a basket, though an empty line is not
    if not used.all():
        source.findings.count("Empty rows skipped", int(np.sum(~used)))
        rows = (np.cumsum(used, dtype=np.int32) - 1)[rows]
        attributes = {name: column.take(used) for name, column in attributes.items()}
    entries = Entries(int(used.sum()), rows, items, attributes, item_names=source.item_names)
    return _grouped(entries, options.basket, source.findings)


def read_joined(table: Table, options: ReadOptions, findings: Findings) -> Entries:
    """The column ``options.item`` holds lists, or names joined by ``options.item_separator``."""
    column = table[options.item or ""].blanked(*NO_NAME)
    lists = cells_of_rows([split_names(text, options.item_separator or ",") for text in column.texts])
    members = Ragged.from_lengths(lists.lengths, lists.values.codes).take(column.codes)
    items = replace(lists.values, codes=members.values)
    if all(map(_TIMES.match, filter(None, items.texts))):
        findings.notes.append(f"The quantity before each name was taken off ({some(items.examples(), 1)}).")
        items = Column.of_texts(items.codes, [_TIMES.sub("", text, 1) for text in items.texts])
    attributes = {name: other for name, other in table.items() if name != options.item}
    return _grouped(Entries(n_rows(table), members.owners, items, attributes), options.basket, findings)


def split_names(text: str, separator: str) -> list[str]:
    """The members of a list, as Python, R or JSON print it, or as a person types it."""
    if _OBJECT.search(text[:200]):
        raise InputError(
            f"The items are objects, such as {text.partition(LIST_MARK)[0][:60]!r}. Give each a row of "
            "its own, with its basket's number, or list only their names."
        )
    if text.endswith(LIST_MARK):
        return text.split(LIST_MARK)
    bracketed = BRACKETED.fullmatch(text)
    # In "(large) tea, oat (fine)", the brackets at the ends are not a pair.
    if bracketed and not re.match(r"\([^('\"]*\).", text):
        text = bracketed[1]
        if "'" in text or '"' in text or "np." in text:
            return [_member(*found) for found in _members(separator).findall(text)]
    if '"' in text and len(separator) == 1 and "\n" not in text:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    if "(" in text:  # "tea (red, loose)" is one name
        return [name.strip() for name in re.split(rf"{re.escape(separator)}(?![^(]*\))", text)]
    return [name.strip() for name in text.split(separator)]


@cache
def _members(separator: str) -> re.Pattern[str]:
    """A list's members: quoted or bare, and perhaps wrapped by NumPy."""
    ends = re.escape(separator + ",")
    return re.compile(rf"(?:np\.\w+\()?({_QUOTED})\)?|np\.\w+\((.*?)\)|([^\s{ends}][^{ends}]*)", re.DOTALL)


def _member(quoted: str, wrapped: str, bare: str) -> str:
    bare = wrapped or bare.strip()
    return _unescaped(quoted[1:-1]) if quoted else "" if bare in NO_KEY else bare


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    decoded = text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON splits emoji in two


def _grouped(entries: Entries, key: tuple[str, ...], findings: Findings) -> Entries:
    """Make one basket of the rows that have the same key. A row with no key stays by itself."""
    if not key:
        return entries
    columns = [entries.attributes[name] for name in key]
    keyless = np.all([column.is_in(NO_KEY)[column.codes] for column in columns], axis=0)
    if keyless.any():
        own = np.cumsum(keyless, dtype=np.int32) * keyless
        columns.append(Column.of_values(own))
    groups, first = group_rows(columns)
    findings.count("Rows merged into an earlier one with the same basket key", len(groups) - len(first))
    attributes = constant_columns(entries.attributes, groups, first)
    return replace(entries, n_baskets=len(first), baskets=groups[entries.baskets], attributes=attributes)


def _without_footer(cells: Cells, findings: Findings) -> Cells:
    """Cut off a last row that holds totals or signs off."""
    lengths, values = cells
    end = len(values) - int(np.argmax(values.filled[::-1]))
    row = int(np.searchsorted(np.cumsum(lengths), end))
    start = int(lengths[:row].sum())
    texts = list(filter(None, values.cells(slice(start, end))))
    if not start or not is_footer(texts) or values.counts[values.code_of(texts[0])] > 1:
        return cells
    note_footer(texts[0], findings)
    return Cells(lengths[:row], values.take(slice(start)))
