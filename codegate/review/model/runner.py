"""The one way to a server, for every process of a user: nothing is asked twice, and a person who waits goes first.

There is no daemon. Each review leaves tickets in its server's folder: one for all that it wants, and one for each
request in flight. A ticket counts while its lock is held, and the system frees a dead process's locks.
"""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

from codegate.core.deadline import POLL_SECONDS, Deadline, cancelling_when
from codegate.core.errors import OutOfTime
from codegate.core.system import is_locked, replace_file, try_lock, wait_for_lock
from codegate.core.text import digest
from codegate.core.wait import Priority
from codegate.providers.base import ModelInfo
from codegate.store.places import user_store

T = TypeVar("T")
_LOCK_SECONDS = 2


class _Ticket(Struct):
    priority: int
    in_flight: bool
    keys: set[str]  # Of the answers that are wanted, or being asked for.
    made: float = field(default_factory=time.time)


class Runner:
    """One for each review. If its folder cannot be used, the review merely shares the server."""

    def __init__(self, info: ModelInfo, priority: Priority, deadline: Deadline, cache_name: str) -> None:
        """Only reviews with the same `cache_name` can take each other's answers. With none, no other can."""
        address = urlsplit(info.address)
        server = f"{info.remote_host or ''}:{address.port}" if info.address else info.provider
        self._folder = user_store() / "turns" / digest(server)[:16]
        self._priority, self._deadline, self._name = priority, deadline, os.urandom(6).hex()
        self._cache_name = cache_name or self._name
        # A hosted service takes many requests at once, and bills one that is dropped.
        self._gives_way = priority < Priority.WAITING and not info.remote_host
        self._in_flight: list[set[str]] = []

    @contextmanager
    def wanting(self, keys: Collection[str]) -> Iterator[None]:
        """From now on, work of a lower priority gives way, unless it is asking for some of the same."""
        with self._ticket(self._shared(keys), in_flight=False):
            yield

    @contextmanager
    def turn(self, keys: Collection[str]) -> Iterator[None]:
        """Begins once nobody else is asking for these answers, so look in the cache again. Or at the deadline."""
        wanted = self._shared(keys)
        with ExitStack() as stack:
            while self._deadline.remaining() and not (self._has(wanted) or self._take(wanted, stack)):
                time.sleep(min(POLL_SECONDS / 2, self._deadline.remaining()))
            self._in_flight.append(wanted)
            stack.callback(self._in_flight.remove, wanted)
            yield

    def seconds_in_flight(self, keys: Collection[str]) -> float:
        """How long another process has been asking for some of these answers."""
        wanted = self._shared(keys)
        return max((time.time() - one.made for one in self._others() if one.in_flight and one.keys & wanted), default=0)

    def send(self, request: Callable[[Deadline], T]) -> T:
        """A request that has to give way is dropped, and made again afterwards."""
        while self._gives_way:
            while self._is_outranked():
                self._deadline.sleep(POLL_SECONDS)
            dropped = threading.Event()
            try:
                with cancelling_when(self._is_outranked, dropped):
                    return request(Deadline(None, dropped, within=self._deadline))
            except OutOfTime:
                self._deadline.check()
                if not dropped.is_set():
                    raise
        return request(self._deadline)

    def _has(self, wanted: set[str]) -> bool:
        return any(wanted <= own for own in self._in_flight[:])

    def _take(self, wanted: set[str], stack: ExitStack) -> bool:
        with suppress(OSError), ExitStack() as looking:
            self._folder.mkdir(parents=True, exist_ok=True)
            wait_for_lock(looking.enter_context((self._folder / "looking").open("ab")), _LOCK_SECONDS)
            for other in self._others():
                if (other.in_flight and other.keys & wanted) or (self._gives_way and other.priority > self._priority):
                    return False
            stack.enter_context(self._ticket(wanted, in_flight=True))
        return True

    def _is_outranked(self) -> bool:
        higher = [other for other in self._others() if other.priority > self._priority]
        return bool(higher) and not any(other.keys & own for other in higher for own in self._in_flight[:])

    def _others(self) -> list[_Ticket]:
        tickets = []
        for note in self._folder.glob("*.json"):
            if note.name.startswith(self._name):
                continue
            with suppress(OSError, msgspec.DecodeError):
                if is_locked(note.with_suffix(".lock")):
                    tickets.append(msgspec.json.decode(note.read_bytes(), type=_Ticket))
                else:
                    _remove(note)
        return tickets

    @contextmanager
    def _ticket(self, keys: set[str], *, in_flight: bool) -> Iterator[None]:
        note = self._folder / f"{self._name}-{os.urandom(4).hex()}.json"
        with ExitStack() as stack:
            stack.callback(_remove, note)
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                try_lock(stack.enter_context(note.with_suffix(".lock").open("ab")))
                replace_file(note, msgspec.json.encode(_Ticket(self._priority, in_flight, keys)))
            yield

    def _shared(self, keys: Collection[str]) -> set[str]:
        return {digest(self._cache_name, key)[:12] for key in keys}


def _remove(note: Path) -> None:
    for file in (note, note.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
