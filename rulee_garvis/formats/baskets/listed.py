"""The ``baskets`` layout: each row lists its items, across its cells or joined in one."""

import csv
import re
from dataclasses import replace

import numpy as np

from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.formats.baskets.entries import Entries
from rulee_garvis.formats.baskets.header import slots
from rulee_garvis.formats.baskets.lines import constant_columns
from rulee_garvis.formats.baskets.typed import leading_date, only_items, question_short_file
from rulee_garvis.formats.columns import LIST_MARK, Column, Table, group_rows, n_rows
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.sources import Cells, Source, cells_of_rows
from rulee_garvis.formats.tables import CODE_FENCE, Head, no_rows

BRACKETED = re.compile(r"(?:frozenset\(|c(?=\())?[\[{(](.*?)[\]})]\)?", re.DOTALL)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")


def read_across(source: Source, head: Head, options: ReadOptions, *, guessed_start: bool) -> Entries:
    """Every cell is an item, but for those in the basket's key, ignored, or beside numbered item columns."""
    if not head.rows:
        raise no_rows(source, head)
    cells = source.cells(head.data_start)
    numbered = slots(head.headings or [])
    beside = [name for at, name in enumerate(head.names[: len(head.headings or [])]) if at not in numbered]
    aside = dict.fromkeys(
        [*options.basket, *options.ignore, *leading_date(head), *(beside if numbered else [])]
    )
    attributes = {name: cells.column(head.names.index(name)) for name in aside if name not in options.ignore}
    rows, items = cells.rows, cells.values
    if not source.lists_baskets:
        items = only_items(items, head, source.findings)
    if head.skip_rows and items.code_of(CODE_FENCE) >= 0:
        items = items.blanked(CODE_FENCE)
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
    elif guessed_start and len(used) > 10:
        _doubt_first_row(cells, source.findings)
    elif guessed_start:
        question_short_file(head, source.findings)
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
    column = table[options.item or ""]
    lists = cells_of_rows([split_names(text, options.item_separator or ",") for text in column.texts])
    members = Ragged.from_lengths(lists.lengths, lists.values.codes).take(column.codes)
    items = replace(lists.values, codes=members.values)
    attributes = {name: other for name, other in table.items() if name != options.item}
    return _grouped(Entries(n_rows(table), members.owners, items, attributes), options.basket, findings)


def split_names(text: str, separator: str) -> list[str]:
    """The members of a list, as Python, R or JSON print it, or as a person types it."""
    if text.endswith(LIST_MARK):
        return text.split(LIST_MARK)
    if bracketed := BRACKETED.fullmatch(text):
        text = bracketed[1].strip()
        if text.startswith(("'", '"')):
            return [_unescaped(single or double) for single, double in _QUOTED.findall(text)]
    if '"' in text and len(separator) == 1 and "\n" not in text:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return [name.strip() for name in text.split(separator)]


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
    keyless = ~np.any([column.filled for column in columns], axis=0)
    if keyless.any():
        own = np.cumsum(keyless, dtype=np.int32) * keyless
        columns.append(Column.of_values(own))
    groups, first = group_rows(columns)
    findings.count("Rows merged into an earlier one with the same basket key", len(groups) - len(first))
    attributes = constant_columns(entries.attributes, groups, first)
    return replace(entries, n_baskets=len(first), baskets=groups[entries.baskets], attributes=attributes)


def _doubt_first_row(cells: Cells, findings: Findings) -> None:
    """A first row that shares nothing with the rest, when nearly every other does, may be no basket."""
    values = cells.values
    first = [code for code in values.codes[: cells.lengths[0]] if code != values.blank]
    if not first or any(np.count_nonzero(values.codes == code) > 1 for code in first[:3]):
        return
    shared = (values.counts > 1)[values.codes] & values.filled
    sharing = np.bincount(cells.rows[shared], minlength=len(cells.lengths)) > 0
    filled = np.bincount(cells.rows[values.filled], minlength=len(cells.lengths)) > 0
    share = sharing.sum() / max(filled.sum() - 1, 1)
    if not sharing[0] and share >= 0.9:
        sure_enough = share < 0.98 or all(values.texts[code].isdecimal() for code in first)
        (findings.notes if sure_enough else findings.doubts).append(
            f"The first row ({some(values.texts[code] for code in first)}) shares nothing with the others, "
            "so it may be a header or a title. Set header to True or False, or set skip_rows."
        )
