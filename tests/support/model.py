"""A loopback server that speaks OpenAI's chat protocol and answers as a test scripts it."""

import contextlib
import json
import re
import socket
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from tests.support.loopback import LoopbackServer

CLEAN = {"findings": []}


def rulings(verdict, quote="", severity="critical", reason="That is what the code does."):
    """A scripted answer that gives the same ruling on every claim."""

    def answer(asked):
        same = {"reason": reason, "quote": quote, "verdict": verdict, "severity": severity}
        return {"rulings": [{"claim": number, **same} for number in range(1, len(asked.claims) + 1)]}

    return answer


CONFIRMED = rulings("confirmed")
UNSURE = rulings("unsure")


def confirms_until_edited(asked):
    """Confirms every claim, but for an earlier block whose first line is no longer shown."""
    shown = [line[1:] for line in asked.code.partition("\n## Claims")[0].split("\n") if line.startswith((" ", "+"))]
    answer = CONFIRMED(asked)
    for ruling, line in zip(answer["rulings"], asked.claims, strict=True):
        was = re.search(r"It was confirmed when the code read `(.*?)(?:`|\\n)", line)
        if was and not any("".join(was[1].split()) in "".join(text.split()) for text in shown):
            ruling |= {"verdict": "refuted", "quote": re.search(r"`(.*?)(?:`|\\n)", line)[1]}
    return answer


def claim(file, quote, rule="logic-error", problem="This is wrong.", fix="", severity="high", line=None, when=""):
    place = {"file": file, "line": line, "quote": quote}
    return place | {"problem": problem, "when": when, "severity": severity, "rule": rule, "fix": fix}


def findings(*claims):
    return {"findings": list(claims)}


@dataclass
class Http:
    """An answer given as a whole HTTP response."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Turn:
    """An assistant's turn with a finish reason or with tool calls, as (name, arguments) pairs."""

    content: str | None = None
    finish: str = "stop"
    calls: list = field(default_factory=list)


@dataclass
class Asked:
    body: dict
    headers: dict

    @property
    def text(self):
        return "\n".join(str(message.get("content") or "") for message in self.body["messages"])

    @property
    def may_call(self):
        return bool(self.body.get("tools")) and self.body.get("tool_choice") != "none"

    @property
    def last(self):
        return self.body["messages"][-1]["content"]

    @property
    def kind(self):
        """What is being asked, told from the reply format that the prompt gives."""
        if '{"rulings"' in self.text:
            return "verify"
        system = self.body["messages"][0]["content"]
        keys = {'"summary"': "summary", '"findings"': "review"}
        return next((kind for key, kind in keys.items() if key in system), "other")

    @property
    def claims(self):
        return re.findall(r"^Claim \d+, .*", self.body["messages"][1]["content"], re.MULTILINE)

    @property
    def code(self):
        """The first message without its line numbers, so that it reads as a diff."""
        system, text = (message["content"] for message in self.body["messages"][:2])
        if "may start with its number" in system and not re.search(r"(?m)^\d+ \+", text):
            return text
        return re.sub(r"(?m)^(\d+| +) (?=[-+ ])", "", text)


class ScriptedModel(LoopbackServer):
    """Set `review`, `verify`, `summary` or `other` to an answer, or to a function from `Asked` to an answer.

    An answer is a dict (sent as JSON text), a string, a `Turn`, an `Http`, or a function that is given the
    request handler and writes to its socket.
    """

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.requests = []
        self.connections = set()
        self.context_tokens = 32768
        self.fast = True  # It passes for vLLM. Otherwise it is a local server with one slot.
        self.timings = None  # As llama.cpp gives them.
        self.review = self.other = CLEAN
        self.verify = confirms_until_edited
        self.summary = {"summary": "A small change."}

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}/v1"

    def environment(self):
        return {"CODEGATE_PROVIDER": "openaiCompatible", "CODEGATE_BASE_URL": self.url, "CODEGATE_MODEL": "scripted"}

    def asked(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def kill(self):
        """End as a killed process does, which also breaks the connections that are open."""
        self.__exit__()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def do_GET(self):
        size = "max_model_len" if self.server.fast else "context_length"
        listed = {"data": [{"id": "scripted", size: self.server.context_tokens}]}
        self._send(Http(200, listed) if urlsplit(self.path).path == "/v1/models" else Http(404))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if urlsplit(self.path).path != "/v1/chat/completions":
            self._send(Http(404))
            return
        asked = Asked(json.loads(body), dict(self.headers))
        self.server.requests.append(asked)
        answer = getattr(self.server, asked.kind)
        if callable(answer):
            answer = answer(asked)
        if asked.kind == "review" and "\nClaim 1, " in asked.text and isinstance(answer, dict):  # With open blocks.
            ruled = self.server.verify(asked) if callable(self.server.verify) else self.server.verify
            answer = ruled | answer if isinstance(ruled, dict) and "rulings" in ruled else answer
        if callable(answer):
            self.close_connection = True
            answer(self)
        else:
            self._send(answer if isinstance(answer, Http) else _completion(asked, answer, self.server.timings))

    def _send(self, response):
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _completion(asked, answer, timings=None):
    turn = answer if isinstance(answer, Turn) else Turn(answer if isinstance(answer, str) else json.dumps(answer))
    message = {"role": "assistant", "content": turn.content}
    if turn.calls:
        message["tool_calls"] = [
            {"id": f"call{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for i, (name, arguments) in enumerate(turn.calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if turn.calls else turn.finish}
    usage = {"prompt_tokens": len(asked.text) // 4, "completion_tokens": len(turn.content or "") // 4}
    return Http(200, {"choices": [choice], "usage": usage} | ({"timings": timings} if timings else {}))
