"""How much a model is shown: that follows its context, the config, and the speed of a model on this machine."""

import math
from typing import Literal

from msgspec import Struct

from codegate.config.schema import Config, ProviderOptions
from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.providers.base import ModelInfo
from codegate.review.plan.speed import FAST, reading_speed

LEAST_CODE_TOKENS = 400
_USUAL_LEAN_TOKENS, _MOST_LEAN_TOKENS = 2000, 6000
_MOST_AUDIT_TOKENS = 12_000  # Whole files have no change to draw the eye, so a long request hides defects.
_USUAL_READING_SECONDS = 30
_USUAL_SLOW_SPEED = 50  # Tokens read in a second.


class Budget(Struct, frozen=True):
    fast: bool  # Show whole functions and what they use. Otherwise requests are lean.
    context_tokens: int  # For a whole request and its reply.
    code_tokens: int  # The most code that one request should carry, if the context has room for it.
    # For a slow model that failed the trial: it sees little but the changed lines, and gives only its worst remarks.
    brief: bool = False

    @property
    def depth(self) -> Literal["full", "lean"]:
        return "full" if self.fast else "lean"

    @property
    def instruction_tokens(self) -> int:
        """For the team's instruction files."""
        return min(12_000 if self.fast else 300, self.context_tokens // 6)

    @property
    def lesson_tokens(self) -> int:
        """For the reasons of past dismissals."""
        return min(600 if self.fast else 120, self.context_tokens // 24)


def budget_for(info: ModelInfo, config: Config, memory: Memo, whole_files: bool = False) -> Budget:
    context = info.context_tokens
    if config.limits.max_tokens:  # A larger request could never be sent.
        context = min(context, config.limits.max_tokens)
    speed = reading_speed(memory, info)
    if config.depth == "lean" or (config.depth == "auto" and speed is not None and speed < FAST):
        return Budget(False, context, min(context, _lean_tokens(speed or _USUAL_SLOW_SPEED, info, config)))
    tokens = min(context, int(max(speed, FAST) * _USUAL_READING_SECONDS)) if speed else context
    return Budget(True, context, min(tokens, _MOST_AUDIT_TOKENS) if whole_files else tokens)


def _lean_tokens(speed: float, info: ModelInfo, config: Config) -> int:
    """Every request costs a reply too, so only a time limit is a reason to make it smaller than usual."""
    timeout = config.provider_options.get(info.provider, ProviderOptions()).request.timeout
    seconds = min(config.limits.max_seconds or math.inf, timeout / 1000 if timeout else math.inf)
    usual = min(max(_USUAL_LEAN_TOKENS, speed * _USUAL_READING_SECONDS), _MOST_LEAN_TOKENS)
    return int(max(LEAST_CODE_TOKENS, min(usual, speed * seconds / 2)))  # The rest is for the reply and the ruling.


def note_answer_time(memory: Memo, info: ModelInfo, seconds: float) -> None:
    memory.put(digest("answer time 1", info.identity), b"%.2f" % seconds)


def last_answer_time(memory: Memo, info: ModelInfo) -> float:
    """Zero for a model that has not been timed."""
    return float(memory.get(digest("answer time 1", info.identity)) or 0)
