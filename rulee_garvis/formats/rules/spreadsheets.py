"""Writing rules as CSV and as an Excel workbook, with users' text kept as text."""

import codecs
import math
import re
from itertools import chain
from tempfile import TemporaryDirectory
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.rules.export import Export, map_text
from rulee_garvis.formats.rules.notation import JOINER, quoted, spell

SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
# What a spreadsheet would turn into a number or a date, and save differently: 007, 1-9, 1e5, a long bar code.
_RESPELLED = re.compile(r"(?!(0|[1-9]\d{0,10})$)(?=.*\d)[\d.,:/%$£€()eE +-]+")


def write_csv(export: Export, file: IO[bytes]) -> None:
    texts = [column for column in export.columns.columns if column.type == pa.string()]
    names = (export.rules.nodes[node] for node in export.used)
    if not "".join(chain(export.columns.column_names, *names)).isascii() or any(
        pc.any(pc.invert(pc.string_is_ascii(column))).as_py() for column in texts
    ):
        file.write(codecs.BOM_UTF8)  # without it, Excel reads accents in the system's own encoding
    for rank, batch in enumerate(export.batches(_spell_for_csv, JOINER)):
        columns = [
            map_text(column, _defuse)
            if name in export.columns.column_names and column.type == pa.string()
            else column
            for name, column in zip(batch.column_names, batch.columns, strict=True)
        ]
        table = pa.table(columns, names=[_defuse(name) for name in batch.column_names])
        buffer = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table, buffer, pyarrow.csv.WriteOptions(include_header=rank == 0))
        file.write(buffer.getvalue())


def _spell_for_csv(name: str) -> str:
    return quoted(name) if _FORMULA.match(name) or _RESPELLED.fullmatch(name) else spell(name)


def _defuse(text: str) -> str:
    text = _CONTROL_CHARACTER.sub(" ", text)  # which would make the file look binary
    return "'" + text if _FORMULA.match(text) else text


def write_excel(export: Export, file: IO[bytes]) -> None:
    with TemporaryDirectory() as scratch:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        try:
            _fill(workbook, export)
        except BaseException:
            for sheet in workbook.worksheets():
                sheet.row_data_fh.close()  # so that the scratch folder can go, without packing the workbook
            raise
        workbook.close()


def _fill(workbook: Any, export: Export) -> None:
    sheet, row, left = None, SHEET_ROWS, len(export.rules)
    for batch in export.batches(spell, JOINER, size=2_000):
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            if row == SHEET_ROWS:
                sheet, row = _add_sheet(workbook, batch.column_names, left), 1
            _write_row(sheet, row, cells)
            row, left = row + 1, left - 1
        if sheet is None:
            _add_sheet(workbook, batch.column_names, 0)


def _add_sheet(workbook: Any, headings: list[str], n_rules: int) -> Any:
    earlier = len(workbook.worksheets())
    sheet = workbook.add_worksheet(f"Rules {earlier + 1}" if earlier else "Rules")
    for column, heading in enumerate(headings):
        sheet.set_column(column, column, {"lhs": 45, "rhs": 25}.get(heading, max(12, len(heading) + 4)))
    sheet.set_row(0, None, workbook.add_format({"bold": True}))
    _write_row(sheet, 0, tuple(headings))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, min(n_rules, SHEET_ROWS - 1), len(headings) - 1)
    return sheet


def _write_row(sheet: Any, row: int, cells: tuple[Any, ...]) -> None:
    # Never ``sheet.write``, which turns text into formulas and links.
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            if len(cell) > _CELL_CHARACTERS:
                raise InputError(
                    f"An Excel cell holds {_CELL_CHARACTERS:,} characters, but {cell[:30]!r}… has "
                    f"{len(cell):,}. Export as CSV or Parquet instead."
                )
            sheet.write_string(row, column, cell)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif cell is not None:
            if math.isfinite(cell):
                sheet.write_number(row, column, cell)
            else:
                sheet.write_string(row, column, str(cell))
