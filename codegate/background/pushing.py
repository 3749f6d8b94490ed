"""What the review of a push says of its commits, and what the worker does for a push: before it, and after it."""

from contextlib import suppress

from msgspec.structs import replace

from codegate.background.committing import waits_in_full
from codegate.background.entries import new_entry, started_store, uses_worker
from codegate.background.listing import listed_commits
from codegate.background.queue import call_worker, route_of
from codegate.background.reports import publish
from codegate.core.errors import CodegateError
from codegate.core.events import Listener
from codegate.core.review import Review
from codegate.core.wait import Wait
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit, pushed_span, resolve
from codegate.git.scope import Push
from codegate.session import OpenedReview, Session
from codegate.store.commits import CommitStore, Entry
from codegate.store.saved_review import pack


def review_push(
    session: Session, repository: Repository, push: Push, opened: OpenedReview, listener: Listener
) -> Review:
    """If the model cannot change the outcome, the worker reviews the push after it has gone."""
    may_leave = uses_worker(session) and not waits_in_full(session.settings.config)
    review = opened.run(Wait(only_if_it_matters=may_leave), listener).review
    if not review.is_left_to_worker:
        return review
    with suppress(CodegateError, OSError):
        if _hand_over(session, repository, push):
            return replace(review, continues=True)
    return opened.run(Wait(), listener).review


def _hand_over(session: Session, repository: Repository, push: Push) -> bool:
    """Its commits that are not reviewed, and then the push as one change, since the list may not have them all."""
    git, route = repository.git, route_of(session.settings)
    ends = resolve(git, push)
    tree = git.text("rev-parse", f"{ends.new}^{{tree}}")
    whole = replace(new_entry(repository, find_commit(git, ends.old), tree, [ends.old, *ends.merged]), accepted=True)
    store = started_store(repository)
    left = _not_reviewed(repository, push)[0]
    with store.editing() as tables:
        for entry in (tables.get(one.id) or one for one in (*left, whole)):
            tables.put(replace(entry.to_be_tried(), route=route))
    return call_worker(repository, session.options.program, route)


def _not_reviewed(repository: Repository, push: Push) -> tuple[list[Entry], int]:
    """The entries of its listed commits that are not reviewed, and how many commits it has in all."""
    span = pushed_span(repository.git, push)
    pushed = set(repository.git.text("rev-list", *span).split())
    listed = listed_commits(repository, span[0])
    return [one.entry for one in listed if one.commit in pushed and one.state != "reviewed"], len(pushed)


def note_reviewed(repository: Repository, push: Push, review: Review) -> None:
    """A push is reviewed as its code stands, which leaves nothing to do for its commits one by one."""
    if review.checks_only or not review.complete:
        return
    with suppress(CodegateError, OSError):  # The states are only a summary for people.
        left, commits = _not_reviewed(repository, push)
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
