"""CSV and its kin, with rows of even or uneven length."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.containers import BLOCK, Content, blocks
from rulee_garvis.formats.sources import HEAD_ROWS, Cells, Source, cells_of_rows, columns_of_rows, join_cells

# Rarest in names first, which settles a tie.
SEPARATORS = "\t;|,"
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_CODES = re.compile(r"\d+( +\d+)*\s*")


class DelimitedSource(Source):
    well_quoted = False  # whether its writer is known to close every quote

    def __init__(self, content: Content, encoding: str, separator: str | None, progress: Progress) -> None:
        super().__init__(content.name)
        self._content, self._encoding, self._progress = content, encoding, progress
        with content.text(encoding) as stream:
            self._lines = list(islice(iter(lambda: stream.readline(BLOCK), ""), HEAD_ROWS))
        # Spark escapes the quotes in a list of names with a backslash, where others double them.
        self._escape = "\\" if any('"[\\"' in line for line in self._lines[:5]) else None
        self._separator = separator or self._choose_separator()
        self.settled["separator"] = self._separator

    @cached_property
    def head(self) -> list[list[str]]:
        return list(self._parse(self._lines, self._separator))

    def columns(self, skip: int, width: int) -> list[Column]:
        if self._separator == " ":  # Arrow would take a run of spaces for empty cells
            with self._content.text(self._encoding) as stream:
                return columns_of_rows(list(islice(self._parse(stream, " "), skip, None)), width)
        width = max([width, *map(len, self.head[skip:])])
        try:
            chunks = self._read_chunks(skip, width)
        except UnicodeError:
            raise self._content.undecodable(self._encoding) from None
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise self._content.undecodable(self._encoding) from None
            raise InputError(
                f"A row of {self.name} does not fit its {width} columns ({error}). Put quotes round any "
                "value that holds the separator, or set layout to 'baskets' if each row is a basket."
            ) from None
        if self._content.is_held:
            columns = list(map(_join_chunks, chunks))
        else:
            with ThreadPoolExecutor(2) as pool:
                columns = list(pool.map(_join_chunks, chunks))
            pa.default_memory_pool().release_unused()
        self._check_quotes(columns)
        return columns

    def cells(self, skip: int) -> Cells:
        parts, done = [], 0
        with self._content.text(self._encoding) as stream:
            for _ in range(self._lines_in(skip)):
                stream.readline()
            for block in blocks(stream):
                self._progress.report("Reading the file", min(done / self._content.size, 1))
                done += len(block)
                parts.append(self._split(block))
        cells = join_cells(parts)
        self._check_quotes([cells.values])
        return cells

    @cached_property
    def _may_be_quoted(self) -> bool:
        return not self._content.is_held or b'"' in self._content.start

    def _split(self, block: str) -> Cells:
        if '"' in block:
            return cells_of_rows(list(self._parse(io.StringIO(block), self._separator)))
        return split_unquoted(block, self._separator)

    def _read_chunks(self, skip: int, width: int) -> list[list[pa.Array]]:
        names = [str(position) for position in range(width)]
        content = self._content
        longest_line = 4 * max(map(len, self._lines))
        block_size = max(content.size // 4 if content.is_held else BLOCK // 2, longest_line, BLOCK // 64)
        settings = (
            arrow_csv.ReadOptions(
                column_names=names,
                skip_rows=self._lines_in(skip),
                block_size=block_size,
                encoding=codecs.lookup(self._encoding).name,
            ),
            arrow_csv.ParseOptions(
                delimiter=self._separator,
                escape_char=self._escape or False,
                newlines_in_values=self._may_be_quoted,
                ignore_empty_lines=False,
                pad_short_rows=True,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, _CODED_TEXT)),
        )
        if content.is_held:  # on all cores, which streaming is not
            table = arrow_csv.read_csv(pa.BufferReader(content.start), *settings)
            return [column.chunks for column in table.columns]
        chunks: list[list[pa.Array]] = [[] for _ in names]
        with content.open() as stream:
            for done, batch in enumerate(arrow_csv.open_csv(stream, *settings)):
                self._progress.report("Reading the file", min(done * block_size / content.size, 1))
                for column, chunk in zip(chunks, batch.columns, strict=True):
                    column.append(chunk)
        return chunks

    def _lines_in(self, rows: int) -> int:
        """How many lines the first rows take: a quoted cell may hold line breaks."""
        return rows + sum(cell.count("\n") for row in self.head[:rows] for cell in row)

    def _parse(self, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
        try:
            yield from csv.reader(lines, delimiter=separator, escapechar=self._escape, skipinitialspace=True)
        except csv.Error:
            raise InputError(
                f"{self.name} has a cell of over {csv.field_size_limit():,} characters. "
                "Look for a quote that is never closed, or set separator."
            ) from None

    def _check_quotes(self, columns: list[Column]) -> None:
        """Refuse a stray quote, which swallows the rows after it into one cell."""
        if self.well_quoted or not self._may_be_quoted:
            return
        for column in columns:
            for text in column.labels.filter(pc.match_substring(column.labels, "\n")).to_pylist():
                lines = text.split("\n")
                separators = max(len(columns) - 1, 1)
                if any(line.count(self._separator) >= separators for line in lines[1:]) or len(lines) > 50:
                    raise InputError(
                        f"In {self.name}, the quote before {lines[0][:60]!r} is not closed on its line, "
                        "so it swallows the rows after it. Remove or close it."
                    )

    def _choose_separator(self) -> str:
        """The separator that splits the most rows. A sniffer needs even rows, and baskets are ragged."""
        lines = [line for line in self._lines[: HEAD_ROWS // 2] if line.strip()]
        if lines and (declared := re.match(r'"?sep=([^\w"\n])', lines[0])):
            return declared[1]
        text = "".join(lines)
        present = [separator for separator in SEPARATORS if separator in text]
        only_codes = len(lines) > 10 and all(map(_CODES.fullmatch, lines[5:]))
        if only_codes and " " in "".join(lines[5:]):
            return " "
        if not present:
            return self._separator_further_on(lines)
        scores = {separator: self._score(lines, separator) for separator in present}
        best, *others = sorted(present, key=scores.__getitem__, reverse=True)
        split, even = scores[best]
        if others and even < 0.8 * len(lines) and scores[others[0]][0] > split / 2:
            self.findings.doubts.append(
                f"Both {best!r} and {others[0]!r} could separate the cells of {self.name}. Set separator."
            )
        return best

    def _separator_further_on(self, lines: list[str]) -> str:
        """The first rows may all be baskets of one item. Spaces separate only if nothing else ever does."""
        start = self._content.start
        if later := [separator for separator in SEPARATORS if separator.encode() in start]:
            return max(later, key=lambda separator: start.count(separator.encode()))
        if b" " not in start:
            return ","
        if not all(map(_CODES.fullmatch, lines)):
            self.findings.notes.append("Rows were split at spaces. If names hold spaces, set separator.")
        return " "

    def _score(self, lines: list[str], separator: str) -> tuple[int, int]:
        """How many rows a separator splits, and how many of them into the commonest number of cells."""
        try:
            widths = Counter(len(row) for row in self._parse(lines, separator) if len(row) > 1)
        except InputError:
            return 0, 0
        return widths.total(), max(widths.values(), default=0)


def split_unquoted(text: str, separator: str) -> Cells:
    """Split whole lines without making a Python object for each cell."""
    data = text.encode() if text.endswith("\n") else (text + "\n").encode()
    # Each cell is viewed in place with the separator that ends it, which is then cut from the distinct ones.
    ended = data.replace(b"\n", separator.encode())
    ends = np.flatnonzero(np.frombuffer(ended, np.uint8) == ord(separator))
    offsets = np.zeros(len(ends) + 1, np.int32)
    np.add(ends, 1, out=offsets[1:], casting="unsafe")
    encoded = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(ended))
    encoded = encoded.dictionary_encode()
    labels = pc.utf8_slice_codeunits(encoded.dictionary, 0, -1)
    last_cells = np.flatnonzero(np.frombuffer(data, np.uint8)[ends] == ord("\n"))
    values = Column.of_labels(encoded.indices.to_numpy(), labels, distinct=True)
    return Cells(np.diff(last_cells, prepend=-1), values)


def _join_chunks(chunks: list[pa.Array]) -> Column:
    column = Column.of_arrow(pa.chunked_array(chunks, _CODED_TEXT))
    chunks.clear()  # frees each column's chunks before the next is joined
    return column
