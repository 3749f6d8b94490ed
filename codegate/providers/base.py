"""What the pipeline asks of a model, whatever the wire protocol."""

import os
import threading
from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol

from msgspec import Struct, field, json

from codegate.config.schema import ProviderOptions
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelUnavailable
from codegate.core.memo import Memo
from codegate.core.spending import Spent
from codegate.core.text import digest

JsonSchema = dict[str, Any]
Meter = Callable[[str, str, Spent], None]  # Given a provider and a model, once for each request that the model ran.
# Tokens. OpenAI's advice: https://developers.openai.com/api/docs/guides/reasoning. Room that is not used is not billed.
THINKING_ROOM = 25_000


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: JsonSchema


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any] | None  # None if the model wrote something other than a JSON object.


class Message(Struct, frozen=True):
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None  # For the role "tool": the call whose result this is.
    wire: Any = None  # An assistant's turn as the server sent it; some servers need it back unchanged.


class Request(Struct, kw_only=True, frozen=True):
    system: str  # The same from request to request, so that servers can cache it.
    messages: tuple[Message, ...]
    max_tokens: int  # For the answer. An adapter adds room for thinking where that is on.
    schema: JsonSchema | None = None  # An adapter drops the keywords that its server does not take.
    tools: tuple[Tool, ...] = ()
    final: bool = False  # The model must now answer. The tools are still sent, so that nothing earlier changes.
    # The rest is for servers' caches, which serve a review's code to its ruling only if the two begin alike.
    shared_start: int = 0  # Characters at the start of the first message.
    idle_tools: tuple[Tool, ...] = ()  # The ruling's, for a request that has none. They are sent, and cannot be called.
    shared_schema: JsonSchema | None = None  # Fits both replies, for a service that puts the schema before the prompt.

    @property
    def may_call(self) -> bool:
        return bool(self.tools) and not self.final


class Reading(Struct, frozen=True):
    """How long the server says that it took to read a prompt. Some count the tokens that their cache supplied."""

    tokens: int
    seconds: float

    @classmethod
    def of(cls, tokens: object, ticks: object, ticks_a_second: float) -> "Reading | None":
        """None unless both are positive numbers. A review can do without, so nothing here may fail it."""
        if isinstance(tokens, int) and isinstance(ticks, int | float) and tokens > 0 and ticks > 0:
            return cls(tokens, ticks / ticks_a_second)
        return None

    @property
    def speed(self) -> float:
        return self.tokens / self.seconds


class Reply(Struct, kw_only=True, frozen=True):
    message: Message
    input_tokens: int = 0
    output_tokens: int = 0
    reading: Reading | None = None


class ModelInfo(Struct, kw_only=True, frozen=True):
    provider: str
    name: str
    identity: str  # Changes whenever the answers could: the weights or the address, thinking, extra body fields.
    context_tokens: int
    slots: int  # Requests worth having in flight.
    remote_host: str | None = None  # Where the code goes, if it leaves this machine.
    calls_tools: bool = True
    chosen_because: str = ""
    address: str = ""  # Of the server, where it has one. Requests take turns for each.


class Provider(Protocol):
    """Safe to share between threads. Failures are ModelErrors, or OutOfTime at the deadline."""

    def describe(self, deadline: Deadline) -> ModelInfo:
        """Which model will answer. Generates nothing and sends no code."""

    def warm_up(self) -> None:
        """Start loading the model if it is not loaded. Returns at once and never fails."""

    def complete(self, request: Request, deadline: Deadline) -> Reply:
        """One finished, non-empty reply, after any retries that the transport allows."""

    def close(self) -> None:
        """Drop every connection, so that the server stops work on the requests in flight."""


class Setup(Struct, kw_only=True, frozen=True):
    """What a provider is built from."""

    name: str
    options: ProviderOptions
    memory: Memo
    keys: Mapping[str, str] = {}  # Variables in which an API key may be looked up.
    remote_refusal: str | None = None  # Why code may not leave this machine; None if it may.
    meter: Meter = lambda provider, model, spent: None
    closed: threading.Event = field(default_factory=threading.Event)  # Set when work in flight must stop.

    def setting(self, key: str) -> str:
        """What to tell the user to edit: the option's full name, or the variable that overrides it."""
        if key == "baseURL" and os.environ.get("CODEGATE_BASE_URL"):
            return "CODEGATE_BASE_URL"
        return f"providerOptions.{self.name}.{key}"

    @property
    def effort(self) -> str:
        """The level of thinking; with thinking off, the lowest, for models that cannot do without."""
        thinking = self.options.thinking
        if isinstance(thinking, str):
            return thinking
        return "medium" if thinking else "low"

    @property
    def request_timeout(self) -> float | None:
        """Seconds for one request, or None for no limit."""
        milliseconds = self.options.request.timeout
        return milliseconds / 1000 if milliseconds else None

    def identity(self, *model: str) -> str:
        """For ModelInfo: whatever tells the model apart, and the options that change its answers."""
        body = json.encode(self.options.body, order="sorted").decode()
        return digest(*model, str(self.options.thinking), body)

    def permit(self, remote_host: str | None) -> None:
        """Raises ModelUnavailable if code may not go to this host. None stands for this machine."""
        if remote_host and self.remote_refusal:
            raise ModelUnavailable(f"{self.name} would send code to {remote_host}: {self.remote_refusal}")


class ModelMissing(ModelUnavailable):
    """Ollama is running but has not pulled the model."""

    def __init__(self, message: str, model: str) -> None:
        super().__init__(message)
        self.model = model
