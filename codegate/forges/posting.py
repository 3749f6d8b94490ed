"""One run of `review --post`: read the pull request before the review, and bring it up to date afterwards."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import NamedTuple, Self

from msgspec.structs import replace

from codegate.core.errors import UsageError
from codegate.core.events import Listener
from codegate.core.open_finding import OpenFinding
from codegate.core.phrase import Phrase
from codegate.core.review import Review
from codegate.core.wait import Wait
from codegate.forges import dismissing
from codegate.forges.api import Api
from codegate.forges.base import ChangeRequest, Forge, ForgeError, Location, Thread
from codegate.forges.comments import dismissal_hints
from codegate.forges.gitea import Gitea
from codegate.forges.github import GitHub
from codegate.forges.gitlab import GitLab
from codegate.forges.locate import current_job, locate
from codegate.forges.publish import Publisher
from codegate.forges.threads import REQUEST_BRANCH, own_threads, read_open_findings
from codegate.git.repository import not_a_repository
from codegate.git.revisions import find_commit, resolve
from codegate.git.scope import Branch, PullRequest, Range, Scope
from codegate.report.formats import render
from codegate.review.gate.verdict import Decision
from codegate.review.pipeline import Records
from codegate.session import OpenedReview, Session

FORGES: dict[str, Callable[[Api, Location], Forge]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}

log = logging.getLogger(__name__)


class _Connected(NamedTuple):
    forge: Forge
    account: str
    request: ChangeRequest  # As it was before the review,
    threads: list[Thread]  # and so are these.


class Posting:
    """Enter it, open its `scope`, `review` that, and hand the decision to `post`. No forge's failure is raised."""

    def __init__(self, session: Session, scope: Scope | None, *, annotate: bool) -> None:
        """With no scope, it is the CI job's own request. `annotate` allows annotations if posting fails."""
        if session.repository is None:
            raise not_a_repository(session.root)
        self._session, self._git, self._annotate = session, session.repository.git, annotate
        self._job = current_job()
        if scope is None and self._job.number and not self._job.in_merge_queue:
            scope = PullRequest(self._job.number)
        if not isinstance(scope, PullRequest | Range | Branch):
            raise UsageError("--post needs a pull request: give --pr N, or in its CI job the range BASE...HEAD")
        self._asked = scope
        self._connected: _Connected | None = None
        self._decisions = dismissing.Decisions()
        self._failures: list[str] = []
        self._is_set_up = False
        self._earlier: list[OpenFinding] = []
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            with self._noting_failure():
                self._connected = self._read(stack)
            self.scope = self._pin(self._asked)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def review(self, opened: OpenedReview, listener: Listener) -> Decision:
        """With the open findings and the dismissals that the request's comments hold."""
        # With no forge or token set up, nothing was ever kept there.
        unread = self._failures if self._is_set_up else []
        gaps: list[str] = [Phrase("earlier blocks could not be read: {cause}", cause=cause) for cause in unread]
        if self._connected:
            forge, account, request, threads = self._connected
            self._earlier, gaps = read_open_findings(threads, account)
            posted, gate = own_threads(threads, account), opened.task.policy.config.gate
            commands = dismissing.commands_in(threads, posted)
            self._decisions = dismissing.decide(commands, posted, forge, account, request.author, gate)
        records = Records(self._session.cache, self._earlier, gaps, REQUEST_BRANCH)
        return opened.run(Wait(), listener, records, self._decisions.dismissals)

    def post(self, decision: Decision) -> Review:
        """Returns the review with more notices."""
        review = replace(decision.review, notices=[*decision.review.notices, *self._decisions.refusals])
        # A merge queue's commit is not the pull request's: it gets the dismissals, and nothing is posted.
        if self._connected and not self._job.in_merge_queue:
            forge, account, *_ = self._connected
            records = {record.finding.id: record for record in self._earlier}
            for news in decision.open_findings:
                known = records.get(news.finding.id)
                records[news.finding.id] = known.updated_by(news) if known else news
            publisher = Publisher(forge, account, review, records, self.scope.head, self._decisions)
            with self._noting_failure():
                self._refuse_another_change(forge.request())  # Asked again, in case of a push since.
                publisher.publish()
            self._failures += publisher.failures
            review.notices += dismissal_hints(review, publisher.paired)
            if not self._failures:
                review.notices.append(Phrase("Posted on the pull request."))
        for one in review.silenced:
            if one.by == "dismissal" and self._decisions.dismissals:
                review.notices.append(Phrase("{id} is dismissed. {reason}", id=one.finding.id, reason=one.reason))
        if self._failures:
            review.notices.append(Phrase("The review was not posted in full: {cause}", cause=self._failures[0]))
            if self._annotate and os.environ.get("GITHUB_ACTIONS"):
                with suppress(OSError):  # The runner reads both streams, and stdout may be some other format's.
                    sys.stderr.write(render(review, "github"))
        return review

    def _read(self, stack: ExitStack) -> _Connected:
        location = locate(self._git, self._asked.number if isinstance(self._asked, PullRequest) else self._job.number)
        self._is_set_up = True
        forge = FORGES[location.kind](stack.enter_context(closing(Api(location))), location)
        request = forge.request()
        return _Connected(forge, forge.account(), request, forge.threads())

    def _pin(self, scope: PullRequest | Range | Branch) -> Range:
        """Names become commits once, so that what is posted is known to be about what was reviewed."""
        if isinstance(scope, PullRequest) and scope.base is None:
            of_job = self._job.base_branch if scope.number == self._job.number else None
            scope = replace(scope, base=self._connected.request.base_branch if self._connected else of_job)
        commits = resolve(self._git, scope)
        self._start = commits.old
        from_merge_base = not isinstance(scope, Range) or scope.from_merge_base
        return Range(commits.base or commits.old, commits.new, from_merge_base)

    def _refuse_another_change(self, request: ChangeRequest) -> None:
        """If the review is known to be of something else than the request, nothing may be posted."""
        if request.head != self.scope.head:
            reviewed, head = self.scope.head[:10], request.head[:10]
            raise ForgeError(f"it is of {reviewed}, and the pull request is at {head}; review that commit")
        if isinstance(self._asked, PullRequest) and self._asked.base is None:
            return
        # The forge may not know yet that the base branch has moved on, and the clone may not either.
        names = (request.base, f"refs/remotes/origin/{request.base_branch}")
        bases = [commit for name in names if (commit := find_commit(self._git, name))]
        if bases and self._git.text("rev-list", "--max-count=1", self._start, "--not", *bases, "--"):
            raise ForgeError("it covers only part of the pull request; review all of it, as --pr does")

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except ForgeError as error:
            self._failures.append(str(error))
        except Exception as error:  # Not even a fault of codegate's own may change the verdict here.
            log.debug("not posted", exc_info=True)
            self._failures.append(f"a bug in codegate ({type(error).__name__}); --verbose shows the details")
