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

from codegate.coding_agents.contracts import Call
from codegate.coding_agents.marks import Mark, take_mark
from codegate.config.names import is_config
from codegate.core.system import make_private_folder, replace_file, try_lock
from codegate.core.text import digest
from codegate.git.repository import Repository

SENT_BACK = "codegate found problems that block"  # How the agent's message starts.
_FOLDER = "codegate/agents"
_RECENT_SECONDS, _KEPT_SECONDS = 3600, 7 * 86400


class Turn(Struct, kw_only=True):
    version: Literal[1] = 1
    start: Mark
    rounds: int = 0
    sent_back_at: str = ""  # The work tree's fingerprint.
    sent: list[str] = []  # The ids that the agent has been given.
    left: str = ""  # What the person is to be told if the agent changes nothing more.
    reviewed: str = ""  # The fingerprint at the last review that was complete.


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

    def load(self) -> Turn | None:
        """A conversation whose start no hook saw begins where the last one here has just ended."""
        if own := _read(self._path):
            return own
        latest = max(self._folder.glob("*.json"), key=_modified, default=None)
        other = _read(latest) if latest and _modified(latest) > time.time() - _RECENT_SECONDS else None
        return other and Turn(start=other.start, reviewed=other.reviewed)

    def save(self, turn: Turn) -> None:
        replace_file(self._path, msgspec.json.encode(turn), private=True)

    def begin(self, earlier: Turn | None) -> None:
        mark = take_mark(self._repository, earlier.start if earlier else None)
        self.save(Turn(start=mark, reviewed=earlier.reviewed if earlier else ""))
        for old in (path for path in self._folder.glob("*.json") if _modified(path) < time.time() - _KEPT_SECONDS):
            old.unlink(missing_ok=True)
            old.with_suffix(".lock").unlink(missing_ok=True)


def begin_turn(repository: Repository, call: Call) -> None:
    file = TurnFile(repository, call.agent, call.session)
    with file.locked() as is_ours:
        turn = file.load()
        # Some agents take our own message for a new prompt.
        goes_on = turn and turn.rounds and (call.prompt is None or SENT_BACK in call.prompt)
        if is_ours and not goes_on:
            file.begin(turn)


def assumed_turn(repository: Repository, now: Mark) -> Turn:
    """With no mark, all that is uncommitted counts as the turn's, but for the user's own untracked config."""
    own = {path: one for path, one in now.files.items() if is_config(path) and not repository.is_tracked(path)}
    return Turn(start=replace(now, files=own))


def _read(path: Path) -> Turn | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_bytes(), type=Turn)
    return None


def _modified(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
