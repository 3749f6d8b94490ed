"""A review as a flat list of located messages, which is all that the CI formats can hold."""

from typing import Literal

from msgspec import Struct

from codegate.core.finding import Finding, OtherEnd, Severity
from codegate.core.review import Review
from codegate.core.text import digest, printable
from codegate.report import other_ends, wording
from codegate.report.i18n import Translator

NOT_REVIEWED = "not-reviewed"
NEW_SUPPRESSION = "new-suppression"


class Diagnostic(Struct, kw_only=True):
    id: str  # The same from run to run.
    rule: str
    path: str
    line: int
    end_line: int
    severity: Severity
    blocking: bool
    title: str
    detail: str = ""
    related: str = ""  # The finding's other ends, a line each.
    finding: Finding | None = None

    @property
    def level(self) -> Literal["error", "warning", "note"]:
        """Only what blocks is an error, whatever its severity."""
        if self.blocking:
            return "error"
        return "note" if self.severity == "low" else "warning"

    @property
    def id_note(self) -> str:
        """Ends a message, because a maintainer needs the id to dismiss a finding."""
        return f" (id {self.id})" if self.finding else ""

    @property
    def other_ends(self) -> list[OtherEnd]:
        return self.finding.other_ends if self.finding else []

    @property
    def description(self) -> str:
        return printable(f"{self.title}\n\n{self.detail}".strip()) or self.rule

    @property
    def message(self) -> str:
        """With the other ends, since not every reader of a format shows its related locations."""
        return f"{self.description}\n\n{self.related}" if self.related else self.description


def problems(review: Review, t: Translator) -> list[Diagnostic]:
    """The findings, and the suppressions that the change brings. Whatever blocks comes first."""
    lines = _first_changed_lines(review)
    found = [of_finding(finding, t) for finding in review.findings]
    for item in review.suppressions:
        text, key = wording.suppression(item, t), item.description
        found.append(_of_file(NEW_SUPPRESSION, item.path, lines, text, key, blocking=item.blocking))
    return sorted(found, key=lambda diagnostic: not diagnostic.blocking)


def omissions(review: Review, t: Translator) -> list[Diagnostic]:
    """What leaves the review incomplete. A gap has no file of its own, so it borrows one from the change."""
    lines = _first_changed_lines(review)
    first_file = review.files[0].path if review.files else "."
    anywhere = next(iter(lines), first_file)
    causes = [(anywhere, t("The review is incomplete: {cause}", cause=gap), str(gap)) for gap in review.gaps]
    if review.running:
        causes.append((anywhere, wording.headline(review, t), "running"))
    for cause, paths in wording.causes(review, t, "unreviewed").items():
        causes += [(path, t("This file was not reviewed: {cause}", cause=cause), "") for path in paths]
    return [_of_file(NOT_REVIEWED, path, lines, text, key) for path, text, key in causes]


def can_be_applied(suggestion: str) -> bool:
    """One click applies a suggestion, which must not write a mask over the real value."""
    from codegate.core.text import PLACEHOLDER

    return bool(suggestion) and PLACEHOLDER.search(suggestion) is None


def of_finding(finding: Finding, t: Translator) -> Diagnostic:
    line = max(1, finding.line)
    ends = [other_ends.in_one_line(end) for end in finding.other_ends]
    return Diagnostic(
        id=finding.id,
        rule=finding.rule,
        path=finding.path,
        line=line,
        end_line=max(line, finding.end_line),
        severity=finding.severity,
        blocking=finding.blocking,
        title=wording.title(finding, t),
        detail=t.phrase(finding.detail),
        related="\n".join([t("Related:"), *ends]) if ends else "",
        finding=finding,
    )


def _of_file(rule: str, path: str, lines: dict[str, int], text: str, key: str, blocking: bool = False) -> Diagnostic:
    line = lines.get(path, 1)
    return Diagnostic(
        id=digest(rule, path, key)[:16],
        rule=rule,
        path=path,
        line=line,
        end_line=line,
        severity="high" if blocking or rule == NOT_REVIEWED else "medium",
        blocking=blocking,
        title=text,
    )


def _first_changed_lines(review: Review) -> dict[str, int]:
    """Pull request pages, and reviewdog, hide a message that is not on an added line."""
    lines: dict[str, int] = {}
    for file in review.diffs:
        for edit in file.edits:
            if edit.new_end > edit.new_start:
                lines.setdefault(file.path, edit.new_start + 1)
    return lines
