"""How far each commit's review got: a summary for people and a queue for the worker, and never proof of review.

A change is known by its parent and its tree, so it has its entry before it has a commit. Which commits there are is
git's to say: if this file is lost, they are all listed again as not reviewed. All work trees share it.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from codegate.core.open_finding import branch_key
from codegate.core.review import Usage
from codegate.core.system import replace_file
from codegate.store.database import encode, open_durable

_VERSION_1 = (
    "CREATE TABLE changes (id TEXT PRIMARY KEY, state TEXT NOT NULL, linked INTEGER NOT NULL,"
    " news INTEGER NOT NULL, entry BLOB NOT NULL)",
    "CREATE TABLE reviews (change TEXT PRIMARY KEY, review BLOB NOT NULL)",
    "CREATE TABLE commits (id TEXT PRIMARY KEY, change TEXT, patch TEXT NOT NULL, origin TEXT NOT NULL,"
    " subject TEXT NOT NULL)",
)
_WITHOUT_NEWS = (
    "ALTER TABLE changes RENAME TO older",
    "CREATE TABLE changes (id TEXT PRIMARY KEY, state TEXT NOT NULL, linked INTEGER NOT NULL, entry BLOB NOT NULL)",
    "INSERT INTO changes SELECT id, state, linked, entry FROM older",
    "DROP TABLE older",
)
_MOST_SAVED_REVIEWS = 50

State = Literal[
    "waiting",  # For the worker.
    "done",  # The only state that counts as reviewed.
    "due",  # Worth another try at the next commit, as after an outage.
    "failed",  # The same request would fail again, or a limit was reached.
    "skipped",  # Committed without the hook's leave.
    "idle",  # Nobody has been asked to review it.
]


class Entry(Struct, kw_only=True):
    parent: str  # Empty for a first commit.
    tree: str
    olds: list[str]  # What the tree is compared with.
    root: bytes  # The work tree whose config applies, and which gets the report.
    git_dir: bytes
    branch_key: str  # A branch's name may hold a secret.
    made: float = field(default_factory=time.time)

    state: State = "idle"
    reason: str = ""
    route: str = ""  # Of the shell that asked for its review. No worker with another may take it.
    ahead: bool = False  # It is only staged: nobody has tried to commit it.
    accepted: bool = False  # The hook let it through.
    commit: str = ""  # The latest commit that has this change.
    pushed: str = ""  # For a push that went ahead of its review, and is one change: its last commit.

    report: str = ""  # The id of the run that later reviews complete.
    started: str = ""
    usage: Usage = field(default_factory=Usage)
    earlier_usage: Usage = field(default_factory=Usage)  # Of earlier tries, and of what was staged before.
    paid_files: int = 0
    paid_lines: int = 0

    @property
    def id(self) -> str:
        return change_id(self.parent, self.tree)

    @property
    def whole_usage(self) -> Usage:
        return self.usage.plus(self.earlier_usage)

    def to_be_tried(self) -> "Entry":
        """Waiting for the worker. A new try has the whole of its limits."""
        if self.state == "waiting":
            return self
        return replace(self, state="waiting", usage=Usage(), earlier_usage=self.whole_usage, paid_files=0, paid_lines=0)


class CommitRow(NamedTuple):
    id: str
    change: str | None  # None if the commit changes nothing of its own.
    patch: str
    origin: str  # The same for a commit and its rewritten copies.
    subject: str  # Masked.


def change_id(parent: str, tree: str) -> str:
    return f"{parent}:{tree}"


class CommitStore:
    def __init__(self, common_dir: Path) -> None:
        self.folder = common_dir / "codegate"
        self._start = self.folder / "list-start"

    def start(self) -> list[str] | None:
        """The branches' tips when the list began; None if it has not. Older commits are not listed."""
        try:
            return self._start.read_text().split()
        except FileNotFoundError:
            return None

    def begin(self, tips: Sequence[str]) -> None:
        self.folder.mkdir(exist_ok=True)
        replace_file(self._start, "".join(f"{tip}\n" for tip in tips).encode())

    @contextmanager
    def reading(self) -> Iterator["Tables"]:
        migrations = (_VERSION_1, (self._move_findings, *_WITHOUT_NEWS), (_forget_branch_names,))
        with open_durable(self.folder / "commits.sqlite", migrations, "the list of commits") as database:
            yield Tables(database)

    @contextmanager
    def editing(self) -> Iterator["Tables"]:
        """One transaction, which other processes wait for: nothing slow belongs in it."""
        with self.reading() as tables, tables.database:
            tables.database.execute("BEGIN IMMEDIATE")
            yield tables

    def get(self, change: str) -> Entry | None:
        with self.reading() as tables:
            return tables.get(change)

    def migrate(self) -> None:
        if (self.folder / "commits.sqlite").exists():
            self.get("")

    def _move_findings(self, database: sqlite3.Connection) -> None:
        from codegate.store.older_findings import out_of_commits

        out_of_commits(database, self.folder)


def _forget_branch_names(database: sqlite3.Connection) -> None:
    database.execute("PRAGMA secure_delete = ON")
    for change, stored in database.execute("SELECT id, entry FROM changes").fetchall():
        entry = msgspec.json.decode(stored)
        entry["branch_key"] = branch_key(entry.pop("branch", None))
        database.execute("UPDATE changes SET entry = ? WHERE id = ?", (encode(entry), change))


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def get(self, change: str | None) -> Entry | None:
        return next(iter(self._entries("id = ?", change)), None)

    def all(self) -> list[Entry]:
        return self._entries("1")

    def in_state(self, state: State, route: str | None = None) -> list[Entry]:
        return [entry for entry in self._entries("state = ?", state) if route in (None, entry.route)]

    def without_commit(self) -> list[Entry]:
        return self._entries("NOT linked")

    def with_tree(self, start: str) -> list[Entry]:
        return self._entries("instr(id, ?)", f":{start}")

    def put(self, entry: Entry) -> None:
        row = (entry.id, entry.state, bool(entry.commit), encode(entry))
        self.database.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?)", row)

    def delete(self, entry: Entry) -> None:
        self.database.execute("DELETE FROM changes WHERE id = ?", (entry.id,))
        self.database.execute("DELETE FROM reviews WHERE change = ?", (entry.id,))

    def commits(self) -> dict[str, CommitRow]:
        """Oldest first."""
        return {row[0]: CommitRow(*row) for row in self.database.execute("SELECT * FROM commits ORDER BY rowid")}

    def add_commit(self, row: CommitRow) -> None:
        self.database.execute("INSERT INTO commits VALUES (?, ?, ?, ?, ?)", row)

    def save_review(self, change: str, review: bytes) -> None:
        """Until its report has been written with the commit's id."""
        self.database.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (change, review))
        newest = "SELECT rowid FROM reviews ORDER BY rowid DESC LIMIT ?"
        self.database.execute(f"DELETE FROM reviews WHERE rowid NOT IN ({newest})", (_MOST_SAVED_REVIEWS,))

    def saved_review(self, change: str) -> bytes | None:
        row = self.database.execute("SELECT review FROM reviews WHERE change = ?", (change,)).fetchone()
        return row[0] if row else None

    def awaiting_report(self) -> list[Entry]:
        return self._entries("linked AND id IN (SELECT change FROM reviews)")

    def forget_review(self, change: str, review: bytes) -> None:
        """Unless a newer one has been saved since."""
        self.database.execute("DELETE FROM reviews WHERE change = ? AND review = ?", (change, review))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        """Oldest first."""
        rows = self.database.execute(f"SELECT entry FROM changes WHERE {condition}", values)
        return sorted((msgspec.json.decode(entry, type=Entry) for (entry,) in rows), key=lambda entry: entry.made)
