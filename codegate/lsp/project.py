"""One repository that an editor has open: its watcher, and the findings on each of its buffers."""

import logging
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks.secrets import SecretScanner
from codegate.config import approvals
from codegate.config.load import parse_config
from codegate.config.names import is_config
from codegate.core.change import FileChange
from codegate.core.errors import CodegateError, ConfigError, cause_of
from codegate.core.memo import Transient
from codegate.core.open_finding import OpenFinding
from codegate.core.phrase import Phrase
from codegate.git.repository import Repository
from codegate.lsp.buffers import BufferChecks
from codegate.lsp.placing import Placed, moved, placed_in
from codegate.lsp.results import EditorResults, Saved, SavedFile
from codegate.report.folder import ReportFolder
from codegate.review.gate.sameness import same_problem
from codegate.review.gate.silence import ignoring_lines
from codegate.session import Options, Session
from codegate.syntax.languages import is_notebook
from codegate.watch.repository import WatchedRepository
from codegate.watch.watcher import Watcher

_REPORT_NAME = "editor.html"
_STOP_SECONDS = 2

log = logging.getLogger(__name__)


class View(Struct, kw_only=True, frozen=True):
    """What is known of one text of a file."""

    path: str
    text: str
    saved: Saved
    findings: list[Placed]
    records: list[OpenFinding] = []  # Of the findings that only this text has.
    is_saved: bool = True
    fault: ConfigError | None = None  # Of a config that is being edited.
    trouble: str = ""  # Why the text could not be checked.

    def records_of(self, finding_id: str) -> list[OpenFinding]:
        return [record for record in self.records if record.finding.id == finding_id]


class _Watching(NamedTuple):
    repository: WatchedRepository
    watcher: Watcher
    thread: threading.Thread


class EditedProject:
    """Its methods are for one thread. `changed` is called on that one, and on the watcher's."""

    def __init__(self, repository: Repository, options: Options, changed: Callable[[], None]) -> None:
        self.repository, self._options, self.program = repository, options, options.program
        self.results = EditorResults(self._session(), changed, self._note_round)
        self._checks: BufferChecks | None = None
        self._checks_are_old = True
        self._watching: _Watching | None = None

    def start(self, *, after_a_save: bool = False) -> None:
        """Call it at each save too. Before the first, no model is asked: to open a folder is not to want a review."""
        try:
            if not (self._watching and self._watching.thread.is_alive()):
                _refuse_own_programs(self.repository, self.program)
                watched = WatchedRepository(self.repository, self._options, "HEAD", self.results, self.results)
                watched.not_asked = None if after_a_save else Phrase("the model reviews after a save")
                watcher = Watcher([watched])
                thread = threading.Thread(target=self._watch, args=[watcher], daemon=True)
                self._watching = _Watching(watched, watcher, thread)
                thread.start()
            elif after_a_save:
                self._watching.repository.not_asked = None
                self._watching.watcher.look_again()
        except Exception as error:
            self.results.show_reason(cause_of(error), error)

    def close(self) -> None:
        watching, self._watching = self._watching, None
        if watching:
            watching.watcher.stop()
            watching.thread.join(_STOP_SECONDS)
        self._drop_checks()

    def view(self, path: str, buffers: Mapping[str, str]) -> View:
        saved = self.results.saved
        try:
            return self._view(path, buffers, saved)
        except Exception as error:
            log.debug("no check of a buffer", exc_info=True)
            known = saved.files.get(path, SavedFile("")).findings
            return View(path=path, text=buffers[path], saved=saved, findings=known, trouble=cause_of(error))

    def _view(self, path: str, buffers: Mapping[str, str], saved: Saved) -> View:
        checks = self._current_checks()
        texts = {name: checks.as_read(name, text) for name, text in buffers.items()} if checks else buffers
        text = texts[path]
        reviewed = saved.files.get(path)
        view = View(path=path, text=buffers[path], saved=saved, findings=reviewed.findings if reviewed else [])
        view = replace(view, is_saved=not checks or checks.is_saved(path, text), fault=_fault_in(path, text))
        if is_notebook(path) or (reviewed and reviewed.text == text):
            return view
        reviewed = reviewed or SavedFile("")
        decision = checks.check(path, texts) if checks else None
        decision = decision if decision and decision.review.complete else None
        carried = [one for one in reviewed.findings if one.needs_a_review or not decision]
        fresh = placed_in(decision.review) if decision else []
        file = FileChange(path=path, status="modified", new_text=text)
        carried = [
            one
            for one in moved(carried, reviewed.text, text)
            if not (any(ignoring_lines(one.finding, file)) or any(_stands_for(other, one) for other in fresh))
        ]
        return replace(view, findings=fresh + carried, records=decision.open_findings if decision else [])

    def dismiss(self, view: View, finding_id: str, reason: str) -> None:
        with self._session() as session:
            session.dismiss(view.records_of(finding_id) or [session.finding(finding_id)], reason)

    def remember(self, view: View, finding_id: str) -> None:
        """So that `codegate dismiss` knows an id that only a buffer has. It is not open on any branch."""
        with self._session() as session:
            session.findings.save([replace(record, branches={}) for record in view.records_of(finding_id)])

    def write_report(self) -> Path:
        """Of the saved files, with the findings of earlier commits."""
        from codegate.report.html.report import render_html

        saved = self.results.saved
        assert saved.review
        earlier = [one.finding for file in saved.files.values() for one in file.findings if one.is_committed]
        outside = [replace(finding, in_change=False, blocking=False) for finding in earlier]
        review = replace(saved.review, findings=[*saved.review.findings, *outside])
        folder = ReportFolder(self.repository.root, saved.config.output, self.repository)
        return folder.write(_REPORT_NAME, render_html(review))

    def _session(self) -> Session:
        return Session(self.repository.root, self.repository, self._options)

    def _watch(self, watcher: Watcher) -> None:
        try:
            SecretScanner(Transient()).start_warming_up()
            watcher.run()
        except Exception as error:
            self.results.show_reason(cause_of(error), error)

    def _current_checks(self) -> BufferChecks | None:
        if self._checks_are_old and self._watching:
            self._checks_are_old = False
            self._drop_checks()
            with suppress(CodegateError, OSError):  # The watcher meets the same trouble, and shows it.
                self._checks = BufferChecks(self.repository, self._options)
        return self._checks

    def _note_round(self) -> None:
        self._checks_are_old = True

    def _drop_checks(self) -> None:
        checks, self._checks = self._checks, None
        if checks:
            checks.close()


def _stands_for(fresh: Placed, carried: Placed) -> bool:
    if fresh.finding.id == carried.finding.id:
        return True
    is_no_weaker = fresh.finding.blocking or not carried.finding.blocking
    return is_no_weaker and bool(same_problem(fresh.finding, carried.finding))


def _fault_in(path: str, text: str) -> ConfigError | None:
    try:
        if is_config(path):
            parse_config(text, path)
    except ConfigError as error:
        return error
    return None


def _refuse_own_programs(repository: Repository, program: str) -> None:
    """A folder that was downloaded with its `.git` can name programs that git runs when it reads the files."""
    if approvals.approved(repository.root):
        return
    named = r"^(filter\..*\.(clean|process)|remote\..*\.promisor|extensions\.partialclone)$"
    listed = repository.git.text("config", "--show-scope", "--get-regexp", named, ok=(0, 1))
    for scope, _, setting in (line.partition("\t") for line in listed.split("\n")):
        is_lfs = re.fullmatch(r"filter\.lfs\.\w+ git-lfs (clean -- %f|filter-process( --skip)?)", setting)
        if scope in ("local", "worktree") and not is_lfs:
            raise CodegateError(
                Phrase(
                    "this folder's git config sets {key}, which can run a program: check it and run `{command}`",
                    key=setting.partition(" ")[0],
                    command=f"{program} init",
                )
            )
