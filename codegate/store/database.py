"""Opening SQLite the same way for every store."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from codegate.core.errors import CodegateError

_WAIT_SECONDS = 1.0  # For another process's write, which takes milliseconds unless something is wrong.
_LIKELY_VERSIONS = range(100)

Migration = Sequence[str | Callable[[sqlite3.Connection], None]]
encode = msgspec.json.Encoder(enc_hook=str).encode  # The hook turns a Phrase into its English.


class StoreError(CodegateError):
    pass


class NewerFormat(sqlite3.OperationalError):
    pass


def connect(path: Path, migrations: Sequence[Migration], *, durable: bool) -> sqlite3.Connection:
    """Each migration is a group of steps, and the number applied is the format's version."""
    if not path.exists():  # Findings quote code. SQLite gives its other files this one's mode.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.execute(f"PRAGMA synchronous = {'NORMAL' if durable else 'OFF'}")
        version = _version(connection)
        if version not in _LIKELY_VERSIONS:
            raise sqlite3.DatabaseError("its version number is damaged")
        if version > len(migrations):
            raise NewerFormat("a newer codegate wrote it; upgrade, or move the file away")
        if version < len(migrations):
            _use_write_ahead_log(connection)
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                # Read again under the lock: another process may have just migrated.
                for migration in migrations[_version(connection) :]:
                    for step in migration:
                        if isinstance(step, str):
                            connection.execute(step)
                        else:
                            step(connection)
                connection.execute(f"PRAGMA user_version = {len(migrations)}")
    except BaseException:
        connection.close()
        raise
    return connection


@contextlib.contextmanager
def open_durable(path: Path, migrations: Sequence[Migration], name: str) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(connect(path, migrations, durable=True)) as database:
            yield database
    except (sqlite3.Error, OSError, msgspec.DecodeError, UnicodeError) as error:
        if is_damage(error, path):
            raise StoreError(f"{name} was damaged; it is kept as {_set_aside(path)}") from None
        raise StoreError(f"{name} in {path} cannot be used: {error}") from None


def is_damage(error: Exception, path: Path) -> bool:
    """A damaged schema or header shows as a plain SQL error, or as a message or value that is not UTF-8."""
    if isinstance(error, NewerFormat | OSError | UnicodeEncodeError | sqlite3.ProgrammingError):
        return False
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    if code == sqlite3.SQLITE_READONLY:  # If the modes allow writing, it is the header that forbids it.
        return all(os.access(file, os.W_OK) for file in (path.parent, *files_of(path)) if file.exists())
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def files_of(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("-wal", "-shm", "")]


def _set_aside(path: Path) -> Path:
    kept = path.with_name(f"{path.stem}-damaged-{time.time_ns()}.sqlite")
    for file, new_name in zip(files_of(path), files_of(kept), strict=True):
        with contextlib.suppress(OSError):
            file.rename(new_name)
    return kept


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # When two processes switch at once, SQLite refuses one of them without waiting.
    give_up = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)
