"""A rule, and the layout of its file: front matter, the reason, then `## Bad` and `## Good` examples."""

import re
from textwrap import dedent
from typing import Literal

from msgspec import Struct

from codegate.core.finding import Lens, Severity

GENERAL_RULE = "logic-error"  # What a model cites for a plain bug that no other rule describes.
INSTRUCTION_RULE = "team-instruction"  # What it cites for a breach of the team's instruction files.

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_EXAMPLE_HEADING = re.compile(r"^#{1,6} +(bad|good)(?: examples?)?:? *$", re.IGNORECASE | re.MULTILINE)
_FENCED = re.compile(r"^ *(`{3,}+|~{3,}+)[^\n]*\n(.*?)(?:^ *\1 *$|\Z)", re.DOTALL | re.MULTILINE)


class Rule(Struct, kw_only=True, frozen=True, rename="camel"):
    id: str
    lens: Lens
    severity: Severity
    title: str  # Names the defect in one short line. It is the most that a model is told of a built-in rule.
    languages: tuple[str, ...] = ()  # Empty means any.
    paths: tuple[str, ...] = ()  # Gitignore patterns; none means everywhere.
    preset: str | None = None  # The rule is on only with this preset.
    in_tests: Severity | Literal["off"] | None = None  # The severity in tests and examples, if it differs.
    why: str = ""
    bad: str = ""
    good: str = ""
    match: str | None = None  # An ast-grep rule, as YAML. It is parsed only when a file may hold a match.
    regex: str | None = None  # In place of `match`, for a built-in rule that must work without a grammar.
    needs: tuple[str, ...] = ()  # Text that a file must hold to match, the first in the match. "a|b" means either.
    rewrite: str | None = None  # The one safe replacement for what `match` finds.
    across_files: bool = False  # For a built-in rule that the check for broken references applies.
    team: bool = False  # From the project's own files.

    @property
    def structural(self) -> bool:
        """Whether the rule is checked without a model."""
        return self.match is not None or self.regex is not None or self.across_files


def split_front_matter(text: str) -> tuple[str, str] | None:
    """The front matter and the body; None if the text has no front matter."""
    text = text.replace("\r", "\n")  # YAML and Markdown both read a lone carriage return as a line break.
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else None


def read_body(body: str) -> dict[str, str]:
    """The `why`, `bad` and `good` of a rule. An example is its section's fenced code, or else the whole section."""
    why, *rest = _EXAMPLE_HEADING.split(body)
    fields = {"why": why.strip()}
    for heading, section in zip(rest[::2], rest[1::2], strict=True):
        blocks = [code for _, code in _FENCED.findall(section)] or [section]
        fields[heading.lower()] = "\n\n".join(dedent(block).strip("\n") for block in blocks)
    return fields
