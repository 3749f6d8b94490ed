"""What the adapters share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import msgspec
from msgspec.structs import replace

from codegate.core.deadline import Deadline
from codegate.core.errors import ContextOverflow, ReplyCutOff, ToolsUnsupported
from codegate.core.spending import Spent
from codegate.core.tokens import count_tokens
from codegate.providers.answer import is_bare_object
from codegate.providers.base import ModelInfo, Reply, Request, Tool
from codegate.providers.errors import require_content
from codegate.providers.http.client import ApiClient
from codegate.providers.http.transport import Reader
from codegate.providers.protocols.cache_marks import CacheMarks, Marks
from codegate.providers.protocols.stepdown import LARGE_CAPS, AttemptFeatures, CalledIdleTool, Feature, StepDown
from codegate.providers.protocols.thinking import thinking_budget, thinking_cap, with_advice
from codegate.providers.remembered import RememberedFact
from codegate.providers.vendors import PaidCache

HOSTED_SLOTS = 8
_TEMPLATE_TOKENS = 8  # What a chat template adds to each message.
# The user's `body` may not undo what was checked: which model answers, and that it sees the whole prompt.
_PROTECTED_FIELDS = frozenset({"model", "messages", "input", "stream", "truncate", "shift", "num_ctx"})


class WireFunction(msgspec.Struct):
    name: str
    arguments: Any = None


class WireCall(msgspec.Struct):
    """A tool call as OpenAI's chat protocol and Ollama's send it."""

    function: WireFunction
    id: str | None = None


class CachedInput(msgspec.Struct):
    """What the cache did with a prompt, in both of OpenAI's protocols."""

    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class HttpAdapter(ABC):
    """A Provider for a model that has already been looked up. A subclass speaks one protocol."""

    def __init__(self, client: ApiClient, info: ModelInfo, paid_cache: PaidCache | None = None) -> None:
        self._client = client
        self._info = info
        self._setup = client.setup
        self._options = client.setup.options
        subject = ("dropped", info.provider, client.endpoint.url, info.identity)
        self._step_down = StepDown(RememberedFact(self._setup.memory, frozenset[str], *subject))
        client.throttle_for(info)
        self._cache_marks = paid_cache and CacheMarks(paid_cache, self._setup.memory, info.identity)

    def describe(self, deadline: Deadline) -> ModelInfo:
        return self._info

    def warm_up(self) -> None:  # noqa: B027
        """A hosted model is always loaded."""

    def complete(self, request: Request, deadline: Deadline) -> Reply:
        if request.tools and not self._info.calls_tools:
            raise ToolsUnsupported(f"{self._info.name} cannot call tools; choose a model that can")

        def attempt(request: Request, features: AttemptFeatures) -> Reply:
            idle = request.idle_tools and not request.tools and self._can_idle and features.try_use(Feature.IDLE_TOOLS)
            sent = replace(request, tools=request.idle_tools, final=True) if idle else request
            try:
                reply = self._attempt(sent, features, deadline)
                if idle and reply.message.tool_calls:
                    raise CalledIdleTool
                return require_content(reply, sent)
            except ContextOverflow:  # Servers count the cap too, against the context or a minute's tokens.
                if features.used.isdisjoint(LARGE_CAPS):
                    raise
            features.dropped |= {feature.name for feature in LARGE_CAPS}
            features.used.clear()
            return attempt(request, features)

        try:
            return self._step_down.run(request, attempt)
        except ReplyCutOff as error:
            raise with_advice(error, self._setup, self._free(request) - request.max_tokens) from None

    def close(self) -> None:
        self._client.close()

    @property
    def _can_idle(self) -> bool:
        """Whether the server can be given tools and kept from calling them."""
        return self._info.calls_tools

    @abstractmethod
    def _attempt(self, request: Request, features: AttemptFeatures, deadline: Deadline) -> Reply:
        """Sends the request with the features that are left, and reads the response."""

    def _generate(self, url: str, body: Mapping[str, Any], deadline: Deadline, is_enough: Reader | None = None) -> Any:
        """With `is_enough`, the reply is streamed until that holds. The caller gives what it used to `_count`."""
        body = {**body, "stream": bool(is_enough)}  # Some servers stream unless told not to.
        return self._client.generate(url, self._with_options(body), deadline, is_enough, self._count_lost)

    def _count_lost(self) -> None:
        self._count(Spent(unanswered=1))

    def _with_options(self, body: Mapping[str, Any]) -> dict[str, Any]:
        return _with_user_fields(body, self._options.body)

    def _count(self, spent: Spent) -> None:
        self._setup.meter(self._info.provider, self._info.name, spent)

    def _marks(self, request: Request, features: AttemptFeatures) -> AbstractContextManager[Marks]:
        if self._cache_marks and features.try_use(Feature.CACHING):
            return self._cache_marks.choose(request)
        return nullcontext(Marks())

    def _output_cap(self, request: Request, features: AttemptFeatures, *, thinks: bool) -> int:
        """Thinking counts against the cap, so it needs room of its own."""
        if not thinks and features.try_use(Feature.TIGHT_CAP):
            return request.max_tokens
        free = self._free(request)
        return thinking_cap(self._setup.effort, self._info.context_tokens - free, request.max_tokens, free, features)

    def _thinking_tokens(self, request: Request, features: AttemptFeatures) -> int:
        wanted = thinking_budget(self._setup.effort, self._info.context_tokens - self._free(request))
        return max(1, min(wanted, self._output_cap(request, features, thinks=True) - request.max_tokens))

    def _may_not_fit(self, request: Request) -> bool:
        """For servers that would truncate silently."""
        return self._free(request) < request.max_tokens

    def _free(self, request: Request) -> int:
        """What the prompt leaves of the context. Its count errs on the high side."""
        parts = [request.system, *(message.text for message in request.messages)]
        if request.tools:
            calls = [message.tool_calls for message in request.messages]
            parts.append(msgspec.json.encode([request.tools, calls]).decode())
        return self._info.context_tokens - _TEMPLATE_TOKENS * len(parts) - count_tokens("".join(parts))


def read_too_little(request: Request, tokens_read: int) -> bool:
    """Whether the server's count shows that it cut the prompt. Every word takes at least one token."""
    texts = [request.system, *(message.text for message in request.messages)]
    return tokens_read < sum(len(re.findall(r"\w+", text)) for text in texts)


def answer_text(request: Request, content: str, thinking: Any) -> str:
    """A schema can take hold while the model is still thinking, and then the answer comes as its thoughts.

    https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/1773. JSON among other thoughts is only a draft.
    """
    if request.schema and not content.strip() and isinstance(thinking, str) and is_bare_object(thinking):
        return thinking
    return content


def runs_on_in_blanks(request: Request, text: str) -> bool:
    """A reply format lets a model write blanks for ever after its answer, which is whole all the same."""
    return bool(request.schema) and text[-1:].isspace() and is_bare_object(text)


def is_thought(thinking: Any) -> bool:
    """False for the start of an answer in the wrong field."""
    return bool(thinking) and not str(thinking).lstrip().startswith("{")


def marked_parts(text: str, length: int, mark: Mapping[str, Any], kind: str = "text") -> list[dict[str, Any]]:
    """The text as parts of a message, with its first `length` characters marked for the service's cache."""
    start, rest = text[:length], text[length:]
    if not (start.strip() and rest.strip()):  # Services refuse a part that is blank.
        return [{"type": kind, "text": text, **mark}]
    return [{"type": kind, "text": start, **mark}, {"type": kind, "text": rest}]


def smaller_context(configured: int | None, reported: int | None) -> int | None:
    if configured and reported:
        return min(configured, reported)
    return configured or reported


def function_tool(tool: Tool) -> dict[str, Any]:
    """A tool as OpenAI's chat protocol and Ollama's take it."""
    return {"type": "function", "function": msgspec.structs.asdict(tool)}


def _with_user_fields(body: Mapping[str, Any], user_fields: Mapping[str, Any]) -> dict[str, Any]:
    """Objects are merged, and null removes a field."""
    result = dict(body)
    for name, value in user_fields.items():
        if name in _PROTECTED_FIELDS:
            continue
        if isinstance(result.get(name), dict) and isinstance(value, dict):
            result[name] = _with_user_fields(result[name], value)
        elif value is None:
            result.pop(name, None)
        else:
            result[name] = value
    return result
