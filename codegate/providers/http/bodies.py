"""Reading a response's body: its JSON, whether that is an error, and the server's own words for the error."""

from collections.abc import Iterator
from typing import Any

import msgspec

from codegate.core.text import decode

_SENTENCES = frozenset({"message", "msg", "detail", "errormessage"})
_WORDED = _SENTENCES | {"error", "errors", "details", "title", "description", "error_description", "raw", "loc"}
_WRAPPERS = frozenset({"metadata", "innererror"})  # A gateway's, around the error of the service behind it.
_ABOUT_AN_ERROR = _WORDED | {"code", "type", "status", "param"}
_ANSWERS = frozenset({"choices", "content", "output", "data", "models"})
_DEEPEST = 8


def read_body(body: bytes) -> Any:
    """Its JSON, or None. A stream becomes a list of its events, or else the first error among them."""
    value = _json(body)
    if value is not None:
        return value
    lines = body.splitlines()
    is_sse = any(line.startswith((b"data:", b"error: {")) for line in lines)
    events = list(_events(lines)) if is_sse else [_json(line) for line in lines if line.startswith(b"{")]
    return next((event for event in events if error_in(event)), events if is_sse or (events and all(events)) else None)


def error_in(value: Any) -> dict[str, Any] | None:
    """The fields that tell of an error, if there is one. Gateways and Ollama also send errors with status 200."""
    value = _first(value)  # Gemini wraps its error in a list.
    if not isinstance(value, dict):
        return None
    says_something = any(name.lower() in _SENTENCES and isinstance(said, str | list) for name, said in value.items())
    if value.get("error") or value.get("errors") or (says_something and not any(map(value.get, _ANSWERS))):
        return {name: field for name, field in value.items() if name.lower() in _ABOUT_AN_ERROR}
    # OpenRouter puts a late error in the choice, and the Responses API's stream in the response.
    for inner in (_first(value.get("choices")), value.get("response")):
        if isinstance(inner, dict) and inner.get("error"):
            return {"error": inner["error"]}
    return None


def words_in(body: bytes) -> str:
    """What the body says, without the JSON or HTML around it. It has yet to be masked and made printable."""
    value = read_body(body)
    text = decode(body).strip()
    if value is not None:
        return "; ".join(dict.fromkeys(_words(error_in(value) or value, _DEEPEST))) or text
    return _without_tags(text) if text.startswith("<") else text


def _words(value: Any, depth: int) -> Iterator[str]:
    if not depth:
        return
    if isinstance(value, str) and value.strip():
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _words(item, depth - 1)
    elif isinstance(value, dict):
        # The other fields may be long: FastAPI repeats the whole request beside its complaint.
        said = [field for name, field in value.items() if name.lower() in _WORDED | _WRAPPERS and field]
        yield from _words(said, depth - 1) if said else [msgspec.json.encode(value).decode()]


def _without_tags(page: str) -> str:
    from html import unescape

    shown, hidden = [], False
    for piece in page.split("<"):
        tag, _, text = piece.partition(">")
        if tag.lower().lstrip("/").startswith(("script", "style")):
            hidden = not tag.startswith("/")
        if not hidden and text.strip():
            shown.append(unescape(text.strip()))
    return " ".join(dict.fromkeys(shown))  # The heading often repeats the title.


def _events(lines: list[bytes]) -> Iterator[Any]:
    """Server-sent events. llama.cpp has sent its errors in a field of their own."""
    data: list[bytes] = []
    is_error = False
    for line in (*lines, b""):
        field, _, rest = line.partition(b":")
        is_error |= field == b"error" or (field, rest.strip()) == (b"event", b"error")
        if field in (b"data", b"error") and rest.strip() != b"[DONE]":
            data.append(rest.strip())
        elif not line:
            whole = b"\n".join(data)
            if is_error:
                yield {"error": _json(whole) or decode(whole) or "error"}
            elif (event := _json(whole)) is not None:
                yield event
            else:  # Some gateways leave out the blank line between events.
                yield from map(_json, data)
            data, is_error = [], False


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _json(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
