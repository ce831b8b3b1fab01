"""From whatever the user hands over to a ``Source``, by what it holds and never by its name."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.arff import is_arff, open_arff
from rulee_garvis.formats.containers import Content, unpack
from rulee_garvis.formats.delimited import DelimitedSource
from rulee_garvis.formats.findings import some
from rulee_garvis.formats.frames import open_frame, open_lists
from rulee_garvis.formats.json_lines import is_json, open_json
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.parquet import is_parquet, open_parquet
from rulee_garvis.formats.sources import HEAD_ROWS, RowSource, Source
from rulee_garvis.formats.spmf import SpmfSource, is_spmf
from rulee_garvis.formats.workbook import is_workbook, open_workbook

Data = str | os.PathLike[str] | pd.DataFrame | Iterable[Iterable[Any]]
_BRACKETED_LINES = re.compile(r"\s*(?:[\[{][^\[\]{}\n]*[\]}]\s*)+")  # lists as Python or R print them
_DOCUMENT = re.compile(r"\s*(%PDF-|<\?xml|<!doctype|<html|<table|<PMML|\{\\rtf)", re.IGNORECASE)


def open_source(
    data: Data, options: ReadOptions, progress: Progress | None = None, *, whole: bool = True
) -> Source:
    """Without ``whole``, only the source's head may be used."""
    if isinstance(data, str | os.PathLike):
        return _open_file(Path(data).expanduser(), options, progress or Progress(), whole)
    if isinstance(data, pd.Series):
        return open_frame(data.to_frame("items"))
    if isinstance(data, pd.DataFrame):
        return open_frame(data)
    if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        return open_lists(data)
    raise InputError(f"Cannot read a {type(data).__name__}. Give a path, a DataFrame or a list of lists.")


def _open_file(path: Path, options: ReadOptions, progress: Progress, whole: bool) -> Source:
    limit = options.size_limit
    content = unpack(path, member=options.sheet, size_limit=limit, whole=whole, progress=progress)
    several = len(content.members) > 1
    progress.report("Reading the file")
    if is_workbook(content):
        source = open_workbook(content, None if several else options.sheet, limit, whole=whole)
    elif is_parquet(content):
        source = open_parquet(content, limit, progress)
    else:
        source = _open_text(content, options, progress, whole)
    if several:
        source.sheets, source.settled["sheet"] = content.members, content.member
        if not options.sheet:
            choices = some(content.members, 20)
            source.findings.doubts.append(f"{path.name} holds several files. Set sheet to one of {choices}.")
    return source


def _open_text(content: Content, options: ReadOptions, progress: Progress, whole: bool) -> Source:
    encoding = options.encoding or content.encoding()
    opening = content.opening(encoding)
    if _DOCUMENT.match(opening):
        raise InputError(
            f"{content.name} is a document, not a table. Save the data as CSV, Excel or Parquet."
        )
    source: Source
    if is_spmf(opening):
        source = SpmfSource(content, encoding)
    elif is_arff(opening):
        source = open_arff(content, encoding)
    elif is_json(opening) and not options.separator:
        source = open_json(content, encoding, whole=whole)
    elif _BRACKETED_LINES.fullmatch(opening.rpartition("\n")[0] or opening) and not options.separator:
        with content.text(encoding) as lines:
            source = RowSource(content.name, [[line] for line in islice(lines, None if whole else HEAD_ROWS)])
    else:
        source = DelimitedSource(content, encoding, options.separator, progress)
    source.settled["encoding"] = encoding
    if not options.encoding:
        source.findings.doubts += content.encoding_doubts(encoding)
    return source
