"""One review, from a Change to a verdict. Read `review` first."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks.helper import HelperProcess
from codegate.checks.masking import MaskedSnapshot, masked_names, scrubbed
from codegate.checks.secrets import SecretScanner
from codegate.config.schema import AUDIT_TOKENS
from codegate.core.change import Change, FileChange
from codegate.core.deadline import Deadline
from codegate.core.errors import LargeBill, LeftToWorker
from codegate.core.events import Listener, Progress, Stage
from codegate.core.memo import Memo
from codegate.core.open_finding import OpenFinding
from codegate.core.phrase import Phrase
from codegate.core.review import CONTINUES, OUT_OF_TIME, FileResult, Review
from codegate.core.tokens import count_tokens
from codegate.core.wait import Priority, Wait
from codegate.review.check import Checked, check, scan
from codegate.review.gate.evidence import EvidenceReader
from codegate.review.gate.following import Follower
from codegate.review.gate.silence import Silencer
from codegate.review.gate.unread_blocks import still_there
from codegate.review.gate.verdict import Decider, Decision, ModelReview
from codegate.review.policy import Policy
from codegate.review.references import check_references
from codegate.review.select import as_seen_here, select, selection_gaps, unreviewed
from codegate.review.unshown import UnshownSecrets
from codegate.review.waiting import cannot_block, checks_block, is_out_of_reach, only_documents

if TYPE_CHECKING:
    from codegate.providers.base import Request
    from codegate.review.model.connection import Connection
    from codegate.review.model.reviewer import Reviewer

_WAITING = Phrase("waiting for the model")
_DESCRIBE_SECONDS = 0.3  # For a server to say which model it has, when nothing is to be asked of it.

log = logging.getLogger(__name__)


class Task(Struct, kw_only=True, frozen=True):
    """A change that has been opened for review, and all that applies to it."""

    change: Change
    policy: Policy
    model: "Connection | None"  # None if there is to be no model, or nothing for it to do.
    checks_only: bool
    root: Path
    scanner: SecretScanner
    analysers: Sequence[str]
    cancel: Deadline  # For the checks, which keep their own time.
    program: str
    next_command: str | None = None  # What finishes an incomplete review.
    project: str = ""
    any_cost: bool = False  # The user has agreed to an audit of any size.
    helper: HelperProcess | None = None  # One that serves a series of reviews, and that its owner closes.


class Records(Struct, frozen=True):
    answers: Memo  # What was reviewed.
    open_findings: Sequence[OpenFinding] = ()  # What is wrong.
    gaps: Sequence[str] = ()  # Why some may be missing.
    kept_by: str | None = None  # The branch key of a pull request that keeps those itself.


def review(task: Task, records: Records, wait: Wait, listener: Listener | None = None) -> Decision:
    draft = _Draft(task, listener)
    draft.select_and_check()  # All is masked from here on.
    decider = draft.follow(records)
    if wait.only_if_it_matters and draft.is_decided(decider):
        wait = _left_to_worker(wait, task)
    reviewer, no_model = draft.set_up_model(decider, records.answers, wait)
    if reviewer is None:
        return draft.decide(decider, no_model)

    # Imported here, so that a review with no model does not pay for it.
    from codegate.review.model.jobs import work_through
    from codegate.review.model.outcomes import Tally

    reviewer.make_plan()  # Only what has no answer is to be asked.
    _refuse_a_large_bill(task, reviewer)
    if wait.only_if_it_matters and not wait.for_worker and _is_in_vain(task, reviewer):
        wait = _left_to_worker(wait, task)
    if wait.for_worker:
        reviewer.client.stopped_by = LeftToWorker(CONTINUES)
    tally = Tally(reviewer)
    for _ in work_through(reviewer, decider, tally, wait.for_worker):
        so_far = partial(draft.so_far, decider, partial(tally.result, _WAITING))
        draft.show(tally.stage, *tally.progress, reviewer.client.info.name, so_far)
    return draft.decide(decider, tally.result(OUT_OF_TIME))


def rehearse(task: Task, records: Records) -> tuple[Review, list["Request"]]:
    """The checks' results, and the requests that a review would start with. Nothing is sent."""
    draft = _Draft(task, None)
    draft.select_and_check()
    decider = draft.follow(records)
    reviewer, no_model = draft.set_up_model(decider, records.answers, Wait(), rehearsal=True)
    if reviewer is None:
        return draft.decide(decider, no_model).review, []

    from codegate.review.model.jobs import first_requests

    reviewer.make_plan()
    result, requests = first_requests(reviewer, decider)
    return draft.decide(decider, result).review, requests


def _is_in_vain(task: Task, reviewer: "Reviewer") -> bool:
    """A push is the last chance to block, so it waits for any model that could."""
    if cannot_block(task.policy.config.gate, reviewer.right_to_block.role):
        return True
    return not task.change.has_commits and is_out_of_reach(reviewer)


def _left_to_worker(wait: Wait, task: Task) -> Wait:
    """Unless the server is known to be down, which is quick to say and the user should hear."""
    if task.model is None:
        return wait
    task.model.model(_DESCRIBE_SECONDS)
    if task.model.error and not wait.for_worker:
        return wait
    task.model.give_up()
    return replace(wait, for_worker=Deadline(0))


def _refuse_a_large_bill(task: Task, reviewer: "Reviewer") -> None:
    """Any other review has limits by default. Those on files and lines have already cut the plan."""
    limits, info, budget = task.policy.config.limits, reviewer.client.info, reviewer.budget
    if task.any_cost or limits.max_tokens or not (task.change.whole_files and info.remote_host):
        return
    parts = reviewer.plan.parts
    prompts = (reviewer.system_prompt((unit.file.path for unit in part), budget) for part in parts)
    tokens = sum(map(count_tokens, prompts)) + sum(reviewer.excerpts.tokens(part, budget) for part in parts)
    if tokens > AUDIT_TOKENS:
        raise LargeBill(
            f"this audit would send about {round(tokens, -3):,} tokens in {len(parts):,} requests to {info.name} at "
            f"{info.remote_host}, which is over {AUDIT_TOKENS:,}"
        )


class _Draft:
    """A review under way, which can be shown as it stands."""

    def __init__(self, task: Task, listener: Listener | None) -> None:
        self._task, self._listener, self._change = task, listener, task.change
        self._left_out: dict[str, FileResult] = {}  # The files that no model will see.
        self._checked = Checked()
        started, self._clock = datetime.now(UTC), time.monotonic()
        self._heading = Review(
            verdict="incomplete",
            id=f"{started:%Y%m%d-%H%M%S-%f}-{os.urandom(3).hex()}",
            started=started.astimezone().isoformat(timespec="seconds"),
            kind="audit" if task.change.whole_files else "change",
            scope=task.change.label,
            branch=task.change.branch,
            language=task.policy.config.language,
            commit=task.change.commit,
            program=task.program,
            project=task.project,
            checks_only=task.checks_only,
        )

    def select_and_check(self) -> None:
        task, policy, scanner = self._task, self._task.policy, self._task.scanner
        self._left_out = select(self._change, policy.selection, not task.checks_only)
        with nullcontext(task.helper) if task.helper else closing(HelperProcess()) as helper:
            scanned = scan(self._change, scanner, policy.config.limits.max_seconds, task.cancel, helper)
            names, change = self._mask_names(), self._change
            scanned = scanned._replace(late={names.get(path, path) for path in scanned.late})
            unshown = UnshownSecrets(change, policy, scanner, scanned.seconds, task.cancel, helper)
            self._checked = checked = check(
                change, policy, scanner, task.root, task.analysers, scanned, task.cancel, helper, self._show_checks
            )
        unshown.add_to(checked)
        masked = MaskedSnapshot(change.snapshot, scanner, self._is_visible)
        check_references(change, checked, policy, scanner, masked, task.cancel, self._words_for_the_model)
        for file in change.files:
            # A file that was not scanned may be what shows a value in another to be secret, so none is sent.
            if file.path in checked.late or (checked.late and file.path not in self._left_out):
                self._left_out[file.path] = unreviewed(file, OUT_OF_TIME)
        if not task.checks_only:
            checked.gaps += selection_gaps(change, policy.selection)
        visible = [file for file in checked.files.values() if self._is_visible(file.path)]
        self._evidence = EvidenceReader(visible, masked)

    def follow(self, records: Records) -> Decider:
        """Find the open findings that concern this change."""
        change, policy, scanner = self._change, self._task.policy, self._task.scanner
        self._checked.gaps += records.gaps
        follower = Follower(change, self._checked.files, policy, scanner, self._evidence, records.kept_by)
        checked, ids = self._checked, [record.finding.id for record in records.open_findings]
        late = {
            path: file
            for file in change.files
            if file.path in checked.late
            for path in (file.old_path, file.path)
            if path
        }
        unread: list[OpenFinding] = []
        read: list[OpenFinding] = []
        for record in records.open_findings:
            file = late.get(record.finding.path)
            can_follow = file is None or (file.path in checked.files and record.finding.source != "rule")
            (read if can_follow else unread).append(record)
        followed, held = list(filter(None, map(follower.follow, read))), list(still_there(unread, late, policy))
        return Decider(change, policy, checked, self._silencer(), followed, follower, ids, held)

    def is_decided(self, decider: Decider) -> bool:
        """Whether the hook's outcome is known without the model."""
        files, policy = self._files_for_the_model(), self._task.policy
        if not (files and self._task.model):
            return False
        if not decider.awaits_a_ruling and only_documents(files, policy):
            return True
        may_block = self._checked.findings or policy.config.gate.new_suppressions == "block"
        return bool(may_block) and checks_block(
            decider.decide(replace(self._heading, running=True), ModelReview()).review
        )

    def set_up_model(
        self, decider: Decider, answers: Memo, wait: Wait, rehearsal: bool = False
    ) -> tuple["Reviewer | None", ModelReview]:
        """The reviewer, or else what became of the model's files without one."""
        task, change, connection = self._task, self._change, self._task.model
        files = self._files_for_the_model()
        if connection is None or self._checked.late or not (files or decider.awaits_a_ruling):
            return None, ModelReview()
        from codegate.review.model.client import reason_for
        from codegate.review.model.reviewer import Reviewer

        info = connection.model() or (connection.assumed_model() if rehearsal else None)
        if info is None:
            assert connection.error
            cause = CONTINUES if wait.for_worker else reason_for(connection.error)
            results = [unreviewed(file, cause) for file in files]
            return None, ModelReview(files=results, no_ruling_because=cause, trouble=connection.error)
        log.info("model: %s %s, context %d, slots %d", info.provider, info.name, info.context_tokens, info.slots)
        priority = Priority.BEHIND if change.whole_files else wait.priority
        policy, scanner = task.policy, task.scanner
        reviewer = Reviewer(
            connection, info, change, files, policy, scanner, self._evidence, answers, priority, self._checked.facts
        )
        return reviewer, ModelReview()

    def decide(self, decider: Decider, model: ModelReview, *, running: bool = False) -> Decision:
        results = self._left_out | {result.path: result for result in model.files}
        files = [results.get(file.path) or unreviewed(file, _WAITING) for file in self._change.files]
        decision = decider.decide(replace(self._heading, files=files + decider.only_in_commits, running=running), model)
        review = decision.review
        review.usage.seconds = round(time.monotonic() - self._clock, 2)
        review.next_command = None if review.complete else self._task.next_command
        return replace(decision, review=scrubbed(review, self._task.scanner))

    def so_far(self, decider: Decider, model: Callable[[], ModelReview]) -> Review:
        return self.decide(decider, model(), running=True).review

    def show(self, stage: Stage, done: int, total: int, model: str | None, so_far: Callable[[], Review]) -> None:
        if self._listener:
            progress = Progress(stage=stage, done=done, total=total, model=model, so_far=so_far)
            progress.deadline = self._task.model.deadline if self._task.model and stage != "checks" else None
            self._listener(progress)

    def _show_checks(self, checked: Checked) -> None:
        def so_far() -> Review:
            return self.so_far(Decider(self._change, self._task.policy, checked, self._silencer()), ModelReview)

        self.show("checks", len(checked.files), len(self._change.files), None, so_far)

    def _files_for_the_model(self) -> list[FileChange]:
        chosen = (file for path, file in self._checked.files.items() if path not in self._left_out)
        changed = {file.path for file in self._change.files}
        return [as_seen_here(file, self._task.policy.selection.left_out) for file in chosen if file.path in changed]

    def _words_for_the_model(self) -> Iterable[str]:
        from codegate.context.related import RelatedCode

        files = self._files_for_the_model() if self._task.model else []
        return RelatedCode(self._change.snapshot, files).words_to_find()

    def _is_visible(self, path: str) -> bool:
        return self._task.policy.selection.visible(path) and path not in self._change.kept_local

    def _silencer(self) -> Silencer:
        return Silencer(self._task.policy, self._change, self._task.scanner)

    def _mask_names(self) -> dict[str, str]:
        """Returns the new paths by the old."""
        change, scanner = self._change, self._task.scanner
        branch, subject = change.branch and scanner.mask_words(change.branch), scanner.mask_words(change.subject)
        scope = change.label if change.whole_files else scanner.mask_words(change.label)
        self._heading = replace(self._heading, scope=scope, branch=branch, subject=subject)
        names = masked_names(change.files, scanner)
        if not names:
            return names
        files = [
            replace(file, path=names.get(file.path, file.path), old_path=names.get(file.old_path or "", file.old_path))
            for file in change.files
        ]
        kept_local = frozenset(names.get(path, path) for path in change.kept_local)
        self._change = replace(change, files=files, kept_local=kept_local)
        results = [replace(result, path=names.get(path, path)) for path, result in self._left_out.items()]
        self._left_out = {result.path: result for result in results}
        return names
