"""OpenAI's Responses API. From gpt-5.4 on, only this one takes tools and reasoning together."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from codegate.core.spending import Spent
from codegate.providers.answer import read_arguments
from codegate.providers.base import JsonSchema, Message, Reply, Request, ToolCall
from codegate.providers.errors import declined, reached_cap, stopped
from codegate.providers.http.client import ApiClient
from codegate.providers.protocols.adapter import CachedInput, marked_parts
from codegate.providers.protocols.cache_marks import Marks

_SMALLEST_CAP = 16


class _OutputPart(Struct):
    type: str
    text: str = ""
    refusal: str = ""


class _OutputItem(Struct):
    type: str
    content: list[_OutputPart] | None = None
    phase: str | None = None
    call_id: str = ""
    name: str = ""
    arguments: str = ""


class _ResponsesUsage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_details: CachedInput | None = None

    @property
    def spent(self) -> Spent:
        cache = self.input_tokens_details or CachedInput()
        return Spent(
            input_tokens=self.input_tokens,
            cached_tokens=cache.cached_tokens or 0,
            cache_write_tokens=cache.cache_write_tokens or 0,
            output_tokens=self.output_tokens,
        )


class _ResponsesBody(Struct):
    status: str
    output: list[dict[str, Any]]
    incomplete_details: dict[str, Any] | None = None
    usage: _ResponsesUsage | None = None


def request_body(
    model: str, request: Request, schema: JsonSchema | None, cap: int, effort: str | None, marks: Marks
) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model,
        "instructions": request.system,
        "input": [item for message in request.messages for item in _wire_items(message)],
        "max_output_tokens": max(cap, _SMALLEST_CAP),
        "truncation": "disabled",
        "store": False,  # By default the service keeps the conversation.
        "include": ["reasoning.encrypted_content"],
    }
    if marks.body:  # `instructions` is a plain string, which cannot hold a mark.
        system, first = body.pop("instructions"), body["input"][0]
        first["content"] = marked_parts(first["content"], request.shared_start, marks.code, "input_text")
        parts = marked_parts(system, len(system), marks.instructions, "input_text")
        body |= marks.body | {"input": [{"role": "developer", "content": parts}, *body["input"]]}
    if effort:
        body["reasoning"] = {"effort": effort}
    if request.tools:
        body["tools"] = [
            {"type": "function", "strict": False, **msgspec.structs.asdict(tool)} for tool in request.tools
        ]
        body["tool_choice"] = "none" if request.final else "auto"
    if schema:
        body["text"] = {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}}
    return body


def read_reply(client: ApiClient, value: Any, count: Callable[[Spent], None]) -> Reply:
    response = client.parse(value, _ResponsesBody)
    items = client.parse(response.output, list[_OutputItem])
    reason = (response.incomplete_details or {}).get("reason") or response.status
    usage = response.usage or _ResponsesUsage()
    count(usage.spent)
    if reason == "max_output_tokens":
        thought = any(item.type == "reasoning" for item in items)
        raise reached_cap(thought=thought, tokens=(usage.input_tokens, usage.output_tokens))
    if reason != "completed":
        raise stopped(str(reason))
    messages = [item for item in items if item.type == "message" and item.phase != "commentary"]
    parts = [part for item in messages for part in item.content or ()]
    refusal = "".join(part.refusal for part in parts)
    if refusal:
        raise declined(f"it refused: {refusal}")
    calls = tuple(
        ToolCall(item.call_id, item.name, read_arguments(item.arguments))
        for item in items
        if item.type == "function_call"
    )
    message = Message("assistant", "".join(part.text for part in parts), calls, wire=response.output)
    return Reply(message=message, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)


def _wire_items(message: Message) -> list[dict[str, Any]]:
    if message.answers:
        return [{"type": "function_call_output", "call_id": message.answers.id, "output": message.text}]
    if isinstance(message.wire, list):
        return message.wire
    items = [{"role": message.role, "content": message.text}] if message.text else []
    for call in message.tool_calls:
        arguments = msgspec.json.encode(call.arguments or {}).decode()
        items.append({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments})
    return items
