"""What a review leaves behind: its history, report and log. No failure here changes a verdict."""

import io
import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from codegate.config.schema import Config
from codegate.core.errors import cause_of
from codegate.core.events import Listener, Progress
from codegate.core.phrase import Phrase
from codegate.core.review import Review, Run
from codegate.git.repository import Repository
from codegate.store.history import History

if TYPE_CHECKING:
    from codegate.report.folder import ReportFolder

_LIVE_SECONDS = 1.0

log = logging.getLogger("codegate")


class _OwnLogs(logging.Handler):
    """Gives each line to the review that wrote it. A review's threads inherit its context."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
        self._stream: ContextVar[io.StringIO | None] = ContextVar("log", default=None)
        self._users = self._level_before = 0
        self._counting = threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        if stream := self._stream.get():
            stream.write(self.format(record) + "\n")

    @contextmanager
    def writing_to(self, stream: io.StringIO) -> Iterator[None]:
        token = self._stream.set(stream)
        with self._counting:
            self._users += 1
            if self._users == 1:
                self._level_before = log.level
                log.setLevel(min(log.level or logging.INFO, logging.INFO))
                log.addHandler(self)
        try:
            yield
        finally:
            self._stream.reset(token)
            with self._counting:
                self._users -= 1
                if not self._users:
                    log.removeHandler(self)
                    log.setLevel(self._level_before)


_OWN_LOGS = _OwnLogs()


class Recorder:
    def __init__(
        self,
        root: Path,
        repository: Repository | None,
        config: Config,
        history: History | None,
        reports: bool,
        scrub: Callable[[str], str],
    ) -> None:
        self._root, self._repository, self._config = root, repository, config
        self._history, self._reports, self._scrub = history, reports, scrub
        self._problems: list[str] = []
        self._log = io.StringIO()
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        if self._reports:
            self._closing.enter_context(_OWN_LOGS.writing_to(self._log))
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def showing_live(self, listener: Listener | None) -> Listener | None:
        """The listener, extended to keep the page of `report --serve` current once the model has taken a while."""
        if not self._reports:
            return listener
        due, shown = math.inf, None

        def listen(progress: Progress) -> None:
            nonlocal due, shown
            if listener:
                listener(progress)
            start = time.monotonic()
            if progress.stage != "checks" and due == math.inf:
                due = start + _LIVE_SECONDS
            if start > due and shown != (progress.stage, progress.done):
                with self.noting_failure():
                    self._folder.write_live(progress.so_far())
                shown = (progress.stage, progress.done)
                # Rendering takes at most about a tenth of the time.
                due = time.monotonic() + max(_LIVE_SECONDS, 10 * (time.monotonic() - start))

        return listen

    def keep(self, review: Review) -> Review:
        review = replace(review)
        run = run_of(review)
        runs = [run]
        if self._history:
            with self.noting_failure():
                runs += self._history.runs()
                _compare_with_last_audit(review, runs[1:])
                self._history.record(run)
        if self._reports:
            with self.noting_failure():
                log.info("verdict: %s", review.verdict)
                logged = self._scrub(self._log.getvalue())
                review.report_path = str(self._folder.publish(review, runs, log=logged))
        return replace(review, notices=[*review.notices, *dict.fromkeys(self._problems)])

    @cached_property
    def _folder(self) -> "ReportFolder":
        from codegate.report.folder import ReportFolder

        return ReportFolder(self._root, self._config.output, self._repository)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log.debug("not recorded", exc_info=True)
            self._problems.append(Phrase("The report or the history was not written: {cause}", cause=cause_of(error)))


def run_of(review: Review) -> Run:
    return Run(
        id=review.id,
        started=review.started,
        kind=review.kind,
        scope=review.scope,
        branch=review.branch,
        verdict=review.verdict,
        score=review.score,
        counts=dict(Counter(finding.severity for finding in review.findings)),
        files=len(review.files),
        unreviewed=len(review.files_that_are("unreviewed")),
        lines=sum(file.added + file.removed for file in review.files),
        model=review.model.name if review.model else None,
        usage=review.usage,
        commit=review.commit,
        subject=review.subject,
        project=review.project,
        gaps=len(review.gaps),
        looked_at=review.scored,
        density=review.density,
    )


def _compare_with_last_audit(review: Review, runs: list[Run]) -> None:
    """A finding that nothing looked for would seem fixed, so both audits must be complete."""
    if not (review.kind == "audit" and review.complete and review.scored):
        return
    for run in runs:
        if (run.kind, run.scope) == ("audit", review.scope) and run.complete and run.scored:
            review.previous_score, review.previous_findings = run.score, sum(run.counts.values())
            review.previous_density = run.density
            return
