"""Each rule's outcome, and the scores by lens."""

from collections.abc import Collection, Sequence

from codegate.core.finding import LENSES, Finding, Lens, density, score
from codegate.core.review import Review, RuleResult
from codegate.git.formats import NOT_CODE
from codegate.review.check import Checked, structural_rules
from codegate.review.policy import Policy
from codegate.rules.rule import Rule


def add_scores(review: Review, checked: Checked, policy: Policy) -> None:
    run: set[str] = set()
    missed: set[str] = set()
    failed_trial = review.is_advised and policy.config.gate.model_blocks == "earned"  # Its silence passes no rule.
    for result in review.files:
        if result.path in checked.files:
            run.update(rule.id for rule in structural_rules(checked.files[result.path], policy))
        checks_only = review.checks_only and not policy.selection.left_out(result.path)
        if result.status != "skipped" or checks_only:
            judged = (rule.id for rule in policy.rules.for_file(result.path) if not rule.structural)
            (run if result.status == "reviewed" and not failed_trial else missed).update(judged)
    review.score = score(review.findings)
    review.scorecard = scorecard(policy.rules.all(), review.findings, run, missed)
    review.lens_scores = lens_scores(review.scorecard, review.findings)
    if review.kind == "audit":
        counted = (file for file in review.files if file.reason not in NOT_CODE)
        lines = sum(file.added for file in counted if not policy.selection.left_out(file.path))
        review.findings_per_thousand_lines = round(1000 * len(review.findings) / lines, 2) if lines else None
        review.audited_lines, review.density = lines, density(review.findings, lines)


def scorecard(
    rules: Sequence[Rule], findings: Sequence[Finding], run: Collection[str], missed: Collection[str]
) -> list[RuleResult]:
    """A rule passes only if it was run on every file that it applies to. One that applies to none is left out."""
    failed = {rule for finding in findings for rule in (finding.rule, *finding.also_found_by)}
    return [
        RuleResult(
            rule=rule.id,
            lens=rule.lens,
            severity=rule.severity,
            title=rule.title,
            status="failed" if rule.id in failed else "not run" if rule.id in missed else "passed",
        )
        for rule in sorted(rules, key=lambda rule: LENSES.index(rule.lens))
        if rule.id in run or rule.id in missed
    ]


def lens_scores(rows: Sequence[RuleResult], findings: Sequence[Finding]) -> dict[Lens, int]:
    """A lens of which nothing ran has no score."""
    looked = {row.lens for row in rows if row.status != "not run"} | {finding.lens for finding in findings}
    return {lens: score(finding for finding in findings if finding.lens == lens) for lens in LENSES if lens in looked}
