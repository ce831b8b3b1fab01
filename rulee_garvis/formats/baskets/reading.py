"""Reading baskets from start to finish."""

from dataclasses import dataclass, fields, replace
from typing import Any

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError, require_known
from rulee_garvis.engine.nodes import fold
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.taxonomy import Taxonomy
from rulee_garvis.formats.baskets.attributes import attribute_frame, narrow
from rulee_garvis.formats.baskets.entries import Entries, assemble
from rulee_garvis.formats.baskets.guess_columns import guess_columns
from rulee_garvis.formats.baskets.guess_layout import (
    guess_layout,
    leading_id,
    lists_items_across,
    question_missing_header,
)
from rulee_garvis.formats.baskets.header import find_head
from rulee_garvis.formats.baskets.lines import read_lines
from rulee_garvis.formats.baskets.listed import read_across, read_joined
from rulee_garvis.formats.baskets.typed import question_pairs, question_spaces, question_stacks
from rulee_garvis.formats.baskets.wide import BINS, id_columns, read_matrix, read_records
from rulee_garvis.formats.columns import LIST_MARK, Column, Table, find_column
from rulee_garvis.formats.headings import role
from rulee_garvis.formats.opening import Data, open_source
from rulee_garvis.formats.options import LINE_OPTIONS, ReadOptions
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import Head, read_table, unnamed
from rulee_garvis.formats.taxonomy import TaxonomyData, add_taxonomy, read_taxonomy
from rulee_garvis.formats.values import NumberReader

PREVIEW_ROWS = 30
_SIDE_HEADINGS = ({"lhs", "rhs"}, {"antecedents", "consequents"}, {"rules", "support", "confidence"})
_ONE_COLUMN = ("item", "item_name", "quantity", "price", "amount")
_SEVERAL_COLUMNS = ("basket", "categories", "ignore")


@dataclass(frozen=True)
class Preview:
    """The top of a file as it stands."""

    columns: tuple[str, ...] = ()  # the names that options use: "column 1" and so on where there is no header
    sheets: tuple[str, ...] = ()  # a workbook's sheets, or the files of a zip archive that has several
    rows: tuple[tuple[str, ...], ...] = ()  # from the very first, so with any title and header
    data_start: int = 0  # how many of ``rows`` are title or header

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "sheets", tuple(self.sheets))
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))


@dataclass(frozen=True)
class Reading:
    baskets: Baskets
    options: ReadOptions  # with every guess filled in
    doubts: tuple[str, ...]  # guesses that may be wrong, each with the option that settles it
    preview: Preview


def read_baskets(
    source: Data, *, taxonomy: TaxonomyData | None = None, progress: Progress | None = None, **options: Any
) -> Baskets:
    """Read baskets from a path, a DataFrame or a list of lists.

    ``options`` are the fields of ``ReadOptions``. An ambiguous file is refused, with the option that settles
    it. Whatever was dropped or merged is in the result's ``notes``.
    """
    require_known(options, [option.name for option in fields(ReadOptions)], "reading baskets")
    reading = interpret(source, ReadOptions(**options), taxonomy, progress)
    if reading.doubts:
        raise InputError(" ".join(reading.doubts))
    return reading.baskets


def interpret(
    source: Data,
    options: ReadOptions,
    taxonomy: TaxonomyData | None = None,
    progress: Progress | None = None,
    *,
    may_lack_excluded: bool = False,
) -> Reading:
    """Read baskets on the best guess, and say what was guessed and what is in doubt.

    An excluded name that the data lacks is refused as a slip, or with ``may_lack_excluded`` only noted.
    """
    progress = progress or Progress()
    options = replace(options, layout="lines") if options.implies_lines else options
    hierarchy = None if taxonomy is None else read_taxonomy(taxonomy)
    opened = open_source(source, options, progress)
    findings = opened.findings
    head = find_head(opened, options)
    findings.count("Title rows skipped", sum(any(row) for row in opened.head[: head.skip_rows]))
    if options.layout is None and any(map(set(map(fold, head.headings or [])).issuperset, _SIDE_HEADINGS)):
        findings.doubts.append(
            f"{opened.name} seems to hold rules, not baskets. Import it as rules, or set layout to 'records'."
        )
    numbers = NumberReader(options.decimal, "," if opened.settled.get("separator") == ";" else ".")
    entries, options = _read_entries(opened, head, _with_exact_names(options, head), hierarchy, numbers)

    progress.report("Building baskets", 0.5)
    baskets = assemble(entries, options.merge_names, findings)
    baskets = replace(baskets, attributes=attribute_frame(entries.attributes, options, numbers, findings))
    hierarchy = hierarchy or entries.taxonomy
    if options.where or options.exclude:
        # The taxonomy comes first, so that its names and categories can be excluded.
        baskets = baskets.with_taxonomy(hierarchy) if hierarchy else baskets
        lacking = [name for name in options.exclude if may_lack_excluded and baskets.nodes.find(name) is None]
        findings.count("Excluded names that this data does not have", len(lacking), lacking)
        present = tuple(name for name in options.exclude if name not in lacking)
        baskets = narrow(baskets, replace(options, exclude=present), findings)
    baskets = replace(baskets, notes=tuple(findings.notes))
    if hierarchy:
        baskets = add_taxonomy(baskets, hierarchy)
    progress.report("Building baskets", 1)

    options = replace(
        options,
        **opened.settled,
        header=head.headings is not None,
        skip_rows=head.skip_rows,
        decimal=options.decimal or numbers.guessed_decimal,
    )
    return Reading(baskets, options, (*findings.doubts, *numbers.doubts), _preview(opened, head))


def preview(source: Data, options: ReadOptions) -> Preview:
    """The columns and first rows, even where ``options`` name columns or a sheet that the file lacks."""
    attempts = [options, replace(options, sheet=None, separator=None, encoding=None)]
    for attempt in attempts:
        try:
            opened = open_source(source, attempt, whole=False)
            return _preview(opened, find_head(opened, attempt))
        except InputError:
            continue
    return Preview()


def _preview(source: Source, head: Head) -> Preview:
    rows = source.head[: head.data_start + PREVIEW_ROWS]
    shown = tuple(tuple(cell.rstrip(LIST_MARK).replace(LIST_MARK, ", ") for cell in row) for row in rows)
    return Preview(tuple(head.names), source.sheets, shown, head.data_start)


def _with_exact_names(options: ReadOptions, head: Head) -> ReadOptions:
    """Spell columns as the file does, and forget those that the chosen layout has no use for."""
    exact: dict[str, Any] = {}
    if options.layout not in (None, "lines"):
        exact = dict.fromkeys(LINE_OPTIONS if options.layout == "baskets" else ("item", *LINE_OPTIONS))
    for option in (*_ONE_COLUMN, *_SEVERAL_COLUMNS):
        if option in exact or not (given := getattr(options, option)) or not head.rows:
            continue
        if option in _ONE_COLUMN:
            exact[option] = find_column(given, head.names, option)
        else:
            exact[option] = [find_column(name, head.names, option) for name in given]
    return replace(options, **exact)


def _read_entries(
    source: Source, head: Head, options: ReadOptions, taxonomy: Taxonomy | None, numbers: NumberReader
) -> tuple[Entries, ReadOptions]:
    findings = source.findings
    if lists_items_across(source, head, options):
        guessed = options.header is None and options.skip_rows is None and not source.lists_baskets
        if not (options.layout or head.headings or source.lists_baskets):
            question_pairs(head, findings)
        if not (options.layout or source.lists_baskets):
            question_stacks(source, head)
        if source.settled.get("separator") == " " and not options.separator:
            question_spaces(head, findings)
        key = options.basket or (() if source.lists_baskets else leading_id(head))
        key = tuple(name for name in key if name not in options.ignore)
        options = replace(options, layout="baskets", basket=key)
        return read_across(source, head, options, guessed_start=guessed), options

    table = _without_ignored(read_table(source, head), head, options)
    if options.merge_names:
        for name, column in table.items():
            is_place = role(name) == "place" and name not in options.basket
            table[name] = column.evenly_spelled() if is_place else column.as_typed()
    guessed = options.layout is None
    options = guess_layout(table, options, findings)
    if guessed and head.headings is None:
        question_missing_header(options, findings)
    if options.layout == "baskets":
        if not options.item:
            raise InputError("No column holds lists of items. Set item, or choose another layout.")
        return read_joined(table, options, findings), options
    if options.layout == "lines":
        options = guess_columns(table, options, taxonomy, findings)
        return read_lines(table, options, numbers, findings), options
    options = replace(options, basket=options.basket or tuple(id_columns(table)), bins=options.bins or BINS)
    if options.layout == "records":
        return read_records(table, options, numbers, findings), options
    entries = read_matrix(table, options, numbers, findings)
    # Two columns under one heading are one item.
    headings = {
        name: heading for name, heading in zip(head.names, head.headings or [], strict=False) if heading
    }
    names = [headings.get(name, name) for name in entries.items.texts]
    entries.items = replace(Column.of_texts(entries.items.codes, names), respaced=entries.items.respaced)
    return entries, options


def _without_ignored(table: Table, head: Head, options: ReadOptions) -> Table:
    used = {*options.basket, *options.categories, *(getattr(options, option) for option in _ONE_COLUMN)}
    for name in used - {None} - table.keys():
        raise InputError(f"Column {name!r} is empty. Choose another.")
    table = {name: column for name, column in table.items() if name in used or name not in options.ignore}
    if not table:
        raise InputError("Every column is ignored. Take some out of ignore.")
    # Cells past the last heading mean that a separator inside a value has shifted the rest of its row.
    if head.headings and (name := unnamed(len(head.headings))) in table and name not in used:
        raise InputError(
            f"Some rows have more cells than the header, such as {table[name].examples()[0]!r}. Put quotes "
            f"round any value that holds the separator, or add {name!r} to ignore."
        )
    return table
