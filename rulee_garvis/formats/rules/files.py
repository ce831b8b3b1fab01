"""Finding the table of rules in a file, a Spark folder or a DataFrame."""

import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.columns import Column, as_text
from rulee_garvis.formats.containers import BLOCK, ZIP_SIGNATURES, Content, check_size, unpack
from rulee_garvis.formats.delimited import SEPARATORS, DelimitedSource
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.json_lines import is_json, open_json
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.parquet import is_parquet
from rulee_garvis.formats.rules.sides import ARROW
from rulee_garvis.formats.rules.tabular import NAME_LISTS, SIDES, find_roles, heads_side
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import Head, divide, read_table, trimmed_rows
from rulee_garvis.formats.workbook import is_workbook, open_workbook

_MOST_TITLE_ROWS = 20


def is_rule_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file, or a folder that Spark wrote, holds rules. Only its start is read."""
    options, progress = ReadOptions(), Progress()
    try:
        content = unpack(parts_of(Path(path).expanduser())[0], whole=False)
        if is_parquet(content):
            with content.open() as stream:
                return bool(find_roles(pq.read_schema(stream).names))
        if is_xml(content):
            return re.search(rb"<(\w+:)?PMML\b", content.start[:65_536].replace(b"\0", b"")) is not None
        if content.start.startswith(ZIP_SIGNATURES) and not _may_head_rules(content):
            return False
        return next(_rule_sources(content, options, progress, whole=False), None) is not None
    except (InputError, OSError, pa.ArrowException, zipfile.BadZipFile, zlib.error):
        return False


def _may_head_rules(workbook: Content) -> bool:
    """Whether the start of any part of a workbook has a side's heading. Opening it would parse every cell."""
    with workbook.open() as stream, zipfile.ZipFile(stream) as archive:
        for name in archive.namelist():
            with archive.open(name) as part:
                start = part.read(BLOCK if "sharedStrings" in name else 65_536)
            texts = set(re.findall(rb">([^<>]{3,20})<", start))
            if name.endswith("workbook.bin") or any(
                heads_side(text.decode(errors="ignore")) for text in texts
            ):
                return True
    return False


def parts_of(path: Path) -> list[Path]:
    """The file itself, or the parts in a folder that Spark wrote."""
    if not path.is_dir():
        return [path]
    # With partitionBy, the parts lie in folders such as "size=2".
    found = sorted([*path.iterdir(), *path.glob("*=*/**/*")])
    parts = [part for part in found if part.name.startswith("part") or part.suffix == ".parquet"]
    if not (parts := [part for part in parts if part.is_file() and part.stat().st_size]):
        raise InputError(f"{path} is a folder with none of Spark's part files. Choose a file of rules.")
    return parts


def contents_of(path: Path, options: ReadOptions, progress: Progress) -> Iterator[Content]:
    """The file, or each part that Spark wrote, in a folder or a zip archive of one."""
    for file in parts_of(path):
        read = partial(unpack, file, size_limit=options.size_limit, progress=progress)
        content = read(member=options.sheet)
        if len(content.members) < 2 or options.sheet:
            yield content
            continue
        if not all(Path(member).name.startswith(("part-", "_")) for member in content.members):
            raise InputError(
                f"{file.name} holds several files. Unpack it, or set sheet: {some(content.members)}."
            )
        with zipfile.ZipFile(file) as archive:
            filled = [member for member in content.members if archive.getinfo(member).file_size]
        yield from (read(member=member) for member in sorted(filled) if Path(member).name[0] != "_")


def is_xml(content: Content) -> bool:
    start = content.start[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return re.match(rb"<(\?xml|!--|!DOCTYPE|(\w+:)?PMML\b)", start) is not None


def file_tables(
    content: Content, options: ReadOptions, findings: Findings, progress: Progress
) -> Iterator[pa.Table]:
    """The columns that matter, named for their roles: one table, or one for each sheet."""
    if is_parquet(content):
        try:
            yield _parquet_table(content, options.size_limit)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{content.name} is damaged or cut short ({error}). Write it again.") from None
        return
    if (table := _plain_json_lines(content)) is not None:
        yield table
        return
    found = list(_rule_sources(content, options, progress, whole=True))
    if not found:
        raise _no_rule_columns(content.name)
    sheets = [source.settled.get("sheet", "") for source, _ in found]
    # Our own exports go on from "Rules" to "Rules 2".
    if len(found) > 1 and not all(re.fullmatch(r"Rules( \d+)?", sheet) for sheet in sheets):
        raise InputError(f"{content.name} has several sheets of rules. Set sheet: {some(sheets)}.")
    for source, head in found:
        columns = read_table(source, head)
        findings.notes += source.findings.notes
        yield pa.table({role: _as_arrow(columns[heading]) for role, heading in find_roles(columns).items()})


def frame_table(frame: pd.DataFrame) -> pa.Table:
    headings = list(map(str, frame.columns))
    columns = {}
    for role, heading in find_roles(headings).items():
        series = frame.iloc[:, headings.index(heading)]
        cells = series.to_numpy(object) if role in SIDES else ()
        if len(cells) and all(pd.api.types.is_list_like(cell) for cell in cells):
            columns[role] = pa.array([list(map(as_text, cell)) for cell in cells], NAME_LISTS)
        elif role not in SIDES and pd.api.types.is_numeric_dtype(series):
            columns[role] = pa.array(series.astype(float))
        else:
            columns[role] = _as_arrow(Column.of_values(series.to_numpy(object)))
    if not columns:
        raise _no_rule_columns("The DataFrame")
    return _typed(pa.table(columns))


def _no_rule_columns(name: str) -> InputError:
    return InputError(
        f"{name} has no columns of rules. It needs lhs and rhs, antecedents and consequents, or rules "
        "such as {a,b} => {c}. If it holds baskets, read it as baskets and mine them."
    )


def _as_arrow(column: Column) -> pa.Array:
    return pa.DictionaryArray.from_arrays(column.codes, column.labels).cast(pa.large_string())


def _typed(table: pa.Table) -> pa.Table:
    """Lists as ``NAME_LISTS``, figures that are numbers as float64, and the rest as text."""

    def wanted(field: pa.Field) -> pa.DataType:
        if pa.types.is_nested(field.type):
            return NAME_LISTS
        is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
        return pa.float64() if is_number and field.name not in SIDES else pa.large_string()

    typed = table.cast(pa.schema([(field.name, wanted(field)) for field in table.schema]))
    listed = {field.name for field in typed.schema if field.type == NAME_LISTS}
    if listed and listed != set(SIDES).intersection(typed.column_names):
        # Some sides are lists and some are lone names, as when a consequent has been unpacked.
        for role in set(SIDES).intersection(typed.column_names) - listed:
            names = typed[role].combine_chunks()
            lists = pa.LargeListArray.from_arrays(pa.array(range(len(names) + 1), pa.int64()), names)
            typed = typed.set_column(typed.column_names.index(role), role, lists)
    return typed


def _parquet_table(content: Content, size_limit: int) -> pa.Table:
    with content.open() as stream:
        file = pq.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(content.name, sum(group.total_byte_size for group in groups), size_limit)
        if not (roles := find_roles(file.schema_arrow.names)):
            raise _no_rule_columns(content.name)
        table = file.read(list(roles.values()))
    return _typed(pa.table({role: table[heading] for role, heading in roles.items()}))


def _plain_json_lines(content: Content) -> pa.Table | None:
    """JSON lines as Spark and we write them, read by Arrow. Any other JSON is left to the general reader."""
    with suppress(ValueError, pa.ArrowException):
        first = json.loads(io.BytesIO(content.start).readline().decode("utf-8-sig"))
        roles = find_roles(first) if isinstance(first, dict) else {}
        if "lhs" in roles and isinstance(first[roles["lhs"]], list):
            schema = pa.schema(
                (heading, pa.array([first[heading]]).type if role in SIDES else pa.float64())
                for role, heading in roles.items()
            )
            parsing = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
            with content.open() as stream:
                table = pyarrow.json.read_json(stream, pyarrow.json.ReadOptions(block_size=BLOCK), parsing)
            return _typed(table.rename_columns(list(roles)))
    return None


def _rule_sources(
    content: Content, options: ReadOptions, progress: Progress, *, whole: bool
) -> Iterator[tuple[Source, Head]]:
    if is_workbook(content):
        first = open_workbook(content, options.sheet, options.size_limit, whole=whole)
        for sheet in [first.settled["sheet"]] if options.sheet else first.sheets:
            with suppress(InputError):  # an empty sheet
                same = sheet == first.settled["sheet"]
                source = first if same else open_workbook(content, sheet, options.size_limit, whole=whole)
                if head := _rule_head(source):
                    yield source, head
        return
    encoding = options.encoding or content.encoding()
    if whole and not options.encoding and (doubts := content.encoding_doubts(encoding)):
        raise InputError(doubts[0])
    if is_json(content.opening(encoding)):
        source = open_json(content, encoding, whole=whole)
        if head := _rule_head(source):
            yield source, head
        return
    # Sides are full of commas and spaces, so it is the header that shows the separator.
    readings = []
    for separator in options.separator or SEPARATORS + " ":
        with suppress(InputError):
            text = DelimitedSource(content, encoding, separator, progress)
            if head := _rule_head(text):
                # A long note in one of our own exports would be taken for a stray quote.
                text.well_quoted = "n_baskets" in head.names
                readings.append((text, head))
    if readings:
        yield max(readings, key=lambda reading: len(find_roles(reading[1].names)))


def _rule_head(source: Source) -> Head | None:
    rows = trimmed_rows(source)
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if not (roles := find_roles(row)):
            continue
        head = divide(rows, position, header=True)
        if "lhs" in roles:
            # A long basket of words may well hold "premise" and "conclusion".
            if len(roles) > 2 or len(row) <= 3 or roles["lhs"].casefold() == "lhs":
                return head
            continue
        if not head.rows and len(roles) > 1:
            return head
        # "Rules" may also be a title, or an item. R gives its row names no heading, which shifts the rest.
        arrows = [sum(map(bool, map(ARROW.search, cells))) for cells in head.columns]
        shift = arrows.index(max(arrows)) - row.index(roles["rule"]) if any(arrows) else -1
        is_title = any(find_roles(below) for below in head.rows[:_MOST_TITLE_ROWS] if below != row)
        if shift in (0, 1) and not is_title:
            return replace(head, headings=[""] * shift + row)
    return None
