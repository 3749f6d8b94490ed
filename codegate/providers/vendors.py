"""How each vendor's API differs from plain OpenAI chat completions. Addresses and keys: config/destinations.py."""

import re
from typing import Any, Literal

from msgspec import Struct

from codegate.core.phrase import Phrase


class ThinkingSwitch(Struct, frozen=True):
    """A field of the request that turns thinking off and on."""

    field: str
    off: Any
    on: Any
    level_key: str | None = None  # Where the level goes inside the field. If None, it goes in `reasoning_effort`.


class PaidCache(Struct, frozen=True):
    """A prompt cache that charges for writing, and so holds only what a request marks."""

    mark: dict[str, Any]  # On a part of a message: all that ends here is to be cached.
    seconds: int  # That an entry lasts after its last use.
    body: dict[str, Any] = {}  # Added to every request.
    key_field: str | None = None  # Takes a name for the start, which sends requests that share it to one machine.
    by_tool_choice: bool = False  # The messages are read again whenever `tool_choice` changes.


class Vendor(Struct, kw_only=True, frozen=True):
    protocol: Literal["chat", "azure", "anthropic", "bedrock", "ollama"] = "chat"
    if_unreachable: str = Phrase("check the network and the address")  # What the user is told to do.
    default_model: str | None = None
    context_tokens: int = 65_536  # Assumed if a hosted service does not say. It refuses what does not fit.
    lists_context: bool = False  # Its list of models gives their context sizes.
    # The best structured output worth trying: a schema with all its bounds, with `maxItems` alone or with none, or JSON
    # of any shape.
    format: Literal["full_schema", "max_items", "strict_schema", "json"] = "strict_schema"
    cap_field: str = "max_tokens"  # The name of the limit on output tokens.
    native_openai: bool = False  # It takes a schema beside tools, and puts it before the prompt.
    responses: bool = False  # It has the Responses API too.
    reasoning_effort: bool = False  # Thinking is set by the field of this name.
    thinking_switch: ThinkingSwitch | None = None
    thinking_budget_field: str | None = None  # Takes the level as a number of tokens.
    penalties: dict[str, float] = {}  # Neutral values. A model's own defaults can work against exact quotes.
    paid_cache: PaidCache | None = None
    quota_is_rate_limit: bool = False  # Its 429 is temporary even if it says "insufficient_quota".
    body: dict[str, Any] = {}  # Added to every request.


ANTHROPIC_CACHE = PaidCache({"cache_control": {"type": "ephemeral"}}, 300, by_tool_choice=True)
# Without the option, each request is written whole: https://developers.openai.com/api/docs/guides/prompt-caching
_OPENAI_CACHE = PaidCache(
    {"prompt_cache_breakpoint": {"mode": "explicit"}},
    1800,
    {"prompt_cache_options": {"mode": "explicit"}},
    "prompt_cache_key",
)
_GPT_WITH_PAID_CACHE = r"\bgpt-(5\.[6-9]|[6-9])"  # Older ones cache by themselves, for nothing.
PENALTIES = {"presence_penalty": 0.0, "frequency_penalty": 0.0}
LLAMA_PENALTIES = PENALTIES | {"repeat_penalty": 1.0}
_TEMPLATE_THINKING = ("chat_template_kwargs", {"enable_thinking": False}, {"enable_thinking": True})
_THINKING_TYPE = ThinkingSwitch("thinking", off={"type": "disabled"}, on={"type": "enabled"})

VENDORS = {
    "ollama": Vendor(protocol="ollama", if_unreachable=Phrase("start it with `{command}`", command="ollama serve")),
    "lmstudio": Vendor(
        if_unreachable=Phrase("start it with `{command}`", command="lms server start"),
        format="full_schema",
        reasoning_effort=True,
        penalties=LLAMA_PENALTIES,
    ),
    "llamacpp": Vendor(
        if_unreachable=Phrase("start `llama-server`"),
        format="full_schema",
        thinking_switch=ThinkingSwitch(*_TEMPLATE_THINKING, level_key="reasoning_effort"),
        thinking_budget_field="thinking_budget_tokens",
        penalties=LLAMA_PENALTIES,
    ),
    "vllm": Vendor(
        if_unreachable=Phrase("start it with `{command}`", command="vllm serve"),
        format="full_schema",
        thinking_switch=ThinkingSwitch(*_TEMPLATE_THINKING),
        penalties=PENALTIES | {"repetition_penalty": 1.0},
    ),
    "openaiCompatible": Vendor(if_unreachable=Phrase("start the server"), format="full_schema", penalties=PENALTIES),
    "openai": Vendor(
        default_model="gpt-5.4-mini",
        format="max_items",
        cap_field="max_completion_tokens",
        native_openai=True,
        responses=True,
        reasoning_effort=True,
    ),
    "azureOpenAI": Vendor(
        protocol="azure",
        cap_field="max_completion_tokens",
        native_openai=True,
        reasoning_effort=True,
    ),
    "anthropic": Vendor(protocol="anthropic", default_model="claude-sonnet-5-6", context_tokens=200_000),
    "deepseek": Vendor(default_model="deepseek-flash", format="json", thinking_switch=_THINKING_TYPE),
    "aliyun": Vendor(
        context_tokens=30_000,
        format="json",
        thinking_switch=ThinkingSwitch("enable_thinking", off=False, on=True),
        thinking_budget_field="thinking_budget",
        quota_is_rate_limit=True,  # https://github.com/can1357/oh-my-pi/issues/8496
    ),
    "volcengine": Vendor(context_tokens=32_000, thinking_switch=_THINKING_TYPE),
    "zhipu": Vendor(format="json", thinking_switch=_THINKING_TYPE),
    "groq": Vendor(lists_context=True, reasoning_effort=True),
    "gemini": Vendor(format="max_items", reasoning_effort=True),
    "vertex": Vendor(format="max_items", reasoning_effort=True),
    "bedrock": Vendor(protocol="bedrock", cap_field="max_completion_tokens", reasoning_effort=True, responses=True),
    "mistral": Vendor(lists_context=True),
    "cohere": Vendor(reasoning_effort=True),
    "openrouter": Vendor(
        lists_context=True,
        thinking_switch=ThinkingSwitch("reasoning", off={"enabled": False}, on={"enabled": True}, level_key="effort"),
        paid_cache=ANTHROPIC_CACHE,
        # Compression would silently drop the middle of a prompt that is too long.
        body={"plugins": [{"id": "context-compression", "enabled": False}]},
    ),
}


def vendor_of(provider: str) -> Vendor:
    """A provider that does not differ needs no row."""
    return VENDORS.get(provider, Vendor())


def paid_cache_of(vendor: Vendor, model: str) -> PaidCache | None:
    """OpenAI's models keep their cache behind any gateway."""
    return _OPENAI_CACHE if re.search(_GPT_WITH_PAID_CACHE, model, re.IGNORECASE) else vendor.paid_cache
