"""OpenAI's chat completions and list of models, which most other servers offer too."""

import contextlib
import threading
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from codegate.core.deadline import Deadline
from codegate.core.errors import CodegateError
from codegate.core.spending import Spent, dollars
from codegate.providers import schemas
from codegate.providers.answer import read_arguments
from codegate.providers.base import JsonSchema, Message, ModelInfo, Reading, Reply, Request, ToolCall
from codegate.providers.errors import declined, overflow, reached_cap, stopped
from codegate.providers.http.client import ApiClient
from codegate.providers.protocols.adapter import (
    CachedInput,
    HttpAdapter,
    WireCall,
    answer_text,
    function_tool,
    is_thought,
    marked_parts,
    read_too_little,
    runs_on_in_blanks,
)
from codegate.providers.protocols.cache_marks import Marks
from codegate.providers.protocols.stepdown import AttemptFeatures, Feature
from codegate.providers.vendors import Vendor, paid_cache_of

_FINISHED = ("", "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence")
_SMALLEST_CUT_PROMPT = 1024  # Tokens. A lower count more likely leaves out what was cached.
_OTHER_CAP_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


class ChatDialect(Struct, kw_only=True, frozen=True):
    """How to talk to one server: its vendor's habits, and what was found out when it was opened."""

    vendor: Vendor
    url: str
    responses_url: str | None = None
    truncates: bool = False  # It may silently drop part of a long prompt.
    hosted: bool = True  # A service, or a gateway to one, and not an engine that the user runs.
    loaded: bool = True  # The model is in memory.
    takes_grammar: bool = False


class ListedModel(Struct):
    id: str
    owned_by: str | None = None
    max_model_len: int | None = None  # vLLM.
    context_length: int | None = None  # OpenRouter.
    context_window: int | None = None  # Groq.
    max_context_length: int | None = None  # Mistral.
    root: str | None = None  # vLLM: where the weights are.
    meta: dict[str, Any] | None = None  # llama.cpp.

    @property
    def context(self) -> int | None:
        return self.max_model_len or self.context_length or self.context_window or self.max_context_length


class _ModelList(Struct):
    data: list[ListedModel] | None  # Null from an Ollama with no models.


class _ChatMessage(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[WireCall] | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):  # Mistral.
            return "".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")
        return self.content or ""

    @property
    def thinking(self) -> Any:
        return self.reasoning_content or self.reasoning

    @property
    def shows_thinking(self) -> bool:
        return is_thought(self.thinking) or self.text.lstrip().startswith("<think>")


class _ChatChoice(Struct):
    message: dict[str, Any] = {}
    finish_reason: str | None = None


class _ChatUsage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: dict[str, Any] | None = None
    prompt_tokens_details: CachedInput | None = None
    prompt_cache_hit_tokens: int | None = None  # DeepSeek.
    cost: Any = None  # OpenRouter.

    @property
    def spent(self) -> Spent:
        cache = self.prompt_tokens_details or CachedInput()
        return Spent(
            input_tokens=self.prompt_tokens or 0,
            cached_tokens=cache.cached_tokens or self.prompt_cache_hit_tokens or 0,
            cache_write_tokens=cache.cache_write_tokens or 0,
            output_tokens=self.output_tokens,
            cost=dollars(self.cost),
        )

    @property
    def output_tokens(self) -> int:
        """Gemini counts thinking in the total only."""
        return max(self.completion_tokens or 0, (self.total_tokens or 0) - (self.prompt_tokens or 0))

    @property
    def shows_thinking(self) -> bool:
        details = self.completion_tokens_details or {}
        return bool(details.get("reasoning_tokens")) or self.output_tokens > (self.completion_tokens or 0)


class _ChatCompletion(Struct):
    choices: Annotated[list[_ChatChoice], Meta(min_length=1)]
    usage: _ChatUsage | None = None
    timings: Any = None  # llama.cpp.


def list_models(client: ApiClient, base_url: str, deadline: Deadline) -> list[ListedModel] | None:
    """None if the server has no list there."""
    listing = client.probe(f"{base_url}/models", _ModelList, deadline, standard_path=True)
    if listing is None:
        return None
    return listing.data or []


class ChatAdapter(HttpAdapter):
    def __init__(self, client: ApiClient, info: ModelInfo, dialect: ChatDialect) -> None:
        names = f"{info.name} {client.setup.options.model}"  # At Azure, the first is the deployment's.
        super().__init__(client, info, paid_cache_of(dialect.vendor, names) if dialect.hosted else None)
        self._dialect = dialect
        self._vendor = dialect.vendor

    def warm_up(self) -> None:
        def load() -> None:  # LM Studio loads a model at its first request.
            messages = [{"role": "user", "content": "."}]
            body = {"model": self._info.name, "messages": messages, "max_tokens": 1, "stream": False}
            with contextlib.suppress(CodegateError):
                self._client.generate(self._dialect.url, body, Deadline())

        if not self._dialect.loaded:
            threading.Thread(target=load, daemon=True).start()

    def _attempt(self, request: Request, features: AttemptFeatures, deadline: Deadline) -> Reply:
        dialect = self._dialect
        if dialect.truncates and self._may_not_fit(request):
            raise overflow(self._setup, f"{self._info.context_tokens} tokens")
        if not self._vendor.native_openai:
            request = msgspec.structs.replace(request, shared_schema=None)
        with self._marks(request, features) as marks:
            reply = self._exchange(request, features, marks, deadline)
        counted = dialect.truncates and not dialect.hosted and reply.input_tokens >= _SMALLEST_CUT_PROMPT
        if counted and read_too_little(request, reply.input_tokens):
            raise overflow(self._setup, f"the server read only {reply.input_tokens} tokens of it")
        return reply

    def _exchange(self, request: Request, features: AttemptFeatures, marks: Marks, deadline: Deadline) -> Reply:
        dialect = self._dialect
        thinking_fields, thinks = self._thinking_fields(request, features)
        cap = self._output_cap(request, features, thinks=thinks)
        if dialect.responses_url and not features.try_use(Feature.CHAT_API):
            from codegate.providers.protocols import openai_responses

            wanted = request.shared_schema or request.schema
            schema, effort = wanted and self._schema(wanted, features), thinking_fields.get("reasoning_effort")
            body = openai_responses.request_body(self._info.name, request, schema, cap, effort, marks)
            value = self._generate(dialect.responses_url, body, deadline)
            return openai_responses.read_reply(self._client, value, self._count)
        body = self._request_body(request, features, cap, marks, thinks=thinks) | thinking_fields
        return self._read_reply(self._generate(dialect.url, body, deadline), request)

    def _request_body(
        self, request: Request, features: AttemptFeatures, cap: int, marks: Marks, *, thinks: bool
    ) -> dict[str, Any]:
        vendor = self._vendor
        cap_field = vendor.cap_field if features.try_use(Feature.CAP_FIELD) else _OTHER_CAP_FIELD[vendor.cap_field]
        body: dict[str, Any] = {"model": self._info.name, **vendor.body, **marks.body, cap_field: cap}
        if not thinks and features.try_use(Feature.TEMPERATURE):
            body["temperature"] = 0
        if vendor.penalties and not self._dialect.hosted and features.try_use(Feature.PENALTIES):
            body |= vendor.penalties
        idle = Feature.IDLE_TOOLS in features.used
        if request.tools:
            body["tools"] = [function_tool(tool) for tool in request.tools]
            if idle or features.try_use(Feature.TOOL_CHOICE):
                body["tool_choice"] = "none" if request.final else "auto"
        schema = request.shared_schema or request.schema
        # Other than at OpenAI, a format prevents tool calls, and some servers refuse one beside tools.
        takes_format = vendor.native_openai or idle or not request.tools
        if schema and (takes_format or (request.final and features.try_use(Feature.FORMAT_WITH_TOOLS))):
            # A grammar applies from the first token, which leaves no room for thinking. Tools bring their own.
            body |= self._format_fields(schema, features, own_grammar=not (thinks or request.tools))
        # With tools, the messages must be the same on every turn, whichever format the last one has.
        system, wanted = request.system, body.get("response_format", {})
        if (request.tools or wanted == {"type": "json_object"}) and "json" not in system.lower():
            system += "\nGive your answer in JSON."  # DeepSeek and Aliyun refuse JSON mode without the word.
        body["messages"] = self._messages(system, request, features, marks)
        return body

    def _messages(self, system: str, request: Request, features: AttemptFeatures, marks: Marks) -> list[dict[str, Any]]:
        messages = [_wire_message(message) for message in request.messages]
        first = messages[0]
        # The first turn of a conversation settles it.
        if not (features.try_use if len(messages) == 1 else features.allows)(Feature.SYSTEM_ROLE):
            first["content"] = f"{system}\n\n{first['content']}"
            return messages
        instructions: dict[str, Any] = {"role": "system", "content": system}
        if self._cache_marks:
            instructions["content"] = marked_parts(system, len(system), marks.instructions)
            if request.shared_start:
                first["content"] = marked_parts(first["content"], request.shared_start, marks.code)
        return [instructions, *messages]

    def _thinking_fields(self, request: Request, features: AttemptFeatures) -> tuple[dict[str, Any], bool]:
        """The fields, and whether the model will think. One that cannot stop gets the lowest level."""
        vendor = self._vendor
        wanted = self._options.thinking
        switch = vendor.thinking_switch
        can_be_told = bool(switch or vendor.reasoning_effort)
        if not wanted and can_be_told and features.try_use(Feature.THINKING_OFF):
            return {switch.field: switch.off} if switch else {"reasoning_effort": "none"}, False

        fields: dict[str, Any] = {}
        if wanted and switch and features.try_use(Feature.THINKING_ON):
            fields[switch.field] = switch.on
        if (wanted or can_be_told) and features.try_use(Feature.THINKING_LEVEL):
            if vendor.thinking_budget_field:
                fields[vendor.thinking_budget_field] = self._thinking_tokens(request, features)
            if switch and switch.level_key:
                fields[switch.field] = fields.get(switch.field, {}) | {switch.level_key: self._setup.effort}
            elif not vendor.thinking_budget_field:
                fields["reasoning_effort"] = self._setup.effort
        return fields, bool(wanted or fields)

    def _format_fields(self, schema: JsonSchema, features: AttemptFeatures, *, own_grammar: bool) -> dict[str, Any]:
        """The strongest way left to make the reply fit the schema."""
        if self._dialect.takes_grammar and own_grammar:
            grammar = schemas.compact_grammar(schema)
            if grammar and features.try_use(Feature.COMPACT_JSON):
                return {"grammar": grammar}
        sent = self._schema(schema, features)
        if sent:
            named = {"name": "answer", "strict": True, "schema": sent}
            return {"response_format": {"type": "json_schema", "json_schema": named}}
        if features.try_use(Feature.JSON_MODE):
            return {"response_format": {"type": "json_object"}}
        return {}

    def _schema(self, schema: JsonSchema, features: AttemptFeatures) -> JsonSchema | None:
        """As much of the schema as the server takes."""
        best = self._vendor.format
        if best == "json" or not features.try_use(Feature.SCHEMA):
            return None
        if self._dialect.hosted:
            schema = schemas.constant(schema)
        if best == "strict_schema" or not features.try_use(Feature.SCHEMA_BOUNDS):
            return schemas.strict(schema)
        return schema if best == "full_schema" else schemas.strict(schema, max_items=True)

    def _read_reply(self, value: Any, request: Request) -> Reply:
        if isinstance(value, list):
            from codegate.providers.protocols import chat_stream

            value = chat_stream.join(self._client.parse(value, list[chat_stream.Chunk]))
        completion = self._client.parse(value, _ChatCompletion)
        choice = completion.choices[0]
        usage = completion.usage or _ChatUsage()
        self._count(usage.spent)
        message = self._client.parse(choice.message, _ChatMessage)
        finish = (choice.finish_reason or "").lower()
        if finish == "length" and runs_on_in_blanks(request, message.text):
            finish = "stop"
        if finish == "length":
            # The count of thinking tokens includes an answer in the wrong field.
            thought = message.shows_thinking or (usage.shows_thinking and not message.thinking)
            raise reached_cap(thought=thought, tokens=(usage.prompt_tokens or 0, usage.output_tokens))
        if finish in ("model_length", "model_context_window_exceeded"):
            raise overflow(self._setup, "it filled up during the reply")
        if message.refusal:
            raise declined(f"it refused: {message.refusal}")
        if finish not in _FINISHED:
            raise stopped(finish)
        calls = []
        for index, call in enumerate(message.tool_calls or ()):
            call_id = call.id or f"call{len(request.messages):03}{index:02}"
            calls.append(ToolCall(call_id, call.function.name, read_arguments(call.function.arguments)))
        text = answer_text(request, message.text, message.thinking)
        timings = completion.timings if isinstance(completion.timings, dict) else {}
        return Reply(
            message=Message("assistant", text, tuple(calls), wire=choice.message),
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.output_tokens,
            reading=Reading.of(timings.get("prompt_n"), timings.get("prompt_ms"), 1000),
        )


def _wire_message(message: Message) -> dict[str, Any]:
    if message.answers:
        return {"role": "tool", "tool_call_id": message.answers.id, "content": message.text}
    # An assistant's extra fields go back as they came: DeepSeek refuses a turn without its `reasoning_content`, and
    # Gemini a call without its `extra_content`.
    received = message.wire if isinstance(message.wire, dict) else {}
    wire: dict[str, Any] = {"content": message.text}
    wire |= {name: value for name, value in received.items() if value not in (None, [])}
    wire["role"] = message.role
    if message.tool_calls:
        originals = received.get("tool_calls") or [{}] * len(message.tool_calls)
        pairs = zip(message.tool_calls, originals, strict=False)
        wire["tool_calls"] = [_wire_call(call, original) for call, original in pairs]
    return wire


def _wire_call(call: ToolCall, original: dict[str, Any]) -> dict[str, Any]:
    arguments = original.get("function", {}).get("arguments")
    try:
        msgspec.json.decode(arguments, type=dict)
    except (msgspec.DecodeError, TypeError):  # Local servers fail on a history that holds invalid arguments.
        arguments = msgspec.json.encode(call.arguments or {}).decode()
    return original | {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
