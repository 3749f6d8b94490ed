"""Which starts of a prompt are worth a vendor's premium for writing them to its cache.

A write costs a quarter more than plain input, and each later read saves nine tenths. So a start is marked if earlier
ones of its kind were read again often enough. That follows how this user works, and how often reviews need a ruling.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from codegate.core.memo import Memo
from codegate.core.spending import CACHE_READ_SAVING, CACHE_WRITE_PREMIUM
from codegate.core.text import digest
from codegate.providers.base import Request
from codegate.providers.remembered import RememberedFact
from codegate.providers.vendors import PaidCache

_Kind = Literal["instructions", "code", "code with tools"]
_READS_THAT_PAY = CACHE_WRITE_PREMIUM / CACHE_READ_SAVING
# Reads to expect until there is a record. Few reviews need a ruling, and about half of the rulings call a tool.
_EXPECTED_AT_FIRST: dict[_Kind, float] = {"instructions": 1, "code": 0, "code with tools": 0.5}
_FIRST_GUESS_COUNTS_AS = 3  # Starts.
_STARTS_KEPT = 20  # Of each kind.


class Marks(NamedTuple):
    """What to add to each part of a request. Empty for a part that is not to be cached."""

    instructions: dict[str, Any] = {}
    code: dict[str, Any] = {}
    body: dict[str, Any] = {}


class _Start(Struct, array_like=True):
    kind: _Kind
    name: str
    used: float
    written: bool
    reads: int = 0  # That it had, or would have had.


class CacheMarks:
    """Safe to share between threads."""

    def __init__(self, cache: PaidCache, memory: Memo, model: str) -> None:
        self._cache, self._starts = cache, RememberedFact(memory, list[_Start], "starts", model)
        self._lock = threading.Lock()

    @contextmanager
    def choose(self, request: Request) -> Iterator[Marks]:
        """A start counts as there only once its request has been answered: parallel ones cannot read each other's."""
        known = self._starts.get() or []
        starts = [self._start(kind, name, known) for kind, name in self._names(request)]
        instructions, *code = (self._cache.mark if start.written else {} for start in starts)
        key = {self._cache.key_field: starts[0].name} if self._cache.key_field else {}
        yield Marks(instructions, code[0] if code else {}, self._cache.body | key)
        with self._lock:
            known = self._starts.get() or []
            for start in starts:
                known = self._with(start, known)
            self._starts.put(known)

    def _names(self, request: Request) -> Iterator[tuple[_Kind, str]]:
        ahead = msgspec.json.encode([request.tools, request.shared_schema or bool(request.schema)]).decode()
        yield "instructions", digest(ahead, request.system)[:12]
        if request.shared_start:
            choice = str(self._cache.by_tool_choice and request.may_call)
            code = request.messages[0].text[: request.shared_start]
            yield "code with tools" if request.may_call else "code", digest(ahead, request.system, choice, code)[:12]

    def _start(self, kind: _Kind, name: str, known: list[_Start]) -> _Start:
        start = _Start(kind, name, time.time(), written=False)
        reads = [one.reads for one in known if one.kind == kind]
        expected = (sum(reads) + _FIRST_GUESS_COUNTS_AS * _EXPECTED_AT_FIRST[kind]) / (
            len(reads) + _FIRST_GUESS_COUNTS_AS
        )
        # A start that is in the cache is read only if this request marks it too, which then costs nothing.
        start.written = expected > _READS_THAT_PAY or any(one.written for one in self._same(start, known))
        return start

    def _same(self, start: _Start, known: list[_Start]) -> list[_Start]:
        return [one for one in known if one.name == start.name and 0 <= start.used - one.used < self._cache.seconds]

    def _with(self, start: _Start, known: list[_Start]) -> list[_Start]:
        same, start.used = self._same(start, known), time.time()
        for one in same:
            one.reads, one.used = one.reads + 1, start.used
        if any(one.written for one in same):
            return known
        own = [one for one in known if one.kind == start.kind]
        return [*(one for one in known if one.kind != start.kind), *own[1 - _STARTS_KEPT :], start]
