"""The tools as the model is told of them. Every request in agent mode pays for these words."""

from typing import Annotated, Any

import msgspec

from codegate.agent.results import suggestion
from codegate.core.errors import UsageError
from codegate.providers.base import Tool

_MAX_ARGUMENT_CHARACTERS = 500
_Text = Annotated[str, msgspec.Meta(max_length=_MAX_ARGUMENT_CHARACTERS)]
_Count = Annotated[int, msgspec.Meta(ge=1)]
_JSON_TYPES = {"line": "integer", "start_line": "integer", "max_lines": "integer", "regex": "boolean"}
_PYTHON_TYPES: dict[str, Any] = {"string": _Text, "integer": _Count, "boolean": bool}
_ALIASES = {"search_content": "search_text"}


def _tool(name: str, description: str, required: str, optional: str = "") -> Tool:
    properties = {key: {"type": _JSON_TYPES.get(key, "string")} for key in f"{required} {optional}".split()}
    return Tool(name, description, {"type": "object", "properties": properties, "required": required.split()})


TOOLS = (
    _tool("read_file", "Read a page of a file.", "path", "start_line max_lines"),
    _tool("search_text", "Find text or a regex. path: a file, folder or glob.", "pattern", "regex path"),
    _tool("list_directory", "List a folder.", "", "path start_line"),
    _tool("get_file_diff", "Show how a file was changed.", "path", "start_line"),
    _tool("get_file_summary", "Outline a file.", "path"),
    _tool("symbol_exists", "Tell whether a name is defined.", "name"),
    _tool("find_definition", "Show what defines a name, as used at path and line.", "name", "path line"),
    _tool("find_symbols", "List definitions by part of their name, or in a file.", "", "query path"),
    _tool("get_enclosing_scope", "Show the function or class around a line.", "path line"),
    _tool("find_usages", "Find the lines that use a name.", "name", "path"),
)
_BY_NAME = {tool.name: tool for tool in TOOLS}
# Enough to settle a claim, at less than half the words. They are all that is offered when agent mode is off.
BASIC_TOOLS = tuple(_BY_NAME[name] for name in ("read_file", "search_text", "find_definition"))


def canonical_name(name: str) -> str:
    return _ALIASES.get(name, name)


def checked_arguments(name: str, arguments: dict[str, Any] | None) -> dict[str, object]:
    """The arguments in their proper types. Small models write numbers as text, and null for what they leave out."""
    if name not in _BY_NAME:
        advice = suggestion(name, _BY_NAME) or f" The tools are: {', '.join(_BY_NAME)}."
        raise UsageError(f"There is no tool {name[:80]}.{advice}")
    properties, required = _BY_NAME[name].parameters["properties"], _BY_NAME[name].parameters["required"]
    listed = ", ".join(key if key in required else f"{key}?" for key in properties)
    usage = f"{name} takes {listed}."
    if arguments is None:
        raise UsageError(f"The arguments must be a JSON object. {usage}")
    checked = {}
    for key, value in sorted(arguments.items()):
        if key not in properties:
            raise UsageError(f"There is no argument {key[:80]}.{suggestion(key, properties)} {usage}")
        if value is not None:
            checked[key] = _converted(key, value, properties[key]["type"])
    if missing := [key for key in required if key not in checked]:
        raise UsageError(f"The argument {missing[0]} is missing. {usage}")
    return checked


def _converted(key: str, value: object, json_type: str) -> object:
    try:
        if isinstance(value, str):
            value.encode()  # A lone surrogate fails here, and not on its way to git.
        return msgspec.convert(value, _PYTHON_TYPES[json_type], strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"The argument {key} is wrong: {error}.") from None
