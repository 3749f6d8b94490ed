"""Ollama's own API. Unlike its OpenAI-compatible one, it can set the context size and forbid truncation."""

import contextlib
import re
import threading
from typing import Any

import msgspec
from msgspec import Struct

from codegate.core.deadline import Deadline
from codegate.core.errors import CodegateError, MalformedReply, ModelUnavailable
from codegate.core.spending import Spent
from codegate.core.system import shell_command
from codegate.core.tokens import count_tokens
from codegate.providers import schemas
from codegate.providers.answer import is_bare_object, read_answer, read_arguments
from codegate.providers.base import JsonSchema, Message, ModelInfo, ModelMissing, Reading, Reply, Request, ToolCall
from codegate.providers.errors import brief, overflow, reached_cap, stopped
from codegate.providers.http.client import ApiClient
from codegate.providers.http.errors import NotFound
from codegate.providers.protocols.adapter import (
    HttpAdapter,
    WireCall,
    answer_text,
    function_tool,
    is_thought,
    read_too_little,
    runs_on_in_blanks,
)
from codegate.providers.protocols.stepdown import AttemptFeatures, Feature
from codegate.providers.vendors import LLAMA_PENALTIES

_REFUSES_OVERFLOW_SINCE = [0, 12, 6]  # Older versions ignore `truncate`, and cut the prompt silently.
# Older versions wait for the end of thinking that never began: https://github.com/ollama/ollama/issues/14645
_FORMATS_WITHOUT_THINKING_SINCE = [0, 31, 2]
_SMALLEST_CONTEXT = 256
_BLANKS_AFTER_THE_ANSWER = 3  # Tokens. A reply that ends by itself says what it used, so it is given a moment to.


class OllamaModel(Struct, kw_only=True, frozen=True):
    name: str
    digest: str
    capabilities: list[str]
    architecture: str
    trained_context: int | None
    cloud_host: str | None  # Where Ollama forwards its requests, if it does.


class _RunningModel(Struct):
    name: str = ""
    context_length: int = 0


class _RunningModels(Struct):
    models: list[_RunningModel] | None = None


class _OllamaMessage(Struct):
    content: str = ""
    thinking: str = ""
    tool_calls: list[WireCall] | None = None


class _OllamaResponse(Struct):
    message: dict[str, Any]
    done: bool = False
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    prompt_eval_duration: Any = None  # Nanoseconds.
    eval_count: int = 0


def api_url(client: ApiClient, path: str) -> str:
    return f"{client.endpoint.root.removesuffix('/api')}/api/{path}"


def model_missing(name: str, error: NotFound) -> ModelUnavailable:
    if not all(words in error.server_text for words in ("model", "not found")):
        return error  # It is not Ollama's own refusal, but perhaps a gateway's.
    command = brief(shell_command(["ollama", "pull", name]))
    return ModelMissing(f"Ollama does not have the model {brief(name)}; run `{command}`", name)


class OllamaAdapter(HttpAdapter):
    def __init__(self, client: ApiClient, info: ModelInfo, model: OllamaModel) -> None:
        super().__init__(client, info)
        self._model = model
        self._chat_url = api_url(client, "chat")
        self._loaded_context: int | None = None
        self._version: list[int] | None = None

    def warm_up(self) -> None:
        def load() -> None:
            with contextlib.suppress(CodegateError):
                loaded_context = self._fetch_loaded_context_once(Deadline())
                body = self._base_body(loaded_context)
                if body["options"]["num_ctx"] != loaded_context:
                    body |= {"messages": [], "stream": False}  # This only loads the model.
                    self._client.generate(self._chat_url, self._with_options(body), Deadline())

        if not self._model.cloud_host:
            threading.Thread(target=load, daemon=True).start()

    @property
    def _can_idle(self) -> bool:
        return self._info.calls_tools and not self._model.cloud_host

    def _attempt(self, request: Request, features: AttemptFeatures, deadline: Deadline) -> Reply:
        if self._may_not_fit(request) and self._is_older_than(_REFUSES_OVERFLOW_SINCE, deadline):
            raise overflow(self._setup, f"{self._info.context_tokens} tokens")
        think = self._think_field(features)
        reply = self._chat(request, features, think, deadline)
        could_think = think is False and "thinking" in self._model.capabilities and not self._model.cloud_host
        ignored = could_think and _ignored_format(request, reply)
        if not (ignored and self._is_older_than(_FORMATS_WITHOUT_THINKING_SINCE, deadline)):
            return reply
        return self._chat(request, features, True, deadline)  # Slower, but after thinking the format holds.

    def _chat(self, request: Request, features: AttemptFeatures, think: bool | str | None, deadline: Deadline) -> Reply:
        body = self._base_body(self._fetch_loaded_context_once(deadline))
        body["messages"] = [{"role": "system", "content": request.system}, *map(_wire_message, request.messages)]
        if think is not None:
            body["think"] = think
        thinks = bool(think)
        body["options"]["num_predict"] = self._output_cap(request, features, thinks=thinks)
        if not (thinks and self._options.thinking):  # At temperature 0, long thinking goes in circles.
            body["options"]["temperature"] = 0
        if request.tools:
            body["tools"] = [function_tool(tool) for tool in request.tools]
        # Ollama has no `tool_choice`, but a reply format prevents calls. Its cloud has no reply formats.
        if request.schema and not request.may_call and not self._model.cloud_host:
            body |= _format_fields(request.schema, features)
        try:
            value = self._generate(self._chat_url, body, deadline, _has_answered if "format" in body else None)
        except NotFound as error:
            raise model_missing(self._info.name, error) from None
        response = self._joined(value) if isinstance(value, list) else self._client.parse(value, _OllamaResponse)
        read = response.prompt_eval_count
        if not response.done:  # The counts come only at the end.
            read = count_tokens(request.system + "".join(message.text for message in request.messages))
        self._count(Spent(input_tokens=read, output_tokens=response.eval_count))
        if self._lost_some_prompt(request, response, body["options"]["num_ctx"], deadline):
            raise overflow(self._setup, f"Ollama cut it, and read {response.prompt_eval_count} tokens")
        return self._read_reply(msgspec.structs.replace(response, prompt_eval_count=read), request)

    def _joined(self, stream: list[Any]) -> _OllamaResponse:
        """The response as it would have come whole."""
        parts = self._client.parse(stream or [None], list[_OllamaResponse])
        messages = self._client.parse([part.message for part in parts], list[_OllamaMessage])
        message = {
            "role": "assistant",
            "content": "".join(one.content for one in messages),
            "thinking": "".join(one.thinking for one in messages),
            "tool_calls": [call for part in parts for call in part.message.get("tool_calls") or ()],
        }
        return msgspec.structs.replace(parts[-1], message=message, eval_count=parts[-1].eval_count or len(parts))

    def _lost_some_prompt(self, request: Request, response: _OllamaResponse, context: int, deadline: Deadline) -> bool:
        read = response.prompt_eval_count
        if read + response.eval_count > context:  # It made room for the reply by dropping the prompt's start.
            return True
        # An old server cuts a prompt to exactly its real context size, or leaves whole messages out.
        suspect = read >= _SMALLEST_CONTEXT and (read % 1024 == 0 or read_too_little(request, read))
        return suspect and self._is_older_than(_REFUSES_OVERFLOW_SINCE, deadline)

    def _fetch_loaded_context_once(self, deadline: Deadline) -> int:
        """The context size with which the model was in memory when first asked, or zero if it was not."""
        if self._loaded_context is None:
            running = self._client.probe(api_url(self._client, "ps"), _RunningModels, deadline) or _RunningModels()
            sizes = {model.name: model.context_length for model in running.models or ()}
            self._loaded_context = sizes.get(self._info.name, 0)
        return self._loaded_context

    def _base_body(self, loaded_context: int) -> dict[str, Any]:
        """What every request has.

        Ollama loads a model again if `num_ctx` or, since 0.30, `shift` differs from what it was loaded with. Other
        clients do not send `shift`, so neither do we.
        """
        context = max(self._info.context_tokens, loaded_context)
        keep_alive = self._options.keep_alive
        if isinstance(keep_alive, str) and keep_alive.removeprefix("-").isdecimal():
            keep_alive = int(keep_alive)  # Ollama reads a number as seconds, but wants a unit in a string.
        return {
            "model": self._info.name,
            "truncate": False,
            "keep_alive": keep_alive,
            "options": {"num_ctx": context, "seed": 1, **LLAMA_PENALTIES},
        }

    def _think_field(self, features: AttemptFeatures) -> bool | str | None:
        wanted = self._options.thinking if "thinking" in self._model.capabilities else False
        only_levels = self._model.architecture.replace("-", "") == "gptoss"  # It cannot be switched off.
        # Before 0.17.7, a level is refused for other models.
        if (only_levels or isinstance(wanted, str)) and features.try_use(Feature.THINKING_LEVEL):
            return self._setup.effort
        if features.try_use(Feature.THINKING_ON if wanted else Feature.THINKING_OFF):
            return bool(wanted)
        return None

    def _is_older_than(self, version: list[int], deadline: Deadline) -> bool:
        """Also true if the server does not say."""
        if self._version is None:
            response = self._client.probe(api_url(self._client, "version"), dict[str, str], deadline) or {}
            self._version = [int(number) for number in re.findall(r"\d+", response.get("version", ""))]
        return self._version < version

    def _read_reply(self, response: _OllamaResponse, request: Request) -> Reply:
        message = self._client.parse(response.message, _OllamaMessage)
        if runs_on_in_blanks(request, message.content):
            response = msgspec.structs.replace(response, done=True, done_reason="stop")
        # Ollama ends a reply that repeats one token, and sends no error: https://github.com/ollama/ollama/pull/18374
        if not response.done:
            raise MalformedReply("Ollama stopped a reply that kept repeating itself; choose a stronger model")
        if response.done_reason == "length":
            thought = is_thought(message.thinking) or message.content.lstrip().startswith("<think>")
            raise reached_cap(thought=thought, tokens=(response.prompt_eval_count, response.eval_count))
        if response.done_reason != "stop":
            raise stopped(response.done_reason)
        calls = []
        for index, call in enumerate(message.tool_calls or ()):
            call_id = call.id or f"call{len(request.messages)}_{index}"
            calls.append(ToolCall(call_id, call.function.name, read_arguments(call.function.arguments)))
        text = answer_text(request, message.content, message.thinking)
        return Reply(
            message=Message("assistant", text, tuple(calls), wire=response.message),
            input_tokens=response.prompt_eval_count,
            output_tokens=response.eval_count,
            reading=Reading.of(response.prompt_eval_count, response.prompt_eval_duration, 1e9),
        )


def _has_answered(stream: bytearray) -> bool:
    """Whether the model has closed its JSON, and since then has written only blanks."""

    def content(lines: list[bytearray]) -> str:
        return "".join(msgspec.json.decode(line, type=_OllamaResponse).message.get("content", "") for line in lines)

    try:
        last = stream[-2000:].split(b"\n")[-_BLANKS_AFTER_THE_ANSWER - 1 :]
        if last[-1] or not all(content([line]).isspace() for line in last[:-1]):
            return False
        return is_bare_object(content(stream.splitlines()))
    except (msgspec.DecodeError, TypeError, UnicodeError):
        return False


def _ignored_format(request: Request, reply: Reply) -> bool:
    if not request.schema or request.may_call:
        return False
    try:
        answer = read_answer(reply.message.text, dict[str, Any])
    except MalformedReply:
        return True
    return not answer.keys() >= set(request.schema.get("required", ()))


def _format_fields(schema: JsonSchema, features: AttemptFeatures) -> dict[str, Any]:
    """The strongest way left to make the reply fit the schema."""
    if features.try_use(Feature.SCHEMA):
        if features.try_use(Feature.SCHEMA_BOUNDS):
            return {"format": schema}
        return {"format": schemas.strict(schema)}
    if features.try_use(Feature.JSON_MODE):
        return {"format": "json"}
    return {}


def _wire_message(message: Message) -> dict[str, Any]:
    if isinstance(message.wire, dict):
        return message.wire
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.answers:
        wire["tool_name"] = message.answers.name
        wire["tool_call_id"] = message.answers.id
    if message.tool_calls:
        wire["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments or {}}}
            for call in message.tool_calls
        ]
    return wire
