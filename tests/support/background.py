"""A repository with every hook installed, a model that answers when it is told to, and killing things around them."""

import json
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from codegate.core.system import is_locked
from codegate.store.places import user_store
from tests.support.model import ScriptedModel
from tests.support.reviewing import BUGGY, finds_the_bug


def until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return result


class HeldAnswers:
    """A scripted answer that is kept back until `release`."""

    def __init__(self, answer=finds_the_bug):
        self._answer, self._open, self.asked = answer, threading.Event(), threading.Event()

    def __call__(self, asked):
        self.asked.set()
        self._open.wait(120)
        return self._answer(asked)

    def release(self):
        self._open.set()


def install(repo, **config):
    repo.commit({"base.py": "base = 1\n", ".codegate.json": json.dumps(config)})
    result = repo.codegate("init", "--no-model")
    assert result.returncode == 0, result.stderr
    return repo


def commit(repo, message, *flags, **env):
    """What a real `git commit` says, once it is seen to be allowed."""
    result = repo.run("git", "commit", "-m", message, *flags, env=env)
    assert result.returncode == 0, result.stderr
    return result.stderr


def add_remote(repo, name):
    repo.git("init", "-q", "--bare", repo.root.with_name(name))
    repo.git("remote", "add", name, repo.root.with_name(name))
    repo.git("push", "-q", "--no-verify", "-u", name, "main")


def push(repo, *words, env=None):
    result = repo.run("git", "push", *words, env=env)
    return result.returncode, result.stdout + result.stderr


def someone_waits():
    """Whether a person's review has told a server's runner what it wants."""
    with suppress(OSError):
        return any(b'"priority":2' in note.read_bytes() for note in user_store().glob("turns/*/*.json"))
    return False


def listed(repo):
    result = repo.codegate("status", "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["commits"]


def states(repo):
    return {row["subject"]: row["state"] for row in listed(repo)}


def held_locks(*folders):
    return [lock for folder in (user_store(), *folders) for lock in folder.rglob("*.lock") if is_locked(lock)]


def processes(word=b"codegate"):
    """The ids of the processes that were started under this test's home folder. Linux only."""
    home, found = b"HOME=%b" % os.fsencode(os.environ["HOME"]), []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if word in (folder / "cmdline").read_bytes() and home in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    return [pid for pid in found if pid != os.getpid()]


def workers():
    return processes(b"codegate.background")


def at_rest():
    """Wait until no hook, and nothing that one has started, is running."""
    until(lambda: not processes(b"codegate") and not processes(b".git/hooks") and not processes(b"codegate"))


def kill_at_random(repo, times, seed, answer_seconds=0.6):
    """Each round stages and commits a file with a bug, and kills the worker, the server or the terminal.

    A commit may count as reviewed only with its bug found, which nothing but the model's answer can bring about.
    """
    chance, kills, made = random.Random(seed), Counter(), set()

    def answer(asked):
        time.sleep(answer_seconds)
        return finds_the_bug(asked, path=next(name for name in names if name in asked.code))

    def serve(port=0):
        server = ScriptedModel(port).__enter__()
        server.review = answer
        return server

    names, server = [], serve()
    os.environ.update(server.environment())
    install(repo)
    base = repo.git("rev-parse", "HEAD")
    try:
        while kills.total() < times:
            names.insert(0, f"file{len(names)}_.py")
            blocks = chance.choice(["never", "always"])
            # With `critical`, a model that may block is waited for, and its finding does not refuse the commit.
            repo.write({names[0]: BUGGY, ".codegate.local.yaml": f"gate: {{modelBlocks: {blocks}, blockOn: critical}}"})
            script = f"git add {names[0]} && sleep {chance.uniform(0, 1):.2f} && git commit -qm {names[0]}; sleep 5"
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(["sh", "-c", script], cwd=repo.root, start_new_session=True, **quiet) as terminal:
                time.sleep(chance.uniform(0.05, 2.2))
                victim = chance.choice(["worker", "server", "terminal"])
                if victim == "worker":
                    hit = [pid for pid in workers() if _signalled(os.kill, pid, signal.SIGKILL)]
                elif victim == "server":
                    hit, port = True, server.server_port
                    server.kill()
                else:
                    hit = _signalled(os.killpg, terminal.pid, chance.choice([signal.SIGHUP, signal.SIGKILL]))
                kills[victim] += bool(hit)
                until(
                    lambda: not processes(b"git\0commit") and (terminal.poll() is not None or processes(b"sleep\x005"))
                )
                _signalled(os.killpg, terminal.pid, signal.SIGKILL)
            at_rest()
            if victim == "server":
                server = serve(port)
            for lock in (repo.root / ".git").glob("**/*.lock"):  # Git's own, if it was git that was killed.
                if lock.parent.name != "codegate":
                    assert victim == "terminal", lock
                    lock.unlink()
            repo.git("-c", f"core.hooksPath={os.devnull}", "reset", "-q")
            made = set(repo.git("rev-list", f"{base}..HEAD").split())
            _check(repo, made)
        assert repo.codegate("review", "--pending").returncode == 0
        assert {row["state"] for row in _check(repo, made)} <= {"reviewed"}
    finally:
        server.kill()
    return {**kills, "commits": len(made)}


def _check(repo, made):
    rows = listed(repo)
    assert {row["commit"] for row in rows} == made
    for row in rows:
        assert row["state"] in ("reviewed", "unreviewed"), row
        assert row["state"] != "reviewed" or [one["path"] for one in row["findings"]] == [row["subject"]], row
    assert held_locks(repo.root / ".git/codegate") == []
    assert not list((repo.root / ".git/codegate").glob("*-damaged-*"))
    return rows


def _signalled(send, pid, number):
    with suppress(ProcessLookupError):
        send(pid, number)
        return True
    return False
