"""Reviewing a commit on the list, for the worker or the user, and the state that a review leaves."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from codegate.background.entries import open_entry, uses_worker, work_tree_of
from codegate.background.queue import route_of
from codegate.core.budget import BudgetSpent
from codegate.core.change import Change
from codegate.core.deadline import Deadline
from codegate.core.errors import LeftToWorker, ModelError
from codegate.core.events import Listener
from codegate.core.review import CHECKS_ONLY, OUT_OF_TIME, Review
from codegate.core.text import printable
from codegate.core.wait import Wait
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit
from codegate.git.snapshot import GitSnapshot
from codegate.review.gate.verdict import Decision
from codegate.session import OpenedReview, Options, Session
from codegate.store.commits import CommitStore, Entry, State
from codegate.store.saved_review import pack

_CONFIG_PATHS = (":(glob)**/.code*", ":(glob)**/.codegate/**", ":(glob)code-gate.*")


def state_after(decision: Decision) -> State:
    review = decision.review
    if review.checks_only:
        unread = any(file.reason == CHECKS_ONLY for file in review.files)
        return "idle" if unread or not review.complete else "done"
    if review.complete:
        return "done"
    return "due" if is_outage(decision) or ran_out_of_time(review) else "failed"


def without_the_worker(opened: OpenedReview, listener: Listener) -> Decision:
    """For a review that was left to a worker, when none can be started."""
    if opened.task.model and opened.task.model.error:
        opened.task.model.find_model()
    return opened.run(Wait(), listener)


def with_cause(review: Review, old: str, new: str) -> Review:
    return replace(review, files=[replace(file, reason=new) if file.reason == old else file for file in review.files])


def is_outage(decision: Decision) -> bool:
    return isinstance(decision.trouble, ModelError) and not isinstance(decision.trouble, BudgetSpent | LeftToWorker)


def ran_out_of_time(review: Review) -> bool:
    return any(OUT_OF_TIME in cause for cause in review.causes)


def reason_of(review: Review) -> str:
    return printable(next(iter(review.causes), CHECKS_ONLY if review.checks_only else ""))


def charge(entry: Entry, review: Review) -> None:
    """Add what the review has spent."""
    paid = [file for file in review.files_that_are("reviewed") if not file.cached]
    entry.paid_files += len(paid)
    entry.paid_lines += sum(file.added + file.removed for file in paid)
    entry.usage = entry.usage.plus(review.usage)


@contextmanager
def open_session(repository: Repository, entry: Entry, change: Change, options: Options) -> Iterator[Session]:
    """Under the config that the change was made with, even if another branch has been checked out since."""
    with Session(repository.root, repository, replace(options, history=False, report=False)) as session:
        head = find_commit(repository.git, "HEAD")
        moved_on = head not in ("", entry.parent) and not options.config_file
        if moved_on and repository.git.run("diff-tree", "-r", head, entry.commit or entry.tree, "--", *_CONFIG_PATHS):
            assert isinstance(change.snapshot, GitSnapshot)
            session.use_config_of(change.snapshot)
        yield session


def finish(
    here: Repository, entries: Sequence[Entry], options: Options, listener: Listener | None, deadline: Deadline
) -> Iterator[Review]:
    """Review the entries while the user waits."""
    from codegate.background.reports import publish

    store = CommitStore(here.common_dir)
    for entry in entries:
        repository, seconds = work_tree_of(entry, here), deadline.remaining()
        if not seconds:
            return
        own = replace(options, max_seconds=seconds if seconds < math.inf else None)
        with (
            open_entry(repository, entry) as change,
            open_session(repository, entry, change, own) as session,
            session.opened(change) as opened,
        ):
            decision = opened.run(Wait(), listener)
            route = route_of(session.settings) if uses_worker(session) else ""
        review, saved = decision.review, pack(decision.review)
        with store.editing() as tables:
            entry = tables.get(entry.id) or entry
            charge(entry, review)
            if entry.state != "done" or review.complete:
                entry.state, entry.reason, entry.route = state_after(decision), reason_of(review), route
                tables.save_review(entry.id, saved)
            tables.put(entry)
        yield publish(repository, entry) or review
