"""Finding out which model will answer, and waking it, while git is being read."""

import threading
from contextvars import copy_context

import msgspec

from codegate.config.settings import Settings
from codegate.core.budget import TokenBudget
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelError, ModelUnavailable, OutOfTime
from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.providers.base import Meter, ModelInfo
from codegate.providers.registry import assumed_model, connect


class Connection:
    def __init__(
        self,
        settings: Settings,
        memory: Memo,
        deadline: Deadline,
        meter: Meter | None,
        *,
        warm_up: bool,
        spending: TokenBudget | None,
        not_asked: str | None = None,
    ) -> None:
        """`spending` counts a remote model's tokens, if they are not to be counted for this review alone.

        `not_asked` says why the server is to be left alone. What its model has already said still counts.
        """
        self.provider, self.spending = connect(settings, memory, meter), spending
        self.error: Exception | None = ModelUnavailable(not_asked) if not_asked else None
        self._settings, self.memory, self.deadline = settings, memory, deadline
        self._info: ModelInfo | None = None
        self._thread = threading.Thread()
        if not not_asked:
            self.find_model(warm_up=warm_up)

    def find_model(self, *, warm_up: bool = False) -> None:
        """Call it again to undo `give_up`."""
        self.error = None
        self._thread = threading.Thread(target=copy_context().run, args=(self._describe, warm_up), daemon=True)
        self._thread.start()

    def model(self, seconds: float | None = None) -> ModelInfo | None:
        """If the server is down, the model that answered last time: what it has already said still counts."""
        patience = Deadline(seconds, within=self.deadline)
        while self._thread.is_alive() and patience.remaining() and not self.error:
            self._thread.join(0.1)
        last = last_model(self._settings, self.memory)
        if self._info is not None and not self.error:
            if last != self._info:
                self.memory.put(_key(self._settings), msgspec.json.encode(self._info))
            return self._info
        if seconds is None:
            self.error = self.error or OutOfTime()
        if self.error and not isinstance(self.error, ModelError | OutOfTime):
            raise self.error
        return last

    def give_up(self) -> None:
        """On a server that has not yet said which model it has."""
        if self._info is None:
            self.error = self.error or OutOfTime()

    def assumed_model(self) -> ModelInfo:
        return assumed_model(self._settings)

    def _describe(self, warm_up: bool) -> None:
        try:
            self._info = self.provider.describe(self.deadline)
            if warm_up:
                self.provider.warm_up()
        except Exception as error:
            self.error = error


def last_model(settings: Settings, memory: Memo) -> ModelInfo | None:
    """The one that last answered under these settings."""
    stored = None if settings.model_refusal else memory.get(_key(settings))
    return msgspec.json.decode(stored, type=ModelInfo) if stored else None


def _key(settings: Settings) -> str:
    return digest("model 1", repr(settings.config.provider), repr(settings.config.provider_options))
