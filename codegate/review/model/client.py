"""Putting one question to the model: the token limit, the tools, and a second try at a malformed reply."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from codegate.config.schema import Config
from codegate.core.budget import TokenBudget
from codegate.core.deadline import Deadline
from codegate.core.errors import (
    ContextOverflow,
    MalformedReply,
    ModelError,
    ModelUnavailable,
    NoReply,
    OutOfTime,
    ReplyCutOff,
    RequestTimedOut,
    ToolsUnsupported,
)
from codegate.core.review import OUT_OF_TIME, ToolUse, Usage
from codegate.core.tokens import count_tokens
from codegate.core.wait import Priority
from codegate.providers.answer import read_answer
from codegate.providers.base import JsonSchema, Message, ModelInfo, Provider, Reading, Reply, Request
from codegate.providers.errors import ThoughtTooLong
from codegate.review.model.runner import Runner

if TYPE_CHECKING:
    from codegate.agent.tools import Toolbox

T = TypeVar("T")
# With no way to refuse, a model that had refused in words would now give an empty answer.
_NUDGE = (
    "\n\nReply with the JSON object alone, in the form given and with no other field. "
    'Only if you cannot do the task, reply {"error":"why"}.'
)
_TIME_OUTS_IN_A_ROW = 3
_LONG_THOUGHTS_ALLOWED = 3  # Each is paid for in full.
# The server works, and would give the same answer again.
_ABOUT_THE_REPLY = (MalformedReply, ReplyCutOff, ContextOverflow, ToolsUnsupported)

log = logging.getLogger(__name__)


class Response(NamedTuple, Generic[T]):
    value: T
    tool_uses: list[ToolUse]
    reading: Reading | None
    seconds: float  # That the server took, without any wait for a turn.


def question(system: str, text: str, schema: JsonSchema, max_tokens: int) -> Request:
    return Request(system=system, messages=(Message("user", text),), schema=schema, max_tokens=max_tokens)


def input_tokens(request: Request) -> int:
    return count_tokens(request.system) + sum(count_tokens(message.text) for message in request.messages)


def reason_for(error: Exception) -> str:
    """Why something was not done, for the user."""
    return OUT_OF_TIME if isinstance(error, OutOfTime) else error.args[0]


class ModelClient:
    """Safe to share between threads."""

    def __init__(
        self,
        provider: Provider,
        info: ModelInfo,
        config: Config,
        deadline: Deadline,
        make_toolbox: "Callable[[], Toolbox] | None" = None,
        scrub: Callable[[str], str] = str,
        runner: Runner | None = None,
        budget: TokenBudget | None = None,
    ) -> None:
        self.info, self.config, self.deadline = info, config, deadline
        self.usage = Usage()
        self.has_tools = make_toolbox is not None and info.calls_tools
        self.stopped_by: Exception | None = None  # Once set, every question fails with it at once.
        self.provider, self._make_toolbox, self._scrub = provider, make_toolbox, scrub
        self.trouble: Exception | None = None  # The last failure that was not the reply's own fault.
        self.runner = runner or Runner(info, Priority.WAITING, deadline, "")
        self._budget = budget or TokenBudget()
        self._timing = threading.local()
        self._lock = threading.Lock()
        self._time_outs = self._long_thoughts = 0

    def ask(self, request: Request, form: type[T], *, tools: bool = False) -> Response[T]:
        try:
            return self._ask_once(request, form, tools)
        except MalformedReply as error:
            log.info("asking again: %s", error)
        # At temperature 0 the same request would get the same reply.
        nudged = replace(request, messages=(Message("user", request.messages[0].text + _NUDGE),))
        return self._ask_once(nudged, form, tools)

    def is_worth_splitting(self, error: ReplyCutOff) -> bool:
        return not isinstance(error, ThoughtTooLong) or self._long_thoughts <= _LONG_THOUGHTS_ALLOWED

    def check_available(self) -> None:
        if self.stopped_by:
            raise self.stopped_by
        self.deadline.check()

    def still_true(self, tool_uses: list[ToolUse]) -> bool:
        """Whether the tools would return what they did when a cached answer was given."""
        return not tool_uses or (self._make_toolbox is not None and self._make_toolbox().unchanged(tool_uses))

    def _ask_once(self, request: Request, form: type[T], tools: bool) -> Response[T]:
        reply, tool_uses = self._converse(request) if tools else (self._complete(request), [])
        value = read_answer(self._scrub(reply.message.text), form)
        return Response(value, tool_uses, reply.reading, self._timing.seconds)

    def _converse(self, request: Request) -> tuple[Reply, list[ToolUse]]:
        if self.has_tools and self._make_toolbox:
            from codegate.agent.loop import converse

            try:
                toolbox = self._make_toolbox()
                return converse(self._complete, request, toolbox, self.config.agent, self.info.context_tokens)
            except ToolsUnsupported:
                self.has_tools = False
        return self._complete(request), []

    def _complete(self, request: Request) -> Reply:
        limit = self.config.limits.max_tokens
        tools = count_tokens(repr(sent)) if (sent := request.tools or request.idle_tools) else 0
        most, used = input_tokens(request) + tools + request.max_tokens if limit else 0, 0
        try:
            reservation = self._budget.reserve(most, limit)
            try:
                self.check_available()
                used = most  # What a failed request used is unknown, and the host may bill it.
                reply = self._send(request)
                used = reply.input_tokens + reply.output_tokens or most
            except ModelUnavailable:
                used = 0
                raise
            finally:
                self._budget.settle(reservation, used)
        except ModelError as error:
            if isinstance(error, NoReply) or not isinstance(error, _ABOUT_THE_REPLY):
                self.trouble = error
            raise
        return reply

    def _timed(self, request: Request, deadline: Deadline) -> Reply:
        started = time.monotonic()
        reply = self.provider.complete(request, deadline)
        self._timing.seconds = time.monotonic() - started
        return reply

    def _send(self, request: Request) -> Reply:
        with self._lock:
            self.usage.requests += 1
        try:
            reply = self.runner.send(partial(self._timed, request))
        except ModelUnavailable as error:
            self.stopped_by = error
            raise
        except ReplyCutOff as error:
            self._count(*error.tokens)
            self._long_thoughts += isinstance(error, ThoughtTooLong)
            raise
        except RequestTimedOut as error:
            self._time_outs += 1
            if self._time_outs >= _TIME_OUTS_IN_A_ROW:
                self.stopped_by = ModelUnavailable(reason_for(error))
            raise
        self._count(reply.input_tokens, reply.output_tokens)
        return reply

    def _count(self, tokens_in: int, tokens_out: int) -> None:
        log.info("reply: %d tokens in, %d out", tokens_in, tokens_out)
        with self._lock:
            self._time_outs = 0
            self.usage.input_tokens += tokens_in
            self.usage.output_tokens += tokens_out
