"""A conversation in which the model may call tools, within bounds, before it answers."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from codegate.agent.catalog import BASIC_TOOLS, TOOLS
from codegate.agent.tools import Toolbox
from codegate.config.schema import Agent
from codegate.core.budget import BudgetSpent
from codegate.core.errors import ModelError, ModelUnavailable, ReplyCutOff, RequestTimedOut
from codegate.core.review import ToolUse
from codegate.core.tokens import count_tokens
from codegate.providers.answer import read_answer
from codegate.providers.base import Message, Reply, Request

ANSWER_NOW = "No more tool calls are possible. Give your final answer now, in the required format."
NOT_RUN = "Not run: the limit on tools was reached."
_CUT = "\n[cut: the context is full]"
_TOKENS_A_MESSAGE = 12  # A chat template's markers.
_LEAST_ROOM_TOKENS = 300  # With less, a call could return nothing of use.


def converse(
    complete: Callable[[Request], Reply], request: Request, toolbox: Toolbox, limits: Agent, context_tokens: int
) -> tuple[Reply, list[ToolUse]]:
    """The model's answer, and what it looked at. The reply's token counts are those of all the turns."""
    conversation = _Conversation(request, toolbox, limits.max_tool_calls, context_tokens)
    if conversation.room < _LEAST_ROOM_TOKENS:
        return complete(request), []
    tools = TOOLS if limits.enabled else BASIC_TOOLS
    replies: list[Reply] = []
    slowest = 0.0
    for turn in range(1, limits.max_iterations + 1):
        started = time.monotonic()
        # A reply format would keep the model from calling anything.
        replies.append(complete(replace(request, messages=tuple(conversation.messages), tools=tools, schema=None)))
        if not replies[-1].message.tool_calls:
            break
        conversation.serve(replies[-1].message)
        slowest = max(slowest, time.monotonic() - started)
        # Another turn is worth taking only with time for it and for the answer, which is the longer to write.
        if turn == limits.max_iterations or conversation.is_spent or toolbox.deadline.remaining() < 3 * slowest:
            try:
                replies.append(complete(replace(request, messages=conversation.closed(), tools=tools, final=True)))
                if request.schema:
                    read_answer(replies[-1].message.text, dict[str, Any])
            except (ModelUnavailable, RequestTimedOut, BudgetSpent, ReplyCutOff):
                raise
            except ModelError:  # Not every server can forbid calls, and running out of them must not cost the answer.
                replies.append(complete(replace(request, messages=conversation.retold(), idle_tools=())))
            break
    total = replace(
        replies[-1],
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
    )
    return total, conversation.looks


class _Conversation:
    def __init__(self, request: Request, toolbox: Toolbox, calls: int, context_tokens: int) -> None:
        self.messages = list(request.messages)
        self.looks: list[ToolUse] = []
        self._toolbox, self._calls_left = toolbox, calls
        fixed = count_tokens(request.system + ANSWER_NOW + msgspec.json.encode(TOOLS).decode())
        self.room = context_tokens - request.max_tokens - fixed - sum(map(_tokens, self.messages))

    @property
    def is_spent(self) -> bool:
        return self._calls_left <= 0 or self.room < _LEAST_ROOM_TOKENS

    def serve(self, asking: Message) -> None:
        """Servers refuse a conversation in which any call has no answer, so one past a limit gets a refusal."""
        self.messages.append(asking)
        refusal = _TOKENS_A_MESSAGE + count_tokens(NOT_RUN)
        self.room -= _tokens(asking) + refusal * len(asking.tool_calls)
        for call in asking.tool_calls:
            text = NOT_RUN
            if self._calls_left > 0 and self.room > 0:
                self._calls_left -= 1
                text, look = self._toolbox.call(call.name, call.arguments)
                text = _within(text, self.room)
                self.room -= count_tokens(text)
                if look and look not in self.looks:
                    self.looks.append(look)
            self.messages.append(Message("tool", text, answers=call))

    def closed(self) -> tuple[Message, ...]:
        """The demand for an answer rides on the last result: not every server takes a user's turn after a tool's."""
        *earlier, last = self.messages
        return (*earlier, replace(last, text=f"{last.text}\n\n{ANSWER_NOW}"))

    def retold(self) -> tuple[Message, ...]:
        """The question and what was looked up, as the start of a new conversation that needs no tools."""
        results = [
            f"Result of {one.answers.name} {one.answers.arguments}:\n{one.text}" for one in self.messages if one.answers
        ]
        return (Message("user", "\n\n".join([self.messages[0].text, *results, ANSWER_NOW])),)


def _tokens(message: Message) -> int:
    calls = "".join(f"{call.id} {call.name} {call.arguments}" for call in message.tool_calls)
    return _TOKENS_A_MESSAGE * (1 + len(message.tool_calls)) + count_tokens(message.text + calls)


def _within(text: str, tokens: int) -> str:
    kept = text
    while count_tokens(kept) > tokens:
        kept = kept[: len(kept) * 9 // 10]
    return text if kept == text else kept + _CUT
