"""Findings on the lines of one text, and moving them to the lines of an edited one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from codegate.core.change import Edit
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.core.text import digest, split_lines
from codegate.git.diff import edits_of_texts
from codegate.report.formats.diagnostics import NEW_SUPPRESSION
from codegate.syntax.tokens import code_at, locate


class Placed(NamedTuple):
    finding: Finding
    is_committed: bool = False  # An earlier commit brought it.
    is_edited: bool = False  # Its lines have changed since it was found, so it may be mended.

    @property
    def needs_a_review(self) -> bool:
        """Whether the checks on a buffer cannot find it again."""
        return self.is_committed or self.finding.source in ("model", "analyser")


def plain_text(buffer: str) -> str:
    """With the lines that an editor counts, as a review would read them."""
    return re.sub("[\ud800-\udfff]", "\ufffd", buffer.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def placed_in(review: Review) -> list[Placed]:
    """Its findings, and the suppressions that it refuses."""
    found = list(review.findings)
    for refused in (one for one in review.suppressions if one.blocking):
        path, line = refused.place
        found.append(
            Finding(
                id=digest(refused.path, refused.description)[:8],
                path=path,
                line=line or 1,
                end_line=line or 1,
                severity="high",
                source="rule",
                rule=NEW_SUPPRESSION,
                lens="correctness",
                title=refused.description,
                blocking=True,
            )
        )
    return list(map(Placed, found))


def moved(findings: Sequence[Placed], old: str, new: str) -> list[Placed]:
    """Without those whose lines have been deleted."""
    if old == new or not (old and findings):
        return list(findings)
    edits = edits_of_texts(*(text.removesuffix("\n") + "\n" for text in (old, new)))
    return list(filter(None, (_move(one, edits, old, new) for one in findings)))


def _move(placed: Placed, edits: list[Edit], old: str, new: str) -> Placed | None:
    finding = placed.finding
    start, end = finding.line - 1, finding.end_line
    shift = sum(
        (edit.new_end - edit.new_start) - (edit.old_end - edit.old_start) for edit in edits if edit.old_end <= start
    )
    touching = [edit for edit in edits if edit.old_start < end and edit.old_end > start]
    if not touching:
        return placed._replace(finding=replace(finding, line=finding.line + shift, end_line=end + shift))
    code = code_at(finding.path, old, range(finding.line, end + 1))
    if lines := locate(code, finding.path, new) if code.length else None:  # Moved, or laid out anew.
        is_same = split_lines(old)[start:end] == split_lines(new)[lines[0] - 1 : lines[-1]]
        suggestion = finding.suggestion if is_same else ""
        return placed._replace(finding=replace(finding, line=lines[0], end_line=lines[-1], suggestion=suggestion))
    first, last = touching[0], touching[-1]
    start, end = min(start + shift, first.new_start), last.new_end + max(0, end - last.old_end)
    if start >= end and not finding.removed:
        return None
    finding = replace(finding, line=start + 1, end_line=max(end, start + 1), suggestion="")
    return placed._replace(finding=finding, is_edited=True)
