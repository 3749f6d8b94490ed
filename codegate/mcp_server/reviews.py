"""A review as the result of a tool."""

from typing import Annotated

from pydantic import AfterValidator, Field

from codegate.core.finding import Finding, OtherEnd
from codegate.core.review import CHECKS_ONLY, FileResult, Review
from codegate.core.text import clip
from codegate.mcp_server.results import (
    MAX_TEXT_CHARACTERS,
    ListLimit,
    Omitted,
    ResultModel,
    Text,
    bounded,
    fitted,
    only,
)
from codegate.report import other_ends, wording
from codegate.report.i18n import translator


def _whole_or_nothing(code: str) -> str:
    return code if len(code) <= MAX_TEXT_CHARACTERS and bounded(code) == code else ""


_Suggestion = Annotated[str, AfterValidator(_whole_or_nothing)]
_ShortLine = Annotated[Text, AfterValidator(lambda line: clip(line, other_ends.WIDEST_QUOTE))]
_OtherEnds = list[Annotated[OtherEnd, only("OtherEnd", OtherEnd, "path line quote", quote=_ShortLine)]]
_FINDING_FIELDS = "id path line end_line severity blocking source rule lens title detail quote suggestion other_ends"
ShownFinding = Annotated[
    Finding, only("Finding", Finding, _FINDING_FIELDS, suggestion=_Suggestion, other_ends=_OtherEnds)
]
_LeftOutFile = Annotated[FileResult, only("LeftOutFile", FileResult, "path reason")]


class ReviewResult(ResultModel):
    version: int = 1
    verdict: wording.Standing = Field(description="Only `pass` means that the code was reviewed and may be committed.")
    complete: bool
    summary: Text
    score: int
    findings: list[ShownFinding] = Field(
        description="Blocking first. A suggestion replaces line to endLine. otherEnds are places that must agree."
    )
    total_findings: int
    next_offset: int | None = Field(description="If set, call again with this offset for more findings.")
    unreviewed: list[_LeftOutFile]
    skipped: list[_LeftOutFile]
    notes: list[Text]
    model_requests: int
    omitted: Omitted


def review_result(review: Review, offset: int) -> ReviewResult:
    t = translator(review.language)
    notes = [*map(t.phrase, review.gaps), *(wording.suppression(item, t) for item in review.suppressions)]
    notes += wording.notes(review, t)
    if review.summary:
        notes.append(review.summary)
    skipped = [file for file in review.files_that_are("skipped") if file.reason != CHECKS_ONLY]

    def build(limit: ListLimit) -> ReviewResult:
        findings = limit.take("findings", review.findings[offset:])
        return ReviewResult(
            verdict=wording.outcome(review),
            complete=review.complete,
            summary=wording.verdict_line(review, t),
            score=review.score,
            findings=findings,
            total_findings=len(review.findings),
            next_offset=offset + max(1, len(findings)) if "findings" in limit.omitted else None,
            unreviewed=limit.take("unreviewed", review.files_that_are("unreviewed")),
            skipped=limit.take("skipped", skipped),
            notes=limit.take("notes", notes),
            model_requests=review.usage.requests,
            omitted=limit.omitted,
        )

    return fitted(build)
