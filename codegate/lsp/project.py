"""One repository that an editor has open: its watcher, and the findings on each of its buffers."""

import logging
import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks.secrets import SecretScanner
from codegate.config import approvals
from codegate.config.load import parse_config
from codegate.config.names import is_config
from codegate.core.change import FileChange
from codegate.core.errors import CodegateError, ConfigError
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


class Project:
    """`view`, `refresh` and `close` are for one thread. `changed` is called on the watcher's."""

    def __init__(self, repository: Repository, options: Options, changed: Callable[[], None]) -> None:
        self.repository, self._options, self.program = repository, options, options.program
        self.results = EditorResults(changed, self._note_round)
        self._checks: BufferChecks | None = None
        self._checks_are_old = True
        self._watched: WatchedRepository | None = None
        self._watcher: Watcher | None = None
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._not_asked: str | None = Phrase("the model reviews after a save")

    def start(self) -> None:
        """It may be called again, for a project that had to be approved first."""
        if self._watcher:
            return
        try:
            _refuse_own_programs(self.repository, self._options.program)
            self._watched = WatchedRepository(self.repository, self._options, "HEAD", self.results, self.results)
            self._watched.not_asked = self._not_asked
            self._watcher = Watcher([self._watched])
        except (CodegateError, OSError) as error:
            self.results.show_reason(error.args[0] if isinstance(error, CodegateError) else str(error), error)
            return
        self._thread.start()

    def close(self) -> None:
        if self._watcher:
            self._watcher.stop()
            self._thread.join(_STOP_SECONDS)
        self._drop_checks()

    def note_save(self) -> None:
        """Until the first, the model is left alone: to open a folder is not to ask for a review."""
        self._not_asked = None
        if self._watched and self._watcher and self._thread.is_alive():
            self.results.saves += 1
            self._watched.not_asked = None
            self._watcher.look_again()

    def refresh(self) -> None:
        """Read the work tree and the config again if they may have changed, so that no keystroke waits for that."""
        if self._checks_are_old and self._watcher:
            self._checks_are_old = False
            self._drop_checks()
            try:
                self._checks = BufferChecks(self.repository, self._options)
            except (CodegateError, OSError):  # The watcher meets the same trouble, and shows it.
                log.debug("no checks of buffers", exc_info=True)

    def view(self, path: str, buffers: Mapping[str, str]) -> View:
        self.refresh()
        saved, text, checks = self.results.saved, buffers[path], self._checks
        reviewed = saved.files.get(path)
        view = View(path=path, text=text, saved=saved, findings=reviewed.findings if reviewed else [])
        view = replace(view, is_saved=not checks or checks.is_saved(path, text), fault=_fault_in(path, text))
        if is_notebook(path) or (reviewed and reviewed.text == text):
            return view
        reviewed = reviewed or SavedFile("")
        try:
            decision = checks.check(path, buffers) if checks else None
        except (CodegateError, OSError):
            log.debug("no check of a buffer", exc_info=True)
            decision = None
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

    def dismiss(self, view: View, finding_id: str, reason: str | None) -> None:
        """With no reason, it only lets `codegate dismiss` know the id, which a buffer alone may have."""
        with Session(self.repository.root, self.repository, self._options) as session:
            typed = [record for record in view.records if record.finding.id == finding_id]
            if reason:
                session.dismiss(typed or [session.finding(finding_id)], reason)
            else:
                session.findings.save([replace(record, branches={}) for record in typed])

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

    def _watch(self) -> None:
        assert self._watcher
        SecretScanner(Transient()).start_warming_up()
        try:
            self._watcher.run()
        except (CodegateError, OSError) as error:
            self.results.show_reason(str(error), error)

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
