"""Patterns that are valid, match nothing, and were meant as something that does."""

import re
from collections.abc import Iterator
from pathlib import Path

from codegate.config.document.lists import words_of
from codegate.config.schema import Config
from codegate.core.errors import ConfigError
from codegate.core.paths import matcher
from codegate.git.repository import Repository
from codegate.syntax.languages import language_of


def refuse_mistyped_patterns(config: Config, root: Path, repository: Repository | None) -> None:
    """`docs private` may be one name or two, and only the project's files can tell. Raises ConfigError."""
    patterns = [(key, pattern.removeprefix("!")) for key, pattern in _patterns(config)]
    if not patterns:
        return
    top = [entry.name for entry in root.iterdir()]
    doubts = [(key, pattern, meant) for key, pattern in patterns for meant in _other_readings(pattern, root, top)]
    if not doubts:
        return
    from codegate.git.scratch import list_work_tree

    own, ignored = list_work_tree(repository, root)
    for key, pattern, meant in doubts:
        if not any(map(matcher(pattern), own + ignored)) and any(map(matcher(*meant), own)):
            raise ConfigError(
                f"`{key}` in the config has {pattern!r}, which matches no file; did you mean {', '.join(meant)}? "
                "Correct it or remove it",
                value=pattern,
            )


def _patterns(config: Config) -> Iterator[tuple[str, str]]:
    yield from (("exclude", pattern) for pattern in config.exclude)
    yield from (("include", pattern) for pattern in config.include)
    yield from (("rules", pattern) for override in config.rules for pattern in override.paths)
    yield from (("checks", pattern) for group in config.checks for pattern in group.pattern.split(", ") if pattern)


def _other_readings(pattern: str, root: Path, top: list[str]) -> Iterator[list[str]]:
    words = words_of(pattern)
    if len(words) > 1:
        yield words
    for start in (root.as_posix(), root.name):
        if pattern.startswith(f"{start}/") and pattern != f"{start}/" and start not in top:
            yield [pattern.removeprefix(start)]
    first = pattern.lstrip("/").partition("/")[0]
    if first not in top:
        yield from ([pattern.replace(first, name, 1)] for name in top if name.lower() == first.lower())
    if pattern.endswith("/.*") and "*" not in first:
        yield [pattern.removesuffix(".*")]
    if re.fullmatch(r"\.\w+", pattern) and pattern != ".env" and language_of(f"file{pattern}"):
        yield [f"*{pattern}"]
