"""A repository with a staged bug, and the things that can go wrong around its commit."""

import json
import os
import random
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import count

from codegate.config.names import DISMISSALS_FILE
from codegate.review.gate.dismissals import parse_dismissals
from tests.support.fake_secrets import stripe_key
from tests.support.model import Http
from tests.support.repo import CODEGATE, Repo
from tests.support.reviewing import BUGGY, GOOD, finds_the_bug, judges_well, review

_OK = b"HTTP/1.1 200 OK\r\n"
_CONFIG = {"providerOptions": {"openaiCompatible": {"request": {"retries": 1, "backoffMs": 0}}}}


def drop(handler):
    handler.connection.close()


def cut_short(handler):
    """With no length given, only the broken JSON shows that the connection dropped."""
    handler.wfile.write(_OK + b'\r\n{"choices": [{"message": {"content": "{\\"findings\\": []}"')


def stall(handler):
    handler.rfile.read(1)


def drip(handler):
    handler.wfile.write(_OK + b"\r\n")
    while True:
        handler.wfile.write(b" ")
        time.sleep(0.02)


def endless(handler):
    handler.wfile.write(_OK + b"\r\n")
    while True:
        handler.wfile.write(b"x" * 2**16)


def login_page(handler):
    handler._send(Http(200, "<html>Sign in</html>"))


SERVER_FAULTS = (drop, cut_short, stall, drip, endless, login_page)


class Rig:
    """The model blocks `a.py`. `key.py` holds a secret that the team has dismissed."""

    def __init__(self, folder, model):
        self.model, self.repo = model, Repo.create(folder)
        self.store = self.repo.root / ".git/codegate"
        self.mend_server()
        self.head = self.repo.commit({"a.py": GOOD, ".codegate.json": json.dumps(_CONFIG)})
        self.repo.stage({"key.py": f'KEY = "{stripe_key()}"\n'})
        (self.dismissed,) = (finding.id for finding in review(self.repo, no_model=True).findings)
        assert self.repo.codegate("dismiss", self.dismissed, "--reason", "made up").returncode == 0
        self.repo.stage({"a.py": BUGGY})
        hook = self.repo.root / ".git/hooks/pre-commit"
        hook.write_text(f"#!/bin/sh\nexec {shlex.join(CODEGATE)} hook\n")
        hook.chmod(0o755)

    def mend_server(self):
        self.model.review, self.model.verify = finds_the_bug, judges_well

    def stage_anew(self, number):
        """The same bug in code that no cache has seen."""
        self.repo.stage({"a.py": BUGGY.replace("last", f"last{number}")})

    def hook(self, *wrapper, **env):
        """The review that the hook prints, once its exit code is seen to agree."""
        result = self.repo.run(*wrapper, *CODEGATE, "hook", env={"CODEGATE_FORMAT": "json", **env})
        assert result.stdout, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        printed = json.loads(result.stdout)
        assert result.returncode == (printed["verdict"] == "block")
        return printed

    def still_blocks(self, *wrapper, **env):
        """For the bug alone, which shows that the dismissal holds too."""
        printed = self.hook(*wrapper, **env)
        assert [(f["path"], f["blocking"]) for f in printed["findings"]] == [("a.py", True)], printed
        return printed

    def outcome(self):
        """What the next commit meets: the verdict, what blocks it, and any complaint about the store or the report."""
        printed = self.hook()
        return printed["verdict"], [f["path"] for f in printed["findings"] if f["blocking"]], printed["notices"]

    def recovers(self):
        """One run may go on clearing up. By the next, the cache and the history work again."""
        assert review(self.repo).verdict == "block"
        again = review(self.repo, report=True)
        assert (again.verdict, again.usage.requests, again.notices) == ("block", 0, []), again.notices

    def is_sound(self):
        self.repo.git("fsck", "--strict")
        assert self.repo.git("rev-parse", "HEAD") == self.head
        assert self.repo.git("status", "--porcelain").split("\n") == ["M  a.py", "A  key.py", "?? .codegate/"]
        assert not git_locks(self.repo)
        assert self.dismissed in dismissed_ids(self.repo)


def git_locks(repo):
    """codegate's own lock files stay in place, since the system releases them with the process."""
    return [path for path in (repo.root / ".git").rglob("*.lock") if path.parent.name != "codegate"]


def dismissed_ids(repo):
    return {entry.id for entry in parse_dismissals((repo.root / DISMISSALS_FILE).read_text())}


def _signalled(repo, command, after, number):
    """The exit code of a command whose process is sent a signal, if it lasts that long."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=repo.root, start_new_session=True, **quiet) as process:
        try:
            return process.wait(after)
        except subprocess.TimeoutExpired:
            process.send_signal(number)
            return process.wait(30)


def _seconds(function, *arguments):
    start = time.monotonic()
    function(*arguments)
    return time.monotonic() - start


def kill_hooks(rig, times, seed):
    """Goes on until that many signals have arrived in time."""
    chance, endings = random.Random(seed), Counter()
    whole = _seconds(rig.still_blocks)
    for number in count():
        if endings.total() - endings["finished first"] == times:
            break
        rig.stage_anew(number)
        if chance.random() < 0.2:  # So that the first run's set-up is interrupted too.
            shutil.rmtree(rig.store)
            shutil.rmtree(rig.repo.root / ".review-logs")
        sent = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        code = _signalled(rig.repo, [*CODEGATE, "hook"], whole * chance.uniform(0.05, 1), sent)
        assert code in (1, 130, -sent), f"run {number} ended with {code} after {sent.name}"
        endings["finished first" if code == 1 else sent.name] += 1
        whole *= 0.8 if code == 1 else 1.03  # It follows the machine's load, so that the last moments are hit too.
        rig.recovers()
        rig.is_sound()
        assert not list(rig.store.glob("history-damaged-*"))
    return dict(endings)


def kill_dismissals(rig, times, seed):
    chance, endings = random.Random(seed), Counter()
    rig.repo.stage({"keys.py": "".join(f'K{i} = "{stripe_key(i + 1)}"\n' for i in range(times + 1))})
    first, *others = (finding.id for finding in review(rig.repo, no_model=True).findings)
    whole = _seconds(rig.repo.codegate, "dismiss", first, "--reason", "made up")
    kept = {rig.dismissed, first}
    for id in others:
        command = [*CODEGATE, "dismiss", id, "--reason", "made up"]
        code = _signalled(rig.repo, command, whole * chance.uniform(0.5, 1.1), signal.SIGKILL)
        endings["SIGKILL" if code else "finished first"] += 1
        now = dismissed_ids(rig.repo)
        assert now == kept | {id} or (code == -signal.SIGKILL and now == kept)
        kept = now
    return dict(endings)


def damage(path, chance):
    data = bytearray(path.read_bytes())
    how = chance.choice(["cut", "header", "schema", "scatter", "page"])
    if how == "cut":
        del data[chance.randrange(len(data)) :]
    elif how == "page":
        start = chance.randrange(0, len(data), 4096)
        data[start : start + 4096] = chance.randbytes(4096)
    else:
        start, end, flips = {"header": (0, 108, 2), "schema": (3700, 4096, 2), "scatter": (0, len(data), 200)}[how]
        for _ in range(flips):
            data[chance.randrange(start, end)] = chance.randrange(256)
    path.write_bytes(data)
    return how


def damage_stores(rig, times, seed):
    chance, kinds = random.Random(seed), Counter()
    rig.recovers()
    for number in range(times):
        name = chance.choice(["cache.sqlite", "history.sqlite"])
        kinds[damage(rig.store / name, chance)] += 1
        rig.stage_anew(number)
        # Damage shows only when its page is next used, which may be some runs later.
        for _ in range(4):
            result = review(rig.repo)
            assert result.verdict == "block"
            assert not any("bug" in notice.replace(str(rig.store), "") for notice in result.notices), result.notices
            if any("a newer codegate" in notice for notice in result.notices):  # A wrong version can look like that.
                (rig.store / name).unlink()
            if not (result.notices or result.usage.requests):
                break
        else:
            raise AssertionError(f"run {number} left {name} out of use: {result.notices}")
    rig.is_sound()
    return dict(kinds)


def lock_stores(rig):
    rig.recovers()
    with ExitStack() as stack:
        for name in ("cache.sqlite", "history.sqlite"):
            other = stack.enter_context(closing(sqlite3.connect(rig.store / name)))
            other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        seconds = _seconds(rig.still_blocks)
    rig.recovers()
    rig.is_sound()
    return {"seconds": round(seconds, 1)}


def heeding_modes():
    """What to run a command under so that it obeys file modes, as root does not; None if there is no way."""
    if os.geteuid():
        return []
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return drop if shutil.which("setpriv") and not subprocess.run([*drop, "true"], check=False).returncode else None


@contextmanager
def read_only(*folders):
    modes = {path: path.stat().st_mode for folder in folders for path in (folder, *folder.rglob("*"))}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def protect_everything(rig, home):
    rig.recovers()
    rig.stage_anew(0)
    with read_only(rig.repo.root, home):
        assert rig.still_blocks(*heeding_modes())["notices"]
    rig.recovers()
    rig.is_sound()


def limit_file_sizes(rig, limits):
    """Each limit is in blocks of 512 bytes. Past it a write fails, as on a full disk."""
    for number, blocks in enumerate(limits):
        rig.stage_anew(number)
        rig.still_blocks("sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh")
        rig.recovers()
        rig.is_sound()


def break_server(rig, faults, stage, seconds):
    """`stage` is `review` or `verify`, which the trial is part of. Returns the most seconds that a hook took."""
    longest = 0
    for number, fault in enumerate(faults):
        rig.stage_anew(f"{stage}{number}")
        setattr(rig.model, stage, lambda _, fault=fault: fault)
        start = time.monotonic()
        printed = rig.hook(CODEGATE_MAX_SECONDS=str(seconds))
        longest = max(longest, time.monotonic() - start)
        assert printed["verdict"] == "incomplete", (fault.__name__, printed)
    rig.mend_server()
    rig.recovers()
    rig.is_sound()
    return round(longest, 1)


def commit_side_by_side(rig, width, rounds):
    """Each work tree has a bug refused and its fix accepted, with a watcher on all of them."""
    trees = [Repo(rig.repo.root.with_name(f"tree{number}")) for number in range(width)]
    for tree in trees:
        rig.repo.git("worktree", "add", "-q", str(tree.root))

    def work(tree):
        for number in range(rounds):
            for text, code in ((BUGGY, 1), (GOOD, 0)):
                tree.stage({"a.py": text.replace("last", f"{tree.root.name}_{number}")})
                result = tree.run("git", "commit", "-qm", "change")
                said = result.stdout + result.stderr
                assert (result.returncode, "BLOCKED" in said) == (code, bool(code)), said
                assert not any(words in said for words in ("NOT REVIEWED", "not written", "Traceback")), said
        assert (tree.git("rev-list", "--count", "HEAD"), tree.git("status", "--porcelain")) == (str(rounds + 1), "")

    command = [*CODEGATE, "watch", *(str(tree.root) for tree in trees)]
    log = rig.repo.root.with_name("watch.log")
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as watcher:
        try:
            trees[0].write({"a.py": BUGGY})
            give_up = time.monotonic() + 60
            while "Blocked" not in log.read_text():
                assert time.monotonic() < give_up, log.read_text()
                time.sleep(0.05)
            with ThreadPoolExecutor(width) as pool:
                list(pool.map(work, trees))
            assert watcher.poll() is None
        finally:
            watcher.terminate()
    said = log.read_text()
    assert (watcher.returncode, "Traceback" in said, "a bug" in said) == (0, False, False), said
    rig.recovers()
    rig.is_sound()
    return {"commits": 2 * width * rounds, "watcher's verdicts": said.count(" reviewed")}
