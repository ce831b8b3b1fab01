"""Access links. They are kept beside the studies, never in one, so a mailed study opens no doors.

A link's *token* is traded for a *ticket*, its hash, which the browser keeps. Only the ticket's hash is
stored, so reading this database yields neither.
"""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.file import as_not_saved
from rulee_garvis.study.judgements import ANALYST

MAX_NAME = 60
_EVERY_STUDY = ""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS link (study TEXT, reviewer TEXT, hash TEXT UNIQUE, PRIMARY KEY (study, reviewer));
CREATE TABLE IF NOT EXISTS secret (id INTEGER PRIMARY KEY, text TEXT);
"""


@dataclass(frozen=True)
class Link:
    study_id: str
    reviewer: str

    @property
    def is_analysts(self) -> bool:
        return self.reviewer == ANALYST


def ticket_for(token: str) -> str:
    # Tokens are long and random, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Links:
    def __init__(self, home: Path) -> None:
        self._path = home / "links.sqlite"

    def secret(self) -> str:
        """The key that signs cookies. It lasts, so that a restart sends no expert away."""
        with self._database() as database:
            database.execute("INSERT OR IGNORE INTO secret VALUES (1, ?)", (secrets.token_hex(32),))
            return str(database.execute("SELECT text FROM secret").fetchone()[0])

    def admit_analyst(self) -> str:
        """A token for every study. The analyst's earlier one stops working."""
        return self._issue(Link(_EVERY_STUDY, ANALYST))

    def invite(self, study_id: str, name: str, known: Iterable[str] = ()) -> tuple[str, str]:
        """An expert's name as recorded, and a token that replaces any earlier one of theirs.

        A name in ``known``, or one that has a link, is the same person however it is capitalized.
        """
        name = " ".join(name.split())
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise InputError(f"Type the expert’s name, in up to {MAX_NAME} letters.")
        if name.casefold() == ANALYST.casefold():
            raise InputError(f"“{ANALYST}” is you. Type the expert’s own name.")
        spellings = {other.casefold(): other for other in (*self.invited(study_id), *known)}
        name = spellings.get(name.casefold(), name)
        return name, self._issue(Link(study_id, name))

    def invited(self, study_id: str) -> list[str]:
        with self._database() as database:
            rows = database.execute("SELECT reviewer FROM link WHERE study = ? ORDER BY 1", (study_id,))
            return [name for (name,) in rows]

    def revoke(self, study_id: str, name: str) -> None:
        with self._database() as database:
            database.execute("DELETE FROM link WHERE study = ? AND reviewer = ?", (study_id, name))

    def revoke_all(self, study_id: str) -> None:
        if self._path.exists():
            with self._database() as database:
                database.execute("DELETE FROM link WHERE study = ?", (study_id,))

    def honoured(self, tickets: Iterable[str]) -> dict[str, Link]:
        """Those of ``tickets`` whose links still stand."""
        query = "SELECT study, reviewer FROM link WHERE hash = ?"
        with self._database() as database:
            rows = {ticket: database.execute(query, (ticket_for(ticket),)).fetchone() for ticket in tickets}
        return {ticket: Link(*row) for ticket, row in rows.items() if row}

    def _issue(self, link: Link) -> str:
        token = secrets.token_urlsafe(24)
        row = (link.study_id, link.reviewer, ticket_for(ticket_for(token)))
        with self._database() as database:
            database.execute("INSERT OR REPLACE INTO link VALUES (?, ?, ?)", row)
        return token

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with as_not_saved():
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as database:
                database.executescript(_SCHEMA)
                yield database
