"""Writing a change's report again, once its commit is known or its review has got further."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from codegate.background.entries import finishing_command
from codegate.background.notification import notify
from codegate.core.errors import CodegateError
from codegate.core.phrase import Phrase
from codegate.core.review import Review
from codegate.core.system import wait_for_lock
from codegate.git.repository import Repository
from codegate.recording import run_of
from codegate.report import wording
from codegate.report.i18n import translator
from codegate.session import Options, Session
from codegate.store.commits import CommitStore, Entry
from codegate.store.saved_review import unpack

_LOCK_SECONDS = 10


def publish(repository: Repository, entry: Entry) -> Review | None:
    """The entry's saved review as it has now been written; None if someone else has written it."""
    store = CommitStore(repository.common_dir)
    with _one_at_a_time(store):
        with store.reading() as tables:
            saved = tables.saved_review(entry.id)
            entry = tables.get(entry.id) or entry
            row = tables.commits().get(entry.commit)
        if saved is None:
            return None
        review = _as_reported(unpack(saved), entry, row.subject if row else "")
        with suppress(CodegateError, OSError):  # The state and the findings are in the store, report or no report.
            _write(repository, entry, review)
        with store.editing() as tables:
            latest = tables.get(entry.id)
            if latest and not latest.report:
                tables.put(replace(latest, report=review.id, started=review.started))
            if entry.commit:
                tables.forget_review(entry.id, saved)
    return review


@contextmanager
def _one_at_a_time(store: CommitStore) -> Iterator[None]:
    """Or an older review could be written over a newer one."""
    with (store.folder / "publishing.lock").open("ab") as lock:
        wait_for_lock(lock, _LOCK_SECONDS)
        yield


def _as_reported(review: Review, entry: Entry, subject: str) -> Review:
    review.id, review.started = entry.report or review.id, entry.started or review.started
    review.usage, review.continues = entry.whole_usage, entry.state == "waiting"
    review.next_command = None if review.complete else finishing_command(review.program, entry)
    if entry.commit:
        review.commit, review.subject, review.scope = entry.commit, subject, f"commit {entry.commit[:10]}"
    elif entry.pushed:
        review.scope = Phrase("push of {commit}", commit=entry.pushed[:10])
    return review


def _write(repository: Repository, entry: Entry, review: Review) -> None:
    from codegate.report.folder import ReportFolder

    with Session(repository.root, repository, Options(no_model=True)) as session:
        config = session.settings.config
        session.history.record(run_of(review))
        untold = {record.finding.id for record in session.findings.untold()}
        folder = ReportFolder(session.root, config.output, repository)
        review.report_path = str(folder.publish(review, session.runs(), late=True))
    worst = next((finding for finding in review.findings if finding.id in untold), None)
    if worst and (commit := entry.commit or entry.pushed) and config.background.notify:
        t = translator(review.language)
        title = f"codegate: {review.project}: {wording.reason(review, t)}"
        notify(title, f"{commit[:10]} {review.subject}\n{wording.place(worst)} {t.phrase(worst.title)}")
