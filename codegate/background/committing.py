"""The pre-commit hook's side: how long it waits for the model, and what it leaves to the worker."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from codegate.background.entries import (
    finishing_command,
    replace_earlier_stagings,
    staged_entry,
    started_store,
    uses_worker,
)
from codegate.background.queue import call_worker, route_of
from codegate.background.reviewing import (
    charge,
    is_outage,
    ran_out_of_time,
    reason_of,
    state_after,
    with_cause,
    without_the_worker,
)
from codegate.background.trials import is_postponed
from codegate.core.deadline import Deadline, cancelling_when
from codegate.core.errors import CodegateError
from codegate.core.events import Listener
from codegate.core.memo import Memo
from codegate.core.phrase import Phrase
from codegate.core.review import CONTINUES, OUT_OF_TIME, Review, Usage
from codegate.core.wait import Wait
from codegate.git.repository import Repository
from codegate.review.gate.verdict import Decision, lets_through
from codegate.review.waiting import cannot_block, waits_in_full
from codegate.session import OpenedReview, Session
from codegate.store.commits import CommitStore, Entry, State
from codegate.store.saved_review import pack

if TYPE_CHECKING:
    from codegate.providers.base import ModelInfo

ADVISORY_SECONDS = 3
_WINDING_UP_SECONDS = 0.3  # Of those, for reading the answers and writing the report.
_MOST_RETRIED = 20  # At one commit, so that weeks without a model do not end in one large bill.


def is_slow(memory: Memo, info: "ModelInfo") -> bool:
    """Whether a model that only advises would be waited for in vain."""
    from codegate.review.plan.budget import last_answer_time

    return last_answer_time(memory, info) > ADVISORY_SECONDS


def note_slowness(memory: Memo, info: "ModelInfo") -> None:
    """After a wait in vain. It holds until the model's first answer says better."""
    from codegate.review.plan.budget import last_answer_time, note_answer_time

    if not last_answer_time(memory, info):
        note_answer_time(memory, info, ADVISORY_SECONDS + 1)


class Committing:
    """No failure of the store or the worker changes a verdict: the hook then does the whole review itself."""

    def __init__(self, session: Session, repository: Repository) -> None:
        self._session, self._repository = session, repository
        self._config = session.settings.config
        self._store = CommitStore(repository.common_dir)
        self._problem: str | None = None
        self._entry: Entry | None = None
        self._state: State = "idle"
        self._outage = False
        self._spent = Usage()  # By the hook itself.
        with self._noting_failure():
            started_store(repository)
            self._entry = staged_entry(repository)

    def review(self, opened: OpenedReview, listener: Listener) -> Review:
        self._begin_a_new_run()
        may_leave = bool(opened.task.model and self._entry) and not waits_in_full(self._config)
        patience = self._patience(opened) if may_leave else None
        if patience is not None and (self._is_reviewed() or self._hand_over()):
            review = self._wait_for_the_worker(opened, listener, patience)
        else:
            decision = opened.run(Wait(only_if_it_matters=may_leave and patience is None), listener)
            if decision.review.is_left_to_worker and not self._hand_over():
                decision = without_the_worker(opened, listener)
            review = self._left_by_the_hook(decision)
        self._spent = review.usage
        if not review.continues and (entry := self._entry and self._stored()):
            review = replace(review, usage=entry.whole_usage.plus(review.usage))
        notices = list(review.notices)
        if self._problem:
            notices.append(Phrase("The state of this commit was not stored: {cause}", cause=self._problem))
        return replace(review, next_command=self._next_command(review), notices=notices)

    def record(self, review: Review, accepted: bool) -> None:
        """Before git goes on, so that the commit has a state from its first moment."""
        if self._entry is None or not review.files:
            return
        with self._noting_failure():
            saved = pack(review) if accepted else None
            with self._store.editing() as tables:
                entry = replace_earlier_stagings(tables, self._entry)
                # The worker may have got further in the last moments.
                finished = review.continues and entry.state not in ("waiting", "idle")
                if not (finished or (review.checks_only and entry.state == "done" and not entry.ahead)):
                    entry.state, entry.reason, entry.route = self._state, reason_of(review), self._route
                    if saved:
                        tables.save_review(entry.id, saved)
                if not review.continues:
                    charge(entry, replace(review, usage=self._spent))
                if not (review.continues or accepted):  # This try's row of the history has them.
                    entry.usage = entry.earlier_usage = Usage()
                entry.ahead, entry.accepted = False, accepted or entry.accepted
                entry.report, entry.started = review.id, review.started
                tables.put(entry)
                if not uses_worker(self._session) or self._outage or self._state == "due":
                    return
                due = [one for one in tables.in_state("due", self._route) if one.accepted or one.commit]
                for earlier in due[-_MOST_RETRIED:]:
                    tables.put(replace(earlier, state="waiting"))
                more = review.continues or tables.in_state("waiting", self._route)
            if more:
                call_worker(self._repository, review.program, self._route)

    @cached_property
    def _route(self) -> str:
        return route_of(self._session.settings) if uses_worker(self._session) else ""

    def _begin_a_new_run(self) -> None:
        """A commit that was allowed and then given up has its tokens in its own row of the history."""
        entry = self._entry and self._stored()
        if entry and entry.accepted and entry.state != "waiting":
            with self._noting_failure(), self._store.editing() as tables:
                if entry := tables.get(entry.id):
                    tables.put(replace(entry, usage=Usage(), earlier_usage=Usage()))

    def _patience(self, opened: OpenedReview) -> float | None:
        """Seconds to wait for the worker. None if the model can change the outcome, and so is asked here and now."""
        connection, gate = opened.task.model, self._config.gate
        by_config = gate.wait == "never" or cannot_block(gate, None)
        if connection is None or (gate.model_blocks == "always" and not by_config):
            return None
        from codegate.review.model.trial import role_of

        # A server that does not even say which model it has must not hold up a commit that it could not block.
        info = connection.model(ADVISORY_SECONDS / 2)
        role = role_of(info, self._config, connection.memory) if info else None
        on_trial = role in (None, "untried") and is_postponed(self._session, self._route)
        if connection.error or not (by_config or on_trial or cannot_block(gate, role)):
            return None
        connection.give_up()
        in_vain = info is None or is_slow(connection.memory, info) or connection.error
        return 0 if gate.wait == "never" or on_trial or in_vain else ADVISORY_SECONDS - _WINDING_UP_SECONDS

    def _wait_for_the_worker(self, opened: OpenedReview, listener: Listener, patience: float) -> Review:
        worker_done = threading.Event()
        until = Deadline(patience, worker_done)
        with cancelling_when(lambda: self._stored_state() != "waiting", worker_done):
            decision = opened.run(Wait(for_worker=until, only_if_it_matters=True), listener)
        review, entry = decision.review, self._stored()
        if not review.is_left_to_worker:
            self._state = state_after(decision)
            return review
        if entry and entry.state in ("due", "failed"):
            self._state = entry.state
            return with_cause(review, CONTINUES, entry.reason)
        if not (entry and entry.state == "waiting"):  # What it reviewed ahead has since got other evidence.
            self._hand_over()
        self._state = "waiting"
        if patience and not until.remaining() and (connection := opened.task.model) and (info := connection.model()):
            note_slowness(connection.memory, info)
        return replace(review, continues=True)

    def _left_by_the_hook(self, decision: Decision) -> Review:
        review = decision.review
        if review.is_left_to_worker:
            self._state = "waiting"
            return replace(review, continues=True)
        self._state, self._outage = state_after(decision), is_outage(decision)
        goes_on = (
            self._entry
            and lets_through(review, self._config.gate)
            and uses_worker(self._session)
            and ran_out_of_time(review)
        )
        if not (goes_on and self._hand_over(review)):
            return review
        self._state = "waiting"
        return replace(with_cause(review, OUT_OF_TIME, CONTINUES), continues=True)

    def _hand_over(self, spent: Review | None = None) -> bool:
        assert self._entry
        with self._noting_failure():
            with self._store.editing() as tables:
                entry = replace_earlier_stagings(tables, self._entry)
                entry = entry.to_be_tried()
                if spent:
                    charge(entry, spent)
                tables.put(replace(entry, ahead=False, route=self._route))
            return call_worker(self._repository, self._session.options.program, self._route)
        return False

    def _next_command(self, review: Review) -> str | None:
        # After `git commit -a` or `git commit PATH` has been refused, the change is not what is staged.
        still_staged = not self._repository.git.env.get("GIT_INDEX_FILE", "").endswith(".lock")
        if review.complete:
            return None
        if self._entry is None or (still_staged and not lets_through(review, self._config.gate)):
            return f"{review.program} review"
        return finishing_command(review.program, self._entry)

    def _is_reviewed(self) -> bool:
        """Only a hint that the worker need not be called. Whether the answers still hold is the review's to say."""
        return self._stored_state() == "done"

    def _stored_state(self) -> State | None:
        entry = self._stored()
        return entry.state if entry else None

    def _stored(self) -> Entry | None:
        assert self._entry
        with self._noting_failure():
            return self._store.get(self._entry.id)
        return None

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (CodegateError, OSError, UnicodeError) as error:
            self._problem = str(error)
