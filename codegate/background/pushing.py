"""What the review of a push says of its commits, and getting a slow model to read a push before it is made."""

from contextlib import suppress

from msgspec.structs import replace

from codegate.background.entries import uses_worker
from codegate.background.listing import listed_commits
from codegate.background.reports import publish
from codegate.core.errors import CodegateError
from codegate.core.review import Review
from codegate.git.repository import Repository
from codegate.git.revisions import pushed_span
from codegate.git.scope import Push
from codegate.session import Session
from codegate.store.commits import CommitStore
from codegate.store.saved_review import pack


def note_reviewed(repository: Repository, push: Push, review: Review) -> None:
    """A push is reviewed as its code stands, which leaves nothing to do for its commits one by one."""
    if review.checks_only or not review.complete:
        return
    with suppress(CodegateError, OSError):  # The states are only a summary for people.
        span = pushed_span(repository.git, push)
        pushed = set(repository.git.text("rev-list", *span).split())
        listed = listed_commits(repository, span[0])
        left = [one.entry for one in listed if one.commit in pushed and one.state != "reviewed"]
        with CommitStore(repository.common_dir).editing() as tables:
            for entry in filter(None, map(tables.get, (one.id for one in left))):
                tables.put(replace(entry, state="done", reason=""))
                if entry.report and len(pushed) == 1:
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
