"""Excel and OpenDocument workbooks."""

import io
import zipfile

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.containers import ZIP_SIGNATURES, Content, check_archive_size, choose
from rulee_garvis.formats.findings import some
from rulee_garvis.formats.sources import HEAD_ROWS, RowSource, Source

_LONGEST_NOTES = 20  # rows, in one column
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(content: Content) -> bool:
    return content.start.startswith((*ZIP_SIGNATURES, _OLD_EXCEL_SIGNATURE))


def open_workbook(content: Content, sheet: str | None, size_limit: int, *, whole: bool = True) -> Source:
    """Open ``sheet``, or else the longest visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with content.open() as stream:
        data = io.BytesIO(stream.read())
    try:
        if content.start.startswith(ZIP_SIGNATURES):
            check_archive_size(content.name, zipfile.ZipFile(data), size_limit)
            data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        names = tuple(book.sheet_names)
        visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
        wanted = [choose(sheet, names, content.name)] if sheet else visible
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted]
        filled = [found for found in sheets if found.height]
        if not filled:
            raise InputError(f"{sheet or content.name} is empty. Choose a sheet or file that holds data.")
        chosen = max(filled, key=lambda found: (found.width > 1, found.height))
        rows = chosen.to_python(nrows=None if whole else HEAD_ROWS)
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{content.name} is damaged, has a password, or is not a workbook. Save it again as .xlsx or CSV."
        ) from None
    source = RowSource(content.name, rows)
    source.sheets, source.settled["sheet"] = names, chosen.name
    others = [found for found in filled if found is not chosen]
    if any(found.width > 1 or found.height > _LONGEST_NOTES or chosen.width == 1 for found in others):
        choices = some((found.name for found in filled), 20)
        source.findings.doubts.append(f"{content.name} has several sheets. Set sheet to one of {choices}.")
    else:
        source.findings.count("Sheets of notes, not read", len(others), (found.name for found in others))
    return source
