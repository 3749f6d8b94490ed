"""Leaving out what a server rejects, one feature at a time, and remembering what was proved."""

import threading
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from codegate.core.errors import CodegateError, ModelError, ToolsUnsupported
from codegate.providers.base import Reply, Request
from codegate.providers.errors import ThoughtTooLong, mentions
from codegate.providers.http.errors import NotFound, RequestRejected, TemporaryFailure
from codegate.providers.remembered import RememberedFact


class Feature(Enum):
    """Something that a request can do without, in the order of giving up. The names are stored between runs."""

    IDLE_TOOLS = auto()
    FORMAT_WITH_TOOLS = auto()  # A reply format on the last turn of a conversation with tools.
    CAP_OVER_32K = auto()  # These three leave room for thinking, and may be beyond the model's output limit.
    CAP_OVER_16K = auto()
    CAP_OVER_8K = auto()
    CACHING = auto()
    PENALTIES = auto()
    TOOL_CHOICE = auto()
    TEMPERATURE = auto()
    THINKING_OFF = auto()
    THINKING_BETWEEN_TOOLS = auto()  # How Anthropic's newer models turn thinking off.
    THINKING_LEVEL = auto()
    THINKING_ON = auto()
    COMPACT_JSON = auto()  # Our own grammar in place of the schema.
    SCHEMA_BOUNDS = auto()  # Such as maxItems.
    SCHEMA = auto()
    JSON_MODE = auto()
    SYSTEM_ROLE = auto()  # Without it, the system prompt starts the user's message.
    CAP_FIELD = auto()  # Without it, the output cap goes by its other name.
    CHAT_API = auto()  # Without it, OpenAI's Responses API is used.
    TIGHT_CAP = auto()  # An output cap with no room for thinking. It goes if the model thinks although told not to.


# Each of these is a row of ways to ask for one thing.
_THINKING = (Feature.THINKING_OFF, Feature.THINKING_BETWEEN_TOOLS, Feature.THINKING_LEVEL, Feature.THINKING_ON)
_FORMATS = (Feature.COMPACT_JSON, Feature.SCHEMA_BOUNDS, Feature.SCHEMA, Feature.JSON_MODE)
LARGE_CAPS = (Feature.CAP_OVER_32K, Feature.CAP_OVER_16K, Feature.CAP_OVER_8K)
_NEVER_GUESSED = (Feature.CHAT_API, Feature.TIGHT_CAP)

_FORMAT_WORDS = r"response_format|schema|grammar|structured.output|output_config\.format|\bformat\b"
_THINKING_WORDS = r"reasoning|thinking|\bthink\b|effort|chat_template_kwargs|思考"  # Zhipu answers in Chinese.
# Known wording saves tries. If several match, the first that the request used is dropped.
_REJECTED_WITH = {
    **dict.fromkeys(LARGE_CAPS, r"range of max_|max_?[a-z_]{0,11}tokens.{0,40}(too large|range|less than|exceed| > )"),
    Feature.CHAT_API: r"v1/responses|responses api|chatCompletion operation does not work|support.{0,9}/v1/chat",
    Feature.TEMPERATURE: r"temperature",
    Feature.CAP_FIELD: r"max_completion_tokens",
    Feature.CACHING: r"cache_control|prompt_cache",
    Feature.PENALTIES: r"penalt",
    Feature.IDLE_TOOLS: r"tool|function",
    Feature.TOOL_CHOICE: r"tool_choice",
    Feature.SYSTEM_ROLE: r"system (role|message|prompt)|developer instruction",
    **dict.fromkeys(_THINKING, _THINKING_WORDS),
    Feature.FORMAT_WITH_TOOLS: _FORMAT_WORDS + "|json|tool|function",
    Feature.COMPACT_JSON: r"grammar|pars(e|ing)|structured_outputs|format",
    Feature.SCHEMA_BOUNDS: _FORMAT_WORDS + "|maxItems|maxLength",
    Feature.SCHEMA: _FORMAT_WORDS,
    Feature.JSON_MODE: _FORMAT_WORDS + "|json",
}
_NO_TOOLS = (
    r"(support|enable|require|unknown|unrecognized).{0,60}(tool|function)",
    r"(tool|function).{0,60}(support|requir)",
)
_FILTERED = r'content.?(filter|policy)|moderation|flagged|data_?inspection|sensitive|"code":"?1301\b'
_CHECK_TOKENS = 16

Refusal = RequestRejected | NotFound


class CalledIdleTool(ModelError):
    """The server does not keep a model from calling tools."""


class AttemptFeatures:
    """Which features one attempt may use, and which it did."""

    def __init__(self, dropped: frozenset[str]) -> None:
        self.dropped = dropped
        self.used: set[Feature] = set()

    def allows(self, feature: Feature) -> bool:
        return feature.name not in self.dropped

    def try_use(self, feature: Feature) -> bool:
        """False if the feature was dropped. Otherwise it is recorded as used, so the caller must use it."""
        if not self.allows(feature):
            return False
        self.used.add(feature)
        return True


Sender = Callable[[Request, AttemptFeatures], Reply]


class _Step(NamedTuple):
    """A feature that was given up, and why."""

    feature: Feature
    refusal: Refusal
    named: bool  # False for a guess.
    dropped_before: frozenset[str]

    @property
    def is_certain(self) -> bool:
        return self.named and not isinstance(self.refusal, TemporaryFailure)


class StepDown:
    def __init__(self, remembered: RememberedFact[frozenset[str]]) -> None:
        self._remembered = remembered
        self._dropped = remembered.get() or frozenset()
        self._tools_worked = False
        self._lock = threading.Lock()

    def run(self, request: Request, attempt: Sender) -> Reply:
        """Calls `attempt` with fewer and fewer features, until it succeeds or none is left to blame."""
        dropped = self._dropped
        steps: list[_Step] = []
        while True:
            features = AttemptFeatures(dropped)
            try:
                reply = attempt(request, features)
                break
            except ThoughtTooLong:
                if Feature.TIGHT_CAP not in features.used:
                    raise
                dropped |= {Feature.TIGHT_CAP.name}
            except CalledIdleTool:
                dropped |= {Feature.IDLE_TOOLS.name}
            except (RequestRejected, NotFound) as refusal:
                steps.append(self._next_step(request, features, refusal, steps))
                dropped |= {steps[-1].feature.name}

        self._tools_worked |= bool(request.tools)
        proved = _proved(steps, request, attempt)
        if all(step.feature.name in proved for step in steps):
            proved |= dropped  # With the tight cap, which a wrong guess about thinking could also have cost.
        self._remember(proved)
        return reply

    def _next_step(self, request: Request, features: AttemptFeatures, refusal: Refusal, steps: list[_Step]) -> _Step:
        """Raises if there is nothing more to try."""
        named = _named_feature(refusal, features.used)
        if named:
            return _Step(named, refusal, True, features.dropped)
        if request.tools and mentions(refusal.server_text, *_NO_TOOLS):
            raise ToolsUnsupported(f"the model cannot call tools: {refusal}") from None
        if not _may_be_about_a_field(refusal):
            raise refusal
        for feature in Feature:
            if feature in features.used and feature not in _NEVER_GUESSED:
                return _Step(feature, refusal, False, features.dropped)

        # Later refusals may be about our own guesses.
        cause = next((step.refusal for step in steps if not step.named), refusal)
        if request.tools and not self._tools_worked:
            raise ToolsUnsupported(f"the server refuses every request that has tools: {cause}") from None
        raise cause from None

    def _remember(self, proved: frozenset[str]) -> None:
        with self._lock:
            if not proved <= self._dropped:
                self._dropped |= proved
                self._remembered.put(self._dropped)


def _named_feature(refusal: Refusal, used: set[Feature]) -> Feature | None:
    # llama.cpp and Ollama refuse some fields with 500. Any other passing failure says nothing about the request.
    if isinstance(refusal, TemporaryFailure) and (refusal.busy or refusal.status != 500):
        return None
    for feature, words in _REJECTED_WITH.items():
        if feature in used and mentions(refusal.server_text, words):
            return feature
    return None


def _may_be_about_a_field(refusal: Refusal) -> bool:
    if isinstance(refusal, NotFound | TemporaryFailure):
        return False
    return refusal.status in (400, 422) and not mentions(refusal.server_text, _FILTERED)


def _proved(steps: list[_Step], request: Request, attempt: Sender) -> frozenset[str]:
    """Of the features that were given up on the way to a success, those that the server really does not take."""
    if not steps:
        return frozenset()
    last = steps[-1]
    proved = set()
    for step in steps:
        if step.is_certain and not mentions(last.refusal.server_text, _REJECTED_WITH[step.feature]):
            proved.add(step.feature.name)  # The server named it, and then stopped naming it.
    if last.is_certain or _is_refused_again(last, request, attempt):
        row = next((row for row in (_THINKING, _FORMATS, LARGE_CAPS) if last.feature in row), (last.feature,))
        proved |= {step.feature.name for step in steps if step.feature in row}
    return frozenset(proved)


def _is_refused_again(step: _Step, request: Request, attempt: Sender) -> bool:
    """Tells a refusal from a fault that happened to pass. A refusal is free, and the cap keeps an answer cheap."""
    try:
        attempt(replace(request, max_tokens=_CHECK_TOKENS), AttemptFeatures(step.dropped_before))
    except RequestRejected as refusal:
        return isinstance(step.refusal, RequestRejected) and refusal.status == step.refusal.status
    except CodegateError:
        return False
    return False
