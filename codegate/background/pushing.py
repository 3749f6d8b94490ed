"""What the review of a push says of its commits, and what the worker does for a push: before it, and after it."""

from contextlib import suppress

from msgspec.structs import replace

from codegate.background.entries import new_entry, started_store, uses_worker
from codegate.background.listing import listed_commits
from codegate.background.queue import call_worker, route_of
from codegate.background.reports import publish
from codegate.background.reviewing import with_cause, without_the_worker
from codegate.core.errors import CodegateError
from codegate.core.events import Listener
from codegate.core.open_finding import branch_key
from codegate.core.phrase import Phrase
from codegate.core.review import CONTINUES, Review
from codegate.core.wait import Wait
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit, pushed_span, resolve
from codegate.git.scope import Push
from codegate.review.waiting import waits_in_full
from codegate.session import OpenedReview, Session
from codegate.store.commits import CommitStore, Entry
from codegate.store.saved_review import pack

_MOST_ONE_BY_ONE = 20
_REFUSED = Phrase("the push is blocked already, so the model was not asked")


def review_push(
    session: Session, repository: Repository, push: Push, opened: OpenedReview, listener: Listener
) -> Review:
    """If the model cannot change the outcome, the worker reviews the push after it has gone."""
    may_leave = uses_worker(session) and not waits_in_full(session.settings.config)
    review = opened.run(Wait(only_if_it_matters=may_leave), listener).review
    if not review.is_left_to_worker:
        return review
    if review.verdict == "block":
        return with_cause(review, CONTINUES, _REFUSED)
    with suppress(CodegateError, OSError):
        if _hand_over(session, repository, push, review, opened.task.change.branch):
            return replace(review, continues=True)
    return without_the_worker(opened, listener).review


def _hand_over(session: Session, repository: Repository, push: Push, review: Review, branch: str | None) -> bool:
    """Its commits that are not reviewed. If they are many, or the list lacks some, the push as one change."""
    git, route, store = repository.git, route_of(session.settings), started_store(repository)
    left, commits, listed = _commits_of(repository, pushed_span(git, push))
    if not (0 < len(left) <= _MOST_ONE_BY_ONE and listed == commits):
        ends = resolve(git, push)
        tree = git.text("rev-parse", f"{ends.new}^{{tree}}")
        whole = new_entry(repository, find_commit(git, ends.old), tree, [ends.old, *ends.merged])
        whole.accepted, whole.branch_key, whole.pushed = True, branch_key(branch), ends.new
        left = [replace(whole, report=review.id, started=review.started)]
    with store.editing() as tables:
        for entry in (tables.get(one.id) or one for one in left):
            tables.put(replace(entry.to_be_tried(), route=route))
    return call_worker(repository, session.options.program, route)


def _commits_of(repository: Repository, span: list[str]) -> tuple[list[Entry], int, int]:
    """The entries of those that are listed and not reviewed; how many it has in all; and how many are listed."""
    pushed = set(repository.git.text("rev-list", *span).split())
    listed = [one for one in listed_commits(repository, span[0]) if one.commit in pushed]
    return [one.entry for one in listed if one.state != "reviewed"], len(pushed), len(listed)


def note_reviewed(repository: Repository, push: Push | Entry, review: Review) -> None:
    """A push is reviewed as its code stands, which leaves nothing to do for its commits one by one."""
    if review.checks_only or not review.complete:
        return
    with suppress(CodegateError, OSError):  # The states are only a summary for people.
        span = pushed_span(repository.git, push) if isinstance(push, Push) else [push.pushed, "--not", *push.olds]
        left, commits, _ = _commits_of(repository, span)
        with CommitStore(repository.common_dir).editing() as tables:
            for entry in filter(None, map(tables.get, (one.id for one in left))):
                tables.put(replace(entry, state="done", reason=""))
                if entry.report and commits == 1:
                    tables.save_review(entry.id, pack(review))
        for entry in left[:1]:
            publish(repository, entry)


def reads_ahead(session: Session, repository: Repository) -> bool:
    """A fast model reads a push when it is made, and once only. A slow one would keep the user waiting."""
    from codegate.review.plan.budget import budget_for
    from codegate.review.plan.speed import FAST, reading_speed

    config = session.settings.config
    info = session.last_model() if uses_worker(session) else None
    if info is None or info.remote_host:
        return False
    if budget_for(info, config, session.memory).fast and (reading_speed(session.memory, info) or FAST) >= FAST:
        return False
    # With nothing known to be on a remote, the push would be the project's whole history.
    return bool(repository.git.text("for-each-ref", "--count=1", "refs/remotes"))
