"""Running jobs on as many threads as the server has slots."""

import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextvars import copy_context
from typing import TypeVar

from codegate.core.deadline import Deadline

T = TypeVar("T")
_TICK_SECONDS = 0.1
_WIND_UP_SECONDS = 0.2  # After the deadline, for the jobs to hand over what they have.


def run_jobs(jobs: Sequence[Iterator[T]], slots: int, deadline: Deadline) -> Iterator[T | None]:
    """What the jobs yield, as it comes, and None whenever there has been nothing for a moment.

    Jobs start in order. Those still running after the deadline are left behind: their threads are daemons.
    """
    waiting = deque(jobs)
    results: queue.SimpleQueue[T | BaseException | None] = queue.SimpleQueue()
    running = min(slots, len(jobs))
    for _ in range(running):
        threading.Thread(target=copy_context().run, args=(_work, waiting, results), daemon=True).start()
    wind_up = None
    try:
        while running and (wind_up is None or wind_up.remaining()):
            if wind_up is None and not deadline.remaining():
                wind_up = Deadline(_WIND_UP_SECONDS)
            try:
                result = results.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(result, BaseException):
                raise result
            if result is None:
                running -= 1
            else:
                yield result
    finally:
        waiting.clear()


def _work(waiting: deque[Iterator[T]], results: "queue.SimpleQueue[T | BaseException | None]") -> None:
    """Ends by handing over None, or what went wrong."""
    try:
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                break
            for result in job:
                results.put(result)
        results.put(None)
    except BaseException as error:  # ast-grep raises some that are no Exception.
        results.put(error)
