"""A wall-clock limit that can also be cancelled from another thread."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from codegate.core.errors import OutOfTime

POLL_SECONDS = 0.1


class Deadline:
    def __init__(
        self, seconds: float | None = None, cancel: threading.Event | None = None, within: "Deadline | None" = None
    ) -> None:
        self._within = within
        self._end = math.inf if seconds is None else time.monotonic() + seconds
        self._cancel = cancel or threading.Event()
        self._paused_until = 0.0

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    def remaining(self) -> float:
        """Seconds left: infinite with no limit, zero once cancelled."""
        own = 0.0 if self.cancelled else max(0.0, self._end - time.monotonic())
        return min(own, self._within.remaining()) if self._within else own

    def shorten(self, seconds: float) -> None:
        """To at most so many seconds from now."""
        self._end = min(self._end, time.monotonic() + seconds)

    def note_pause(self, seconds: float) -> None:
        """The server has told the work to wait, and whoever shows its progress should say so."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        if self._within:
            self._within.note_pause(seconds)

    def pause_left(self) -> float:
        return max(0.0, self._paused_until - time.monotonic())

    def check(self) -> None:
        if not self.remaining():
            raise OutOfTime("cancelled" if self.cancelled else "the time limit was reached")

    def sleep(self, seconds: float) -> None:
        """Wait, but raise OutOfTime as soon as the deadline passes or is cancelled."""
        self._cancel.wait(min(seconds, self.remaining()))
        self.check()


@contextmanager
def cancelling_when(condition: Callable[[], bool], cancel: threading.Event) -> Iterator[None]:
    over = threading.Event()

    def look_out() -> None:
        while not over.wait(POLL_SECONDS):
            if condition():
                cancel.set()

    thread = threading.Thread(target=look_out, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
