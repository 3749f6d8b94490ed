"""Listening to one repository's files, and telling the watcher when to review again."""

import logging
import sys
import threading
import time
import zlib
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import watchfiles

from codegate.core.errors import CodegateError
from codegate.git.activity import tracked_though_ignored
from codegate.git.merges import UNDER_WAY
from codegate.git.repository import Repository
from codegate.git.snapshot import MAX_FILE_BYTES
from codegate.watch.folders import WatchedFolders

Batch = set[tuple[watchfiles.Change, str]]

_GIT_FILES = {"HEAD", "ORIG_HEAD", "index", "config", "exclude", "attributes", *UNDER_WAY}
_OUTSIDE_SECONDS = 1.0
_RECOVERY_SECONDS = 1.0
_MOST_TRIES = 5
_TEMPORARY_ERRORS = (FileNotFoundError, RuntimeError)  # A folder has just gone, or a name could not be decoded.
# inotify needs a listener for each folder anyway. Elsewhere one covers a tree, and Windows would lock each folder.
_BY_FOLDER = sys.platform == "linux"

log = logging.getLogger(__name__)
_MOST_FILES = 256
_PAUSE_SECONDS = 10
RESTLESS_SECONDS = 30


class _LastSave(NamedTuple):
    checksum: int | None
    at: float
    busy_since: float


class SaveTracker:
    """Tells a save that makes the running review stale from one that only calls for another review afterwards."""

    def __init__(self) -> None:
        self._seen: dict[Path, _LastSave] = {}

    def outdate_review(self, paths: list[Path], now: float | None = None) -> bool:
        """Not if the bytes are the same, or if the file is written all the time: then no review would ever finish."""
        now = time.monotonic() if now is None else now
        if len(paths) > _MOST_FILES:
            self._seen.clear()
            return True
        edits = [path for path in paths if self._note_save(path, now)]
        return bool(edits)

    def _note_save(self, path: Path, now: float) -> bool:
        """Returns whether it counts as an edit."""
        before, checksum = self._seen.pop(path, None), _checksum(path)
        busy_since = before.busy_since if before and now - before.at < _PAUSE_SECONDS else now
        self._seen[path] = _LastSave(checksum, now, busy_since)
        if len(self._seen) > _MOST_FILES:
            del self._seen[next(iter(self._seen))]
        same = before is not None and checksum is not None and before.checksum == checksum
        return not same and now - busy_since < RESTLESS_SECONDS


def _checksum(path: Path) -> int | None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            return zlib.crc32(path.read_bytes())
    return None


class FileEvents:
    def __init__(
        self,
        repository: Repository,
        outside: Sequence[Path],
        changed: Callable[[bool], None],
        failed: Callable[[str], None],
        is_outdated: Callable[[], bool] = lambda: False,
    ) -> None:
        """`changed` is told whether it was an edit. `outside` is the settings that are not in the work tree."""
        self._repository, self._outside, self._changed, self._failed = repository, outside, changed, failed
        self._is_outdated = is_outdated
        self._saves, self._stop = SaveTracker(), threading.Event()
        self._stamps, self._stamped = self._outside_stamps(), time.monotonic()
        self._batches: Generator[Batch, None, None] | None = None
        self._listen()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        failures, state = 0, None
        while not self._stop.is_set():
            try:
                if failures:
                    self._listen()
                    # Merely reading a file whose name is not UTF-8 ends the listener, and each review would read it.
                    before, state = state, self._folders.state()
                    if state != before:
                        self._changed(False)
                    failures = 0
                assert self._batches
                self._take(next(self._batches))
            except Exception as error:  # Such as a folder that vanished while git was looking at it.
                log.info("listening again: %r", error)
                failures += 1
                if not self._repository.git_dir.is_dir():
                    self._changed(False)
                    break
                if failures == _MOST_TRIES:
                    self._failed(str(error))
                self._stop.wait(min(60, _RECOVERY_SECONDS * (failures - 1) ** 2))
        if self._batches:
            self._batches.close()

    def _listen(self) -> None:
        """The caller must look again afterwards: what happened meanwhile was not reported."""
        folders = WatchedFolders(self._repository)
        for _ in range(_MOST_TRIES):
            with suppress(*_TEMPORARY_ERRORS):
                self._replace_listener(folders)
            self._folders, folders = folders, WatchedFolders(self._repository)
            if self._batches and folders.all == self._folders.all:  # No folder came or went in between.
                return
        raise CodegateError(f"the folders in {self._repository.root} keep changing; have git ignore those that do")

    def _replace_listener(self, folders: WatchedFolders) -> None:
        repository = self._repository
        batches = watchfiles.watch(
            *(folders.all if _BY_FOLDER else {repository.root, repository.git_dir, repository.common_dir}),
            recursive=not _BY_FOLDER,
            watch_filter=None,
            debounce=200,
            step=50,
            rust_timeout=100,
            yield_on_timeout=True,
        )
        if self._batches:  # First, so that the two do not count against the system's limit together.
            with closing(self._batches):
                self._batches = None
        try:
            next(batches)
        except _TEMPORARY_ERRORS:
            raise
        except OSError as error:
            raise CodegateError(
                f"cannot listen to the {len(folders.all)} folders of {repository.root} ({error}); have git ignore "
                "some, raise the system's limit on file watches, or set WATCHFILES_FORCE_POLLING=1"
            ) from None
        self._batches = batches

    def _take(self, batch: Batch) -> None:
        if time.monotonic() > self._stamped + _OUTSIDE_SECONDS:
            before, self._stamps, self._stamped = self._stamps, self._outside_stamps(), time.monotonic()
            if before != self._stamps:
                self._changed(True)
            elif self._is_outdated():
                self._changed(False)
        if not batch:
            return
        folders = self._folders
        # A folder counts as modified whenever something in it is, on some systems.
        paths = {Path(name) for kind, name in batch if kind != kind.modified or not Path(name).is_dir()}
        in_work = [path for path in paths if path.parent in folders.of_work and path.name != ".git"]
        saved = folders.not_ignored([path for path in in_work if path.parent.resolve() == path.parent])
        refs = [path for path in paths if path.parent in folders.of_refs and path.suffix != ".lock"]
        of_git = {path.name for path in paths if path.parent in folders.of_git} & _GIT_FILES
        if saved or refs or of_git:
            self._changed(self._saves.outdate_review(saved))
        known = folders.all
        folders_changed = any(path in known or (path.is_dir() and not path.is_symlink()) for path in saved + refs)
        ignores_changed = any(path.name == ".gitignore" for path in in_work) or of_git & {"exclude", "config"}
        if (
            folders_changed
            or ignores_changed
            or ("index" in of_git and tracked_though_ignored(self._repository) != folders.forced)
        ):
            self._listen()
            self._changed(False)

    def _outside_stamps(self) -> list[int | None]:
        """Also whether the repository is there: moving a folder above it gives no event."""
        return [self._repository.git_dir.is_dir(), *map(_stamp, self._outside)]


def _stamp(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
