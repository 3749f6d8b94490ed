"""A finding's id, and its code as tokens."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from codegate.core.change import FileChange
from codegate.core.finding import Finding
from codegate.core.open_finding import TokenRun
from codegate.core.text import PLACEHOLDER, digest, split_lines
from codegate.syntax.symbols import enclosing
from codegate.syntax.tokens import code_at, code_of, definition_at, definitions, meaning, occurrences


def anchor(line: str) -> str:
    """A line without its spacing, or the part of a mask that differs from user to user."""
    return " ".join(PLACEHOLDER.sub("REDACTED", line).split())


def identify(finding: Finding, file: FileChange) -> None:
    """Set the finding's symbol and id. What its maker left in `id` goes into the new one."""
    scopes = enclosing(file.path, file.new_text, finding.line) if file.new_text else []
    finding.symbol, first_line = (scopes[-1].qualified, scopes[-1].first_line) if scopes else ("", 0)
    line = anchor(finding.quote.partition("\n")[0])
    finding.id = id_of(finding, line, twins_between(file, line, first_line, finding.line), finding.id)


def id_of(finding: Finding, line: str, twins_before: int, extra: str) -> str:
    """Other tools keep these, as SARIF's fingerprints, so the recipe must not change."""
    parts = (finding.rule, finding.path, finding.symbol, "".join(line.split()), str(twins_before), extra)
    return digest(*parts, "removed" if finding.removed else "")[:8]


def key_of(finding: Finding) -> str:
    """Names a finding in a comment. An id alone is short enough for other code to be made to fit it."""
    code = "".join(anchor(finding.quote).split())
    return f"{finding.id}-{digest(finding.rule, finding.path, code)[:12]}"


def twins_between(file: FileChange, line: str, start: int, end: int) -> int:
    numbers = _lines_by_anchor(file.new_text).get(line, [])
    return bisect_left(numbers, end) - bisect_left(numbers, start)


def lines_of(finding: Finding) -> range:
    return range(finding.line, finding.end_line + 1)


def is_quoted_from(finding: Finding, file: FileChange) -> bool:
    """Not so for removed code, or for a secret in an earlier commit, in a notebook's output or in a binary file."""
    first = file.new_lines[finding.line - 1 : finding.line]
    return not finding.removed and first == [finding.quote.partition("\n")[0]]


def code_for(finding: Finding, file: FileChange) -> TokenRun:
    """For removed code, `twins` counts the equal runs that its definition still has."""

    if is_quoted_from(finding, file):
        return code_at(file.path, file.new_text, lines_of(finding), whole_calls=True)
    code = code_of(finding.path, finding.symbol, finding.quote)
    return replace(code, twins=count_in(code, file)) if finding.removed else code


def version_of(finding: Finding, file: FileChange) -> str:
    """A hash of the function that the finding is in."""
    return meaning(file.path, file.new_text, definition_at(file.path, file.new_text, lines_of(finding))[1])


def function_version(file: FileChange, names: Iterable[str]) -> str:
    """The same for the first function of these names, or for the file if it has none."""
    scopes = (scope for name in names for scope in definitions(file.path, file.new_text, name))
    return meaning(file.path, file.new_text, next(scopes, range(1, len(file.new_lines) + 1)))


def old_side(file: FileChange) -> FileChange:
    return FileChange(path=file.old_path or file.path, status="modified", new_text=file.old_text)


def count_in(code: TokenRun, file: FileChange) -> int:
    scopes = definitions(file.path, file.new_text, code.symbol)
    return sum(len(occurrences(code, file.path, file.new_text, scope)) for scope in scopes)


@lru_cache(maxsize=4)
def _lines_by_anchor(text: str) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(split_lines(PLACEHOLDER.sub("REDACTED", text)), 1):
        numbers.setdefault(" ".join(line.split()), []).append(number)
    return numbers
