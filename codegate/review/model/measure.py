"""Measuring how fast a model reads, with requests that are made for the purpose."""

import os
import time
from functools import partial
from typing import NamedTuple

from codegate.core.deadline import Deadline
from codegate.core.errors import MalformedReply, ReplyCutOff
from codegate.core.tokens import count_tokens
from codegate.providers.base import Provider, Reading
from codegate.providers.schemas import object_schema
from codegate.review.model.client import ModelClient, question
from codegate.review.plan.speed import FAST, proves_slowness

_TOKENS = 1500
_REPLY_TOKENS = 20
_FUNCTION = "def scaled(value):\n    return value * factor + offset\n\n"
_SHORTEST_SECONDS = 0.01


class _Timed(NamedTuple):
    seconds: float
    tokens_in: int
    tokens_out: int
    reading: Reading | None


def measure_speed(client: ModelClient) -> float:
    """Tokens read in a second: by the server's own clock, or else by what a long request takes beyond a short one."""

    def timed(code: str) -> _Timed:
        return client.runner.send(partial(_time, client.provider, code))

    tokens = min(_TOKENS, client.info.context_tokens // 2)
    code = _FUNCTION * (tokens // count_tokens(_FUNCTION))
    # This one may have to load the model. It is enough for a slow one, which would need minutes for the next.
    first = timed(code[: len(code) // 4]).reading
    if first and proves_slowness(first):
        return first.speed
    speed = 0.0
    for _ in range(2):  # One bad moment must not make every review lean.
        long = timed(code)
        if long.reading:
            return long.reading.speed
        short = timed("")
        not_reading = short.seconds * max(1, long.tokens_out / max(1, short.tokens_out))
        speed = max(speed, long.tokens_in / max(long.seconds - not_reading, _SHORTEST_SECONDS))
        if speed >= FAST:
            break
    return speed


def _time(provider: Provider, code: str, deadline: Deadline) -> _Timed:
    system = f"Timing run {os.urandom(4).hex()}."  # A new start, so that the server's cache has none of the request.
    schema = object_schema(ready={"type": "string", "enum": ["yes"]})
    request = question(system, f'{code}Reply with this JSON alone: {{"ready":"yes"}}', schema, _REPLY_TOKENS)
    started, reading, tokens = time.monotonic(), None, (0, 0)
    try:
        reply = provider.complete(request, deadline)
        reading, tokens = reply.reading, (reply.input_tokens, reply.output_tokens)
    except ReplyCutOff as error:
        tokens = error.tokens
    except MalformedReply:  # What it wrote does not matter.
        pass
    return _Timed(time.monotonic() - started, tokens[0] or count_tokens(code), tokens[1], reading)
