"""The study file: one SQLite database, and the checks made before it is trusted."""

import shutil
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from rulee_garvis.engine.errors import InputError

SUFFIX = ".rulee"
FORMAT_VERSION = 1
APPLICATION_ID = 0x52756C45  # "RulE"
_SQLITE_HEADER = b"SQLite format 3\x00"
_PAGE_BYTES = 2**14  # large parts are written about twice as fast as in the usual 4 KB
_PIECE_BYTES = 64 * 2**20  # SQLite caps one value at 1 GB

# Judgements are only ever appended: a reviewer's last row for a rule is the one in force.
_SCHEMA = """
CREATE TABLE setting (name TEXT PRIMARY KEY, json TEXT NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE part (name TEXT NOT NULL, piece INTEGER NOT NULL, crc INTEGER NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (name, piece));
CREATE TABLE queue (position INTEGER PRIMARY KEY, json TEXT NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE judgement (id INTEGER PRIMARY KEY, reviewer TEXT NOT NULL, time TEXT NOT NULL,
    json TEXT NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE belief (id INTEGER PRIMARY KEY, reviewer TEXT NOT NULL, time TEXT NOT NULL,
    json TEXT NOT NULL, crc INTEGER NOT NULL);
"""
# The columns of each table of records that its checksum covers.
RECORDS = {
    "setting": ("name", "json"),
    "queue": ("json",),
    "judgement": ("reviewer", "time", "json"),
    "belief": ("reviewer", "time", "json"),
}
_DESCRIBE_SCHEMA = "SELECT type, name, sql FROM sqlite_master ORDER BY name"

Value = TypeVar("Value")


class NotSavedError(Exception):
    """The disk refused a change, so the study is as it was. Trying again later may work."""


class DamagedError(ValueError):
    """Something in a study file is not what this product writes."""


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> str:
    return _adapter(type(value)).dump_json(value).decode()


def from_json(shape: type[Value], text: str) -> Value:
    value: Value = _adapter(shape).validate_json(text)
    return value


def checksum(*cells: object) -> int:
    return zlib.crc32("\n".join(map(str, cells)).encode())


def is_study_file(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER or path.suffix.lower() == SUFFIX


class Transaction:
    """Reads and writes that see, or leave, one consistent study."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.execute = connection.execute

    def check_integrity(self) -> None:
        """Damage could otherwise read as another verdict, or as a part that the study never had."""
        if self.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise DamagedError("its tables and indexes disagree")
        for table, columns in RECORDS.items():
            rows = self.execute(f"SELECT crc, {', '.join(columns)} FROM {table}")
            if any(crc != checksum(*cells) for crc, *cells in rows):
                raise DamagedError(f"a {table} record fails its checksum")

    def append(self, table: str, *cells: str) -> int:
        """Add a record to one of ``RECORDS``, and return its number."""
        insert = f"INSERT INTO {table} (crc, {', '.join(RECORDS[table])}) VALUES (?{', ?' * len(cells)})"
        return self.execute(insert, (checksum(*cells), *cells)).lastrowid or 0

    def setting(self, name: str, shape: type[Value]) -> Value | None:
        row = self.execute("SELECT json FROM setting WHERE name = ?", (name,)).fetchone()
        return from_json(shape, row[0]) if row else None

    def set_setting(self, name: str, value: object | None) -> None:
        self.execute("DELETE FROM setting WHERE name = ?", (name,))
        if value is not None:
            self.append("setting", name, to_json(value))

    def part(self, name: str) -> bytes | None:
        pieces = self.execute("SELECT crc, bytes FROM part WHERE name = ? ORDER BY piece", (name,)).fetchall()
        if any(not isinstance(piece, bytes) or zlib.crc32(piece) != crc for crc, piece in pieces):
            raise DamagedError(f"its {name} fail their checksum")
        return b"".join(piece for _, piece in pieces) if pieces else None

    def set_part(self, name: str, content: bytes | memoryview | None) -> None:
        self.execute("DELETE FROM part WHERE name = ?", (name,))
        view = memoryview(content or b"")
        for number, start in enumerate(range(0, len(view), _PIECE_BYTES)):
            piece = view[start : start + _PIECE_BYTES]
            self.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (name, number, zlib.crc32(piece), piece))


class StudyFile:
    """Opens a connection for each transaction, in rollback mode, so that at rest the study is one file."""

    def __init__(self, path: Path, shown_as: str | None = None) -> None:
        self.path = path
        self._name = shown_as or path.name
        self._lock = threading.Lock()
        # A first read undoes any save that a crash cut short. Damage is for ``reading`` to report.
        with suppress(sqlite3.Error, UnicodeDecodeError), closing(self._connect()) as connection:
            connection.execute("PRAGMA user_version")
        self._seen = self._change_counter()

    @classmethod
    def create(cls, path: Path) -> Self:
        with as_not_saved(), closing(sqlite3.connect(path)) as connection:
            connection.executescript(
                f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA auto_vacuum = FULL;"
                f"BEGIN; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; {_SCHEMA} COMMIT;"
            )
        return cls(path)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """Refuses a file that is foreign, newer or damaged, also if the block finds the damage."""
        try:
            with closing(self._connect()) as connection:
                connection.execute("BEGIN")
                self._check(connection)
                yield Transaction(connection)
        except (sqlite3.Error, DamagedError, ValidationError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self._name} is locked by another program. Close that first.") from error
            cause = "a record in it is malformed" if isinstance(error, ValidationError) else str(error)
            raise InputError(
                f"{self._name} is damaged or is not a study ({cause}). "
                "It was left as it is: use another copy."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """When the block ends, its changes are on the disk; if it raises, none of them are."""
        with self._lock, as_not_saved(), closing(self._connect()) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")  # so that a power cut cannot undo a commit
            connection.execute("BEGIN IMMEDIATE")
            if self._change_counter() != self._seen:
                raise NotSavedError("another program has just changed this study")
            try:
                yield Transaction(connection)
                connection.execute("COMMIT")
            finally:  # A save that fails touches the file too, and must not pass for another program's.
                connection.rollback()
                self._seen = self._change_counter()

    def changed_elsewhere(self) -> bool:
        """Whether another process has written to the file since this object last did."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            return self._change_counter() != self._seen
        finally:
            self._lock.release()

    def copy_to(self, destination: Path) -> None:
        """Write a consistent copy, even while the study is in use."""
        with as_not_saved(), closing(self._connect()) as connection:
            connection.execute("VACUUM INTO ?", (str(destination),))

    def snapshot(self) -> IO[bytes]:
        """A consistent copy in a temporary file, which goes when it is closed."""
        spool = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
        with tempfile.TemporaryDirectory() as folder:
            self.copy_to(copy := Path(folder) / self.path.name)
            with copy.open("rb") as stream:
                shutil.copyfileobj(stream, spool)
        spool.seek(0)
        return spool

    def _change_counter(self) -> tuple[int, int]:
        # Not read from the header: on POSIX, closing any handle on the file drops SQLite's locks on it.
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size

    def _connect(self) -> sqlite3.Connection:
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    def _check(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise DamagedError("another program wrote it")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self._name} was saved by a newer RulEE-GARVis (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). It was left as it is: upgrade to open it."
            )
        # An exact match also keeps out triggers and views, which would run on our queries.
        if connection.execute(_DESCRIBE_SCHEMA).fetchall() != _expected_schema():
            raise DamagedError("its tables are not a study's")


@cache
def _expected_schema() -> list[Any]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_SCHEMA)
        return connection.execute(_DESCRIBE_SCHEMA).fetchall()


@contextmanager
def as_not_saved() -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise NotSavedError(str(error)) from error
