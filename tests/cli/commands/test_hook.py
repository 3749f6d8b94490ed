"""A real `git commit` or `git push` through `codegate hook`."""

import json
import math
import os
import shlex
import signal
import subprocess
import sys
import threading

import pytest

from codegate.cli.main import main
from codegate.core.errors import GitError
from codegate.report.terminal.progress import ProgressDisplay
from codegate.store.findings import FindingStore
from tests.support.background import HeldAnswers, until, workers
from tests.support.fake_secrets import stripe_key
from tests.support.model import Http
from tests.support.repo import CODEGATE, Repo
from tests.support.reviewing import BUGGY, judges_well

LEAK = f'KEY = "{stripe_key()}"\n'
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


@pytest.fixture
def hooked(repo, model):
    repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    for name, flags in (("pre-commit", ""), ("pre-push", '--pre-push "$@"')):
        repo.write({f".git/hooks/{name}": f"#!/bin/sh\nexec {shlex.join(CODEGATE)} hook {flags}\n"})
        (repo.root / ".git/hooks" / name).chmod(0o755)
    return repo


def commit(repo, *arguments, **env):
    result = repo.run("git", "commit", "-m", "change", *arguments, env=env)
    assert "Traceback" not in result.stderr
    return result.returncode, result.stderr


def ends(repo, *command, **env):
    """The exit code, and the hook's first and last lines, with both streams in one pipe and no terminal."""
    result = repo.run("sh", "-c", 'exec "$@" 2>&1', "sh", "git", *command, env=env)
    gits = ("error: failed to push", "Not committing merge", "To ", " ", "[main ")
    lines = [line for line in result.stdout.splitlines() if not line.startswith(gits)]
    return result.returncode, lines[0], lines[-1]


def test_with_no_terminal_the_first_and_last_lines_are_the_verdict(hooked, model):
    hooked.stage({"a.py": LEAK})
    code, first, last = ends(hooked, "commit", "-qm", "change", COLUMNS="40")
    assert (code, first.startswith("codegate: BLOCKED: 1 blocking finding. a.py:1 ")) == (1, True), first
    assert last.startswith("codegate: BLOCKED: ")
    until(lambda: not workers())  # The refused commit's review goes on, and records the leak as open.

    hooked.stage({"a.py": "a = 2\n"})
    model.review = Http(400, {"error": {"message": "no such model"}})
    code, first, last = ends(hooked, "commit", "-qm", "change", CI="true")
    assert (code, first.startswith("codegate: INCOMPLETE: "), "no such model" in first) == (1, True, True), first
    assert last.startswith("codegate: INCOMPLETE: ")

    hooked.write({".codegate.yaml": "gate: {blockOn: sometimes}\n"})
    code, first, last = ends(hooked, "commit", "-qm", "change")
    assert (code, first.startswith("codegate: NOT REVIEWED: .codegate.yaml"), last) == (1, True, first), first

    hooked.write({".codegate.yaml": None})
    model.review = {"findings": []}
    code, said = commit(hooked)
    assert (code, said.startswith("codegate: PASSED: "), said.count("\n")) == (0, True, 1), said


def test_an_error_of_several_lines_is_one_verdict_line(hooked, monkeypatch, capsys):
    def fail(_):
        raise GitError("git failed: one thing\nand another")

    monkeypatch.setattr("codegate.cli.commands.hook.open_repository", fail)
    assert main(["hook"]) == 2
    assert capsys.readouterr().err == "codegate: NOT REVIEWED: git failed: one thing and another\n"


def test_with_no_terminal_no_progress_comes_before_the_verdict(hooked, model, monkeypatch, capfd):
    monkeypatch.setitem(ProgressDisplay.__init__.__kwdefaults__, "line_every", 0.001)
    monkeypatch.chdir(hooked.root)
    monkeypatch.setenv("CI", "true")
    hooked.stage({"a.py": "a = 2\n"})
    assert (main(["hook"]), capfd.readouterr().err) == (0, "")
    assert (main(["review"]), "codegate: R" in capfd.readouterr().err) == (0, True)


def test_findings_of_earlier_commits_come_after_the_verdict(hooked, model):
    model.verify = judges_well
    hooked.write({".codegate.yaml": "gate: {wait: never}\n"})
    hooked.stage({"a.py": BUGGY})
    model.review = HeldAnswers()
    assert commit(hooked)[0] == 0
    model.review.release()
    until(lambda: FindingStore(hooked.root / ".git/codegate").untold(math.inf))
    hooked.stage({"b.py": LEAK})
    first, *rest = commit(hooked)[1].splitlines()
    assert first.startswith("codegate: BLOCKED: 1 blocking finding. b.py:1 ")
    assert ("Found in earlier commits" in rest[0], rest[-1].startswith("codegate: BLOCKED: ")) == (True, True)


def test_a_push_of_several_refs_and_a_merge_begin_and_end_with_the_verdict_that_decides(hooked, tmp_path):
    hooked.git("remote", "add", "origin", str(Repo.create(tmp_path / "remote", "--bare").root))
    hooked.git("push", "--no-verify", "origin", "main")
    for branch, text in (("a", "c = 1\n"), ("b", LEAK), ("c", "c = 2\n")):
        hooked.git("switch", "-qc", branch, "main")
        hooked.commit({f"{branch}/new.py": text})
    hooked.git("tag", "tree", "HEAD^{tree}")
    (hooked.root / ".git/hooks/pre-commit").rename(hooked.root / ".git/hooks/pre-merge-commit")
    for command in (("push", "origin", "a", "b", "c", "tree"), ("merge", "-q", "b")):
        code, first, last = ends(hooked, *command, CODEGATE_NO_MODEL="1")
        assert (code, first.startswith("codegate: BLOCKED: 1 blocking finding. b/new.py:1 ")) == (1, True), first
        assert last.startswith("codegate: BLOCKED: ")


def test_commit_all_and_commit_path_review_what_is_committed(hooked, model):
    hooked.write({"a.py": LEAK, "b.py": "b = 2\n"})
    code, said = commit(hooked, "-a")
    assert (code, "BLOCKED" in said, "--no-verify" in said) == (1, True, False)
    hooked.git("add", "a.py")
    assert commit(hooked, "b.py")[0] == 0
    assert hooked.git("status", "--porcelain") == "M  a.py"


def test_a_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = Repo(tmp_path / "other")
    other.write({"a.py": LEAK})
    assert commit(other, "-a")[0] == 1
    assert (other.root / ".review-logs/latest.json").exists()


def test_an_outage_lets_the_commit_through_and_the_printed_command_finishes_the_job(hooked, model):
    hooked.stage({"a.py": "a = 2\n"})
    model.review = Http(400, "no")
    code, said = commit(hooked, CI="true")
    assert (code, said.split("\n")[-2].endswith(" review")) == (1, True)
    code, said = commit(hooked)
    assert (code, "NOT REVIEWED" in said, "PASSED" in said) == (0, True, False)
    model.review = {"findings": []}
    finished = hooked.run(*shlex.split(said.strip().rpartition("To finish it:")[2]))
    assert (finished.returncode, "1 of 1 file reviewed" in finished.stdout) == (0, True)


def test_the_hooks_variables(hooked, model):
    hooked.stage({"a.py": LEAK})
    code, said = commit(hooked, CODEGATE_NO_MODEL="1", CODEGATE_FORMAT="json")
    assert (code, json.loads(said)["verdict"], model.requests) == (1, "block", [])
    assert "CODEGATE_MAX_SECONDS is 'soon'" in commit(hooked, CODEGATE_MAX_SECONDS="soon")[1]


def test_with_nothing_staged_nothing_is_called_passed(hooked):
    code, said = commit(hooked, "--allow-empty")
    assert (code, "nothing was reviewed" in said, "BASE..HEAD" in said) == (0, True, True)


def test_a_merge_that_keeps_only_our_side_is_reviewed(hooked, model):
    hooked.git("checkout", "-qb", "topic")
    hooked.commit({"a.py": "a = 2\n"})
    hooked.git("checkout", "-q", "main")
    hooked.commit({"a.py": "a = 3\n"})
    hooked.run("git", "merge", "topic")
    hooked.stage({"a.py": "a = 3\n"})
    assert commit(hooked)[0] == 0
    assert "-a = 2" in model.requests[0].last


def test_pre_commits_from_ref_and_to_ref(hooked):
    hooked.commit({"a.py": LEAK})
    env = {"PRE_COMMIT": "1", "PRE_COMMIT_FROM_REF": "HEAD~", "PRE_COMMIT_TO_REF": "HEAD"}
    assert hooked.codegate("hook", env=env).returncode == 1


def test_a_push_is_gated(hooked, tmp_path):
    hooked.git("remote", "add", "origin", str(Repo.create(tmp_path / "remote", "--bare").root))
    hooked.git("push", "origin", "main", "main:spare")
    hooked.commit({"a.py": LEAK})
    assert hooked.run("git", "push", "origin", "main").returncode == 1
    hooked.git("push", "origin", ":spare")


@pytest.mark.parametrize("provider", ["ollama", "openaiCompatible", "anthropic"])
def test_a_dry_run_shows_its_requests_when_the_model_cannot_be_asked(hooked, model, monkeypatch, provider):
    hooked.stage({"a.py": "a = 1 / 0\n"})
    monkeypatch.setenv("CODEGATE_PROVIDER", provider)
    model.shutdown()
    model.server_close()
    shown = hooked.codegate("review", "--dry-run").stdout
    assert "a = 1 / 0" in shown
    assert ("needs an API key" if provider == "anthropic" else "cannot reach") in shown


def test_a_dry_run_shows_exactly_what_a_review_sends(hooked, model):
    hooked.stage({"a.py": LEAK})
    (planned,) = json.loads(hooked.codegate("review", "--dry-run", "--format", "json").stdout)["requests"]
    assert planned["user"] in hooked.codegate("review", "--dry-run").stdout
    assert model.requests == []
    hooked.review()
    assert [message["content"] for message in model.requests[0].body["messages"]] == [
        planned["system"],
        planned["user"],
    ]


@posix
def test_ctrl_c_exits_while_a_request_is_in_flight(hooked, model):
    hooked.stage({"a.py": "a = 2\n"})
    asked = threading.Event()
    model.review = lambda _: asked.set() or (lambda handler: handler.rfile.read(1))
    with subprocess.Popen([*CODEGATE, "review"], cwd=hooked.root, stderr=subprocess.PIPE) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == 130


@posix
@pytest.mark.parametrize(("typed", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_confirm_asks_only_on_a_real_terminal(hooked, typed, code):
    hooked.write({".codegate.yaml": "gate: {confirm: true}\n"})
    hooked.stage({"a.py": LEAK})
    assert commit(hooked)[0] == 1
    keyboard, terminal = os.openpty()
    login = "import os, sys; os.login_tty(0); os.execvp('git', ['git', 'commit', '-m', 'change'])"
    with subprocess.Popen([sys.executable, "-c", login], cwd=hooked.root, stdin=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(keyboard, 4096)
        os.write(keyboard, typed)
        assert process.wait(20) == code
    os.close(keyboard)
