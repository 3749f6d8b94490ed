"""The one place that decides: what is silenced, what blocks, and the verdict."""

from collections.abc import Collection, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from codegate.config.schema import Gate
from codegate.core.change import Change
from codegate.core.finding import Finding, at_least, score
from codegate.core.open_finding import Judgement, OpenFinding
from codegate.core.phrase import Phrase
from codegate.core.review import FileResult, ModelUsed, RejectedClaim, Review, Silenced, ToolUse, Usage, Verdict
from codegate.review.check import Checked
from codegate.review.gate import remembering
from codegate.review.gate.coverage import uncovered_languages
from codegate.review.gate.dismissals import Dismissal
from codegate.review.gate.following import Followed, Follower
from codegate.review.gate.merge import merge
from codegate.review.gate.sameness import same_problem
from codegate.review.gate.score import add_scores
from codegate.review.gate.silence import Silencer
from codegate.review.gate.suppressions import find_suppressions
from codegate.review.policy import Policy, grave_enough
from codegate.syntax.languages import is_notebook

_NO_MODEL = Phrase("there is no model that may rule on it")


class RuledFinding(Struct):
    finding: Finding
    judgement: Judgement | None = None
    dismissal: Dismissal | None = None  # The model has ruled that it is this problem in other words.


class ModelReview(Struct, kw_only=True):
    """What the model's part of a review hands to the gate."""

    files: list[FileResult] = []
    findings: list[RuledFinding] = []
    rejected: list[RejectedClaim] = []
    tool_uses: list[ToolUse] = []
    gaps: list[str] = []
    notices: list[str] = []
    summary: str = ""
    model: ModelUsed | None = None
    usage: Usage = field(default_factory=Usage)
    no_ruling_because: str | None = None  # For an open block that has none.
    trouble: Exception | None = None


class Decision(Struct):
    review: Review
    open_findings: list[OpenFinding] = []  # New ones, and news of the others.
    trouble: Exception | None = None  # What kept the server from answering, if anything did.


class Decider:
    def __init__(
        self,
        change: Change,
        policy: Policy,
        checked: Checked,
        silencer: Silencer,
        followed: Sequence[Followed] = (),
        follower: Follower | None = None,
        known_ids: Collection[str] = (),
        unread: Sequence[Finding] = (),
    ) -> None:
        """`followed` are the open findings that concern the change, and `unread` those in files that were late."""
        self._unread = [replace(one, blocking=True) for one in unread if blocks(one, policy.config.gate)]
        self._change, self._policy, self._checked, self._silencer = change, policy, checked, silencer
        self._followed, self._follower, self.only_in_commits = followed, follower, checked.only_in_commits
        self._known_ids = {*known_ids}
        self._checks_by_path: dict[str, list[tuple[Finding, Silenced | None]]] = {}
        for finding in checked.findings:
            silenced = silencer.silence(finding, checked.files[finding.path])
            self._checks_by_path.setdefault(finding.path, []).append((finding, silenced))
        self.open_blocks = [one for one in followed if one.block and one.file]  # Mended ones too, where ruled so.
        rivals = [one.finding for one in self.open_blocks if one.finding]
        for one in self.open_blocks:
            one.due = one.due and not (one.finding and one.file and silencer.silence(one.finding, one.file, rivals))

    @property
    def awaits_a_ruling(self) -> bool:
        return any(one.due for one in self.open_blocks)

    def needs_ruling(self, finding: Finding, rivals: Sequence[Finding]) -> bool:
        """Whether confirming a model's finding could change the verdict."""
        if not (finding.in_change and grave_enough(finding.severity, self._policy.config.gate)):
            return False
        for checked, silenced in self._checks_by_path.get(finding.path, []):
            if (
                not silenced
                and at_least(checked.severity, finding.severity)
                and same_problem(checked, finding) is not False
            ):
                return False
        return not self._is_open_block(finding) and self._silence(finding, rivals) is None

    def doubt(self, finding: Finding, rivals: Sequence[Finding]) -> Dismissal | None:
        return self._silencer.doubt(finding, self._checked.files[finding.path], rivals)

    def decide(self, heading: Review, model: ModelReview) -> Decision:
        """`heading` says what was reviewed, and how far each file got."""
        change, policy, checked = self._change, self._policy, self._checked
        review = replace(
            heading,
            model=model.model,
            usage=model.usage,
            summary=model.summary,
            looks=model.tool_uses,
            gaps=list(dict.fromkeys([*policy.gaps(change), *checked.gaps, *model.gaps])),
            notices=[*policy.notices(change), *sorted(checked.notices), *dict.fromkeys(model.notices)],
            analysers=checked.analysers,
            rejected=model.rejected,
            dropped_claims=sum(claim.kind == "unplaced" for claim in model.rejected),
            refuted_claims=sum(claim.kind == "refuted" for claim in model.rejected),
        )
        claimed = (one for one in model.findings if not self._is_open_block(one.finding))
        found = [*map(RuledFinding, checked.findings), *claimed]
        pairs = remembering.pair_up([one.finding for one in found], self._followed)
        for one in self.open_blocks:
            index = next((index for index, paired in pairs.items() if paired is one), len(found))
            ruled_afresh = index < len(found) and found[index].finding.verified
            if not ruled_afresh and (standing := self._standing(one, review, model.no_ruling_because or _NO_MODEL)):
                found[index : index + 1], pairs[index] = [standing], one
        ids = self._known_ids | {entry.id for entry in policy.dismissals if entry.place}
        names = remembering.named([one.finding for one in found], pairs, ids)
        found = [replace(one, finding=finding) for one, finding in zip(found, names, strict=True)]
        review.findings, review.silenced = self._silence_and_merge(found)
        records = self._remember(review, found, pairs)
        review.findings = [*self._unread, *review.findings]
        review.suppressions = find_suppressions(change, checked.files, review.silenced, self._silencer.used, policy)
        if review.suppressions and change.base:
            review.notices.append(Phrase("New suppressions do not count here: they apply once they are in the base."))
        review.notices += uncovered_languages(review, checked, policy)
        add_scores(review, checked, policy)
        with_findings = {finding.path for finding in review.findings}
        everything = policy.config.review_mode != "summary"
        review.diffs = [file for file in checked.files.values() if everything or file.path in with_findings]
        _move_to_true_lines(review)
        return Decision(with_verdict(review), records, model.trouble)

    def _is_open_block(self, finding: Finding) -> bool:
        """Whether an open block stands for a model's finding, so that the block's ruling is the only one."""
        for one in self.open_blocks:
            confirmed = one.judgement is not None and one.judgement.blocks
            if not (one.finding and same_problem(one.finding, finding)):
                continue
            # One that was followed into another function may be on a lookalike, which can have a defect of its own.
            strayed = one.finding.symbol != one.record.codes[-1].symbol and one.finding.title != finding.title
            if confirmed or (one.exact and one.inherited and not strayed):
                return one.finding.in_change or not finding.in_change
        return False

    def _standing(self, one: Followed, review: Review, cause: str) -> RuledFinding | None:
        """An open block as a finding of this review, if the change carries it and no ruling has ended it."""
        assert one.finding
        finding, judgement = replace(one.finding), one.judgement
        if not finding.in_change or (judgement and judgement.verdict == "refuted"):
            return None
        if judgement:
            finding.verified, finding.unsure = judgement.blocks, not judgement.blocks
            finding.ruling = finding.ruling if judgement.keeps_block else judgement.reason
        else:
            # An outage must not stop work, so a commit goes through. The push is the last chance.
            finding.verified = one.inherited and (self._change.has_commits or one.unanswered)
        if one.due and not judgement:
            place = f"{finding.path}:{finding.line}"
            review.gaps.append(Phrase("the finding at {place} was not verified: {cause}", place=place, cause=cause))
        return RuledFinding(finding, judgement)

    def _silence_and_merge(self, found: Sequence[RuledFinding]) -> tuple[list[Finding], list[Silenced]]:
        heard, silenced = [], {}
        rivals = [one.finding for one in found if one.finding.source == "model"]
        for one in found:
            finding = one.finding
            silence = self._silencer.by(one.dismissal, finding) if one.dismissal else self._silence(finding, rivals)
            if silence:
                silenced[finding.id] = silence
            else:
                heard.append(replace(finding, blocking=blocks(finding, self._policy.config.gate)))
        quiet = merge([silence.finding for silence in silenced.values()])
        return merge(heard), [replace(silenced[finding.id], finding=finding) for finding in quiet]

    def _silence(self, finding: Finding, rivals: Sequence[Finding]) -> Silenced | None:
        """Silencing a check's finding also silences a second source that says the same and no worse."""
        own = self._silencer.silence(finding, self._checked.files[finding.path], rivals)
        if own:
            return own
        for checked, silenced in self._checks_by_path.get(finding.path, []):
            another_source = checked.rule != finding.rule
            if (
                silenced
                and another_source
                and at_least(checked.severity, finding.severity)
                and same_problem(finding, checked)
            ):
                return replace(silenced, finding=finding)
        return None

    def _remember(self, review: Review, found: Sequence[RuledFinding], pairs: dict[int, Followed]) -> list[OpenFinding]:
        """Lists what is resolved, and returns the news of the open findings."""
        records, reported, snapshot = [], set(pairs.values()), self._change.snapshot
        branches = self._follower.branches if self._follower and (found or self._followed) else []
        shown = {finding.id: finding for finding in (*review.findings, *(one.finding for one in review.silenced))}
        for index, one in enumerate(found if not review.running else ()):
            finding = shown.get(one.finding.id, one.finding)
            # A check's finding that was merged into another has no record of its own. A block always has.
            if finding.id in shown or finding.verified:
                ruled = one.judgement is not None or finding.source != "model"
                finding = finding if ruled else replace(finding, verified=False)
                file = self._checked.files[finding.path]
                news = remembering.sighting(finding, file, pairs.get(index), one.judgement, branches)
                audited = self._change.whole_files and (index not in pairs or news.audited)
                records.append(replace(news, at_rest=self._change.whole_files, audited=audited))
        for earlier in (one for one in self._followed if one not in reported):
            record = earlier.record
            resolved = remembering.is_resolved(earlier, review, self._checked, self._policy.rules, snapshot)
            was_open = any(record.branches.get(branch, any(record.branches.values())) for branch in branches)
            if resolved and was_open and self._follower and self._follower.may_be_set_aside(record):
                resolved = False
            review.resolved += [record.finding] if resolved and was_open else []
            records += filter(None, [remembering.absence(earlier, branches if resolved else [])])
        return records


def blocks(finding: Finding, gate: Gate) -> bool:
    """Only a model that may block is asked to confirm, so `verified` stands for both."""
    proved = finding.source != "model" or (finding.verified and gate.model_blocks != "never")
    return proved and finding.in_change and grave_enough(finding.severity, gate)


def with_verdict(review: Review) -> Review:
    """With the verdict that its findings and its gaps call for."""
    verdict: Verdict = "pass" if review.complete else "incomplete"
    if any(finding.blocking for finding in review.findings) or any(item.blocking for item in review.suppressions):
        verdict = "block"
    return replace(review, verdict=verdict)


def lets_through(review: Review, gate: Gate) -> bool:
    """Whether a hook allows git to go on. An outage must not stop work."""
    return review.verdict == "pass" or (review.verdict == "incomplete" and gate.on_incomplete == "allow")


def with_gap(review: Review | None, gap: str) -> Review:
    """With no review, it stands for one that could not be made."""
    review = review or Review(verdict="incomplete")
    return with_verdict(replace(review, gaps=[*review.gaps, gap]))


def as_one(reviews: Sequence[Review]) -> Review:
    """A file that several of them have is listed for each."""
    whole = Review(verdict="incomplete")
    for review in reviews:
        for name in ("files", "findings", "gaps", "notices", "rejected", "silenced", "suppressions", "diffs"):
            getattr(whole, name).extend(getattr(review, name))
        whole.model, whole.project = review.model or whole.model, review.project
        whole.usage = whole.usage.plus(review.usage)
    whole.findings.sort(key=lambda finding: not finding.blocking)
    return with_verdict(replace(whole, score=score(whole.findings)))


def _move_to_true_lines(review: Review) -> None:
    """For a notebook whose code has more lines than its file. The findings' quotes then stand in for its diff."""
    true_lines = {file.path: file.true_lines for file in review.diffs if file.true_lines}
    review.diffs = [file for file in review.diffs if file.path not in true_lines]
    for finding in (*review.findings, *(silenced.finding for silenced in review.silenced)):
        lines = true_lines.get(finding.path)
        if lines:
            finding.line, finding.end_line = (lines[min(n, len(lines)) - 1] for n in (finding.line, finding.end_line))
            finding.suggestion = ""
        elif is_notebook(finding.path):  # A suggestion replaces whole lines, which there are JSON.
            finding.suggestion = ""
