"""A small editor, which talks to a real `codegate lsp` process."""

import itertools
import json
import os
import re
import subprocess
import threading
import time
from concurrent.futures import Future

from tests.support.repo import CODEGATE

PATIENCE = 60  # Only a failing test waits this long.
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}


class Editor:
    def __init__(self, root, *arguments, capabilities=CAPABILITIES, env=None):
        self.root = root
        self.texts, self.versions = {}, {}
        self.received = []  # Each request and notification of the server's.
        self.choice = None  # The index of the answer to a question.
        self._published, self._replies, self._ids = {}, {}, itertools.count(1)
        self._news, self._writing = threading.Condition(), threading.Lock()
        self.status = {}
        self.process = subprocess.Popen(
            [*CODEGATE, "lsp", *arguments],
            cwd=root.parent,
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.request("initialize", processId=os.getpid(), rootUri=root.as_uri(), capabilities=capabilities)
        self.notify("initialized")

    def close(self):
        """Returns the server's exit code."""
        try:
            if self.process.poll() is None:
                self.request("shutdown")
                self.notify("exit")
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdin.close()
            self.process.stdout.close()

    def uri(self, path):
        return (self.root / path).as_uri()

    def open(self, path, text=None):
        self.texts[path] = (self.root / path).read_bytes().decode() if text is None else text
        self.versions[path] = 1
        document = {"uri": self.uri(path), "languageId": "any", "version": 1, "text": self.texts[path]}
        self.notify("textDocument/didOpen", textDocument=document)
        return self.checked(path)

    def type(self, path, text, wait=True):
        """Returns the diagnostics of the new text."""
        self.texts[path] = text
        self.versions[path] += 1
        document = {"uri": self.uri(path), "version": self.versions[path]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        return self.checked(path) if wait else None

    def save(self, path, text=None, wait=True):
        """Returns the diagnostics once the review has ended."""
        if text is not None:
            self.type(path, text)
        (self.root / path).write_bytes(self.texts[path].encode())
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(path)})
        self.request("textDocument/hover", textDocument={"uri": "untitled:1"}, position={"line": 0, "character": 0})
        return self.at_rest().diagnostics(path) if wait else None

    def checked(self, path):
        self.until(lambda: self._published.get(self.uri(path), {}).get("version") == self.versions[path])
        return self.diagnostics(path)

    def at_rest(self):
        self.until(lambda: self.status.get("state") not in (None, "reviewing"))
        return self

    def diagnostics(self, path):
        return self._published.get(self.uri(path), {}).get("diagnostics", [])

    def hover(self, path, line):
        position = {"line": line, "character": 0}
        reply = self.request("textDocument/hover", textDocument={"uri": self.uri(path)}, position=position)
        return reply and reply["contents"]

    def actions(self, path, line):
        """By the first word of their titles."""
        place = dict.fromkeys(("start", "end"), {"line": line, "character": 0})  # noqa: RUF024
        document, context = {"uri": self.uri(path)}, {"diagnostics": []}
        offered = self.request("textDocument/codeAction", textDocument=document, range=place, context=context)
        return {action["title"].split()[0]: action for action in offered}

    def run(self, action, **more):
        command = action["command"]
        self.request("workspace/executeCommand", command=command["command"], arguments=[command["arguments"][0] | more])

    def sent(self, method):
        return [message["params"] for message in self.received[:] if message["method"] == method]

    def until(self, condition):
        with self._news:
            found = self._news.wait_for(condition, PATIENCE)
        assert found, "\n".join(json.dumps(message["params"]) for message in self.received[-6:])
        return found

    def request(self, method, **params):
        number = next(self._ids)
        self._replies[number] = reply = Future()
        self._write({"id": number, "method": method, "params": params or None})
        message = reply.result(PATIENCE)
        assert "error" not in message, message
        return message["result"]

    def notify(self, method, **params):
        self._write({"method": method, "params": params if method != "exit" else None})

    def apply(self, edit):
        """As an editor that counts in UTF-16 does."""
        (change,) = edit["documentChanges"]
        path = next(path for path in self.texts if self.uri(path) == change["textDocument"]["uri"])
        assert change["textDocument"]["version"] == self.versions[path]
        (replacement,) = change["edits"]
        text = self.texts[path]
        start, end = (_offset(text, replacement["range"][side]) for side in ("start", "end"))
        self.type(path, text[:start] + replacement["newText"] + text[end:], wait=False)

    def _write(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            length = int(header.removeprefix(b"Content-Length:"))
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(length))
            if "method" in message:
                self._take(message)
            else:
                self._replies.pop(message["id"]).set_result(message)

    def _take(self, message):
        method, params, result = message["method"], message["params"], None
        if method == "workspace/applyEdit":
            self.apply(params["edit"])
            result = {"applied": True}
        elif method == "window/showDocument":
            result = {"success": True}
        elif method == "window/showMessageRequest" and self.choice is not None:
            result = params["actions"][self.choice]
        with self._news:
            self.received.append(message | {"at": time.monotonic()})
            if method == "textDocument/publishDiagnostics":
                self._published[params["uri"]] = params
            elif method == "codegate/status":
                self.status = params
            self._news.notify_all()
        if "id" in message and self.process.poll() is None:
            self._write({"id": message["id"], "result": result})


def _offset(text, position):
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    start = starts[position["line"]]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le"))
