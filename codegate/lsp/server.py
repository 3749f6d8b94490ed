"""The protocol's messages, on pygls."""

import logging
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from codegate import __version__
from codegate.config.names import DISMISSALS_FILE
from codegate.core.errors import CodegateError
from codegate.core.text import one_line
from codegate.lsp import actions, display
from codegate.lsp.display import Lines
from codegate.lsp.placing import Placed
from codegate.lsp.project import View
from codegate.lsp.workspace import Document, OpenFolder, Workspace
from codegate.report.browser import open_in_browser
from codegate.report.i18n import Translator
from codegate.session import Options

Argument = dict[str, Any]  # Of a command: the document's `uri` and `version`, the finding's `id`, and any `reason`.


def serve(options: Options) -> None:
    """On stdin and stdout, until the editor ends it."""
    # Whole texts, because pygls applies an edit to the wrong line after a form feed or U+2028.
    server = LanguageServer("codegate", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
    logging.getLogger("pygls").setLevel(logging.ERROR)  # It warns of each request that is cancelled too late.
    workspace = Workspace(server, options)
    _follow_documents(server, workspace)
    _offer(server, _Requests(server, workspace))

    def end(*_: object) -> None:
        workspace.close()  # A review under way has copies of files to remove.
        os._exit(0)  # pygls would wait for its reader of stdin.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
    try:
        server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))  # pygls closes it.
    finally:
        workspace.close()


def _follow_documents(server: LanguageServer, workspace: Workspace) -> None:
    server.feature(types.INITIALIZED)(lambda _: workspace.open_folders())
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda _: workspace.open_folders())
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(lambda params: workspace.opened(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lambda params: workspace.edited(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lambda params: workspace.closed(params.text_document.uri))
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: workspace.saved(params.text_document.uri))


def _offer(server: LanguageServer, requests: "_Requests") -> None:
    """pygls sets attributes on a handler, which a method does not take."""

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return await requests.hover(params)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await requests.code_actions(params)

    def add_command(name: str) -> None:
        @server.command(name)
        async def command(*arguments: Argument) -> None:
            await requests.carry_out(name, arguments[0] if arguments else {})

    for name in (actions.APPLY, actions.IGNORE, actions.DISMISS, actions.REPORT):
        add_command(name)


class _Requests:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self._server, self._workspace = server, workspace

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        line = params.position.line + 1
        document, _, findings = await self._findings(params.text_document.uri, line, line)
        if not (document and findings):
            return None
        text = "\n\n".join(display.hover(one, document.folder.t) for one in findings)
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, offered = params.text_document.uri, {}
        document, view, findings = await self._findings(uri, params.range.start.line + 1, params.range.end.line + 1)
        if not (document and view):
            return []
        lines = Lines(view.text, self._server.workspace.position_codec)
        reviewed = {one.finding.id for file in view.saved.files.values() for one in file.findings}
        for placed in findings:
            argument = {"uri": uri, "version": self._workspace.buffer(uri)[1], "id": placed.finding.id}
            diagnostics = [self._workspace.diagnostic(document.folder, placed, lines)]
            for name, title in actions.offers(
                placed, view.text, document.folder.t, is_in_report=argument["id"] in reviewed
            ):
                action = types.CodeAction(title, types.CodeActionKind.QuickFix, diagnostics)
                # VS Code does not check the version of an action's own edit, so the edit is made by a command.
                if name in (actions.APPLY, actions.IGNORE) and not self._takes_edits:
                    action.edit = self._edit(name, uri, placed)
                else:
                    action.command = types.Command(title, name, arguments=[argument])
                if action.edit or action.command:
                    offered[name if name == actions.REPORT else f"{name} {argument['id']}"] = action
        return list(offered.values())

    async def carry_out(self, command: str, argument: Argument) -> None:
        try:
            if command == actions.REPORT:
                await self._open_report(argument)
                return
            uri = str(argument.get("uri"))
            document, view, findings = await self._findings(uri, 0, 2**31)
            placed = next((one for one in findings if one.finding.id == argument.get("id")), None)
            if document is None:
                return
            is_outdated = command != actions.DISMISS and argument.get("version") != self._workspace.buffer(uri)[1]
            if not (view and placed) or is_outdated:
                self._say(document.folder.t("The text has changed since this was offered, so nothing was done."))
            elif command == actions.DISMISS:
                await self._dismiss(document.folder, view, placed, argument.get("reason"))
            elif edit := self._edit(command, uri, placed):
                await self._server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "codegate"))
            else:
                self._say(document.folder.t("A comment cannot stand above this line. Dismiss the finding instead."))
        except (CodegateError, OSError) as error:
            self._say(str(error), types.MessageType.Error)

    async def _findings(self, uri: str, line: int, end_line: int) -> tuple[Document | None, View | None, list[Placed]]:
        document = self._workspace.document(uri)
        view = await self._workspace.view(document) if document else None
        findings = view.findings if view else []
        return (
            document,
            view,
            [one for one in findings if one.finding.line <= end_line and line <= one.finding.end_line],
        )

    @property
    def _takes_edits(self) -> bool:
        capabilities = self._server.client_capabilities.workspace
        return bool(capabilities and capabilities.apply_edit)

    def _edit(self, command: str, uri: str, placed: Placed) -> types.WorkspaceEdit | None:
        buffer, version = self._workspace.buffer(uri)
        edit = actions.edit_for(command, placed.finding, buffer, self._server.workspace.position_codec)
        document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [edit])]) if edit else None

    async def _dismiss(self, folder: OpenFolder, view: View, placed: Placed, given: object) -> None:
        t, project, finding = folder.t, folder.project, placed.finding
        reason = given.strip() if isinstance(given, str) and given.strip(" .") else await self._ask_for_reason(t)
        if reason == actions.another_reason(t):
            await self._workspace.on_worker(lambda: project.remember(view, finding.id))
            self._say(
                t("Run `{command}` to dismiss it.", command=f'{project.program} dismiss {finding.id} --reason "..."')
            )
        elif reason:
            await self._workspace.on_worker(lambda: project.dismiss(view, finding.id, reason))
            self._say(t("Dismissed. Stage {file}, so that it goes with your commit.", file=DISMISSALS_FILE))

    async def _ask_for_reason(self, t: Translator) -> str | None:
        choices = list(map(types.MessageActionItem, [*actions.usual_reasons(t), actions.another_reason(t)]))
        question = types.ShowMessageRequestParams(
            types.MessageType.Info, t("Why can the team live with this?"), choices
        )
        try:
            chosen = await self._server.window_show_message_request_async(question)
        except JsonRpcException:  # Helix cannot ask at all.
            return actions.another_reason(t)
        return chosen.title if chosen else None

    async def _open_report(self, argument: Argument) -> None:
        document = self._workspace.document(str(argument.get("uri")))
        folder = document.folder if document else next(iter(self._workspace.folders.values()), None)
        if folder is None or folder.project.results.saved.review is None:
            return
        path = await self._workspace.on_worker(folder.project.write_report)
        window = self._server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            with suppress(JsonRpcException):
                params = types.ShowDocumentParams(path.as_uri(), external=True)
                if (await self._server.window_show_document_async(params)).success:
                    return
        if not open_in_browser(path):
            self._say(folder.t("Report: {path}", path=str(path)))

    def _say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, one_line(f"codegate: {message}")))
