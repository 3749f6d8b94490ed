"""What every output says of a review, worded once. The results are plain text: each output escapes them."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from codegate.core.finding import SEVERITIES, Finding, Lens, Severity, Source, density
from codegate.core.phrase import Phrase
from codegate.core.review import CONTINUES, Review, Suppression
from codegate.report.i18n import Translator

_MOST_PLACES = 20
Standing = Literal["pass", "block", "incomplete", "empty", "running"]


def outcome(review: Review) -> Standing:
    """The verdict as people are told it: neither an unfinished review nor an empty one has passed."""
    if review.running:
        return "running"
    if review.verdict != "pass":
        return review.verdict
    if not review.complete:
        return "incomplete"
    return "pass" if review.files else "empty"


def headline(review: Review, t: Translator) -> str:
    return {
        "pass": t("Checks passed") if review.is_advised else t("Passed"),
        "block": t("Blocked"),
        "incomplete": t("Incomplete"),
        "empty": t("Nothing was reviewed"),
        "running": t("Still reviewing"),
    }[outcome(review)]


def reason(review: Review, t: Translator) -> str:
    """What follows the headline: the findings that block, and those that do not."""
    blocking = sum(finding.blocking for finding in review.findings)
    refused = sum(suppression.blocking for suppression in review.suppressions)
    remarks = len(review.remarks)
    others = len(review.findings) - blocking - remarks
    parts = []
    if blocking:
        parts.append(t.plural("{n} blocking finding", "{n} blocking findings", blocking))
    if refused:
        parts.append(t.plural("{n} refused suppression", "{n} refused suppressions", refused))
    if others:
        parts.append(t.plural("{n} non-blocking finding", "{n} non-blocking findings", others))
    if remarks:
        parts.append(t.plural("{n} remark from the advisory model", "{n} remarks from the advisory model", remarks))
    elif review.is_advised and outcome(review) == "pass":
        parts.append(t("no remark from the advisory model"))
    if parts:
        return listed(parts, t)
    if outcome(review) == "empty":
        return t("no files in {scope}", scope=t.own(review.scope)) if review.scope else t("no files")
    return t("no findings") if review.complete else t("no findings so far")


def only_continues(review: Review) -> bool:
    """Whether nothing is amiss but that the worker has yet to finish."""
    return review.continues and outcome(review) == "incomplete" and all(cause == CONTINUES for cause in review.causes)


def so_far(review: Review, t: Translator) -> str:
    """The verdict of such a review."""
    if review.findings:
        return t("Nothing blocks so far ({findings}), and the model's review continues.", findings=reason(review, t))
    return t("The checks found nothing, and the model's review continues.")


def coverage(review: Review, t: Translator) -> str:
    total = len(review.files)
    if review.checks_only:
        parts = [t.plural("{n} file, checks only, no model", "{n} files, checks only, no model", total)]
    else:
        reviewed = len(review.files_that_are("reviewed"))
        parts = [t.plural("{done} of {n} file reviewed", "{done} of {n} files reviewed", total, done=reviewed)]
        if cached := sum(file.cached for file in review.files):
            parts.append(t("{n} from the cache", n=cached))
        if skipped := len(review.files_that_are("skipped")):
            parts.append(t("{n} skipped", n=skipped))
    if unreviewed := len(review.files_that_are("unreviewed")):
        parts.append(t("{n} not reviewed", n=unreviewed))
    return listed(parts, t)


def model(review: Review, t: Translator) -> str:
    """Which model was used and, if it is not on this machine, where."""
    if review.model is None:
        return ""
    if review.model.remote_host:
        return t("model {name} at {host}", name=review.model.name, host=review.model.remote_host)
    return t("model {name}", name=review.model.name)


def account(review: Review, t: Translator, *, with_tokens: bool = False) -> str:
    """The verdict line without its headline."""
    parts = [reason(review, t)]
    if review.files:
        parts += [coverage(review, t), model(review, t)]
        parts.append(t("lean review") if review.model and review.model.depth == "lean" else "")
    if with_tokens and review.model and review.model.remote_host and review.usage.input_tokens:
        read, written = t.number(review.usage.input_tokens), t.number(review.usage.output_tokens)
        parts.append(t("{input} tokens in, {output} out", input=read, output=written))
    return t("; ").join(filter(None, parts))


def verdict_line(review: Review, t: Translator, *, with_tokens: bool = False) -> str:
    return t("{verdict}: {account}.", verdict=headline(review, t), account=account(review, t, with_tokens=with_tokens))


def causes(review: Review, t: Translator, status: Literal["skipped", "unreviewed"]) -> dict[str, list[str]]:
    """The paths left out for each reason, the commonest reason first."""
    paths: dict[str, list[str]] = {}
    for file in review.files_that_are(status):
        paths.setdefault(t.own(file.reason) if file.reason else t("no reason given"), []).append(file.path)
    return dict(sorted(paths.items(), key=lambda item: -len(item[1])))


def why_incomplete(review: Review, t: Translator) -> list[str]:
    return [*map(t.own, review.gaps), *causes(review, t, "unreviewed")]


def advisory(name: str, t: Translator) -> str:
    return t("{name} is advisory: its remarks do not block, and its silence proves little.", name=name)


def notes(review: Review, t: Translator) -> list[str]:
    """What a reader needs in order to weigh the findings."""
    said = [t.own(notice) for notice in review.notices]
    if review.model and review.is_advised:
        said.append(advisory(review.model.name, t))
    if n := review.dropped_claims:
        one = t.plural(
            "Dropped {n} claim whose quote is not in the code.",
            "Dropped {n} claims whose quotes are not in the code.",
            n,
        )
        said.append(one)
    if n := review.refuted_claims:
        said.append(t.plural("Verification rejected {n} claim.", "Verification rejected {n} claims.", n))
    if n := len(review.silenced):
        said.append(t.plural("{n} finding is dismissed or ignored.", "{n} findings are dismissed or ignored.", n))
    for run in review.analysers:
        if not run.ran:
            said.append(
                t(
                    "{name} did not run: {reason}",
                    name=run.name,
                    reason=t.own(run.reason) if run.reason else t("no reason given"),
                )
            )
        elif run.reason:
            said.append(t("{name} ran only in part: {reason}", name=run.name, reason=t.own(run.reason)))
    return said


def suppression(item: Suppression, t: Translator) -> str:
    if item.blocking:
        return t("Refused suppression: {description}", description=t.phrase(item.description))
    if not item.in_change:
        return t(
            "Dismissed only in your work tree, not in this change: {description}",
            description=t.phrase(item.description),
        )
    return t("New suppression: {description}", description=t.phrase(item.description))


def states(review: Review, t: Translator) -> str:
    """New, existing and resolved findings; empty when there is no earlier run to compare with."""
    existing = sum(finding.state == "existing" for finding in review.findings)
    if not existing and not review.resolved:
        return ""
    new, resolved = len(review.findings) - existing, len(review.resolved)
    return t(
        "Findings: {new} new, {existing} existing, {resolved} resolved.", new=new, existing=existing, resolved=resolved
    )


def scores(review: Review, t: Translator) -> list[str]:
    """An audit's figures, a line each."""
    lines = _measures(review, t) if review.scored else []
    if counts := Counter(finding.severity for finding in review.findings):
        by_severity = [f"{severity_name(level, t)} {counts[level]}" for level in SEVERITIES if counts[level]]
        lines.append(t("By severity: {counts}", counts=listed(by_severity, t)))
    if review.previous_findings is not None:
        lines.append(t("Findings in the last audit: {n}", n=review.previous_findings))
    if rules := Counter(row.status for row in review.scorecard):
        passed, failed, idle = rules["passed"], rules["failed"], rules["not run"]
        lines.append(
            t("Rules: {passed} passed, {failed} failed, {idle} not run", passed=passed, failed=failed, idle=idle)
        )
    return lines


def _measures(review: Review, t: Translator) -> list[str]:
    lines = []
    if review.density is not None:
        lines.append(t("Weighted findings per 1,000 lines: {rate}", rate=t.number(review.density, 2)))
    if review.previous_density is not None:
        lines.append(t("In the last audit: {rate}", rate=t.number(review.previous_density, 2)))
    if by_lens := [f"{lens_name(lens, t)} {t.number(rate, 2)}" for lens, rate in lens_densities(review).items()]:
        lines.append(t("By lens: {scores}", scores=listed(by_lens, t)))
    if review.complete:
        return [*lines, t("Score: {score} of 100", score=review.score)]
    return [*lines, t("Score of the part reviewed: {score} of 100", score=review.score)]


def lens_densities(review: Review) -> dict[Lens, float]:
    """For each lens that ran, the worst first."""
    rates = {
        lens: density((finding for finding in review.findings if finding.lens == lens), review.audited_lines) or 0.0
        for lens in review.lens_scores
    }
    return dict(sorted(rates.items(), key=lambda item: -item[1]))


def dismiss_command(review: Review, finding: Finding) -> str:
    return f'{review.program} dismiss {finding.id} --reason "false positive"'


def title(finding: Finding, t: Translator) -> str:
    """A model writes its own titles, in the review's language, and an analyser writes them in its own."""
    return t.own(finding.title) if finding.source == "secret" else t.phrase(finding.title)


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}"


def only_staged(findings: Sequence[Finding]) -> str:
    places = ", ".join(f"{place(finding)} ({finding.rule})" for finding in findings[:_MOST_PLACES])
    return Phrase("Still in the staged version, until you `git add` again: {places}", places=places)


def weight(finding: Finding, t: Translator) -> str:
    words = [severity_name(finding.severity, t)]
    if finding.blocking:
        words.append(t("blocking"))
    return listed(words, t)


def tags(finding: Finding, t: Translator) -> list[str]:
    """Where a finding came from and how far to trust it."""
    said = [source_name(finding.source, t)]
    if finding.verified:
        said.append(t("verified"))
    if finding.unsure:
        said.append(t("unsure, so it does not block"))
    if finding.state == "existing":
        said.append(t("existing"))
    if not finding.in_change:
        said.append(t("outside the change"))
    if finding.also_found_by:
        said.append(t("also found by {rules}", rules=listed(finding.also_found_by, t)))
    return said


def listed(items: list[str], t: Translator, most: int | None = None) -> str:
    shown = t(", ").join(items[:most])
    if most and len(items) > most:
        return t("{items} and {n} more", items=shown, n=len(items) - most)
    return shown


def severity_name(severity: Severity, t: Translator) -> str:
    return {"critical": t("critical"), "high": t("high"), "medium": t("medium"), "low": t("low")}[severity]


def source_name(source: Source, t: Translator) -> str:
    return {"secret": t("secret scan"), "rule": t("rule"), "analyser": t("analyser"), "model": t("model")}[source]


def lens_name(lens: Lens, t: Translator) -> str:
    return {
        "correctness": t("correctness"),
        "security": t("security"),
        "standards": t("standards"),
        "production": t("production"),
        "sustainability": t("sustainability"),
        "abstraction": t("abstraction"),
        "api": t("API"),
        "complexity": t("complexity"),
        "coupling": t("coupling"),
        "state": t("state"),
    }[lens]
