"""JSON lines: an object or a list of items on each line. One JSON array of the same is read too."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.containers import Content
from rulee_garvis.formats.frames import open_lists
from rulee_garvis.formats.sources import HEAD_ROWS, ColumnSource, Source, columns_in_batches


def is_json(opening: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"[^\n]*?"\s*:|\[\s*([\[\]{"]|[-\d.]+\s*[,\]]))', opening))


def open_json(content: Content, encoding: str, *, whole: bool = True) -> Source:
    # Arrow's reader refuses a column that mixes numbers and text, as invoice numbers do.
    values = islice(_values(content, encoding), None if whole else HEAD_ROWS)
    first: Any = next(values, [])
    if not isinstance(first, dict):
        return open_lists([first, *values], content.name)
    second = list(islice(values, 1))
    if not second and first:
        first, *second = _records_in(first, content.name)
    names: dict[str, Any] = {}

    def row(record: Any) -> list[Any]:
        if not isinstance(record, dict):
            raise InputError(f"{content.name} mixes objects with other values. Put one object on each line.")
        names.update(record)
        return [record.get(name) for name in names]

    columns = columns_in_batches(map(row, chain([first], second, values)))
    return ColumnSource(content.name, list(names), lambda _: columns)


def _records_in(whole: dict[str, Any], file_name: str) -> list[Any]:
    """The rows of a file that is one object: pandas' columns, a wrapped list of rows, or just one row."""
    parts = list(whole.values())
    if all(isinstance(part, dict) and part for part in parts):
        return [{name: part.get(row) for name, part in whole.items()} for row in parts[0]]
    if not all(isinstance(part, list) for part in parts):
        return [whole]
    if len(parts) == 1:
        return parts[0] if parts[0] and isinstance(parts[0][0], dict) else [whole]
    raise InputError(
        f"{file_name} is one object of lists, which may be columns or baskets. Put one object, or one list "
        "of items, on each line."
    )


def _values(content: Content, encoding: str) -> Iterator[Any]:
    lines_before = 0
    with content.text(encoding) as stream:
        try:
            if re.match(r"\s*\[\s*[\[{]", content.opening(encoding)):
                yield from json.load(stream)
                return
            for line in stream:
                if line.strip():
                    yield json.loads(line.rstrip())
                lines_before += 1
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {lines_before + error.lineno:,} of {content.name} is not valid JSON ({error.msg}). "
                "Put one whole object or list on each line."
            ) from None
