"""Parquet files."""

import pyarrow as pa

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.containers import Content, check_size
from rulee_garvis.formats.sources import ColumnSource, Source


def is_parquet(content: Content) -> bool:
    return content.start.startswith(b"PAR1\x15")


def open_parquet(content: Content, size_limit: int, progress: Progress) -> Source:
    from pyarrow.parquet import ParquetFile  # slow to import

    damaged = InputError(f"{content.name} is a damaged or cut-short Parquet file. Copy or write it again.")
    try:
        with content.open() as stream:
            file = ParquetFile(stream)
            names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(content.name, sum(group.total_byte_size for group in groups), size_limit)
    except (pa.ArrowException, OSError):
        raise damaged from None

    def load(limit: int | None) -> list[Column]:
        columns = []
        try:
            with content.open() as stream:
                file = ParquetFile(stream)
                for done, name in enumerate(names):  # one at a time, so only one is ever held undecoded
                    progress.report("Reading the file", done / len(names))
                    if limit and file.metadata.num_rows:
                        values = pa.chunked_array([next(file.iter_batches(limit, columns=[name]))[0]])
                    else:
                        values = file.read([name])[0]
                    columns.append(Column.of_arrow(values).take(slice(None)))
        except (pa.ArrowException, OSError):
            raise damaged from None
        return columns

    return ColumnSource(content.name, names, load)
