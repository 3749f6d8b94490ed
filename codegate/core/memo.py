"""Remembering results by key, for code that must not know about the store."""

from typing import Protocol


class Memo(Protocol):
    """Disposable and thread-safe. Never raises: a failed read is a miss and a failed write is dropped."""

    @property
    def name(self) -> str:
        """The same in every process that shares it. Empty if none does."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class Transient(dict[str, bytes]):
    """A memo that lasts as long as the object."""

    name = ""

    def put(self, key: str, value: bytes) -> None:
        self[key] = value
