"""Reading one of the team's rule files, and refusing one that could never work."""

import json
import re
from collections.abc import Iterator
from itertools import product
from pathlib import PurePosixPath
from typing import Any, Literal

from codegate.config.document import load_document, located
from codegate.config.document.problems import check_text
from codegate.config.layer import gitignore_patterns
from codegate.config.schema import Section, Words
from codegate.core.choices import best_guess
from codegate.core.errors import ConfigError
from codegate.core.finding import Lens, Severity
from codegate.core.paths import matcher
from codegate.rules.matching import META_VARIABLE, ast_grep_config, may_match, may_never_end
from codegate.rules.rule import Rule, read_body, split_front_matter
from codegate.syntax.languages import LANGUAGES, WITHOUT_GRAMMAR, language_of

_ID = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_LONGEST_ID = 64


class FrontMatter(Section, kw_only=True, frozen=True):
    version: Literal[1] = 1
    id: str | None = None
    title: str
    lens: Lens = "correctness"
    severity: Severity = "medium"
    languages: Words = []
    paths: Words = []
    in_tests: Literal["critical", "high", "medium", "low", "off"] | None = None
    needs: list[str] = []
    rewrite: str | None = None
    match: dict[str, Any] | str | None = None


def read_rule(path: str, text: str) -> Rule:
    with located(path):
        check_text(text)
    parts = split_front_matter(text)
    if parts is None:
        raise ConfigError(
            f"{path}: a rule starts with front matter: a line `---`, a line `title: ...`, a line `---`", file=path
        )
    # The leading newline stands for the `---` line, so that errors give the file's own line numbers.
    front = load_document("\n" + parts[0], path, FrontMatter)
    with located(path):
        paths = tuple(gitignore_patterns(front.paths, ("paths",)))
    body = read_body(parts[1])
    match = {"pattern": front.match} if isinstance(front.match, str) else front.match
    rule = Rule(
        id=front.id or re.sub(r"[\s.]+", "-", PurePosixPath(path).stem.lower()),
        lens=front.lens,
        severity=front.severity,
        title=" ".join(front.title.split()),
        languages=tuple(name.lower() for name in front.languages),
        paths=paths,
        in_tests=front.in_tests,
        needs=tuple(front.needs),
        rewrite=front.rewrite,
        match=None if match is None else json.dumps(match, ensure_ascii=False, default=str),
        why=body["why"],
        bad=body.get("bad", ""),
        good=body.get("good", ""),
        team=True,
    )
    if problem := next(_problems(rule), None):
        raise ConfigError(f"{path}: {problem}", file=path)
    return rule


def _problems(rule: Rule) -> Iterator[str]:
    if not _ID.fullmatch(rule.id) or len(rule.id) > _LONGEST_ID:
        yield f"{rule.id!r} cannot be an id; set `id` to at most {_LONGEST_ID} lower-case letters, digits and hyphens"
    if not rule.title:
        yield "`title` is empty; name the defect in one line"
    for name in rule.languages:
        if name not in LANGUAGES:
            meant = language_of(f"file.{name}") or best_guess(name, LANGUAGES)
            yield f"unknown language {name!r}; the nearest is {meant!r}, and `paths` selects any other kind of file"
    try:
        matcher(*rule.paths)
    except (ValueError, re.error):
        yield "`paths` holds something that is not a valid gitignore pattern"
    if rule.match is None:
        if rule.rewrite is not None or rule.needs:
            yield "`rewrite` and `needs` belong to a structural rule; add `match` or remove them"
    else:
        yield from _structural_problems(rule, rule.match)


def _structural_problems(rule: Rule, match: str) -> Iterator[str]:
    if not rule.languages:
        yield "a rule with `match` needs `languages`, to say how its pattern is parsed"
    for name in rule.languages:
        if name in WITHOUT_GRAMMAR:
            yield f"there is no grammar for {name}; remove `match`, and a model will judge the rule"
    for language in rule.languages:
        try:
            _matches(match, "", language)
        except Exception as error:  # ast-grep raises plain Exception as well as RuntimeError.
            yield f"`match` is not a valid ast-grep rule for {language}: {_cause(error)}"
    if may_never_end(match):
        yield "one of `utils` refers to itself in more than one direction, so the search might never end"
    # A key may name a variable too, under `transform`. PHP has variables of its own, such as $_GET.
    captured = {name for _, name in META_VARIABLE.findall(match)} | set(re.findall(r'"(\w+)":', match))
    for dollars, name in META_VARIABLE.findall(rule.rewrite or ""):
        if name not in captured and "php" not in rule.languages:
            yield f"`rewrite` uses {dollars}{name}, which `match` does not capture"
    yield from _example_problems(rule, match)


def _example_problems(rule: Rule, match: str) -> Iterator[str]:
    if not rule.bad:
        # ast-grep accepts a pattern with a syntax error, and it then matches nothing.
        for pattern, language in product(_patterns(json.loads(match)), rule.languages):
            if not _parses(pattern, language):
                yield f"the pattern {pattern!r} is not valid {language}; correct it, or prove it with a Bad example"
    elif not any(_matches(match, rule.bad, language) for language in rule.languages):
        yield "`match` finds nothing in the Bad example; correct one or the other"
    elif not may_match(rule.needs, rule.bad):
        yield "the Bad example lacks what `needs` asks for; correct one or the other"
    if rule.good and all(_matches(match, rule.good, language) for language in rule.languages):
        yield "`match` finds the Good example too; narrow it"


def _matches(match: str, code: str, language: str) -> bool:
    from ast_grep_py import SgRoot

    return SgRoot(code, language).root().find(ast_grep_config(match, language)) is not None


def _patterns(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            if key in ("pattern", "context") and isinstance(value, str):
                yield value
            else:
                yield from _patterns(value)
    elif isinstance(node, list):
        for value in node:
            yield from _patterns(value)


def _parses(pattern: str, language: str) -> bool:
    from ast_grep_py import SgRoot

    code = re.sub(r"\${1,3}(?=[A-Z_])|\${3}", "v", pattern)
    return any(SgRoot(code + end, language).root().find(kind="ERROR") is None for end in ("\n", ";\n"))


def _cause(error: Exception) -> str:
    """The innermost of ast-grep's numbered causes, without its Rust backtrace."""
    message = str(error).partition("Stack backtrace:")[0]
    cause = " ".join(re.split(r"^ +\d+: ", message, flags=re.MULTILINE)[-1].split())
    unknown = re.match(r"unknown field `(.*?)`, expected one of (.*)", cause)
    if not unknown:
        return cause
    key, choices = unknown[1], re.findall("`([^`]*)`", unknown[2])
    return f"unknown key {key!r}; the nearest is {best_guess(key, choices)!r}"
