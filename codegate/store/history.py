"""Past runs. Not disposable: a damaged file is set aside, never deleted."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from codegate.core.review import Run
from codegate.store.database import encode, open_durable

_VERSION_1 = (
    "CREATE TABLE runs (id TEXT PRIMARY KEY, run BLOB NOT NULL)",
    "CREATE TABLE findings (id TEXT PRIMARY KEY, finding BLOB NOT NULL, open INTEGER NOT NULL,"
    " branch TEXT, freshness INTEGER NOT NULL, scope TEXT NOT NULL)",
)


class History:
    def __init__(self, folder: Path, shared: Path | None = None) -> None:
        """`shared` is the folder of the open findings, if that is another."""
        self._path, self._shared = folder / "history.sqlite", shared or folder

    def runs(self, limit: int = 1000) -> list[Run]:
        """Newest first."""
        if not self._path.exists():
            return []
        with self._open() as database:
            rows = database.execute("SELECT run FROM runs ORDER BY id DESC LIMIT ?", (limit,))
            return [msgspec.json.decode(run, type=Run) for (run,) in rows]

    def record(self, run: Run) -> None:
        with self._open() as database:
            database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?)", (run.id, encode(run)))

    def migrate(self) -> None:
        self.runs(0)

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return open_durable(self._path, (_VERSION_1, (self._move_findings, "DROP TABLE findings")), "the history")

    def _move_findings(self, database: sqlite3.Connection) -> None:
        from codegate.store.older_findings import out_of_history

        out_of_history(database, self._shared)
