"""One problem found by two sources is one finding."""

from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from codegate.core.finding import SEVERITIES, Finding, Source
from codegate.review.gate.sameness import same_problem

_SOURCES = get_args(Source)  # Surest first.


def gravest_first(finding: Finding) -> tuple[bool, int, int, str, int]:
    severity, source = SEVERITIES.index(finding.severity), _SOURCES.index(finding.source)
    return not finding.blocking, severity, source, finding.path, finding.line


def merge(findings: Sequence[Finding]) -> list[Finding]:
    """The gravest of each group stands for it, so that merging never weakens a verdict."""
    merged: list[Finding] = []
    by_line: dict[tuple[str, int], list[Finding]] = {}
    for finding in sorted(findings, key=gravest_first):
        lines = [(finding.path, line) for line in range(finding.line, finding.end_line + 1)]
        first = next((kept for line in lines for kept in by_line.get(line, []) if _belongs(finding, kept)), None)
        if first is None:
            merged.append(replace(finding, also_found_by=list(finding.also_found_by)))
            for line in lines:
                by_line.setdefault(line, []).append(merged[-1])
        elif finding.rule != first.rule and finding.rule not in first.also_found_by:
            first.also_found_by.append(finding.rule)
    # An analyser names the built-in rule that it resembles, whether or not that rule fired.
    fired = {(finding.path, finding.rule) for finding in findings}
    for finding in merged:
        finding.also_found_by = [rule for rule in finding.also_found_by if (finding.path, rule) in fired]
    return merged


def _belongs(finding: Finding, kept: Finding) -> bool:
    """A source that reports two things means two, unless it repeats itself."""
    if finding.source == kept.source == "model":
        return (finding.in_change, finding.lens, finding.title) == (kept.in_change, kept.lens, kept.title)
    return finding.id == kept.id or (finding.rule != kept.rule and same_problem(finding, kept) is not False)
