"""The record of what is wrong. All work trees of a repository share it. A damaged file is set aside, never deleted."""

import math
import sqlite3
import time
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from codegate.core.errors import UsageError
from codegate.core.open_finding import OpenFinding
from codegate.store.database import encode, open_durable

_MIGRATIONS = (
    (
        "CREATE TABLE findings (id TEXT PRIMARY KEY, path TEXT NOT NULL, anywhere INTEGER NOT NULL,"
        " open INTEGER NOT NULL, told INTEGER NOT NULL, saved REAL NOT NULL, record BLOB NOT NULL)",
    ),
)
_KEPT_SECONDS = 180 * 86400  # After it was closed on every branch that had it.


class FindingStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "findings.sqlite"

    def concerning(self, paths: Collection[str]) -> list[OpenFinding]:
        """Those in these files, and those that a change to any file may move or mend."""
        listed = msgspec.json.encode([path.encode("utf-8", "replace").decode() for path in paths]).decode()
        return self._records("anywhere OR path IN (SELECT value FROM json_each(?))", listed)

    def all(self) -> list[OpenFinding]:
        return self._records("1")

    def untold(self, before: float = math.inf) -> list[OpenFinding]:
        return self._records("open AND NOT told AND saved < ?", before)

    def opened_before(self, moment: float) -> list[OpenFinding]:
        """Those that are still open."""
        return self._records("open AND saved < ?", moment)

    def written(self) -> tuple[int, ...]:
        """Changes with each write, and costs no query."""
        files = (self._path, self._path.with_name(f"{self._path.name}-wal"))
        with suppress(OSError):
            return tuple(file.stat().st_mtime_ns for file in files if file.exists() and file.stat().st_size)
        return ()

    def one(self, id_start: str) -> OpenFinding:
        """The finding that the user means by an id, or the start of one."""
        matches = self._records("substr(id, 1, ?) = ?", len(id_start), id_start.lower()) if id_start else []
        if len(matches) > 1:
            raise UsageError(f"{id_start} starts the ids of {len(matches)} findings; give more of it")
        if not matches:
            raise UsageError(f"no review in this repository has found {id_start}; run the review that shows it first")
        return matches[0]

    def save(self, records: Collection[OpenFinding]) -> None:
        """Each is a new finding, or the news of a known one."""
        if not records:
            return
        with self._open() as database, database:
            database.execute("BEGIN IMMEDIATE")
            for record in records:
                rows = database.execute("SELECT record FROM findings WHERE id = ?", (record.finding.id,))
                record = next((earlier.updated_by(record) for earlier in _decoded(rows)), record)
                if record.codes:
                    _put(database, record)
            database.execute("DELETE FROM findings WHERE NOT open AND saved < ?", (time.time() - _KEPT_SECONDS,))

    def mark_told(self, records: Collection[OpenFinding]) -> None:
        ids = {record.finding.id for record in records}
        self.save([replace(record.news(), told=True) for record in self.untold() if record.finding.id in ids])

    def _records(self, condition: str, *values: object) -> list[OpenFinding]:
        if not self._path.exists():
            return []
        with self._open() as database:
            return _decoded(database.execute(f"SELECT record FROM findings WHERE {condition}", values))

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_durable(self._path, _MIGRATIONS, "the list of open findings")


def _decoded(rows: Iterable[tuple[bytes]]) -> list[OpenFinding]:
    return [msgspec.json.decode(record, type=OpenFinding) for (record,) in rows]


def _put(database: sqlite3.Connection, record: OpenFinding) -> None:
    is_open = any(record.branches.values())
    anywhere = record.confirmed or (is_open and not record.at_rest)  # A change to any file may concern it.
    # While it stays open, its time is when it was opened.
    earlier = database.execute("SELECT saved FROM findings WHERE id = ? AND open", (record.finding.id,)).fetchone()
    saved = earlier[0] if earlier and is_open else time.time()
    row = (record.finding.id, str(record.finding.path), anywhere, is_open, record.told, saved, encode(record))
    database.execute("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", row)
