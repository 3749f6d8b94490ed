"""A run of the fix loop as the result of a tool."""

import json
from collections import Counter
from typing import Annotated

from pydantic import AfterValidator, Field

from codegate.core.finding import Finding, Lens
from codegate.core.review import Verdict
from codegate.core.text import printable
from codegate.fix.result import Assessment, CitedRule, FailedAttempt, FixedFinding, FixResult, SuiteRun, UnfixedFinding
from codegate.mcp_server.results import MAX_TEXT_CHARACTERS, ListLimit, Omitted, ResultModel, Text, fitted, only
from codegate.mcp_server.reviews import ShownFinding

MAX_DIFF_BYTES = 20_000


def _ending(output: str) -> str:
    return printable(output)[-MAX_TEXT_CHARACTERS:]


_Output = Annotated[str, AfterValidator(_ending)]
_Tests = Annotated[SuiteRun, only("Tests", SuiteRun, "status exit_code output", output=_Output)]
_Place = Annotated[Finding, only("Place", Finding, "id path line rule")]
_Fixed = Annotated[
    FixedFinding, only("Fixed", FixedFinding, "finding explanation rounds verified unverified_because", finding=_Place)
]
_Rejected = Annotated[FailedAttempt, only("Rejected", FailedAttempt, "finding reason round cause", finding=_Place)]
_Left = Annotated[UnfixedFinding, only("Left", UnfixedFinding, "finding reason", finding=_Place)]
_Rule = Annotated[CitedRule, only("Rule", CitedRule, "id lens severity title why")]


class Scorecard(ResultModel):
    score: int
    findings: int
    lens_scores: dict[Lens, int]
    rules: dict[str, int]  # How many passed, failed or were not run.
    failed_rules: list[Text]


class RemediationResult(ResultModel):
    version: int = 1
    verdict: Verdict = Field(description="For the findings asked about, once the diff is applied. Review again then.")
    complete: bool
    verified: bool = Field(description="There are fixes, and the tests prove every one.")
    diff: str | None = Field(description="For `git apply` in the project's root. Null if it cannot be sent whole.")
    findings: list[ShownFinding] = Field(description="Before any fix.")
    fixed: list[_Fixed]
    rejected: list[_Rejected]
    left: list[_Left]
    scorecard_before: Scorecard
    scorecard_after: Scorecard
    rules: list[_Rule]
    tests_before: _Tests | None = Field(description="Null if no tests were run.")
    tests_after: _Tests | None
    notes: list[Text]
    omitted: Omitted


def remediation_result(result: FixResult, program: str) -> RemediationResult:
    notes = [*result.gaps, *result.notices]
    diff: str | None = result.patch
    problem = _cannot_send(result.patch)
    if problem:
        diff = None
        notes.insert(0, f"The diff {problem}. Ask for fewer findings at a time, or run `{program} fix`.")

    def build(limit: ListLimit) -> RemediationResult:
        return RemediationResult(
            verdict=result.verdict,
            complete=result.complete,
            verified=result.verified,
            diff=diff,
            findings=limit.take("findings", result.before.findings),
            fixed=limit.take("fixed", result.fixed),
            rejected=limit.take("rejected", result.rejected),
            left=limit.take("left", result.left),
            scorecard_before=_scorecard(limit, "scorecardBefore", result.before),
            scorecard_after=_scorecard(limit, "scorecardAfter", result.after),
            rules=limit.take("rules", result.rules),
            tests_before=result.tests_before,
            tests_after=result.tests_after,
            notes=limit.take("notes", notes),
            omitted=limit.omitted,
        )

    return fitted(build)


def _cannot_send(patch: str) -> str | None:
    """Part of a patch would apply wrongly, or not at all."""
    try:
        size = len(json.dumps(patch, ensure_ascii=False).encode())
    except UnicodeEncodeError:
        return "is not UTF-8"
    return f"is larger than {MAX_DIFF_BYTES:,} bytes" if size > MAX_DIFF_BYTES else None


def _scorecard(limit: ListLimit, name: str, assessment: Assessment) -> Scorecard:
    failed = [row.rule for row in assessment.scorecard if row.status == "failed"]
    return Scorecard(
        score=assessment.score,
        findings=len(assessment.findings),
        lens_scores=assessment.lens_scores,
        rules=dict(Counter(row.status for row in assessment.scorecard)),
        failed_rules=limit.take(f"{name}.failedRules", failed),
    )
