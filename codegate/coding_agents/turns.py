"""One conversation's place in a work tree: where its turn began, and how often it has been sent back."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from codegate.coding_agents.marks import Mark, take_mark
from codegate.config.names import is_config
from codegate.core.system import make_private_folder, replace_file, try_lock
from codegate.core.text import digest
from codegate.git.own_commits import reachable
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit

_FOLDER = "codegate/agents"
_RECENT_SECONDS, _KEPT_SECONDS = 3600, 7 * 86400


class Turn(Struct, kw_only=True):
    version: Literal[1] = 1
    start: Mark
    is_open: bool = False  # It has begun, and the agent has not been let go.
    sends_untracked: bool | None = None  # As the user had agreed by its start, if that is known.
    reviewed: str = ""  # The work tree's fingerprint at the last review that was complete.
    rounds: int = 0
    earlier_rounds: int = 0  # Of the turn before.
    sent: list[str] = []  # The ids that the agent has been given.
    # When it was last sent back:
    sent_back_at: str = ""  # the fingerprint,
    sent_back_on: str = ""  # the commit,
    sent_files: dict[str, str] = {}  # the stamp of each file that blocked,
    final_message: str = ""  # and what the person is to be told if the agent changes nothing more.

    def following(self, now: Mark) -> "Turn":
        """The next, for an agent that runs no hook at its start."""
        return Turn(start=now, reviewed=self.reviewed, earlier_rounds=self.rounds)


class TurnFile:
    def __init__(self, repository: Repository, agent: str, session: str) -> None:
        self._repository, self._folder = repository, repository.git_dir / _FOLDER
        self._path = self._folder / f"{digest(agent, session)[:16]}.json"

    @staticmethod
    def forget_all(repository: Repository) -> None:
        shutil.rmtree(repository.git_dir / _FOLDER, ignore_errors=True)

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """False if the same hook is running already, as when both a plugin and the project's settings have it."""
        make_private_folder(self._folder)
        with self._path.with_suffix(".lock").open("ab") as lock:
            yield try_lock(lock)

    def own(self) -> Turn | None:
        return _read(self._path)

    def latest(self) -> Turn | None:
        """For a conversation whose start no hook saw: it begins where the last one here has just ended."""
        latest = max(self._folder.glob("*.json"), key=_modified, default=None)
        other = _read(latest) if latest and _is_recent(latest) else None
        return other and Turn(start=other.start, reviewed=other.reviewed)

    def save(self, turn: Turn) -> None:
        replace_file(self._path, msgspec.json.encode(turn), private=True)

    def begin(self, agent: str) -> None:
        """A prompt within a turn begins none. It may be our own message, or one that the user has typed ahead."""
        from codegate.config.approvals import sending_untracked

        earlier = self.own() or self.latest()
        if earlier and earlier.is_open and _is_recent(self._path):
            return
        turn = Turn(start=take_mark(self._repository, earlier.start if earlier else None), is_open=True)
        turn.reviewed, turn.sends_untracked = (
            earlier.reviewed if earlier else "",
            agent in sending_untracked(self._repository.root),
        )
        self.save(turn)
        for old in (path for path in self._folder.glob("*.json") if _modified(path) < time.time() - _KEPT_SECONDS):
            old.unlink(missing_ok=True)
            old.with_suffix(".lock").unlink(missing_ok=True)


def assumed_turn(repository: Repository, now: Mark, began: Mark | None) -> Turn:
    """For a work tree with no mark. `began` is the turn's mark in another of the repository's work trees."""
    if began is None:  # All that is uncommitted counts as the turn's, but for the user's own untracked config.
        own = {path: one for path, one in now.files.items() if is_config(path) and not repository.is_tracked(path)}
        return Turn(start=replace(now, files=own))
    new = reachable(repository.git, began.tips, "HEAD") if now.commit else []
    commit = find_commit(repository.git, f"{new[-1]}^") if new else now.commit
    older = {path: one for path, one in now.files.items() if one.written < began.made}
    return Turn(start=replace(began, commit=commit, files=older, submodules=now.submodules))


def _is_recent(path: Path) -> bool:
    return _modified(path) > time.time() - _RECENT_SECONDS


def _read(path: Path) -> Turn | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_bytes(), type=Turn)
    return None


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
