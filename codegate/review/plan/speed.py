"""What is known of how fast a model on this machine reads.

The time that a review's request takes says nothing of that: it also holds the network, the queue and the writing.
"""

import msgspec
from msgspec import Struct

from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.providers.base import ModelInfo, Reading

FAST = 300  # Tokens read in a second.
# A few tokens are read at the speed of writing, and a short wait may be the server's warming up.
_TELLING_TOKENS, _TELLING_SECONDS = 256, 5
_FAST_READINGS_NEEDED = 3


class _Known(Struct):
    speed: float | None = None
    fast_readings: int = 0


def reading_speed(memory: Memo, info: ModelInfo) -> float | None:
    """None for a remote model, and for one that has not been measured."""
    return None if info.remote_host else _recall(memory, info).speed


def keep_speed(memory: Memo, info: ModelInfo, speed: float) -> None:
    _keep(memory, info, _Known(speed))


def note_reading(memory: Memo, info: ModelInfo, reading: Reading, code_tokens: int) -> None:
    """The server's timing of a review's request can settle an unknown speed. It never changes a known one.

    Ollama counts the tokens that its cache supplied as read: https://github.com/ollama/ollama/pull/16428. So one slow
    reading is proof. A fast one counts only for the code, and even that may have been sent before.
    """
    known = _recall(memory, info)
    if info.remote_host or known.speed is not None:
        return
    at_least = min(reading.tokens, code_tokens) / reading.seconds
    if proves_slowness(reading):
        keep_speed(memory, info, reading.speed)
    elif at_least >= FAST:
        count = known.fast_readings + 1
        _keep(memory, info, _Known(at_least if count >= _FAST_READINGS_NEEDED else None, count))


def proves_slowness(reading: Reading) -> bool:
    return reading.speed < FAST and reading.tokens >= _TELLING_TOKENS and reading.seconds >= _TELLING_SECONDS


def _recall(memory: Memo, info: ModelInfo) -> _Known:
    return msgspec.json.decode(memory.get(_key(info)) or b"{}", type=_Known)


def _keep(memory: Memo, info: ModelInfo, known: _Known) -> None:
    memory.put(_key(info), msgspec.json.encode(known))


def _key(info: ModelInfo) -> str:
    return digest("speed 2", info.identity)
