"""A loopback proxy that records what passes between codegate and a real model server."""

import contextlib
import dataclasses
import json
import math
from http.server import BaseHTTPRequestHandler

import httpx

from scripts.model_servers import llama_server, ollama
from tests.support.loopback import LoopbackServer

__all__ = ["Recorder", "llama_server", "ollama"]


@dataclasses.dataclass
class Exchange:
    path: str
    request: dict
    status: int
    response: bytes

    @property
    def parts(self):
        """The response's JSON objects, whether it came whole, as NDJSON or as server-sent events."""
        lines = [line.removeprefix(b"data:").strip() for line in self.response.split(b"\n")]
        return [json.loads(line) for line in lines if line.startswith(b"{")]


class Recorder(LoopbackServer):
    """`with Recorder(server) as recorder:` then aim codegate at `recorder.environment()`."""

    daemon_threads = True

    def __init__(self, upstream, most_chats=math.inf):
        """Chats beyond `most_chats` are refused and counted, since a tiny model can ramble for minutes."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream
        self.exchanges = []
        self.most_chats, self.refused = most_chats, 0

    def environment(self):
        return dataclasses.replace(self.upstream, origin=f"http://127.0.0.1:{self.server_port}").environment()

    def chats(self):
        return [exchange for exchange in self.exchanges if exchange.request.get("messages")]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if json.loads(body or "{}").get("messages") and len(self.server.chats()) >= self.server.most_chats:
            self.server.refused += 1
            self.send_error(402)
            return
        url = self.server.upstream.origin + self.path
        with contextlib.suppress(ConnectionError, httpx.TransportError):
            headers = {"Content-Type": "application/json"}
            reply = httpx.request(self.command, url, content=body, headers=headers, timeout=300, trust_env=False)
            self.server.exchanges.append(
                Exchange(self.path, json.loads(body or "{}"), reply.status_code, reply.content)
            )
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers.get("Content-Type", "text/plain"))
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST
