"""What the watcher's rounds have found in the saved files, for an editor to show."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from codegate.background.findings import standing_beside
from codegate.config.schema import Config
from codegate.core.change import Change
from codegate.core.errors import CodegateError, ConfigError
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.git.repository import Repository
from codegate.git.snapshot import read_source
from codegate.lsp.placing import Placed, moved, placed_in, plain_text
from codegate.review.gate.verdict import with_gap
from codegate.session import Session
from codegate.store.database import StoreError
from codegate.syntax.languages import is_notebook


class SavedFile(Struct, frozen=True):
    text: str  # That the findings' lines count in.
    findings: list[Placed] = []

    def as_in(self, text: str) -> "SavedFile":
        """With the lines that an editor would count in that text."""
        text = plain_text(text)
        return SavedFile(text, moved(self.findings, self.text, text))


class Saved(Struct, kw_only=True, frozen=True):
    review: Review | None = None
    files: dict[str, SavedFile] = {}
    only_staged: list[Finding] = []  # The commit would still have them.
    config: Config = Config()
    fault: ConfigError | None = None
    saves: int = 0  # How many the editor had made when the round began.


class EditorResults:
    """The watcher's thread replaces `saved` as a whole, and then calls `changed`. `began` is for each round."""

    def __init__(self, session: Session, changed: Callable[[], None], began: Callable[[], None]) -> None:
        self.saved, self.saves = Saved(), 0
        self._root, self._changed, self._began = session.root, changed, began
        self._round = Saved()  # Its files hold the findings of earlier commits.
        self._store = session.findings
        self._store_written, self._open = self._store.written(), set[tuple[str, bool]]()

    def configure(self, config: Config) -> None:
        self._round = Saved(config=config, saves=self.saves)
        self._open = self._open_now()
        self._began()

    def is_outdated(self) -> bool:
        """A hook, the worker or a command may have opened or closed a finding."""
        before, self._store_written = self._store_written, self._store.written()
        return before != self._store_written and self._open != self._open_now()

    def begin(self, session: Session, change: Change) -> None:
        files = {file.path: SavedFile(file.new_text, []) for file in change.files}
        for finding in standing_beside(session, change):
            file = files.setdefault(finding.path, SavedFile(change.snapshot.read(finding.path) or "", []))
            file.findings.append(Placed(finding, is_committed=True))
        self._round = replace(self._round, files=files)

    def show(self, review: Review) -> None:
        """What a model said of a file stays until one has read the file again."""
        found: dict[str, dict[str, Placed]] = {path: {} for path in self._round.files}
        for one in placed_in(review):
            found.setdefault(one.finding.path, {})[one.finding.id] = one
        ended = {finding.id for finding in (*review.resolved, *(one.finding for one in review.silenced))}
        unread = {file.path for file in review.files if review.running or file.status == "unreviewed"}
        files = {}
        for path, by_id in found.items():
            now, before = self._round.files.get(path, SavedFile("")), self.saved.files.get(path)
            kept = now.findings
            if before and path in unread and not is_notebook(path):
                remarks = [one for one in before.findings if one.finding.source == "model" and not one.is_committed]
                kept = kept + moved(remarks, before.text, now.text)
            for one in (one for one in kept if one.finding.id not in ended):
                # Until its ruling is in, a running review lists a block as not confirmed.
                if one.finding.id not in by_id or (review.running and not one.is_committed):
                    by_id[one.finding.id] = one
            files[path] = SavedFile(now.text, list(by_id.values())).as_in(now.text)
        self._set(replace(self._round, review=review, files=files, only_staged=self.saved.only_staged))

    def show_staged(self, findings: Sequence[Finding]) -> None:
        if findings != self.saved.only_staged:
            self._set(replace(self.saved, only_staged=list(findings)))

    def show_reason(self, reason: str, error: Exception | None) -> Review:
        review = replace(with_gap(None, reason), language=self.saved.config.language)
        self._began()
        fault = error if isinstance(error, ConfigError) else None
        files = {}
        for path, file in self.saved.files.items():  # Their findings stay for as long as their code does.
            with suppress(OSError, CodegateError):
                if file.findings and not is_notebook(path):
                    now = file.as_in(read_source(path, (self._root / path).read_bytes())[0])
                    files[path] = replace(now, findings=[one for one in now.findings if not one.is_edited])
        fault = fault and fault.with_traceback(None)
        self._set(replace(self.saved, review=review, files=files, only_staged=[], fault=fault, saves=self.saves))
        return review

    def refresh_page(self) -> None:
        """Its page is written only when the user asks for it."""

    def reviewed(self, repository: Repository, review: Review) -> None:
        """`show` has had it."""

    def troubled(self, repository: Repository, problem: str) -> None:
        self.show_reason(problem, None)

    def _open_now(self) -> set[tuple[str, bool]]:
        with suppress(StoreError):  # A review says so.
            return {(record.finding.id, record.confirmed) for record in self._store.opened_before(math.inf)}
        return set()

    def _set(self, saved: Saved) -> None:
        self.saved = saved
        self._changed()
