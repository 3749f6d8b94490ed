"""Anthropic's Messages API."""

from typing import Any

from msgspec import Struct

from codegate.core.deadline import Deadline
from codegate.core.spending import Spent
from codegate.providers import schemas
from codegate.providers.answer import read_arguments
from codegate.providers.base import Message, ModelInfo, Reply, Request, ToolCall
from codegate.providers.errors import overflow, reached_cap, stopped
from codegate.providers.http.client import ApiClient
from codegate.providers.protocols.adapter import HttpAdapter, marked_parts
from codegate.providers.protocols.cache_marks import Marks
from codegate.providers.protocols.stepdown import AttemptFeatures, Feature
from codegate.providers.vendors import ANTHROPIC_CACHE

API_VERSION = "2026-10-21"  # It refuses `temperature`, so none is sent.
_SMALLEST_THINKING_BUDGET = 1024
_WAYS_NOT_TO_THINK = {Feature.THINKING_OFF: "disabled", Feature.THINKING_BETWEEN_TOOLS: "between_tools"}


class _ContentBlock(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None


class _MessagesUsage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int = 0


class _MessagesResponse(Struct):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: _MessagesUsage | None = None


class AnthropicAdapter(HttpAdapter):
    def __init__(self, client: ApiClient, info: ModelInfo) -> None:
        super().__init__(client, info, ANTHROPIC_CACHE)

    def _attempt(self, request: Request, features: AttemptFeatures, deadline: Deadline) -> Reply:
        with self._marks(request, features) as marks:
            body = self._request_body(request, features, marks)
            return self._read_reply(self._generate(f"{self._client.endpoint.url}/messages", body, deadline))

    def _request_body(self, request: Request, features: AttemptFeatures, marks: Marks) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._info.name, "messages": _wire_messages(request.messages)}
        if request.system:
            body["system"] = [{"type": "text", "text": request.system, **marks.instructions}]
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
            body["tool_choice"] = {"type": "none" if request.final else "auto"}
        # A model that has called one tool often calls another, and then reads the whole conversation again.
        if request.may_call and len(request.messages) > 1 and features.allows(Feature.CACHING):
            body |= ANTHROPIC_CACHE.mark
        body |= self._thinking_and_cap(request, features)
        if (schema := request.shared_schema or request.schema) and features.try_use(Feature.SCHEMA):
            output_config = body.setdefault("output_config", {})
            output_config["format"] = {"type": "json_schema", "schema": schemas.strict(schemas.constant(schema))}
        # A thinking block is bound to all that came before it but the cache's marks, so every turn has the same parts.
        if request.shared_start:
            body["messages"][0]["content"][:1] = marked_parts(
                request.messages[0].text, request.shared_start, marks.code
            )
        return body

    def _thinking_and_cap(self, request: Request, features: AttemptFeatures) -> dict[str, Any]:
        wanted = self._options.thinking
        for feature, kind in _WAYS_NOT_TO_THINK.items():
            if not wanted and features.try_use(feature):
                return {"thinking": {"type": kind}, "max_tokens": self._output_cap(request, features, thinks=False)}
        cap = self._output_cap(request, features, thinks=True)
        if features.try_use(Feature.THINKING_LEVEL):
            fields: dict[str, Any] = {"output_config": {"effort": self._setup.effort}, "max_tokens": cap}
            if wanted:
                fields["thinking"] = {"type": "adaptive"}
            return fields
        if not (wanted and features.try_use(Feature.THINKING_ON)):  # The model decides.
            return {"max_tokens": cap}
        # Older models take only a budget.
        budget = max(_SMALLEST_THINKING_BUDGET, self._thinking_tokens(request, features))
        return {"thinking": {"type": "enabled", "budget_tokens": budget}, "max_tokens": budget + request.max_tokens}

    def _read_reply(self, value: Any) -> Reply:
        response = self._client.parse(value, _MessagesResponse)
        blocks = self._client.parse(response.content, list[_ContentBlock])
        usage = response.usage or _MessagesUsage()
        read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        tokens_in, tokens_out = (usage.input_tokens or 0) + read + written, usage.output_tokens
        self._count(
            Spent(input_tokens=tokens_in, cached_tokens=read, cache_write_tokens=written, output_tokens=tokens_out)
        )
        if response.stop_reason == "max_tokens":
            thought = any(block.type.endswith("thinking") for block in blocks)
            raise reached_cap(thought=thought, tokens=(tokens_in, tokens_out))
        if response.stop_reason == "model_context_window_exceeded":
            raise overflow(self._setup, "it filled up during the reply")
        if response.stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
            raise stopped(response.stop_reason)
        text = "".join(block.text for block in blocks if block.type == "text")
        calls = tuple(
            ToolCall(block.id, block.name, read_arguments(block.input)) for block in blocks if block.type == "tool_use"
        )
        message = Message("assistant", text, calls, wire=response.content)
        return Reply(message=message, input_tokens=tokens_in, output_tokens=tokens_out)


def _wire_messages(messages: tuple[Message, ...]) -> list[dict[str, Any]]:
    """Neighbours with the same role are joined, because all the results of a turn's tool calls must be in one turn."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"].extend(_wire_blocks(message))
    return turns


def _wire_blocks(message: Message) -> list[dict[str, Any]]:
    if message.answers:
        return [{"type": "tool_result", "tool_use_id": message.answers.id, "content": message.text}]
    if isinstance(message.wire, list):
        return message.wire  # Unchanged, because thinking blocks are signed.
    blocks: list[dict[str, Any]] = []
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    for call in message.tool_calls:
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}})
    return blocks
