"""Findings, faults and the state of the review, in the protocol's terms. All text is plain, so that it stays text."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from codegate.config.names import CONFIG_NAMES, PROJECT_NAME, is_config
from codegate.core.errors import ConfigError
from codegate.core.finding import Finding, OtherEnd
from codegate.core.review import Review
from codegate.core.text import decode, one_line, printable
from codegate.lsp.placing import Placed
from codegate.lsp.project import View
from codegate.lsp.results import Saved
from codegate.report import other_ends, wording
from codegate.report.formats.diagnostics import NOT_REVIEWED, of_finding
from codegate.report.i18n import Translator
from codegate.review.gate.verdict import with_gap
from codegate.review.select import UNTRACKED

SOURCE = "codegate"
_CONFIG_CODE, _STAGED_CODE = "config", "staged"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Lines:
    """Ranges in a text, in the units that the editor counts."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._lines, self._codec = text.split("\n"), codec

    def range(self, line: int, end_line: int) -> types.Range:
        """From the first character of code to the last. Lines count from 1, and may be past the end."""
        if self._lines == [""]:  # The text is not known.
            return types.Range(types.Position(max(line - 1, 0), 0), types.Position(max(end_line - 1, 0), 0))
        first, last = (max(0, min(number, len(self._lines)) - 1) for number in (line, end_line))
        indent = self._lines[first].removesuffix(self._lines[first].lstrip())
        start, end = self._codec.client_num_units(indent), self._codec.client_num_units(self._lines[last])
        return types.Range(types.Position(first, start), types.Position(last, end))

    def nearest(self, end: OtherEnd) -> int:
        """Edits may have moved the line that it quotes."""
        numbers = (number for number, line in enumerate(self._lines, 1) if end.quote and line == end.quote)
        return min(numbers, key=lambda number: abs(number - end.line), default=end.line)


class ReviewStatus(NamedTuple):
    state: Literal["reviewing", "reviewed", "notReviewed"]
    label: str  # For a status bar.
    detail: str
    blocking: int


def diagnostic(
    placed: Placed, lines: Lines, locate: Callable[[OtherEnd], types.Location], t: Translator, review: Review | None
) -> types.Diagnostic:
    finding = placed.finding
    related = [
        types.DiagnosticRelatedInformation(locate(end), one_line(other_ends.short_quote(end) or end.place))
        for end in finding.other_ends
    ]
    is_remark = review is not None and review.is_remark(finding)
    marks = [*_marks(placed, t), t("advisory")] if is_remark else _marks(placed, t)
    return types.Diagnostic(
        range=lines.range(finding.line, finding.end_line),
        message=" ".join([one_line(wording.title(finding, t)), *(f"({mark})" for mark in marks)]),
        severity=types.DiagnosticSeverity.Hint if is_remark else _SEVERITIES[of_finding(finding, t).level],
        code=finding.rule,
        source=SOURCE,
        related_information=related or None,
        data={"id": finding.id},
    )


def hover(placed: Placed, t: Translator) -> str:
    finding = placed.finding
    tags = [finding.rule, *wording.tags(finding, t), *_marks(placed, t), f"id {finding.id}"]
    parts = [f"[{wording.weight(finding, t)}] {wording.title(finding, t)}", _detail(finding, t)]
    parts.append(f"{t('Ruling:')} {finding.ruling}" if finding.ruling else "")
    parts.append(of_finding(finding, t).related)
    parts.append(f"{t('Suggestion:')}\n{finding.suggestion}" if finding.suggestion else "")
    return printable("\n\n".join([*filter(None, parts), f"codegate: {wording.listed(tags, t)}"]))


def omissions(view: View, lines: Lines, t: Translator) -> Iterator[types.Diagnostic]:
    """Why an open file has not been reviewed, for an editor that has no status of ours."""
    saved, path, review = view.saved, view.path, view.saved.review
    if review is None or review.running or (saved.fault and is_config(path)):
        return
    own = [file for file in review.files if file.path == path]
    causes = [file.reason or "" for file in own if file.status == "unreviewed" or file.reason == UNTRACKED]
    causes += [view.trouble] if view.trouble else []
    said = [t("This file was not reviewed: {cause}", cause=t.own(cause)) for cause in causes]
    if own or not review.files:
        said += [t("The review is incomplete: {cause}", cause=t.own(gap)) for gap in review.gaps]
    for message in said:
        yield types.Diagnostic(lines.range(1, 1), one_line(message), _SEVERITIES["note"], NOT_REVIEWED, source=SOURCE)


def staged_note(finding: Finding, lines: Lines, t: Translator) -> types.Diagnostic:
    """On the first line, since the finding's own is a line of the staged text."""
    severity = _SEVERITIES["warning" if finding.blocking else "note"]
    message = one_line(t.phrase(wording.only_staged([finding])))
    return types.Diagnostic(lines.range(1, 1), message, severity, _STAGED_CODE, source=SOURCE)


def place_of_fault(fault: ConfigError, root: Path) -> tuple[Path, int]:
    files = [root / name for name in ([fault.file] if fault.file else []) + list(CONFIG_NAMES)]
    for file in files:
        with suppress(OSError, ValueError):
            lines = decode(file.read_bytes()).split("\n") if file.is_file() else []
            line = next((number for number, text in enumerate(lines, 1) if fault.value and fault.value in text), 0)
            if lines and (line or not fault.value or fault.file):
                return file, (fault.line if file == files[0] else 0) or line or 1
    return next((file for file in files if file.is_file()), root / PROJECT_NAME), 1


def fault_diagnostic(fault: ConfigError, line: int, lines: Lines) -> types.Diagnostic:
    return types.Diagnostic(
        lines.range(line, line), one_line(str(fault)), _SEVERITIES["error"], _CONFIG_CODE, source=SOURCE
    )


def status(saved: Saved, t: Translator, *, is_behind: bool, views: Collection[View], blocking: int) -> ReviewStatus:
    review = saved.review
    if review is None or review.running or is_behind:
        return ReviewStatus("reviewing", t("reviewing"), t("Still reviewing"), blocking)
    if any(file.reason == UNTRACKED for file in review.files):
        review = with_gap(review, UNTRACKED)
    causes = wording.why_incomplete(review, t)
    causes += [t.own(view.trouble) for view in views if view.trouble]
    has_unsaved = not all(view.is_saved for view in views)
    causes += [t("edits that are not saved have had only the checks")] if has_unsaved else []
    verdict = [] if has_unsaved else [wording.verdict_line(review, t)]
    staged = [t.phrase(wording.only_staged(saved.only_staged))] if saved.only_staged else []
    blocking += sum(finding.blocking for finding in saved.only_staged)
    detail = printable("\n".join([*staged, *verdict, *causes]))
    if causes or (review.checks_only and review.files):
        return ReviewStatus("notReviewed", t("not reviewed"), detail, blocking)
    return ReviewStatus("reviewed", t("reviewed"), detail, blocking)


def _detail(finding: Finding, t: Translator) -> str:
    if finding.detail and finding.source == "model":
        return t("Fails when: {case}", case=finding.detail)
    return t.phrase(finding.detail)


def _marks(placed: Placed, t: Translator) -> list[str]:
    marks = [t("from an earlier commit")] if placed.is_committed else []
    return [*marks, t("edited since the review")] if placed.is_edited else marks
