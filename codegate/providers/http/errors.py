"""What a server's error response means, and what the user can do about it."""

import math
import re
import time
from collections.abc import Mapping
from typing import Any

import msgspec

from codegate.core.errors import MalformedReply, ModelError, ModelUnavailable
from codegate.core.phrase import Phrase
from codegate.core.text import clip, decode
from codegate.providers.base import Setup
from codegate.providers.errors import brief, mentions, mentions_overflow, overflow
from codegate.providers.http.bodies import error_in, words_in
from codegate.providers.http.endpoint import Endpoint
from codegate.providers.http.transport import HttpResponse
from codegate.providers.vendors import vendor_of

MAX_SEARCHED = 4000  # Characters of an error.
_NO_CREDIT = (
    r"insufficient_quota|credit_balance_exhausted|spend_limit",  # OpenAI, Anthropic.
    r"billing_(hard_limit|error)|credit balance is too low",
    r"insufficient (balance|credits)|arrearage|AccountOverdue",
    r'"code":"?1113\b',  # Zhipu.
)
_BAD_KEY = r"API_KEY_INVALID|API key not valid|valid API key"
_NO_MEMORY = r"requires more system memory|insufficient system resources"
_NO_MODEL = r"model_not_found|DeploymentNotFound|(invalid|unknown|not a valid) model|model not exist|no models loaded"
_BAD_MODEL_JSON = r"json_validate_failed|tool_use_failed|error parsing tool call"
_BUSY = r"overloaded_error|rate_limit"  # For an error that came with status 200.
# llama.cpp's words, which Ollama and LM Studio pass on: https://github.com/ggml-org/llama.cpp/issues/23652
_SLOTS_FULL = (
    r"context size has been exceeded|find (a|free) (memory slot|kv cache slot|space in the kv)|kv cache is full"
)
# Gemini has a field for the wait. OpenAI, Groq and Azure put it in a sentence.
_WAIT_IN_BODY = r'(?:"retryDelay":\s*"|(?:retry|try again) (?:in|after) )(?:(\d{1,4})m)?(\d{1,6}(?:\.\d+)?) ?(ms|s)'


class RequestRejected(ModelError):
    """The server refused this one request. `server_text` may name a field that it does not take."""

    def __init__(self, message: str, server_text: str, status: int) -> None:
        super().__init__(message)
        self.server_text = server_text
        self.status = status


class TemporaryFailure(RequestRejected):
    """The request is worth sending again."""

    def __init__(self, message: str, server_text: str, status: int, *, busy: bool, retry_after: float | None) -> None:
        super().__init__(message, server_text, status)
        self.busy = busy  # Sending fewer requests at once would help.
        self.retry_after = retry_after  # In seconds.


class SharedContextFull(TemporaryFailure):
    """The server gave this request up for lack of context, which its parallel requests share."""


class PermanentFailure(ModelUnavailable):
    """The server would answer any other request in the same way."""


class KeyRefused(PermanentFailure):
    """The key is missing or wrong."""


class NotFound(PermanentFailure):
    """The server has no such model or path."""

    def __init__(self, message: str, server_text: str) -> None:
        super().__init__(message)
        self.server_text = server_text


def classify(response: HttpResponse, value: Any, setup: Setup, endpoint: Endpoint) -> ModelError:
    """The error to raise for a failed response. `value` is the body's JSON, or None."""
    error = error_in(value) or value
    status = _effective_status(response.status, error)
    body = response.body if value is None else msgspec.json.encode(error)
    text = clip(endpoint.hide_secrets(clip(decode(body), 2 * MAX_SEARCHED)), MAX_SEARCHED)
    words = f"{_redirected_to(response)} {words_in(response.body)}"
    quoted = brief(endpoint.hide_secrets(clip(words, MAX_SEARCHED)))
    cause = Phrase("{a} answered HTTP {b}", a=endpoint.url, b=response.status)
    if quoted:
        cause = Phrase("{a} answered HTTP {b} ({c})", a=endpoint.url, b=response.status, c=quoted)

    permanent = _permanent_failure(status, text, cause, setup, endpoint)
    if permanent:
        return permanent
    if mentions(text, _SLOTS_FULL):
        problem = Phrase("{a}; try later, or lower {b}", a=cause, b=setup.setting("concurrencyFiles"))
        return SharedContextFull(problem, text, status, busy=True, retry_after=None)
    # A rate limit's message also speaks of too many tokens.
    if status == 413 or (status != 429 and mentions_overflow(text)):
        return overflow(setup, quoted or f"HTTP {status}")
    if mentions(text, _BAD_MODEL_JSON):
        return MalformedReply(f"the model's reply was not valid JSON ({quoted}); run again, or choose a stronger model")
    if _should_retry(status, response.headers):
        busy = status in (429, 503, 529) or mentions(text, _BUSY)
        problem = Phrase("{a}; see its log, or try later", a=cause)
        if busy:
            problem = Phrase("{a}; try later, or lower {b}", a=cause, b=setup.setting("concurrencyFiles"))
        wait = _wait_in_headers(response.headers) or _wait_in_body(decode(body))
        return TemporaryFailure(problem, text, status, busy=busy, retry_after=wait)
    return RequestRejected(f"{cause}; check the model and the options under providerOptions.{setup.name}", text, status)


def _permanent_failure(status: int, text: str, cause: str, setup: Setup, endpoint: Endpoint) -> PermanentFailure | None:
    if 300 <= status < 400:
        return PermanentFailure(
            f"{cause}; a redirect is not followed, so set {setup.setting('baseURL')} to the final address"
        )
    rate_limited = status == 429 and vendor_of(setup.name).quota_is_rate_limit
    if status == 402 or (mentions(text, *_NO_CREDIT) and not rate_limited):
        return PermanentFailure(f"the account is out of credit: {cause}; add credit, or choose another provider")
    if status == 401 or mentions(text, _BAD_KEY):
        if endpoint.key:
            return KeyRefused(f"{cause}; it wants a valid API key, so check {endpoint.key_source}")
        return KeyRefused(f"{cause}; it wants a valid API key, so set {setup.setting('apiKeyEnv')}")
    if status in (403, 407) and not mentions(text, "moderation|flagged"):  # A content filter refuses only one request.
        return PermanentFailure(f"{cause}; check that the key may use this model from this network")
    if mentions(text, _NO_MEMORY):
        return PermanentFailure(f"{cause}; choose a smaller model, or lower {setup.setting('contextLimit')}")
    if status in (404, 405) or mentions(text, _NO_MODEL):
        return NotFound(f"{cause}; check {setup.setting('model')} and baseURL", text)
    return None


def _effective_status(status: int, error: Any) -> int:
    """An error that came with status 200 counts as the status in its `code`, or else as 500."""
    if not 200 <= status < 300:
        return status
    codes = [fields.get("code") for fields in (error.get("error"), error) if isinstance(fields, dict)]
    return next((code for code in codes if isinstance(code, int) and 400 <= code < 600), 500)


def _redirected_to(response: HttpResponse) -> str:
    """Without the parts of an address that can hold a login."""
    address = response.headers.get("location", "") if 300 <= response.status < 400 else ""
    scheme, slashes, rest = address.partition("?")[0].partition("#")[0].rpartition("//")
    return scheme + slashes + rest.rpartition("@")[2]


def _should_retry(status: int, headers: Mapping[str, str]) -> bool:
    """The same rule as in the `openai` SDK, version 3.77."""
    advice = headers.get("x-should-retry")
    if advice in ("true", "false"):
        return advice == "true"
    return status in (408, 409, 429) or status >= 500


def _wait_in_body(body: str) -> float | None:
    waits = []
    for minutes, number, unit in re.findall(_WAIT_IN_BODY, body, re.IGNORECASE):
        waits.append(60 * int(minutes or 0) + float(number) / (1000 if unit == "ms" else 1))
    return max(waits, default=None)


def _wait_in_headers(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        text = headers.get(name, "")
        try:
            date = parsedate_tz(text)
            seconds = mktime_tz(date) - time.time() if date else float(text) * seconds_per_unit
        except (ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None
