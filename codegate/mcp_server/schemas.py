"""Short forms of the tools' schemas, since an agent's context holds them in every conversation.

The server still checks arguments and results against the full types.
"""

from typing import Any

Schema = dict[str, Any]


def for_arguments(schema: Schema) -> Schema:
    properties = {name: _without_null(one) for name, one in schema["properties"].items()}
    return {"type": "object", "properties": properties} | {key: schema[key] for key in ("required",) if key in schema}


def for_result(schema: Schema) -> Schema:
    """Without what its lists and objects hold, which a result shows by itself."""
    properties, kept = schema["properties"], ("type", "enum", "description")
    return {
        "type": "object",
        "properties": {name: {key: one[key] for key in kept if key in one} for name, one in properties.items()},
    }


def _without_null(schema: Schema) -> Schema:
    """An argument that may be null may be left out instead."""
    form: Schema = next(one for one in schema.get("anyOf", [{}]) if one.get("type") != "null")
    return form | {key: value for key, value in schema.items() if key not in ("anyOf", "default", "title")}
