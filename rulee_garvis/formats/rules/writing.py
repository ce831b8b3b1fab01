"""Writing rules to a file, in any of the export formats."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.frames import ExtraColumns, MeasureNames
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats.rules.export import KEY_COLUMNS, Export, as_lines, concatenated, map_text
from rulee_garvis.formats.rules.notation import quoted
from rulee_garvis.formats.rules.pmml import write_pmml
from rulee_garvis.formats.rules.spreadsheets import write_csv, write_excel


class ExportFormat(NamedTuple):
    label: str
    suffix: str
    mime_type: str


EXPORT_FORMATS = {
    "csv": ExportFormat("CSV", ".csv", "text/csv"),
    "xlsx": ExportFormat(
        "Excel", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    ),
    "parquet": ExportFormat("Parquet", ".parquet", "application/vnd.apache.parquet"),
    "jsonl": ExportFormat("JSON lines", ".jsonl", "application/jsonl"),
    "pmml": ExportFormat("PMML", ".pmml", "application/xml"),
}
_OTHER_NAMES = {"excel": "xlsx", "ndjson": "jsonl", "xml": "pmml"}


def write_rules(
    rules: RuleSet,
    destination: str | os.PathLike[str] | IO[bytes],
    *,
    format: str | None = None,
    measures: MeasureNames = None,
    extra: ExtraColumns = None,
    progress: Progress | None = None,
) -> None:
    """Write every rule to a path or an open binary file, with ``measures`` and ``extra`` as in ``to_frame``.

    The format follows from a path's suffix, and is CSV for an open file, which is left open.
    """
    is_path = isinstance(destination, str | os.PathLike)
    asked = (format or (Path(str(destination)).suffix if is_path else "csv")).lower().lstrip(".")
    write = _WRITERS.get(_OTHER_NAMES.get(asked, asked))
    if write is None:
        suffixes = ", ".join(known.suffix for known in EXPORT_FORMATS.values())
        raise InputError(f"Rules cannot be written as {format or str(destination)!r}. Use one of {suffixes}.")
    export = Export.of(rules, measures, extra, progress or Progress())
    if not isinstance(destination, str | os.PathLike):
        write(export, destination)
        return
    try:
        with _replacing(Path(destination).expanduser()) as file:
            write(export, file)
    except OSError as error:
        raise InputError(
            f"{destination} cannot be written: {error.strerror or error}. "
            "Choose another place, or close any program that has the file open."
        ) from error


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A new file that takes the place of ``path`` only once it is complete."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        with path.open("wb") as file:  # a pipe or a device is written to; anything else fails here
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(export: Export, file: IO[bytes]) -> None:
    batches = export.batches(size=250_000)
    first = next(batches)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for batch in batches:
            writer.write_table(batch)


def _write_json_lines(export: Export, file: IO[bytes]) -> None:
    for batch in export.batches(quoted, ","):
        parts: list[str | pa.Array] = []
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            parts.append(("," if parts else "{") + quoted(name) + ":")
            parts += ["[", column, "]"] if name in ("lhs", "rhs", *KEY_COLUMNS) else [_as_json(column)]
        file.write(as_lines(concatenated(*parts, "}")))


def _as_json(column: pa.ChunkedArray) -> pa.Array:
    texts = map_text(column, quoted) if column.type == pa.string() else column.cast(pa.string())
    if pa.types.is_floating(column.type):
        # JSON has no infinity. This is how Spark spells it, and pandas reads it.
        texts = pc.if_else(
            pc.is_inf(column), pc.if_else(pc.less(column, 0), '"-Infinity"', '"Infinity"'), texts
        )
    return texts.fill_null("null")


_WRITERS: dict[str, Callable[[Export, IO[bytes]], None]] = {
    "csv": write_csv,
    "xlsx": write_excel,
    "parquet": _write_parquet,
    "jsonl": _write_json_lines,
    "pmml": write_pmml,
}
