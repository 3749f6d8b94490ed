"""What the background worker costs `git add` and `git status`, and whether it survives being killed. Linux only."""

import os
import time
from unittest import mock

from benchmarks.bench import CODEGATE, Bench, InvalidRun, run
from codegate.background.queue import stop_worker
from codegate.config.names import DISMISSALS_FILE
from tests.support.background import HeldAnswers, add_remote, at_rest, install, kill_at_random, processes, until
from tests.support.model import ScriptedModel
from tests.support.repo import Repo
from tests.support.reviewing import BUGGY, measure


def pointless_waits(bench: Bench) -> None:
    """Each is a real `git commit` or `git push`, against a model that never answers in time."""
    blocking, held = {"modelBlocks": "always"}, HeldAnswers()
    cases = {
        "a commit that a check blocks": (blocking, {"debug.py": "breakpoint()\n"}, {}),
        "a commit of a changelog": (blocking, {"CHANGELOG.md": "- Faster.\n"}, {}),
        "a commit of dismissals": (blocking, {DISMISSALS_FILE: "version: 1\n"}, {}),
        "a commit with no hope of the deadline": (blocking, {"a.py": BUGGY}, {"CODEGATE_MAX_SECONDS": "10"}),
        "a push with an advisory model": ({"modelBlocks": "never"}, {"a.py": BUGGY}, {}),
    }
    with ScriptedModel() as server, mock.patch.dict(os.environ, server.environment()):
        measure(server, fast=False)
        server.review = held
        for name, (gate, files, env) in cases.items():

            def once(gate=gate, files=files, env=env, pushes="push" in name) -> float:
                repo = install(Repo.create(bench.fresh("wait") / "repo", "-b", "main"), gate=gate)
                add_remote(repo, "origin")
                repo.commit(files) if pushes else repo.stage(files)
                until(lambda: not (stop_worker() or processes() or processes(b".git/hooks")))  # One may be starting.
                seconds = run(
                    ["git", "push"] if pushes else ["git", "commit", "-m", "x"], repo.root, env, (0, 1)
                ).seconds
                stop_worker()
                return seconds

            bench.row(f"Wait for {name}", *bench.medians(once), "s", at_most=1)
        held.release()


def staging(bench: Bench) -> None:
    hooked, plain = bench.workload("S"), bench.workload("S")
    with ScriptedModel() as server:
        env = server.environment()
        run([*CODEGATE, "init", "--no-model", "-m", "git"], hooked, env)

        def add(root) -> float:
            (root / "new.py").write_text(f"x = {time.time_ns()}\n")
            seconds = run(["git", "add", "new.py"], root, env).seconds
            at_rest()
            return seconds

        def status(root) -> float:
            past = time.time() - 100  # A new time makes git write the index, which is what runs the hook.
            os.utime(root / "new.py", (past, past))
            seconds = run(["git", "status"], root, env).seconds
            at_rest()
            return seconds

        for name, command in (("add", add), ("status", status)):
            slow, fast = bench.medians(*(lambda root=root, command=command: command(root) for root in (hooked, plain)))
            note = f"{slow * 1000:.1f} ms against {fast * 1000:.1f}"
            bench.row(f"The staging hook adds to git {name}", (slow - fast) * 1000, "ms", at_most=20, note=note)
        if not server.requests:
            raise InvalidRun("staging started no review")


def kills(bench: Bench) -> None:
    repo = Repo.create(bench.fresh("kills") / "repo")
    try:
        outcome = kill_at_random(repo, bench.scaled(100), seed=0)
    except AssertionError as error:
        raise InvalidRun(f"a commit was lost or wrongly reviewed, or something was left behind: {error}") from error
    commits = outcome.pop("commits")
    note = f"{commits} commits; " + ", ".join(f"{victim} {count}" for victim, count in outcome.items())
    bench.row("Random kills with nothing lost, stray or falsely reviewed", sum(outcome.values()), note=note)
