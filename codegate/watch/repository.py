"""One watched repository: its rounds of review, and when the next is needed without a save."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from msgspec.structs import replace

from codegate.config.schema import Config
from codegate.core.budget import BudgetSpent
from codegate.core.change import Change
from codegate.core.deadline import Deadline
from codegate.core.errors import ConfigError, ModelError, ModelUnavailable, OutOfTime, cause_of
from codegate.core.events import Listener, Progress
from codegate.core.finding import Finding
from codegate.core.phrase import Phrase
from codegate.core.review import Review
from codegate.core.wait import Priority, Wait
from codegate.git.activity import is_mid_operation, open_work_tree
from codegate.git.opening import open_change
from codegate.git.repository import Repository
from codegate.git.revisions import commit_id
from codegate.git.scope import Staged, WorkTree
from codegate.providers.base import ModelInfo
from codegate.review.gate.verdict import Decision, with_gap
from codegate.session import Options, Session
from codegate.watch.budget import DailyBudget, budget_needed
from codegate.watch.news import News

_DESCRIBE_SECONDS = 5
_MOST_RETRIES = 3
_LONGEST_PROBE_GAP, _LONGEST_RETRY_GAP, _BUDGET_GAP = 10, 300, 900

log = logging.getLogger(__name__)


class Observer(Protocol):
    def reviewed(self, repository: Repository, review: Review) -> None: ...

    def troubled(self, repository: Repository, problem: str) -> None: ...


class Results(Protocol):
    """Where the reviews are shown: in files, or in an editor."""

    def configure(self, config: Config) -> None: ...

    def begin(self, session: Session, change: Change) -> None:
        """The reviews that follow are of this change. It is open only during this call."""

    def show(self, review: Review) -> None: ...

    def show_staged(self, findings: Sequence[Finding]) -> None:
        """Those that only the staged version has."""

    def is_outdated(self) -> bool:
        """Asked about once a second, on another thread: whether to review again though no file has changed."""

    def show_reason(self, reason: str, error: Exception | None) -> Review:
        """In place of a review, which must not be taken for current while none can be made."""

    def refresh_page(self) -> None:
        """Called often while a review runs."""


class WatchedRepository:
    def __init__(
        self, repository: Repository, options: Options, base: str, observer: Observer, results: Results
    ) -> None:
        self.repository, self._base, self._observer, self.results = repository, base, observer, results
        self.not_asked: str | None = None  # While this gives a reason, no model is asked and no analyser is run.
        # Most rounds ask nothing, and must not keep a model in memory.
        self.options = replace(options, history=False, report=False, warm_up=False)
        store = repository.git_dir / "codegate"
        store.mkdir(exist_ok=True)
        self._news, self._budget = News(), DailyBudget(store / "watch-spending.json")
        self._remote = self._server_down = False
        self._failed_rounds = self._unreviewed = 0

    def troubled(self, problem: str) -> None:
        self._observer.troubled(self.repository, problem)

    def check(self) -> None:
        """Raise now what every round would complain of. A server that is down may come back, so that is no fault."""
        if self._base != "HEAD":
            commit_id(self.repository.git, self._base)
        with self._session() as session:
            config = session.policy.config
            self.results.configure(config)
            info = None if self.options.no_model else _describe(session, threading.Event())
        self._remote = bool(info and info.remote_host)
        if info and info.remote_host and not config.limits.max_tokens:
            raise ConfigError(budget_needed(info.remote_host))

    def round(self, cancel: threading.Event, *, changed: bool) -> float | None:
        """Returns the seconds until another is needed even if nothing changes. If cancelled, the caller repeats it."""
        if changed:
            self._failed_rounds = 0
        try:
            with self._session() as session:
                self.results.configure(session.policy.config)
                if not changed and self._server_down and not _describe(session, cancel):
                    return self._back_off(_LONGEST_PROBE_GAP)
                if self._server_down:
                    self._server_down, self._failed_rounds = False, 0
                if is_mid_operation(self.repository):
                    self._explain(Phrase("waiting for the merge, rebase or conflict to be finished"))
                    return None
                return self._review(session, cancel)
        except Exception as error:  # One repository's trouble must not end the watch on the others.
            if cancel.is_set():
                return None
            log.debug("no review", exc_info=True)
            self._explain(cause_of(error), error)
            return self._retry()

    def _session(self) -> Session:
        """A new one reads the config again."""
        return Session(self.repository.root, self.repository, self.options)

    def _review(self, session: Session, cancel: threading.Event) -> float | None:
        repository, settings, not_asked = self.repository, session.settings, self.not_asked
        info = None if self.options.no_model else session.last_model() if not_asked else _describe(session, cancel)
        self._remote = bool(info.remote_host) if info else self._remote
        if not self._remote:
            session.keep_to_local_models()
        elif not settings.config.limits.max_tokens:
            settings.remote_refusal = budget_needed(info.remote_host or "" if info else "")
        log.info("review of %s started", repository.root)
        with open_work_tree(repository, WorkTree(self._base, untracked=not self._remote)) as change:
            self._news.begin(change)
            self.results.begin(session, change)
            decisions = [self._decide(session, change, cancel, self._listener(cancel), not_asked)]
        review = self._news.shown(decisions[0].review)
        if cancel.is_set():
            return None
        self.results.show(review)
        self._observer.reviewed(repository, review)
        # A commit asks the model other things if it has another base, or takes only some of the changes.
        if self._base != "HEAD" and not (self.options.no_model or isinstance(decisions[0].trouble, ModelUnavailable)):
            with open_work_tree(repository, WorkTree(untracked=not self._remote)) as change:
                decisions.append(self._decide(session, change, cancel, not_asked=not_asked))
        if repository.has_staged_changes():
            decisions.append(self._review_staged(session, review, cancel, not_asked))
        else:
            self.results.show_staged([])
        log.info("review of %s finished", repository.root)
        waits = [None if not_asked else self._next_try(decisions), self._news.seconds_to_expiry()]
        return min((wait for wait in waits if wait is not None), default=None)

    def _decide(
        self,
        session: Session,
        change: Change,
        cancel: threading.Event,
        listener: Listener | None = None,
        not_asked: str | None = None,
    ) -> Decision:
        with session.opened(change, cancel, self._budget, not_asked) as opened:
            if not (not_asked and opened.task.analysers and change.files):
                return opened.run(Wait(Priority.WATCHED), listener)
            opened.task = replace(opened.task, analysers=[])  # They run programs, and `npm audit` calls its registry.
            decision = opened.run(Wait(Priority.WATCHED), listener)
            return replace(decision, review=with_gap(decision.review, not_asked))

    def _review_staged(
        self, session: Session, shown: Review, cancel: threading.Event, not_asked: str | None
    ) -> Decision:
        """A problem that was mended after `git add` is still what the commit would get."""
        with open_change(Staged(), self.repository, self.repository.root) as change:
            staged = self._decide(session, change, cancel, not_asked=not_asked)
        known = {finding.id for finding in (*shown.findings, *(item.finding for item in shown.silenced))}
        if not cancel.is_set():
            self.results.show_staged([finding for finding in staged.review.findings if finding.id not in known])
        return staged

    def _listener(self, cancel: threading.Event) -> Listener:
        shown = None

        def listen(progress: Progress) -> None:
            nonlocal shown
            if progress.stage == "checks" or cancel.is_set():
                return
            if shown != progress.done and progress.done < progress.total:
                shown = progress.done
                self.results.show(self._news.shown(progress.so_far()))
            self.results.refresh_page()

        return listen

    def _next_try(self, decisions: list[Decision]) -> float | None:
        unreviewed = sum(len(decision.review.causes) for decision in decisions)
        before, self._unreviewed = self._unreviewed, unreviewed
        if not unreviewed:
            return None
        troubles, usages = [one.trouble for one in decisions], [one.review.usage for one in decisions]
        if any(isinstance(trouble, ModelUnavailable) for trouble in troubles):
            self._server_down = not any(usage.requests for usage in usages)  # Or else it refuses requests.
            return self._back_off(_LONGEST_PROBE_GAP if self._server_down else _LONGEST_RETRY_GAP)
        answered = any(not file.cached for one in decisions for file in one.review.files_that_are("reviewed"))
        answered = answered or any(usage.output_tokens for usage in usages)
        if not answered and any(isinstance(trouble, BudgetSpent) for trouble in troubles):
            return _BUDGET_GAP
        if answered and unreviewed < before:  # As when a limit cuts a large change into several reviews.
            self._failed_rounds = 0
        return self._retry()

    def _retry(self) -> float | None:
        return self._back_off(_LONGEST_RETRY_GAP) if self._failed_rounds < _MOST_RETRIES else None

    def _back_off(self, longest: float) -> float:
        self._failed_rounds += 1
        return min(longest, 2.0 ** min(self._failed_rounds - 1, 16))

    def _explain(self, reason: str, error: Exception | None = None) -> None:
        self._observer.reviewed(self.repository, self.results.show_reason(reason, error))


def _describe(session: Session, cancel: threading.Event) -> ModelInfo | None:
    with suppress(ModelError, OutOfTime):
        return session.provider().describe(Deadline(_DESCRIBE_SECONDS, cancel))
    return None
