"""The campaign's SQLite journal. Each `save` is one transaction, so a kill loses all of it or none."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fuzz.campaign.state import Contents, Hit, Totals
from fuzz.campaign.store.codec import FORMAT, decode, encode
from fuzz.errors import SetupError
from fuzz.guide.parents import Parent
from fuzz.results.finding import CheckedCase
from fuzz.results.timeline import Moment

FILE_NAME = "journal.sqlite"

_APPLICATION = int.from_bytes(b"Mica", "big")
_SCHEMA = (
    "CREATE TABLE totals (only INTEGER PRIMARY KEY CHECK (only = 1), json TEXT NOT NULL)",
    "CREATE TABLE hits (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE cases (path TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE timeline (seconds REAL PRIMARY KEY, programs REAL NOT NULL, failing REAL NOT NULL)",
    "CREATE TABLE guidance (parents TEXT NOT NULL, explored TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Journal:
    """Raises `SetupError` if the file is not a journal of this format, and `OSError` for a bad disk."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        address = self.path.absolute().as_uri()
        if not os.access(folder, os.W_OK) and not (folder / f"{FILE_NAME}-wal").exists():
            # SQLite cannot create its write-ahead log here, which even a reader needs. Since there is no log,
            # no campaign is writing, and the file can be read as immutable.
            address += "?immutable=1"
        with self._plain_errors():
            self._database = sqlite3.connect(address, isolation_level=None, uri=True)

    def close(self) -> None:
        self._database.close()

    def is_blank(self) -> bool:
        with self._plain_errors():
            return self._database.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def load(self) -> Contents | None:
        """Returns None if nothing was ever saved."""
        with self._transaction() as database:
            if self.is_blank():
                return None
            (application,) = database.execute("PRAGMA application_id").fetchone()
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if application != _APPLICATION:
                raise SetupError(f"{self.path} is not a campaign's journal")
            if not 1 <= version <= FORMAT:
                raise SetupError(
                    f"{self.path} has format version {version}; this mica-fuzz reads 1 to {FORMAT}"
                )
            try:
                rows = database.execute(f"SELECT json FROM {'ledger' if version == 1 else 'totals'}")
                (totals,) = (decode(Totals, text, version) for (text,) in rows)
                hits = [decode(Hit, text, version) for (text,) in database.execute("SELECT json FROM hits")]
                rows = database.execute("SELECT json FROM cases ORDER BY path")
                cases = [decode(CheckedCase, text, version) for (text,) in rows]
                parents, explored = list[Parent](), frozenset[int]()
                if version > 2:
                    ((text, numbers),) = database.execute("SELECT parents, explored FROM guidance")
                    parents, explored = decode(list[Parent], text), decode(frozenset[int], numbers)
                if lost := totals.group_sizes.keys() - {hit.group for hit in hits}:
                    raise ValueError(f"the failures of '{min(lost)}' are missing from it")
            except ValueError as error:
                raise SetupError(f"{self.path} is damaged: {error}") from error
            timeline = [Moment(*row) for row in database.execute("SELECT * FROM timeline ORDER BY seconds")]
        return Contents(totals, hits, cases, timeline, parents, explored)

    def create(self, contents: Contents) -> None:
        with self._plain_errors():
            # The log lets `report` read beside a running campaign, and spares each batch a wait for the disk.
            self._database.execute("PRAGMA journal_mode = WAL")
        with self._transaction() as database:
            for statement in _SCHEMA:
                database.execute(statement)
            guidance = encode(contents.parents), encode(sorted(contents.explored))
            database.execute("INSERT INTO guidance VALUES (?, ?)", guidance)
            self._write(contents.totals, contents.hits, (), contents.cases, contents.timeline)

    def save(
        self,
        totals: Totals,
        *,
        hits: Iterable[Hit] = (),
        dropped: Iterable[Hit] = (),
        cases: Iterable[CheckedCase] = (),
        timeline: Iterable[Moment] = (),
    ) -> None:
        with self._plain_errors():
            # With this setting a power cut cannot damage the file. It may undo the last batches, which are
            # then judged again.
            self._database.execute("PRAGMA synchronous = NORMAL")
        with self._transaction():
            self._write(totals, hits, dropped, cases, timeline)

    def _write(
        self,
        totals: Totals,
        hits: Iterable[Hit],
        dropped: Iterable[Hit],
        cases: Iterable[CheckedCase],
        timeline: Iterable[Moment],
    ) -> None:
        execute = self._database.executemany
        execute("REPLACE INTO totals VALUES (1, ?)", [(encode(totals),)])
        execute("REPLACE INTO hits VALUES (?, ?)", [(hit.name, encode(hit)) for hit in hits])
        execute("DELETE FROM hits WHERE name = ?", [(hit.name,) for hit in dropped])
        execute("REPLACE INTO cases VALUES (?, ?)", [(encode(case.path), encode(case)) for case in cases])
        execute("REPLACE INTO timeline VALUES (?, ?, ?)", timeline)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._plain_errors(), self._database as database:
            database.execute("BEGIN")
            yield database

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            # Text that is not UTF-8 is refused by Python's module, and so has no code from SQLite.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                raise SetupError(f"{self.path} is damaged: {error}") from error
            raise OSError(None, str(error), str(self.path)) from error
