"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor string attributes."""

import re
from collections.abc import Iterator
from itertools import islice

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.containers import Content
from rulee_garvis.formats.sources import ColumnSource, Source, columns_in_batches

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^\s,{{}}][^,{{}}]*")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_VALUE.pattern})")


def is_arff(opening: str) -> bool:
    # A long comment may fill the whole opening.
    only_comments = len(opening) > 4000 and not re.search(r"^[^%\s]", opening, re.MULTILINE)
    return only_comments or bool(re.search(r"^\s*@relation\b", opening, re.IGNORECASE | re.MULTILINE))


def open_arff(content: Content, encoding: str) -> Source:
    names, defaults = [], []
    with content.text(encoding) as stream:
        for line in _until_data(stream):
            if attribute := _ATTRIBUTE.match(line):
                names.append(_unquoted(attribute[1]))
                # A sparse row leaves out zeros, and a nominal attribute's zero is its first value.
                nominal = _VALUE.findall(attribute[2]) if attribute[2].startswith("{") else []
                defaults.append(_unquoted(nominal[0]) if len(nominal) > 1 else "" if nominal else "0")

    def load(limit: int | None) -> list[Column]:
        with content.text(encoding) as stream:
            list(_until_data(stream))
            lines = (line for line in map(str.strip, stream) if line and not line.startswith("%"))
            rows = (_row(line, defaults, content.name) for line in islice(lines, limit))
            return columns_in_batches(rows, len(names))

    return ColumnSource(content.name, names, load)


def _until_data(lines: Iterator[str]) -> Iterator[str]:
    for line in map(str.strip, lines):
        if line.lower().startswith("@data"):
            return
        yield line


def _row(line: str, defaults: list[str], file_name: str) -> list[str]:
    if line.startswith("{"):
        given = {int(position): _unquoted(value) for position, value in _SPARSE_VALUE.findall(line)}
        row = [given.pop(position, default) for position, default in enumerate(defaults)]
        row += given.values()
    elif "'" in line or '"' in line or " " in line:
        row = [_unquoted(value) for value in _VALUE.findall(line)]
    else:
        row = ["" if value == "?" else value for value in line.split(",")]
    if len(row) != len(defaults):
        raise InputError(
            f"{file_name} declares {len(defaults)} attributes, but the row {line[:60]!r} has {len(row)}. "
            "Correct the row."
        )
    return row


def _unquoted(value: str) -> str:
    value = value.strip()
    if value[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", value[1:-1])
    return "" if value == "?" else value
