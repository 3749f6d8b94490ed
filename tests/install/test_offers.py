"""What `init` and `doctor` offer that would send code away. Programs are stand-ins, and services on loopback."""

import os
import select
import subprocess
import sys

import pytest

from codegate.config.load import parse_config
from codegate.config.names import user_config_file
from tests.support.model import CONFIRMED
from tests.support.repo import CODEGATE
from tests.support.reviewing import BUGGY, finds_the_bug, judges_well

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal and scripts")


def at_a_terminal(repo, typed, *words):
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    subprocess.run([*CODEGATE, *words], cwd=repo.root, stdin=theirs, stdout=theirs, stderr=theirs, timeout=120)
    screen = b""
    while select.select([ours], [], [], 0)[0]:
        screen += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return " ".join(screen.decode().split())


def own_config(repo):
    file = repo.root / ".codegate.local.yaml"
    return parse_config(file.read_text() if file.exists() else "", file.name)


@pytest.fixture
def failing(repo, model, monkeypatch):
    """A local model that fails the trial, and a key for a service whose requests come to the same server."""
    model.verify = lambda asked: judges_well(asked) if asked.body["model"] == "deepseek-flash" else CONFIRMED(asked)
    for name in model.environment():
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("DEEPSEEK_API_KEY", "made-up-" + os.urandom(8).hex())
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    user_config_file().write_text("providerOptions: {deepseek: {baseURL: 'http://models.invalid/v1'}}")
    repo.commit({".codegate.yaml": f"provider: vllm\nproviderOptions: {{vllm: {{baseURL: '{model.url}'}}}}"})


def sent_away(model):
    return [asked for asked in model.requests if asked.body["model"] == "deepseek-flash"]


@pytest.mark.usefixtures("failing")
def test_yes_on_the_command_line_agrees_to_neither(repo, model, cli, tmp_path, monkeypatch):
    programs = {"claude": "echo '{\"loggedIn\": true}'", "codex": "echo 'Not logged in' >&2; exit 1"}
    for name, script in (programs | {"opencode": "echo '0 credentials'"}).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    said = " ".join(cli("init", "-y").split())
    offered = [name for name in ("claude", "codex", "opencode", "deepseek") if f"init --provider {name}" in said]
    assert (offered, own_config(repo).provider, sent_away(model)) == (["claude", "deepseek"], None, [])
    assert "even if you never commit it" in " ".join(cli("init", "-y", "--provider", "deepseek").split())
    assert not own_config(repo).background.remote


@pytest.mark.usefixtures("failing")
def test_an_answer_at_the_terminal_takes_the_key_and_the_early_start(repo, model):
    said = at_a_terminal(repo, "n\n", "doctor")
    assert ("Your code then goes to models.invalid" in said, sent_away(model)) == (True, [])
    said = at_a_terminal(repo, "y\ny\ny\n", "init")  # The first trusts the project.
    assert "passed, with 20 of 20" in said
    assert (own_config(repo).provider, own_config(repo).background.remote) == ("deepseek", True)
    assert repo.git("status", "--short") == ""


@pytest.mark.usefixtures("failing")
def test_nothing_is_offered_under_local_only(repo, cli):
    repo.write({".codegate.local.yaml": "localOnly: true\n"})
    assert "DEEPSEEK" not in cli("init", "-y")


@pytest.mark.usefixtures("failing")
def test_a_model_that_failed_the_trial_is_lent_no_authority(repo, model, cli):
    cli("init", "-y")
    repo.write({".codegate.local.yaml": "background: {onStaging: false}\ndepth: lean\n"})
    model.review = finds_the_bug
    repo.stage({"a.py": "a = 1\n"})
    assert "CHECKS PASSED: no remark from the advisory model" in cli("review")
    repo.stage({"a.py": BUGGY})
    assert "One past the end" in cli("review")
    assert (
        "fix"
        not in model.requests[-1].body["response_format"]["json_schema"]["schema"]["properties"]["findings"]["items"][
            "required"
        ]
    )
    said = repo.run("git", "commit", "-qm", "change").stderr
    assert "CHECKS PASSED: 1 remark from the advisory model" in said
    assert "One past the end" not in said
    assert "One past the end" in cli("status")
