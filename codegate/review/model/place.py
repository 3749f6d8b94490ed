"""Finding the lines that a claim is about, by its quote and its line number, and making a finding of it."""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from codegate.core.change import FileChange, Line
from codegate.core.finding import Finding, Severity
from codegate.core.paths import is_document
from codegate.core.text import printable
from codegate.review.model.replies import CUT_SHORT_AT, Claim
from codegate.review.plan.listing import BREAK
from codegate.review.plan.units import Unit
from codegate.rules.book import RuleBook
from codegate.rules.rule import GENERAL_RULE, Rule
from codegate.syntax.tree import parses

_SHORTEST_FRAGMENT = 4  # Less than this is in almost any code, unless it is a whole line.
# What models copy along with the code, likeliest first. A YAML list's dash looks like an indented sign.
_MARGINS = (
    re.compile(r"^(?:\d+(?: [+ ]|$)| +-|[-+])", re.MULTILINE),
    re.compile(r"^[-+]", re.MULTILINE),
    re.compile(r"^[ \t]*\d*[ \t]*[-+]?", re.MULTILINE),
)


class Place(NamedTuple):
    path: str
    rows: list[Line]


class PlacedClaim(Struct, eq=False):
    claim: Claim
    unit: Unit  # Whose answer it is part of.
    path: str  # Another file than the unit's, if the quote is of code that was shown for reference.
    lines: range  # From 1, in the old file if `removed`.
    removed: bool = False


def squash(text: str) -> str:
    return "".join(printable(text.replace("\r\n", "\n")).replace(BREAK, "").split())


class Locator:
    """Searches the rows that a request showed."""

    def __init__(self, shown: Mapping[str, list[Line]]) -> None:
        self._shown = shown
        self._squashed = {path: [squash(row.text) for row in rows] for path, rows in shown.items()}

    def places(self, quote: str, path: str | None = None, line: int | None = None) -> list[Place]:
        """Where the quote is, best first: on the line named, then changed lines, whole lines, and the nearest."""
        wordings = [quote, *(margin.sub("", quote) for margin in _MARGINS), quote.strip().strip("`")]
        named = [each for each in self._shown if each == path]
        for paths in (named, list(self._shown)):
            for wording in dict.fromkeys(map(squash, wordings)):
                found = [one for each in paths if wording for one in self._occurrences(wording, each)]
                if found:
                    found.sort(key=lambda one: _rank(one[0].rows, one[1], line))
                    return [place for place, _ in found]
        return []

    def _occurrences(self, wording: str, path: str) -> Iterator[tuple[Place, bool]]:
        """Each with whether it is of whole lines."""
        rows, squashed = self._shown[path], self._squashed[path]
        for hidden in ("-", "+", ""):  # The new side, the old side, and the two as they were shown.
            indexes = [i for i, row in enumerate(rows) if row.sign != hidden and squashed[i]]
            starts = [0, *accumulate(len(squashed[i]) for i in indexes)]
            for match in re.finditer(re.escape(wording), "".join(squashed[i] for i in indexes)):
                first, last = bisect_right(starts, match.start()) - 1, bisect_right(starts, match.end() - 1) - 1
                whole = starts[first] == match.start() and starts[last + 1] == match.end()
                if whole or len(wording) >= _SHORTEST_FRAGMENT:
                    yield Place(path, [rows[i] for i in indexes[first : last + 1]]), whole


def _rank(rows: list[Line], whole: bool, line: int | None) -> tuple[bool, int, bool, int]:
    signs = {row.sign for row in rows}
    distance = 0 if line is None else max(0, rows[0].new - line, line - rows[-1].new)
    # A removed line has no number of its own, so a model names one near it.
    on_line = line is not None and distance <= (1 if signs == {"-"} else 0)
    changed = 0 if "+" in signs else 1 if "-" in signs else 2
    return not on_line, changed, not whole, distance


def on_unit(claim: Claim, place: Place, units: Sequence[Unit], fallback: Unit) -> PlacedClaim:
    """`fallback` is the unit for whose sake a reference file was shown."""
    candidates = [unit for unit in units if unit.file.path == place.path]
    if not candidates:
        return PlacedClaim(claim, fallback, place.path, range(place.rows[0].new, place.rows[-1].new + 1))
    signs = {row.sign for row in place.rows}
    removed = "-" in signs and "+" not in signs
    rows = [row for row in place.rows if (row.sign == "-") == removed]
    first = next((row for row in rows if row.sign != " "), rows[0])

    def distance(unit: Unit) -> tuple[bool, int]:
        return first not in unit.changed, min(abs(row.new - first.new) for row in unit.changed)

    lines = range(rows[0].old, rows[-1].old + 1) if removed else range(rows[0].new, rows[-1].new + 1)
    return PlacedClaim(claim, min(candidates, key=distance), place.path, lines, removed)


def rule_for(claim: Claim, path: str, rules: RuleBook) -> Rule | None:
    """The rule that a claim comes under, with the claim's severity. None if the team has it off in this file."""
    in_force = {rule.id: rule for rule in rules.for_file(path) if not rule.structural}
    rule = in_force.get(claim.rule or "")
    if rule is None:
        named = rules.get(claim.rule or "")
        if named and not named.structural:
            switched_off = rules.severity(named.id, path, "low") is None
            if named.team or switched_off or GENERAL_RULE not in in_force:
                return None
        rule = next(iter(in_force.values()))  # The general rule, where that is on.
    if rule.team:
        return rule
    claimed = "low" if is_document(path) else cast(Severity, claim.severity)  # So no hook need wait for it.
    return replace(rule, severity=rules.severity(rule.id, path, claimed) or rule.severity)


def to_finding(placed: PlacedClaim, changed: FileChange | None, rule: Rule) -> Finding:
    """`changed` is the claim's file, if that is part of the change. A remark on another sits on its unit's line."""
    claim, file = placed.claim, changed or placed.unit.file
    lines, removed = placed.lines, placed.removed
    if not changed:
        row = placed.unit.changed[0]
        removed = row.sign == "-"
        lines = range(row.old, row.old + 1) if removed else range(row.new, row.new + 1)
    line = file.beside(lines.start) if removed else lines.start
    finding = Finding(
        path=file.path,
        line=line,
        end_line=line if removed else lines[-1],
        severity=rule.severity,
        source="model",
        rule=rule.id,
        lens=rule.lens,
        title=" ".join((claim.problem or "").split()) or rule.title,
        detail=" ".join((claim.when or "").split()),
        quote="\n".join((file.old_lines if removed else file.new_lines)[lines.start - 1 : lines.stop - 1]),
        removed=removed,
        in_change=bool(changed) and (removed or file.brings(lines[0], lines[-1]) or _stands_for_file(placed)),
    )
    if not changed:
        finding.detail = f"{finding.detail}\n{claim.file}: {claim.quote}".strip()
    elif not removed:
        finding.suggestion = _suggestion(file, finding, claim)
    return finding


def _stands_for_file(placed: PlacedClaim) -> bool:
    """A script's first line is shown as added when only its mode or its line endings have changed."""
    own = placed.unit.changed if placed.path == placed.unit.file.path else []
    return any(row.sign == "+" and row.new in placed.lines for row in own)


def _suggestion(file: FileChange, finding: Finding, claim: Claim) -> str:
    """The model's fix as whole lines, unless it is cut short, changes nothing or is not code."""
    fix, lines = claim.fix or "", finding.quote
    if not fix.strip() or len(fix) in CUT_SHORT_AT:
        return ""
    before, found, after = lines.partition(claim.quote.strip())
    restates_line = fix.strip().startswith(before.strip()) and fix.strip().endswith(after.strip())
    if found and not restates_line:
        readings = [before + fix.strip() + after]
    elif found or len(squash(claim.quote)) >= len(squash(lines)):
        readings = _indented(fix, lines[: len(lines) - len(lines.lstrip())])
    else:
        return ""
    for fixed in readings:
        patched = "\n".join([*file.new_lines[: finding.line - 1], fixed, *file.new_lines[finding.end_line :], ""])
        if squash(fixed) != squash(lines) and (parses(file.path, patched) or not parses(file.path, file.new_text)):
            return fixed
    return ""


def _indented(fix: str, indent: str) -> list[str]:
    """Models indent a fix from the left edge, or as in the file, or as in the file but for its first line."""
    fix = fix.strip("\n")
    first, *rest = fix.split("\n")
    shifted = textwrap.indent(textwrap.dedent(fix), indent)
    if first.startswith(indent):
        return [fix, shifted] if rest else [shifted]
    as_in_file = "\n".join([indent + first.lstrip(), *rest])
    opens_block = first.rstrip().endswith((":", "{", "(", "[", " do", " then"))
    second = next((line for line in rest if line.strip()), "")
    deep_enough = second.startswith(indent) and (not opens_block or second[len(indent) :].startswith((" ", "\t")))
    return [as_in_file, shifted] if deep_enough else [shifted]
