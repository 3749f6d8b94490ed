"""The worker: it reviews each waiting change from git's objects, one at a time, and ends when there is none."""

import gc
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from codegate.background.entries import STAGED_NOTE, open_entry, repository_at, work_tree_of
from codegate.background.listing import catch_up
from codegate.background.pushing import note_reviewed, reads_ahead
from codegate.background.queue import BROUGHT, Call, calls_in, remove_unused_folders, route_of, route_served_in
from codegate.background.reports import publish
from codegate.background.reviewing import charge, open_session, ran_out_of_time, reason_of, state_after
from codegate.background.trials import hold_if_postponed
from codegate.config.schema import PUSH_LIMITS, Limits
from codegate.core.change import Change
from codegate.core.deadline import Deadline, cancelling_when
from codegate.core.errors import CodegateError, ModelError, OutOfTime, cause_of
from codegate.core.phrase import Phrase
from codegate.core.text import digest, printable
from codegate.core.wait import Priority, Wait
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit
from codegate.git.scope import Push
from codegate.review.gate.verdict import Decision
from codegate.session import Options, Session
from codegate.store.commits import CommitStore, Entry, State, Tables
from codegate.store.saved_review import pack

_ATTEMPT_SECONDS = 1800  # So that a server that never answers cannot keep the worker for ever.
_DESCRIBE_SECONDS = 30
_NOT_PUSHED = "it is not being pushed yet"
_REROUTED = str(Phrase("the model, its address or its key has changed since the commit"))
_OVER_LIMITS = "`limits` allows no more for one review; run it again to continue"

log = logging.getLogger(__name__)


def serve(folder: Path) -> None:
    logging.basicConfig(filename=folder / "worker.log", filemode="w", format="%(asctime)s %(message)s", force=True)
    remove_unused_folders()
    while calls := calls_in(folder):
        # The latest caller is the likeliest to be waiting. Only calls that were seen before looking are answered.
        name = calls[-1].stem.partition("-")[0]
        same = [call for call in calls if call.stem.startswith(name)]
        try:
            more = _next_step(calls[-1])
        except Exception as error:  # One repository's trouble must not hold up the others.
            log.error("%s", printable(cause_of(error)))
            more = False
        for call in same[:-1] if more else same:
            call.unlink(missing_ok=True)


def _next_step(call_file: Path) -> bool:
    """Returns whether the repository may have more work."""
    call = msgspec.json.decode(call_file.read_bytes(), type=Call)
    for name in BROUGHT:
        os.environ.pop(name, None)
    os.environ.update({name: os.fsdecode(value) for name, value in call.variables.items()})
    repository = repository_at(call.root, call.git_dir, Path(os.fsdecode(call.common_dir)))
    store = CommitStore(repository.common_dir)
    program = os.fsdecode(call.program)
    _hold_trial(repository, call_file, program)
    catch_up(repository)
    with store.reading() as tables:
        waiting = tables.in_state("waiting", route_served_in(call_file.parent))
    if waiting:
        # What has yet to be committed comes first, and then the commits in their order.
        entry = min(waiting, key=lambda entry: entry.accepted or bool(entry.commit))
        _Job(work_tree_of(entry, repository), entry, call_file, program).run()
    more = bool(waiting) or _read_ahead(repository, call_file, program)
    gc.collect()  # A review leaves cycles that hold native memory.
    return more


def _hold_trial(repository: Repository, call_file: Path, program: str) -> None:
    """Before any review, since it says how much to show the model, and what its findings are worth."""
    cancel = threading.Event()
    with (
        suppress(CodegateError),  # A commit is reviewed under its own config, which may be sound.
        Session(repository.root, repository, Options(program=program)) as session,
        cancelling_when(lambda: not call_file.exists(), cancel),
    ):
        hold_if_postponed(session, route_served_in(call_file.parent), cancel)


def _read_ahead(repository: Repository, call_file: Path, program: str) -> bool:
    """Review what a push would now send. Returns whether other work cut that short."""
    options = Options(
        max_seconds=_ATTEMPT_SECONDS, defaults={"limits": PUSH_LIMITS}, history=False, report=False, program=program
    )
    store, cancel = CommitStore(repository.common_dir), threading.Event()
    push, route = Push(find_commit(repository.git, "HEAD")), route_served_in(call_file.parent)

    def is_overtaken() -> bool:
        with suppress(CodegateError), store.reading() as tables:
            return bool(tables.in_state("waiting", route)) or calls_in(call_file.parent)[-1:] != [call_file]
        return False

    with Session(repository.root, repository, replace(options, remote_refusal=_NOT_PUSHED)) as session:
        if not (push.head and route_of(session.settings) == route and reads_ahead(session, repository)):
            return False
        with suppress(OutOfTime), cancelling_when(is_overtaken, cancel), session.opened(push, cancel) as opened:
            note_reviewed(repository, push, opened.run(Wait(Priority.BEHIND)).review)
    return cancel.is_set()


class _Job:
    def __init__(self, repository: Repository, entry: Entry, call_file: Path, program: str) -> None:
        self._repository, self._entry, self._call_file = repository, entry, call_file
        limits: dict[str, object] | None = {"limits": PUSH_LIMITS} if entry.pushed else None
        self._options = Options(max_seconds=_ATTEMPT_SECONDS, defaults=limits, program=program)
        self._store = CommitStore(repository.common_dir)
        self._cancel = threading.Event()
        self._edits: set[str] = set()
        self._part_of: dict[str, bool] = {}  # Whether a newer staged change has all these edits, by its id.
        self._committed = entry.accepted or bool(entry.commit)

    def run(self) -> None:
        try:
            self._review()
        except Exception as error:
            if not self._cancel.is_set():
                self._end("due" if isinstance(error, CodegateError | OSError) else "failed", printable(cause_of(error)))

    def _review(self) -> None:
        entry = self._entry
        with (
            open_entry(self._repository, entry) as change,
            open_session(self._repository, entry, change, self._options) as session,
        ):
            if route_of(session.settings) != entry.route:
                self._drop_if_still_ahead()
                self._end("due", _REROUTED)
                return
            self._edits = _edits_of(change)
            with cancelling_when(self._should_stop, self._cancel):
                if entry.ahead and not self._may_start_ahead(session):
                    self._drop_if_still_ahead()
                    return
                limits = _limits_left(session.settings.config.limits, entry)
                if limits is None:
                    self._end("failed", _OVER_LIMITS)
                    return
                session.settings.config = replace(session.settings.config, limits=limits)
                with session.opened(change, self._cancel) as opened:
                    decision = opened.run(Wait(Priority.BEHIND))
        self._keep(decision)
        if entry.pushed:  # No commit will come to have its report written.
            publish(self._repository, entry)
            note_reviewed(self._repository, entry, decision.review)

    def _may_start_ahead(self, session: Session) -> bool:
        settings = session.settings
        if find_commit(self._repository.git, "HEAD") != self._entry.parent:
            return False
        if not settings.config.background.remote:
            settings.remote_refusal = "it has not been committed"
        with suppress(ModelError, OutOfTime):
            session.provider().describe(Deadline(_DESCRIBE_SECONDS, self._cancel))
            return True
        return False

    def _drop_if_still_ahead(self) -> None:
        with self._store.editing() as tables:
            entry = self._own_entry(tables)
            if entry and entry.ahead and not self._cancel.is_set():
                tables.delete(entry)

    def _should_stop(self) -> bool:
        if not self._call_file.exists():
            return True
        if self._committed:
            return False
        with suppress(CodegateError, OSError):
            return self._is_unstaged()
        return False

    def _is_unstaged(self) -> bool:
        """Staging more does not end a review whose edits are all still there: its answers will be wanted."""
        with self._store.reading() as tables:
            entry, others = tables.get(self._entry.id), tables.without_commit()
        if entry:
            self._committed = entry.accepted
            emptied = entry.ahead and not (self._repository.git_dir / STAGED_NOTE).stat().st_size
            if emptied:
                self._drop_if_still_ahead()
            return emptied
        newer = [other for other in others if other.root == self._entry.root]
        if newer and newer[-1].id not in self._part_of:
            with open_entry(self._repository, newer[-1]) as change:
                self._part_of[newer[-1].id] = self._edits <= _edits_of(change)
        return not (newer and self._part_of[newer[-1].id])

    def _keep(self, decision: Decision) -> None:
        review, state = decision.review, state_after(decision)
        interrupted = self._cancel.is_set() or (ran_out_of_time(review) and review.usage.output_tokens > 0)
        if interrupted and state != "done":
            state = "waiting"
        saved = None if self._cancel.is_set() and state != "done" else pack(review)
        with self._store.editing() as tables:
            entry = self._own_entry(tables)
            if entry and (entry.state == "waiting" or state == "done"):
                charge(entry, review)
                if saved:
                    entry.state, entry.reason = state, reason_of(review)
                    tables.save_review(entry.id, saved)
                tables.put(entry)
            elif entry is None:  # More has been staged since, and takes these answers.
                for newer in [one for one in tables.without_commit() if one.root == self._entry.root][-1:]:
                    tables.put(replace(newer, earlier_usage=newer.earlier_usage.plus(review.usage)))

    def _end(self, state: State, reason: str) -> None:
        with self._store.editing() as tables:
            entry = self._own_entry(tables)
            if entry and entry.state == "waiting":
                tables.put(replace(entry, state=state, reason=reason))

    def _own_entry(self, tables: Tables) -> Entry | None:
        """What one shell has staged, another may commit. It is then for that one's worker to finish."""
        entry = tables.get(self._entry.id)
        return entry if entry and entry.route == self._entry.route else None


def _edits_of(change: Change) -> set[str]:
    """A name for what happens to each of its files."""
    return {digest(file.path, file.old_text, file.new_text) for file in change.files}


def _limits_left(limits: Limits, entry: Entry) -> Limits | None:
    """The hook and the worker together get one review's limits. None if one of them is used up."""
    spent = {
        "max_files": entry.paid_files,
        "max_diff_lines": entry.paid_lines,
        "max_tokens": entry.usage.input_tokens + entry.usage.output_tokens,
    }
    left = {name: getattr(limits, name) - amount for name, amount in spent.items() if getattr(limits, name)}
    return replace(limits, **left) if all(amount > 0 for amount in left.values()) else None
