"""results.md and the live page."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from codegate.background.entries import WATCH_LOCK
from codegate.config.schema import Config
from codegate.core.change import Change
from codegate.core.errors import CodegateError, UsageError
from codegate.core.finding import Finding
from codegate.core.phrase import Phrase
from codegate.core.review import Review
from codegate.core.system import wait_for_lock
from codegate.git.repository import Repository
from codegate.report import wording
from codegate.report.folder import ReportFolder
from codegate.report.formats.markdown import to_markdown
from codegate.review.gate.verdict import with_gap
from codegate.session import Session

RESULTS_NAME = "results.md"
_PAGE_SECONDS = 0.5


class ResultsWriter:
    def __init__(self, repository: Repository, failed: Callable[[str], None]) -> None:
        self._repository, self._failed = repository, failed
        (repository.git_dir / WATCH_LOCK).parent.mkdir(exist_ok=True)
        self._lock = (repository.git_dir / WATCH_LOCK).open("ab")
        if not wait_for_lock(self._lock, 0.1):  # The staging hook may be looking at it.
            self._lock.close()
            raise UsageError(f"another watcher is running in {repository.root}; use its results, or stop it first")
        self._config = Config()
        self._folder = ReportFolder(repository.root, self._config.output, repository)
        self._last: Review | None = None
        self._page_behind, self._page_due = False, 0.0

    @property
    def path(self) -> Path:
        return self._folder.path / RESULTS_NAME

    def configure(self, config: Config) -> None:
        if config.output != self._config.output:
            self._mark_stopped()
            self._folder = ReportFolder(self._repository.root, config.output, self._repository)
        self._config = config

    def begin(self, session: Session, change: Change) -> None:
        """A review holds all that these pages show."""

    def show(self, review: Review) -> None:
        self._last, self._page_behind = review, True
        self._attempt(lambda: self._folder.write(RESULTS_NAME, to_markdown(review)))
        self.refresh_page()

    def show_staged(self, findings: Sequence[Finding]) -> None:
        if findings and self._last:
            self.show(replace(self._last, notices=[*self._last.notices, wording.only_staged(findings)]))

    def is_outdated(self) -> bool:
        return False

    def show_reason(self, reason: str, error: Exception | None) -> Review:
        review = replace(with_gap(None, reason), language=self._config.language)
        self.show(review)
        return review

    def refresh_page(self) -> None:
        """A large page is slow to render, so that of a running review may wait for a later call."""
        review, start = self._last, time.monotonic()
        if not (review and self._page_behind) or (review.running and start < self._page_due):
            return
        self._page_behind = False
        if review.files or review.gaps:
            self._attempt(lambda: self._folder.watched.write(review, _as_stopped(review)))
        else:  # Everything is committed, and the commit's report has more to say.
            self._attempt(self._folder.watched.clear)
        # Rendering takes at most about a tenth of the time.
        self._page_due = time.monotonic() + max(_PAGE_SECONDS, 10 * (time.monotonic() - start))

    def close(self) -> None:
        self._mark_stopped()
        self._lock.close()

    def _mark_stopped(self) -> None:
        review = self._last
        if review:
            self._attempt(lambda: self._folder.write(RESULTS_NAME, to_markdown(_as_stopped(review))))
            self._page_due = 0.0
            self.refresh_page()
            self._folder.watched.release()
        self._last = None

    def _attempt(self, write: Callable[[], object]) -> None:
        try:
            if self._repository.git_dir.is_dir():  # Writing would bring a deleted project's folder back.
                write()
        except (OSError, CodegateError) as error:
            self._failed(f"the results could not be written: {error}")


def _as_stopped(review: Review) -> Review:
    stopped = Phrase("the watcher has stopped, so later changes are not reviewed here")
    return with_gap(replace(review, running=False), stopped)
