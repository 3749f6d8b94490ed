"""The editor's open documents and their projects, and keeping their diagnostics current.

Everything here runs on the event loop. The checks run on one other thread, in the order asked.
"""

import asyncio
import logging
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from codegate.core.errors import CodegateError
from codegate.core.finding import OtherEnd
from codegate.core.text import decode
from codegate.git.repository import Repository, find_repository, shown
from codegate.git.snapshot import is_plain_path
from codegate.lsp import display
from codegate.lsp.display import Lines, ReviewStatus
from codegate.lsp.placing import Placed, plain_text
from codegate.lsp.project import EditedProject, View
from codegate.report.i18n import Translator, translator
from codegate.session import Options
from codegate.syntax.languages import is_notebook

T = TypeVar("T")
STATUS = "codegate/status"
_PAUSE_SECONDS = 0.03

log = logging.getLogger(__name__)


class Document(NamedTuple):
    folder: "OpenFolder"
    path: str


class OpenFolder:
    """A project, and what the editor has been told of it."""

    def __init__(self, project: EditedProject, root: Path) -> None:
        self.project, self.root = project, root  # As the editor spells it, which may be through a link.
        self.uris: dict[str, str] = {}  # Of its open documents, by path.
        self.texts: dict[str, str] = {}  # The same, as a review would read them.
        self.views: dict[str, View] = {}
        self.outdated: set[str] = set()  # Views that an edit to another buffer may have made wrong.
        self.published: dict[str, list[types.Diagnostic]] = {}
        self.sent: dict[str, View | None] = {}  # What those were made from.
        self.status: ReviewStatus | None = None
        self.review_ended: asyncio.Event | None = None

    @property
    def t(self) -> Translator:
        return translator(self.project.results.saved.config.language)

    def uri_of(self, path: str) -> str:
        return self.uris.get(path) or from_fs_path(str(self.root / path)) or ""


class Workspace:
    def __init__(self, server: LanguageServer, options: Options) -> None:
        self._server, self._options = server, options
        self._worker = ThreadPoolExecutor(1)
        self.folders: dict[Path, OpenFolder] = {}  # By the repository's root.
        self._documents: dict[str, Document] = {}
        self._due: dict[Document, None] = {}  # The one that is being typed in comes last.
        self._timer: asyncio.TimerHandle | None = None
        self._is_updating = False
        self._tasks: set[asyncio.Task[None]] = set()

    def close(self) -> None:
        for folder in self.folders.values():
            self._worker.submit(folder.project.close).result()

    def open_folders(self) -> None:
        """Those of the workspace, and no longer those that have left it."""
        for place in self._places():
            self._folder_at(place)
        for root, folder in list(self.folders.items()):
            if not self._is_wanted(root):
                self._remove(folder)

    def opened(self, uri: str) -> None:
        name = to_fs_path(uri) if uri.startswith("file:") else None
        folder = self._folder_at(Path(name).parent) if name else None
        if name and folder:
            file, root = Path(os.path.realpath(name)), folder.project.repository.root.resolve()
            path = shown(os.fsencode(file.relative_to(root).as_posix())) if file.is_relative_to(root) else ""
            if is_plain_path(path):
                self._documents[uri] = Document(folder, path)
                self.edited(uri)

    def edited(self, uri: str) -> None:
        """A file that is open under two names, as through a link, is shown where it was last typed in."""
        if document := self._documents.get(uri):
            folder, path = document
            if (earlier := folder.uri_of(path)) != uri:
                self._send(folder, {earlier: []})
            folder.uris[path], folder.texts[path] = uri, plain_text(self.buffer(uri)[0])
            folder.sent.pop(uri, None)  # Even an edit that is undone may have moved its diagnostics.
            self._check_soon(folder, path)

    def saved(self, uri: str) -> None:
        if uri not in self._documents and uri in self._server.workspace.text_documents:
            self.opened(uri)  # Its folder may have become a repository since.
        if document := self._documents.get(uri):
            project = document.folder.project
            project.results.saves += 1
            self._worker.submit(project.start, after_a_save=True)
            self._tell_status(document.folder)

    def closed(self, uri: str) -> None:
        document = self._documents.pop(uri, None)
        if document and document.folder.uris[document.path] == uri:
            folder, path = document
            for by_path in (folder.uris, folder.texts, folder.views):
                by_path.pop(path, None)
            self._check_soon(folder, path)
            for other in [other for other, same in self._documents.items() if same == document]:
                self.edited(other)

    def document(self, uri: str) -> Document | None:
        return self._documents.get(uri)

    def buffer(self, uri: str) -> tuple[str, int | None]:
        document = self._server.workspace.get_text_document(uri)
        return document.source, document.version

    async def view(self, document: Document) -> View | None:
        """Of the text that the editor has now. None if it was edited or closed meanwhile."""
        folder, path = document
        texts = dict(folder.texts)
        view = folder.views.get(path)
        is_current = view and view.saved is folder.project.results.saved and path not in folder.outdated
        if path in folder.uris and not (view and is_current and view.text == texts[path]):
            folder.outdated.discard(path)
            view = await self.on_worker(lambda: folder.project.view(path, texts))
            if path not in folder.uris or view.text != folder.texts[path]:
                return None
            folder.views[path] = view
        return view

    async def on_worker(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    def diagnostic(self, folder: OpenFolder, placed: Placed, lines: Lines) -> types.Diagnostic:
        def locate(end: OtherEnd) -> types.Location:
            there = self._lines(folder, end.path)
            return types.Location(folder.uri_of(end.path), there.range(there.nearest(end), there.nearest(end)))

        return display.diagnostic(placed, lines, locate, folder.t, folder.project.results.saved.review)

    def _check_soon(self, folder: OpenFolder, path: str) -> None:
        """The other unsaved buffers too, since a reference in one may lead to this one."""
        others = {other for other, view in folder.views.items() if other != path and not view.is_saved}
        folder.outdated |= others
        self._due.pop(Document(folder, path), None)
        self._due |= dict.fromkeys(Document(folder, one) for one in (*others, path))
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, lambda: self._start(self._update()))

    def _places(self) -> list[Path]:
        workspace = self._server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or filter(None, [workspace.root_uri])
        return [Path(name) for uri in uris if uri.startswith("file:") and (name := to_fs_path(uri))]

    def _is_wanted(self, root: Path) -> bool:
        """The editor's trust covers the workspace, and not a file that a jump to a definition has opened."""
        places, root = [place.resolve() for place in self._places()], root.resolve()
        return not places or any(place.is_relative_to(root) or root.is_relative_to(place) for place in places)

    def _folder_at(self, place: Path) -> OpenFolder | None:
        place = next(folder for folder in (place, *place.parents) if folder.is_dir() or folder == folder.parent)
        try:
            repository = find_repository(place)
        except CodegateError:  # Such as a commit's message, which is in the git directory.
            log.debug("no repository at %s", place, exc_info=True)
            return None
        if repository is None or not self._is_wanted(repository.root):
            return None
        return self.folders.get(repository.root) or self._add_folder(repository, place)

    def _add_folder(self, repository: Repository, place: Path) -> OpenFolder:
        loop, root = asyncio.get_running_loop(), repository.root

        def changed() -> None:
            with suppress(RuntimeError):  # The server is ending.
                loop.call_soon_threadsafe(self._reviewed, folder)

        spelled = next((folder for folder in (place, *place.parents) if folder.resolve() == root.resolve()), root)
        folder = self.folders[root] = OpenFolder(EditedProject(repository, self._options, changed), spelled)
        self._worker.submit(folder.project.start)
        self._tell_status(folder)
        return folder

    def _remove(self, folder: OpenFolder) -> None:
        del self.folders[folder.project.repository.root]
        self._documents = {uri: one for uri, one in self._documents.items() if one.folder is not folder}
        folder.uris.clear()
        self._send(folder, {uri: [] for uri in folder.published})
        self._end_progress(folder)
        self._worker.submit(folder.project.close)

    def _reviewed(self, folder: OpenFolder) -> None:
        self._due = {Document(folder, path): None for path in folder.uris} | self._due
        if folder.uris:
            self._start(self._update())
        else:
            self._publish(folder)

    async def _update(self) -> None:
        if self._is_updating:
            return
        self._is_updating = True
        try:
            while self._due:
                document, _ = self._due.popitem()
                before, view = document.folder.views.get(document.path), await self.view(document)
                was_typed_in = view and not (before and before.text == view.text)
                if was_typed_in or not any(other.folder is document.folder for other in self._due):
                    self._publish(document.folder)
        finally:
            self._is_updating = False

    def _publish(self, folder: OpenFolder) -> None:
        if folder not in self.folders.values():
            return
        saved, t = folder.project.results.saved, folder.t
        by_uri: dict[str, list[types.Diagnostic]] = {uri: [] for uri in folder.published}
        for path in {*folder.uris, *(path for path, file in saved.files.items() if file.findings)}:
            lines, view = self._lines(folder, path), folder.views.get(path)
            findings = view.findings if view else saved.files[path].findings if path in saved.files else []
            found = [self.diagnostic(folder, one, lines) for one in findings]
            if view:
                found += display.omissions(view, lines, t)
                found += [display.fault_diagnostic(view.fault, view.fault.line, lines)] if view.fault else []
            by_uri.setdefault(folder.uri_of(path), []).extend(found)
        for finding in saved.only_staged:
            note = display.staged_note(finding, self._lines(folder, finding.path), t)
            by_uri.setdefault(folder.uri_of(finding.path), []).append(note)
        if saved.fault:
            file, line = display.place_of_fault(saved.fault, folder.root)
            path = file.relative_to(folder.root).as_posix() if file.is_relative_to(folder.root) else str(file)
            view = folder.views.get(path)
            if not (view and (view.fault or view.text != _saved_text(file))):
                lines = Lines(_saved_text(file), self._server.workspace.position_codec)
                by_uri.setdefault(folder.uri_of(path), []).append(display.fault_diagnostic(saved.fault, line, lines))
        for path, uri in folder.uris.items():  # The editor moves those that it has, until its text has been checked.
            if path not in folder.views or folder.views[path].text != folder.texts[path]:
                by_uri.pop(uri, None)
        self._send(folder, by_uri)
        self._tell_status(folder)

    def _send(self, folder: OpenFolder, by_uri: dict[str, list[types.Diagnostic]]) -> None:
        for uri, diagnostics in by_uri.items():
            document = self._documents.get(uri)
            view = folder.views.get(document.path) if document else None
            # An editor moves diagnostics as it is typed in, so the same ones are sent again for each new text.
            if diagnostics != folder.published.get(uri, []) or (view and view is not folder.sent.get(uri)):
                version = self.buffer(uri)[1] if document else None
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, diagnostics, version)
                )
            folder.published[uri], folder.sent[uri] = diagnostics, view
            if not (diagnostics or view):
                del folder.published[uri], folder.sent[uri]

    def _tell_status(self, folder: OpenFolder) -> None:
        results, views = folder.project.results, folder.views
        saved = results.saved
        shown_findings = {path: file.findings for path, file in saved.files.items()} | {
            path: view.findings for path, view in views.items()
        }
        status = display.status(
            saved,
            folder.t,
            is_behind=saved.saves < results.saves or any(view.saved is not saved for view in views.values()),
            views=views.values(),
            blocking=sum(one.finding.blocking for findings in shown_findings.values() for one in findings),
        )
        if status == folder.status:
            return
        folder.status = status
        self._server.protocol.notify(STATUS, {"root": from_fs_path(str(folder.root)), **status._asdict()})
        window = self._server.client_capabilities.window
        if status.state == "reviewing" and not folder.review_ended and window and window.work_done_progress:
            folder.review_ended = asyncio.Event()
            self._start(self._show_progress(folder, folder.review_ended))
        elif status.state != "reviewing":
            self._end_progress(folder)

    def _end_progress(self, folder: OpenFolder) -> None:
        if folder.review_ended:
            folder.review_ended.set()
        folder.review_ended = None

    async def _show_progress(self, folder: OpenFolder, ended: asyncio.Event) -> None:
        progress, token = self._server.work_done_progress, os.urandom(8).hex()
        with suppress(JsonRpcException):
            await progress.create_async(token)
            progress.begin(token, types.WorkDoneProgressBegin(title=display.SOURCE, message=folder.t("reviewing")))
            await ended.wait()
            progress.end(token, types.WorkDoneProgressEnd(message=folder.status and folder.status.label))

    def _lines(self, folder: OpenFolder, path: str) -> Lines:
        known = folder.views.get(path) or folder.project.results.saved.files.get(path)
        is_code_only = is_notebook(path) and path not in folder.views
        return Lines(known.text if known and not is_code_only else "", self._server.workspace.position_codec)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.get_running_loop().create_task(work)
        self._tasks.add(task)  # The loop itself does not keep it alive.
        task.add_done_callback(self._tasks.discard)


def _saved_text(file: Path) -> str:
    with suppress(OSError):
        return plain_text(decode(file.read_bytes()))
    return ""
