"""Reading a YAML or JSON file as a type, with errors that give the file, line, key and nearest valid choice."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

from codegate.config.document.problems import TOO_DEEP, ConfigProblem, KeyPath, check_text
from codegate.core.errors import ConfigError
from codegate.core.text import clip, one_line

T = TypeVar("T")
_LONGEST_KEY = 28


def load_document(text: str, name: str, type: type[T]) -> T:
    """An empty file is an empty mapping or list. Unknown keys are errors where the type forbids them."""
    with located(name, text):
        return msgspec.convert(read_data(text, name, type), type)


def read_data(text: str, name: str, type: Any) -> Any:
    """Only what the file gives, as built-in values that fit `type`. Call it inside `located`."""
    from codegate.config.document.spellings import respell

    check_text(text)
    text = text.removeprefix("\ufeff")
    if name.lower().endswith((".json", "gaterc")):
        return respell(_parse_json(text), type)
    from codegate.config.document.yaml_loader import parse_yaml

    return respell(parse_yaml(text), type)


@contextmanager
def located(name: str, text: str = "") -> Iterator[None]:
    """Turn a `ConfigProblem` into a ConfigError that says where it is."""
    try:
        yield
    except ConfigProblem as problem:
        line = problem.line
        if not line and text and problem.path:
            from codegate.config.document.yaml_loader import line_of

            line = line_of(text, problem.path)
        parts = [f"{name}:{line}" if line else name, _dotted(problem.path), problem.message]
        raise ConfigError(one_line(": ".join(filter(None, parts))), file=name, line=line or 0) from None
    except msgspec.ValidationError as error:
        raise ConfigError(one_line(f"{name}: {error}"), file=name) from None


def _dotted(path: KeyPath) -> str:
    """Such as `rules[0].paths`."""
    text = ""
    for step in path:
        if isinstance(step, int):
            text += f"[{step}]"
        elif len(step) > _LONGEST_KEY:  # It may hold a secret: `apiKey:VALUE`, with no space, is read as one key.
            text += f".{step[: _LONGEST_KEY // 2]}..."
        else:
            text += f".{step}"
    return clip(text.removeprefix("."), 200)


def _parse_json(text: str) -> Any:
    import json

    def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            from codegate.config.document.yaml_loader import parse_yaml

            parse_yaml(text.replace("\t", " "))  # Its error names the key and its lines, which `json` cannot.
            raise ConfigProblem("a key is given twice")
        return mapping

    try:
        data = json.loads(text, object_pairs_hook=without_duplicates) if text.strip() else None
        json.dumps(data, ensure_ascii=False).encode()
    except UnicodeError:
        raise ConfigProblem("a \\u escape stands for half a character") from None
    except json.JSONDecodeError as error:
        hint = "JSON allows no comments, single quotes or trailing commas"
        raise ConfigProblem(f"not valid JSON: {error.msg} ({hint})", line=error.lineno) from None
    except ValueError:
        raise ConfigProblem("a number is too long") from None
    except RecursionError:
        raise ConfigProblem(TOO_DEEP) from None
    return data
