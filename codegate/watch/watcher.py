"""Deciding which repository is reviewed next."""

import gc
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec import Struct
from platformdirs import user_data_path

from codegate.config.names import user_config_file
from codegate.context.words import forget_words
from codegate.core.deadline import cancelling_when
from codegate.core.errors import CodegateError
from codegate.git.activity import last_edited
from codegate.syntax.symbols import symbols
from codegate.syntax.tree import forget_trees
from codegate.watch.events import FileEvents
from codegate.watch.repository import WatchedRepository

QUIET_SECONDS = 0.3
_STOP_SECONDS = 0.25
_ROUNDS_REMEMBERED = 10


class _Schedule(Struct):
    project: WatchedRepository
    edited: float  # By the wall clock, as files' times are.
    due: float = 0.0
    changed: bool = True


class Watcher:
    """One review runs at a time, on the thread that calls `run`."""

    def __init__(self, projects: Sequence[WatchedRepository], stopping: Callable[[], bool] | None = None) -> None:
        """`stopping` is polled, since a signal's handler can wake no thread. Without it, call `stop`."""
        self._stopped, self._polled = False, stopping
        self._schedules = [
            _Schedule(project, min(last_edited(project.repository), time.time())) for project in projects
        ]
        self._rounds = 0
        self._state = threading.Condition()
        self._cancel = threading.Event()

    def run(self) -> None:
        """Until it is stopped."""
        with ExitStack() as stack:
            for schedule in self._schedules:
                project = schedule.project
                events = FileEvents(
                    project.repository,
                    _outside(project),
                    partial(self._note, schedule),
                    project.troubled,
                    project.results.is_outdated,
                )
                stack.enter_context(closing(events))
            while chosen := self._next():
                self._review(*chosen)

    def stop(self) -> None:
        with self._state:
            self._stopped = True
            self._cancel.set()
            self._state.notify()

    def look_again(self) -> None:
        """For a change that no file event tells of. The running review may finish."""
        for schedule in self._schedules:
            self._note(schedule, edited=False)

    def _stopping(self) -> bool:
        return self._stopped or bool(self._polled and self._polled())

    def _note(self, schedule: _Schedule, edited: bool) -> None:
        with self._state:
            soon = time.monotonic() + QUIET_SECONDS
            schedule.changed = True
            schedule.due = soon if edited else min(schedule.due, soon)
            if edited:  # Whatever is running is now stale, or of a repository edited less recently.
                schedule.edited = time.time()
                self._cancel.set()
            self._state.notify()

    def _next(self) -> tuple[_Schedule, bool] | None:
        if not self._schedules:
            raise CodegateError("there is no repository left to watch")
        with self._state:
            while not self._stopping():
                now = time.monotonic()
                waiting = [schedule for schedule in self._schedules if schedule.changed or schedule.due <= now]
                schedule = max(waiting, key=lambda schedule: schedule.edited, default=None)
                wait = (schedule.due if schedule else min(schedule.due for schedule in self._schedules)) - now
                if schedule and wait <= 0:
                    changed = schedule.changed
                    schedule.changed, schedule.due = False, math.inf
                    self._cancel = threading.Event()
                    return schedule, changed
                self._state.wait(min(wait, _STOP_SECONDS if self._polled else threading.TIMEOUT_MAX))
        return None

    def _review(self, schedule: _Schedule, changed: bool) -> None:
        project, cancel = schedule.project, self._cancel
        if not project.repository.git_dir.is_dir():
            project.troubled("the repository is gone, so it is no longer watched")
            self._schedules = [other for other in self._schedules if other is not schedule]
            return
        with cancelling_when(self._stopping, cancel):
            again = project.round(cancel, changed=changed)
        self._rounds += 1
        if self._rounds % _ROUNDS_REMEMBERED == 0:  # Or the caches would fill with earlier versions of a few files.
            forget_trees()
            forget_words()
            symbols.cache_clear()
        gc.collect()  # A review leaves cycles that hold native memory, which does not count towards a collection.
        with self._state:
            if schedule.changed:
                return
            if cancel.is_set():
                schedule.changed, schedule.due = True, time.monotonic()
            elif again is not None:
                schedule.due = time.monotonic() + again


def _outside(project: WatchedRepository) -> list[Path]:
    own, named = user_config_file(), project.options.config_file
    trust = user_data_path("codegate", appauthor=False) / "trust"
    return [own, own.with_suffix(".yml"), trust, *([named] if named else [])]
