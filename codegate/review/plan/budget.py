"""How much a model is shown: that follows its context, its measured speed and the deadline."""

import math

from msgspec import Struct

from codegate.config.schema import Config, ProviderOptions
from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.providers.base import ModelInfo

LEAST_CODE_TOKENS = 400
_USUAL_LEAN_TOKENS, _MOST_LEAN_TOKENS = 2000, 6000
_MOST_AUDIT_TOKENS = 12_000  # Whole files have no change to draw the eye, so a long request hides defects.
_LARGE_CONTEXT = 32_000
_USUAL_READING_SECONDS, _USUAL_WRITING_SECONDS = 30, 20

# Speeds are in tokens read in a second.
_FAST = 300
_USUAL_LOCAL = 50
_SLOWEST = LEAST_CODE_TOKENS / _USUAL_READING_SECONDS
_SLOW_WRITING = 20  # Tokens in a second. Time beyond what writing at this rate explains is put down to reading.
_TELLING_SECONDS = 5  # A shorter wait may be the network's, or a program's start.
_INSTANT_SECONDS = 0.2  # Such an answer comes from a cache or a stand-in, and says nothing about the model.


class Budget(Struct, frozen=True):
    fast: bool  # Show whole functions and what they use. Otherwise requests are lean.
    context_tokens: int  # For a whole request and its reply.
    code_tokens: int  # The most code that one request should carry, if the context has room for it.

    @property
    def instruction_tokens(self) -> int:
        """For the team's instruction files."""
        return min(12_000 if self.fast else 300, self.context_tokens // 6)

    @property
    def lesson_tokens(self) -> int:
        """For the reasons of past dismissals."""
        return min(600 if self.fast else 120, self.context_tokens // 24)


class Speed:
    """What is known of how fast a model reads. It is kept from review to review."""

    def __init__(self, info: ModelInfo, config: Config, memory: Memo) -> None:
        self._info, self._config, self._memory = info, config, memory
        self._options = config.provider_options.get(info.provider, ProviderOptions())
        large_limit = (self._options.context_limit or 0) >= _LARGE_CONTEXT
        self.presumed_fast = bool(info.remote_host) or info.built_for_speed or large_limit
        self._key = digest("speed 1", info.identity, str(self.presumed_fast))
        stored = memory.get(self._key)
        self._measured = float(stored) if stored else None

    @property
    def known_to_be_slow(self) -> bool:
        return self._measured is not None and self._measured < _FAST

    def budget(self, seconds_left: float, whole_files: bool) -> Budget:
        context = self._info.context_tokens
        if self._config.limits.max_tokens:  # A larger request could never be sent.
            context = min(context, self._config.limits.max_tokens)
        seconds = seconds_left / 2  # The rest is for writing the reply and confirming it.
        if self._options.request.timeout:
            seconds = min(seconds, self._options.request.timeout / 2000)
        speed = self._estimate()
        # Every request costs a reply too, so only a time limit is a reason to make it smaller than usual.
        usual = max(_USUAL_LEAN_TOKENS, speed * _USUAL_READING_SECONDS)
        in_time = math.inf if speed == math.inf else speed * seconds
        tokens = int(max(LEAST_CODE_TOKENS, min(usual, in_time, context)))
        if speed < _FAST:
            return Budget(False, context, min(tokens, _MOST_LEAN_TOKENS))
        return Budget(True, context, min(tokens, _MOST_AUDIT_TOKENS) if whole_files else tokens)

    def answered(self, code_tokens: int, prompt_tokens: int, tokens_written: int, seconds: float) -> None:
        """One request gives only bounds: the server read at least the code, and at most the whole prompt."""
        note_answer_time(self._memory, self._info, seconds)
        if seconds < _INSTANT_SECONDS:
            return
        speed = max(self._estimate(), code_tokens / seconds)
        reading_seconds = seconds - tokens_written / _SLOW_WRITING
        if reading_seconds > _TELLING_SECONDS:
            speed = min(speed, prompt_tokens / reading_seconds)
        elif self.presumed_fast:  # One bad moment must not mark a hosted model as slow for good.
            speed *= 2
        self._keep(speed)

    def timed_out(self, tokens_sent: int, seconds: float) -> None:
        if tokens_sent <= LEAST_CODE_TOKENS:  # So small a request that gets no answer shows an outage.
            return
        speed = tokens_sent / max(seconds, _INSTANT_SECONDS)
        if self.presumed_fast and seconds < _USUAL_WRITING_SECONDS:  # It may have read everything, and been writing.
            speed = max(speed, _FAST)
        self._keep(min(self._estimate(), speed))

    def _estimate(self) -> float:
        if self._measured is not None:
            return self._measured
        return math.inf if self.presumed_fast else _USUAL_LOCAL

    def _keep(self, speed: float) -> None:
        if speed != self._measured and speed != math.inf:
            self._measured = max(_SLOWEST, speed)
            self._memory.put(self._key, str(self._measured).encode())


def note_answer_time(memory: Memo, info: ModelInfo, seconds: float) -> None:
    memory.put(digest("answer time 1", info.identity), b"%.2f" % seconds)


def last_answer_time(memory: Memo, info: ModelInfo) -> float:
    """Zero for a model that has not been timed."""
    return float(memory.get(digest("answer time 1", info.identity)) or 0)
