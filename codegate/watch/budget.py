"""Nobody asked for a watcher's requests, so those to a remote model must fit a budget for 24 hours."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from codegate.core.budget import BudgetSpent, Reservation, TokenBudget
from codegate.core.errors import ModelError
from codegate.core.phrase import Phrase
from codegate.core.system import replace_file, wait_for_lock

_HOUR, _HOURS_KEPT = 3600, 24
_LOCK_SECONDS = 2


class _SavedSpending(msgspec.Struct):
    version: Literal[1]
    by_hour: dict[int, int]


class DailyBudget(TokenBudget):
    """Counted by the hour in a file, which a work tree's watcher and editors share, and a restart does not renew."""

    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        super().__init__()
        self._path, self._clock = path, clock

    def reserve(self, tokens: int, limit: int | None, *, wait: bool = False) -> Reservation:
        try:
            return super().reserve(tokens, limit, wait=wait)
        except BudgetSpent:
            reason = Phrase("the watcher has spent `limits.maxTokens` in the last 24 hours; wait, or raise it")
            raise BudgetSpent(reason) from None

    def _period(self) -> int:
        return int(self._clock() // _HOUR)

    def _spent(self) -> int:
        return sum(self._read().values())

    def _read(self) -> dict[int, int]:
        try:
            by_hour = msgspec.json.decode(self._path.read_bytes(), type=_SavedSpending).by_hour
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise self._unusable(error) from None
        return {hour: tokens for hour, tokens in by_hour.items() if hour >= self._period() - _HOURS_KEPT}

    def _charge(self, tokens: int, period: int) -> None:
        try:
            with self._path.with_suffix(".lock").open("ab") as lock:
                wait_for_lock(lock, _LOCK_SECONDS)
                by_hour = self._read()
                by_hour[period] = max(0, by_hour.get(period, 0) + tokens)
                replace_file(self._path, msgspec.json.encode(_SavedSpending(1, by_hour)))
        except OSError as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> ModelError:
        return ModelError(
            Phrase(
                "spending cannot be counted in {path} ({cause}); delete it to count from zero",
                path=str(self._path),
                cause=str(error),
            )
        )


def budget_needed(host: str) -> str:
    return Phrase(
        "watching with the model at {host} needs a budget; set `limits.maxTokens` to the tokens allowed in 24 hours",
        host=host,
    )
