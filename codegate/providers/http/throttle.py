"""How many requests may be in flight at one server."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from codegate.providers.http.transport import POLL_SECONDS, StopCheck
from codegate.providers.remembered import RememberedFact


class Flight(Struct, eq=False):
    most_at_once: int = 1  # While it lasted, with itself.


class Throttle:
    """Halves the requests in flight when the server is busy, and allows one more after each round of successes.

    A server whose context has been filled has thrown work away. What was too many for it is not tried again.
    """

    def __init__(self, ceiling: RememberedFact[int]) -> None:
        self._ceiling = ceiling
        self._flights: list[Flight] = []
        self._limit = math.inf
        self._resume_at = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, check_stop: StopCheck) -> Iterator[Flight]:
        """Waits until one more request may be in flight, and counts it until the block ends."""
        flight = Flight()
        with self._changed:
            while self._is_full() or time.monotonic() < self._resume_at:
                check_stop()
                self._changed.wait(POLL_SECONDS)
            self._flights.append(flight)
            for one in self._flights:
                one.most_at_once = max(one.most_at_once, len(self._flights))
        try:
            yield flight
        finally:
            with self._changed:
                self._flights.remove(flight)
                self._changed.notify_all()

    def speed_up(self) -> None:
        with self._changed:
            self._limit += 1 / self._limit

    def slow_down(self, pause: float) -> bool:
        """Call this during a turn. Returns whether other requests are in flight too."""
        with self._changed:
            self._limit = max(1, min(self._limit, len(self._flights)) / 2)
            self._resume_at = max(self._resume_at, time.monotonic() + pause)
            return len(self._flights) > 1

    def stay_below(self, flight: Flight) -> None:
        """For this run, and for later ones."""
        with self._changed:
            half = max(1, flight.most_at_once // 2)
            self._ceiling.put(min(half, self._ceiling.get() or half))
            self._limit = min(self._limit, half)

    def _is_full(self) -> bool:
        count = len(self._flights)
        return count > 0 and count + 1 > min(self._limit, self._ceiling.get() or math.inf)
