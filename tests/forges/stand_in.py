"""What the loopback GitHub and GitLab share: one pull request in a real repository, and its comments.

They and tests/forges/gitea.py give tests the same few actions, as people take them on a forge's pages.
The accounts are named for their roles: author and maintainer may write, and reader may only read.
"""

import itertools
import json
import re
import secrets
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback import LoopbackServer

NUMBER = 7
PAGE = 3  # A server may give fewer than were asked for, and so every list here needs paging.
WRITERS = ("author", "maintainer")
_ids = itertools.count(2**33)


@dataclass
class Note:
    author: str
    body: str
    editor: str | None = None
    id: int = field(default_factory=lambda: next(_ids))


@dataclass
class Discussion:
    notes: list
    path: str | None = None
    line: int | None = None  # The last one. Negative on the old side.
    first_line: int | None = None
    resolved: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(20))

    @property
    def body(self):
        return self.notes[0].body


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.response = status, {"message": message}, headers or {}


class GraphRefusal(Refusal):
    """GitHub's GraphQL refuses with the status 200."""

    def __init__(self, error, headers=None):
        self.response = 200, {"errors": [error]}, headers or {}


class StandIn(LoopbackServer):
    daemon_threads = True
    can_resolve = True
    account = "bot"

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.token = upstream, secrets.token_hex(16)
        self.discussions, self.calls = [], []
        self.reviews = 0
        self.read_only = False
        self.broken_rules = []  # Requests that the real forge would not take. No test may leave any.
        self.interfere = lambda method, path, body: None  # May raise a Refusal.
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.origin = upstream.root.as_uri()

    def push(self, files):
        self.head = self.upstream.commit(files)
        self.upstream.git("update-ref", self.head_ref, self.head)

    def threads(self):
        return [one for one in self.discussions if one.path]

    def conversation(self):
        return [one.notes[0] for one in self.discussions if not one.path]

    def reply(self, user, thread, text):
        thread.notes.append(Note(user, text))
        return thread.notes[-1]

    def say(self, user, text):
        self.discussions.append(Discussion([Note(user, text)]))
        return self.discussions[-1].notes[0]

    def submit_review(self, user, text):
        """On GitLab a review's summary is one more note."""
        return self.say(user, text)

    def start_thread(self, user, path, line, text):
        self.discussions.append(Discussion([Note(user, text)], path, line))

    def edit(self, user, note, text):
        note.body, note.editor = text, user

    def writes(self):
        return [(method, path) for method, path in self.calls if method != "GET" and not path.endswith("graphql")]

    def base(self):
        return self.upstream.git("merge-base", "main", self.head)

    def patches(self):
        """By each file's new path: its old path and its hunks, as git prints them."""
        found = {}
        for part in self.upstream.git("diff", "-M", f"main...{self.head}").split("diff --git ")[1:]:
            old, new = re.match(r"a/(.+) b/(.+)", part).groups()
            found[new] = old, part[part.index("\n@@") + 1 :] if "\n@@" in part else ""
        return found

    def note(self, number):
        found = [note for one in self.discussions for note in one.notes if note.id == int(number)]
        if not found:
            raise Refusal(404, "Not Found")
        return found[0]

    def require(self, holds, status, rule):
        if not holds:
            self.broken_rules.append(rule)
            raise Refusal(status, rule)


def hunks(patch):
    """Each hunk as (old, new) line numbers, with None for a side that lacks the line."""
    found = []
    for text in patch.splitlines():
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            old, new = itertools.count(int(header[1])), itertools.count(int(header[2]))
            found.append([])
        elif not text.startswith("\\"):
            found[-1].append((None if text[:1] == "+" else next(old), None if text[:1] == "-" else next(new)))
    return found


def page_of(items, query):
    """The page's items, and the next page's number if there is one."""
    number = int(query.get("page", 1))
    return items[(number - 1) * PAGE : number * PAGE], number + 1 if number * PAGE < len(items) else None


def connection(items):
    """A GraphQL field that pages through the items."""

    def resolve(_, first, after=None, **__):
        assert 1 <= first <= 100
        start = int(after or 0)
        info = {"hasNextPage": start + PAGE < len(items), "endCursor": str(start + PAGE)}
        return {"nodes": items[start : start + PAGE], "pageInfo": info}

    return resolve


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self):
        forge, url = self.server, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(sent) if sent else None
        forge.calls.append((self.command, url.path))
        try:
            forge.require(not sent or self.headers["Content-Type"] == "application/json", 415, "not JSON")
            if self.headers["Authorization"] != f"Bearer {forge.token}":
                raise Refusal(401, "Bad credentials")
            forge.interfere(self.command, url.path, body)
            status, answer, headers = forge.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        except Refusal as refusal:
            status, answer, headers = refusal.response
        data = b"" if status == 204 else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer
