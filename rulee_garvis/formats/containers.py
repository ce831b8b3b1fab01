"""A file's bytes and text, from behind any compression."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, AnyStr

import numpy as np

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import fold
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats.findings import some
from rulee_garvis.formats.options import SIZE_LIMIT

BLOCK = 2**23
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (EOFError, OSError, zlib.error, zipfile.BadZipFile, lzma.LZMAError)
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254"]
_WORD = re.compile(rb"[^\s,;\d][^\s,;]*")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class Content:
    """The unpacked bytes of a file. Only the first block is held; the rest is streamed on demand."""

    name: str
    reopen: Callable[[], IO[bytes]]
    start: bytes
    size: int
    accented: bytes  # some lines round the first byte that is not ASCII, which reveal the encoding
    member: str | None = None  # the file chosen from a zip archive
    members: tuple[str, ...] = ()

    @property
    def is_held(self) -> bool:
        return self.size == len(self.start)

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.start) if self.is_held else self.reopen()

    def encoding(self) -> str:
        if not self.accented:
            return "utf-8"
        import chardet  # slow to load, and most files are plain ASCII

        # Each word once: the detector expects prose, and a name on every row would outweigh all others.
        words = b"".join(word + b" " for word in dict.fromkeys(_WORD.findall(self.accented)))
        sample = self.accented if b"\0" in self.accented else words  # UTF-16 cannot be cut at single bytes
        found = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
        return codecs.lookup(found or "utf-8").name.removesuffix("-sig")

    def encoding_doubts(self, guessed: str) -> list[str]:
        """Nothing in a file says which code page it has, so any but the Western one must be confirmed."""
        western = self.accented.decode("cp1252", "replace")
        if guessed.startswith("utf") or self.accented.decode(guessed, "replace") == western:
            return []
        return [
            f"{self.name} is not UTF-8, and may be {guessed}. Save it as UTF-8, or set encoding: cp1252 is "
            "Western European, cp1250 Central European and cp1251 Cyrillic."
        ]

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        """The content as text with plain line ends and no byte-order mark."""
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        try:
            with io.TextIOWrapper(self.open(), codec) as stream:
                yield stream
        except UnicodeError:
            raise self.undecodable(encoding) from None

    def opening(self, encoding: str) -> str:
        """The first few thousand characters. Binary content is refused."""
        text = self.start[:8192].decode(encoding, "ignore").lstrip("\ufeff")
        if len(_CONTROL_CHARACTER.findall(text)) > len(text) / 100:
            raise _not_text(self.name)
        return text

    def undecodable(self, encoding: str) -> InputError:
        return InputError(f"{self.name} is not all {encoding} text. Save it as UTF-8, or set encoding.")


def unpack(
    path: Path,
    *,
    member: str | None = None,
    size_limit: int = SIZE_LIMIT,
    whole: bool = True,
    progress: Progress | None = None,
) -> Content:
    """Open ``path`` by what it holds, whatever its name.

    With ``whole``, it is read through once in bounded memory, so that damage and excess are refused before
    any parsing. Without, only the first block is looked at.
    """
    try:
        with path.open("rb") as file:
            signature = file.read(10)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the file's name.") from None
    check_size(path.name, path.stat().st_size, size_limit)
    reopen: Callable[[], IO[bytes]] = partial(_open_plain, path)
    members: tuple[str, ...] = ()
    try:
        for pattern, decompress in _COMPRESSIONS.items():
            if re.match(pattern, signature):
                reopen = partial(decompress, path)
        if signature.startswith(ZIP_SIGNATURES) and (members := _members(path, size_limit)):
            member = choose(member, members, path.name) if member and len(members) > 1 else members[0]
            reopen = partial(_open_member, path, member)
        content = _scan(path.name, reopen, size_limit, whole, progress or Progress())
    except _DAMAGE:
        raise InputError(f"{path.name} is damaged or cut short. Copy or download it again.") from None
    return replace(content, member=member, members=members) if members else content


def blocks(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """A stream in large pieces that end with a line."""
    while block := stream.read(BLOCK) + stream.readline(BLOCK):
        yield block


def choose(wanted: str, names: tuple[str, ...], file_name: str) -> str:
    """The sheet or archive member that the user means."""
    for name in (wanted, *names):
        if name in names and fold(name) == fold(wanted):
            return name
    raise InputError(f"{file_name} has no sheet or file {wanted!r}. Set sheet to one of {some(names, 20)}.")


def check_archive_size(name: str, archive: zipfile.ZipFile, size_limit: int) -> None:
    check_size(name, sum(entry.file_size for entry in archive.infolist()), size_limit)


def _members(path: Path, size_limit: int) -> tuple[str, ...]:
    """The files of a zip archive, largest first. A workbook is a zip archive too, but has none."""
    with zipfile.ZipFile(path) as archive:
        check_archive_size(path.name, archive, size_limit)
        if _WORKBOOK_PARTS & set(archive.namelist()):
            return ()
        entries = sorted(archive.infolist(), key=lambda entry: -entry.file_size)
    names = [entry.filename for entry in entries if not entry.is_dir()]
    if not (members := tuple(name for name in names if not Path(name).name.startswith("."))):
        raise InputError(f"{path.name} is an empty archive. Choose a file that holds data.")
    return members


def _open_plain(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_member(path: Path, member: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        try:
            return archive.open(member)
        except RuntimeError:
            raise InputError(
                f"{path.name} has a password or an unusual compression. Unpack it first."
            ) from None


def _scan(
    name: str, reopen: Callable[[], IO[bytes]], size_limit: int, whole: bool, progress: Progress
) -> Content:
    start, size, accented = b"", 0, b""
    with reopen() as stream:
        for block in blocks(stream):
            progress.report("Checking the file")
            start = start or block
            size += len(block)
            check_size(name, size, size_limit)
            accented = accented or _round_first_accent(block)
            if not whole and size > len(start):
                break
    if not start or start.isspace():
        raise InputError(f"{name} is empty. Choose a file that holds data.")
    return Content(name, reopen, start, size, accented)


def _round_first_accent(block: bytes) -> bytes:
    if block.isascii():
        return b""
    first = int(np.argmax(np.frombuffer(block, np.int8) < 0))
    start = block.rfind(b"\n", 0, max(first - 2**10, 0)) + 1
    return block[start : block.find(b"\n", first + 2**16) + 1 or None]


def check_size(name: str, size: int, size_limit: int) -> None:
    if size > size_limit:
        limit = f"{size_limit / 2**30:.3g} GB" if size_limit >= 2**30 else f"{size_limit:,} bytes"
        raise InputError(f"{name} unpacks to more than the limit of {limit}. Use less, or raise size_limit.")


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is binary, or text in an unusual encoding. Save it as CSV in UTF-8, Excel or Parquet, "
        "or set encoding."
    )
