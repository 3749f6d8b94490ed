"""Who waits for the model, who makes the requests, and that none is made twice."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from codegate.store.places import user_store
from tests.support.background import (
    HeldAnswers,
    at_rest,
    commit,
    install,
    kill_at_random,
    listed,
    processes,
    someone_waits,
    states,
    until,
    workers,
)
from tests.support.model import Http, ScriptedModel, claim, findings
from tests.support.repo import CODEGATE, Repo
from tests.support.reviewing import BUGGY, finds_the_bug, review

ADVISORY, BLOCKING = {"modelBlocks": "never"}, {"modelBlocks": "always"}
NOT_AHEAD = {"onStaging": False}


def start_commit(repo):
    command = ["git", "commit", "-m", "change"]
    return subprocess.Popen(command, cwd=repo.root, stderr=subprocess.PIPE, text=True, start_new_session=True)


def test_the_commit_picks_up_the_answer_that_staging_asked_for(repo, model):
    install(repo, gate=BLOCKING)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": BUGGY})
    assert held.asked.wait(60)
    repo.stage({"b.py": "b = 1\n"})  # Staging more keeps the request that is in flight.
    with start_commit(repo) as committing:
        until(someone_waits)
        held.release()
        said = committing.communicate(timeout=60)[1]
    assert (committing.returncode, "BLOCKED" in said) == (1, True)
    assert ["len(items)" in asked.code for asked in model.asked("review")] == [True, False]
    assert len(model.asked("verify")) <= 2  # A block is ruled on again when the rest of the change is new.
    assert listed(repo) == []


@pytest.mark.parametrize("command", ["review", "watch"])
def test_a_review_by_hand_and_a_watcher_share_requests_too(repo, model, command):
    install(repo, gate=BLOCKING)
    model.review = held = HeldAnswers()
    with ExitStack() as stack:
        if command == "watch":
            watcher = stack.enter_context(subprocess.Popen([*CODEGATE, "watch"], cwd=repo.root, stdout=subprocess.PIPE))
            stack.callback(watcher.terminate)
            assert watcher.stdout.readline().startswith(b"Watching")
        repo.stage({"a.py": BUGGY})
        assert held.asked.wait(60)
        words = [*CODEGATE, "review"] if command == "review" else ["git", "commit", "-m", "change"]
        waiting = stack.enter_context(subprocess.Popen(words, cwd=repo.root, start_new_session=True))
        until(someone_waits)
        held.release()
        assert waiting.wait(60) == 1
    assert [asked.kind for asked in model.requests] == ["review", "verify"]


def test_with_the_background_off_no_worker_is_called(repo, model):
    install(repo, gate=ADVISORY, background={"enabled": False})
    model.review = finds_the_bug
    repo.stage({"a.py": BUGGY})
    assert "One past the end" in commit(repo, "change")
    repo.stage({"b.py": "b = 1\n"})
    commit(repo, "change", "--amend")
    at_rest()
    assert not (user_store() / "background").exists()


@pytest.mark.parametrize(("gate", "interrupts"), [(ADVISORY, False), (BLOCKING | {"wait": "never"}, True)])
def test_a_late_finding_is_kept_and_interrupts_unless_it_is_a_remark(
    repo, model, tmp_path, monkeypatch, gate, interrupts
):
    notifier = tmp_path / "bin/notify-send"
    notifier.parent.mkdir()
    notifier.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/notified\n')
    notifier.chmod(0o755)
    monkeypatch.setenv("PATH", f"{notifier.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", "none")
    (tmp_path / "notified").touch()
    install(repo, gate=gate, background=NOT_AHEAD)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": BUGGY})
    said = commit(repo, "Add last")  # It returns although the answer is held, so the worker has none of git's pipes.
    assert said.startswith("codegate: The checks found nothing, and the model's review continues.")
    assert said.count("\n") == 1
    assert states(repo) == {"Add last": "running"}
    held.release()
    at_rest()

    head = repo.git("rev-parse", "HEAD")
    [row] = listed(repo)
    assert (row["commit"], row["state"], [one["path"] for one in row["findings"]]) == (head, "reviewed", ["a.py"])
    assert len(model.requests) == 1 + interrupts
    [report] = (repo.root / ".review-logs").glob("report-*.html")
    for page in (report.read_text(), (repo.root / ".review-logs/index.html").read_text()):
        assert all(text in page for text in (head[:10], "Add last", 'id="project">repo<'))
    assert "One past the end" in report.read_text()
    [run] = json.loads(repo.codegate("report", "--format", "json").stdout)["runs"]
    assert (run["commit"], run["verdict"], run["usage"]["requests"]) == (
        head,
        "block" if interrupts else "pass",
        1 + interrupts,
    )
    assert (tmp_path / "notified").read_text().count("One past the end") == interrupts
    assert ("is advisory" in repo.codegate("status").stdout) != interrupts
    for name, told in (("b.py", interrupts), ("c.py", False)):
        repo.stage({name: "x = 1\n"})
        assert ("One past the end" in commit(repo, name, CODEGATE_NO_MODEL="1")) == told


@pytest.mark.parametrize("gate", [{"wait": "always"}, {"confirm": True}, {"onIncomplete": "block"}])
def test_settings_that_wait_in_full(repo, model, gate):
    install(repo, gate=ADVISORY | gate, background=NOT_AHEAD)
    model.review = finds_the_bug
    repo.stage({"a.py": BUGGY})
    result = json.loads(commit(repo, "change", "-q", CODEGATE_FORMAT="json"))
    assert (result["complete"], result["usage"]["requests"], len(result["findings"])) == (True, 1, 1)


def test_past_the_deadline_the_worker_goes_on_within_the_limits(repo, model):
    install(repo, gate=BLOCKING, background=NOT_AHEAD, limits={"maxFiles": 2})
    model.review = held = HeldAnswers()
    repo.stage({f"f{number}.py": f"x = {number}\n" for number in range(3)})
    assert "review continues" in commit(repo, "three", CODEGATE_MAX_SECONDS="1")
    repo.git("checkout", "-q", "--detach", "HEAD~")  # The worker needs neither the index nor the files.
    held.release()
    at_rest()
    [row] = listed(repo)
    assert (row["state"], "limits.maxFiles" in row["reason"]) == ("unreviewed", True)
    assert not any("x = 2" in asked.code for asked in model.requests)
    assert repo.codegate("review", "--pending").returncode == 0
    assert states(repo) == {"three": "reviewed"}


def test_the_worker_yields_to_a_commit_and_serves_two_repositories(repo, model, tmp_path):
    other = install(Repo.create(tmp_path / "other"), gate=BLOCKING, background=NOT_AHEAD)
    install(repo, gate={"wait": "never"} | BLOCKING, background=NOT_AHEAD)
    held = HeldAnswers()
    model.review = lambda asked: held(asked) if "slow" in asked.code else findings()
    repo.stage({"a.py": "slow = 1\n"})
    commit(repo, "behind")
    assert held.asked.wait(60)
    [worker] = workers()
    other.stage({"b.py": "b = 1\n"})
    assert "PASSED" in commit(other, "waited for")
    other.write({".codegate.local.yaml": "gate: {wait: never}"})
    other.stage({"c.py": "c = 1\n"})
    commit(other, "queued")
    assert workers() == [worker]
    held.release()
    at_rest()
    assert states(repo) | states(other) == dict.fromkeys(["behind", "waited for", "queued"], "reviewed")


def test_a_killed_worker_leaves_the_commit_listed_and_the_next_commit_finishes_it(repo, model):
    install(repo, gate={"wait": "never"}, background=NOT_AHEAD)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": "a = 1\n"})
    commit(repo, "first")
    assert held.asked.wait(60)
    until(lambda: "first" in (repo.root / ".review-logs/index.html").read_text() and not processes(b"post-commit"))
    os.kill(workers()[0], signal.SIGKILL)
    at_rest()
    assert states(repo) == {"first": "unreviewed"}
    held.release()
    repo.stage({"b.py": "b = 1\n"})
    commit(repo, "second")
    at_rest()
    assert states(repo) == {"first": "reviewed", "second": "reviewed"}


def test_uninstall_stops_the_worker(repo, model):
    install(repo)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": "a = 1\n"})
    assert held.asked.wait(60)
    assert "stopped its work" in repo.codegate("uninstall").stdout
    at_rest()
    assert [path.name for path in (repo.root / ".git/hooks").iterdir() if path.suffix != ".sample"] == []


def test_unstaging_ends_the_review(repo, model):
    install(repo)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": "a = 1\n"})
    assert held.asked.wait(60)
    repo.git("reset", "-q")
    at_rest()
    assert len(model.requests) == 1


def test_a_commit_on_another_server_leaves_the_workers_request_alone(repo, model, tmp_path):
    other = install(Repo.create(tmp_path / "other"), gate=BLOCKING, background=NOT_AHEAD)
    install(repo, gate=BLOCKING)
    model.review = held = HeldAnswers()
    repo.stage({"a.py": "a = 1\n"})
    assert held.asked.wait(60)
    with ScriptedModel() as second:
        second.review = lambda asked: time.sleep(0.5) or findings()
        other.stage({"b.py": "b = 1\n"})
        assert "PASSED" in commit(other, "elsewhere", **second.environment())
    held.release()
    at_rest()
    assert len(model.requests) == 1


def test_two_reviews_in_one_process_share_a_request_and_keep_their_logs_apart(repo, model, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.stage({"a.py": "a = 1\n"})
    other.stage({"b.py": "b = 1\n", "c.py": "c = 1\n"})
    model.review = held = HeldAnswers()
    with ThreadPoolExecutor() as pool:
        reviews = [pool.submit(review, one, report=True) for one in (repo, repo, other)]
        until(lambda: len(model.requests) == 2 and len(list(user_store().glob("turns/*/*.json"))) == 5)
        held.release()
    assert ([one.result().verdict for one in reviews], len(model.requests)) == (["pass"] * 3, 2)
    logs = [(one.root / ".review-logs/codegate.log").read_text() for one in (repo, other)]
    assert [re.findall(r"checks: (\d)", log) for log in logs] == [["1"], ["2"]]
    assert logs[1].count("reply:") == 1


def test_a_refused_incomplete_commit_names_what_is_staged(repo, model):
    install(repo, gate=BLOCKING | {"onIncomplete": "block"}, background=NOT_AHEAD)
    model.review = findings(claim("a.py", "this line is nowhere"))
    repo.stage({"a.py": "a = 1\n"})
    refused = repo.run("git", "commit", "-m", "change")
    assert (refused.returncode, "could not point to" in refused.stderr) == (1, True)
    assert (repo.root / ".review-logs/latest.json").read_text().count(' review"') == 1


def test_a_remote_model_gets_nothing_at_staging_unless_the_user_opts_in(repo, model, user_config, monkeypatch):
    # The scripted server is its own proxy, which makes a host that is not this machine end up here.
    monkeypatch.setenv("CODEGATE_BASE_URL", "http://model.invalid/v1")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{model.server_port}")
    install(repo, background={"remote": True})  # A project cannot opt its members in.
    repo.stage({"a.py": "a = 1\n"})
    at_rest()
    assert (model.requests, (repo.root / ".git/codegate/commits.sqlite").exists()) == ([], True)
    user_config("background: {remote: true}")
    repo.stage({"a.py": "a = 2\n"})
    at_rest()
    assert len(model.requests) == 1


def test_the_worker_keeps_the_config_of_the_commit(repo, model):
    install(repo, background=NOT_AHEAD)
    repo.git("checkout", "-qb", "private")
    model.review = Http(400, "no")
    config = json.dumps({"exclude": ["private.py"], "background": NOT_AHEAD})
    repo.stage({".codegate.json": config, "private.py": "mine = 1\n", "a.py": "a = 1\n"})
    commit(repo, "private")
    repo.git("checkout", "-q", "main")
    model.review = findings()
    repo.stage({"b.py": "b = 1\n"})
    commit(repo, "public")
    at_rest()
    assert states(repo) == {"private": "reviewed", "public": "reviewed"}
    assert not any("mine = 1" in asked.text for asked in model.requests)


def test_only_new_staging_starts_python(repo, model):
    install(repo)
    repo.git("config", "alias.codegate", '!echo "$@" >> .git/started; :')
    started = repo.root / ".git/started"
    repo.git("checkout", "-qb", "topic")
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", "empty")
    for words in ("checkout -q main", "checkout -q topic", "status", "stash", "reset -q --hard"):
        os.utime(repo.root / "base.py")
        repo.git(*words.split())
    at_rest()
    assert not started.exists()
    repo.stage({"a.py": "a = 1\n"})
    at_rest()
    os.utime(repo.root / "base.py", (1, 1))
    repo.git("status")
    at_rest()
    assert started.read_text() == "hook --staging\n"
    repo.commit()
    at_rest()
    started.unlink()
    repo.git("rebase", "-qf", "main")  # Once, at its end.
    at_rest()
    assert started.read_text() == "hook --post-commit\n"


def test_a_server_that_stalls_does_not_hold_up_an_advisory_commit(repo, monkeypatch, model):
    with socket.create_server(("127.0.0.1", 0)) as stalled:  # It lets clients connect, and never answers.
        monkeypatch.setenv("CODEGATE_BASE_URL", f"http://127.0.0.1:{stalled.getsockname()[1]}/v1")
        install(repo, gate=ADVISORY, background=NOT_AHEAD)
        repo.stage({"a.py": "a = 1\n"})
        assert "review continues" in commit(repo, "change")
        assert states(repo) == {"change": "running"}


def test_under_pre_commit_an_unreviewed_commit_does_not_read_as_passed_alone(repo, model):
    hook = {"id": "c", "name": "c", "entry": shlex.join([*CODEGATE, "hook"]), "language": "system"}
    config = {"repos": [{"repo": "local", "hooks": [hook | {"pass_filenames": False}]}]}  # It is not `verbose`.
    repo.stage({".pre-commit-config.yaml": json.dumps(config), "a.py": "a = 1\n"})
    model.review = Http(400, "no")
    screen, terminal = os.openpty()
    login = (
        "import os, sys; os.login_tty(0); from pre_commit.main import main; sys.exit(main(['run', '--color=never']))"
    )
    assert subprocess.run([sys.executable, "-c", login], cwd=repo.root, stdin=terminal, timeout=60).returncode == 0
    shown = b""
    while b"Passed" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"NOT REVIEWED; checks Passed" in shown


@pytest.mark.thorough
def test_random_kills(repo, model):
    outcome = kill_at_random(repo, 3, seed=1)
    assert outcome["commits"]
