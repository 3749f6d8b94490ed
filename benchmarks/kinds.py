"""Leaving out one kind of related code, to measure what it earns."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from unittest import mock

from codegate.context import related

_METHODS = {"imports": "_imports", "broken": "_broken_uses", "definitions": "_definitions", "callers": "_callers"}
KINDS = (*_METHODS, "stale", "mention", "list")


@contextmanager
def without(kinds: Sequence[str]) -> Iterator[None]:
    with_words = related.RelatedCode._with_words

    def fewer_words(*arguments, **options):
        return (piece for piece in with_words(*arguments, **options) if piece.role not in kinds)

    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(related.RelatedCode, "_with_words", fewer_words))
        for kind in set(kinds) & _METHODS.keys():
            stack.enter_context(mock.patch.object(related._Edits, _METHODS[kind], return_value=()))
        yield
