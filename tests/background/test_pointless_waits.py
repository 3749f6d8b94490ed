"""No hook waits for an answer that cannot change its outcome. The model's answers are held, so a wait would hang."""

import json

import pytest

from codegate import Commit
from tests.support.background import HeldAnswers, add_remote, at_rest, commit, install, listed, push, states
from tests.support.model import Http, claim, findings
from tests.support.reviewing import BUGGY, configure, finds_the_bug, judges_well, measure, review

ADVISORY, BLOCKING = {"modelBlocks": "never"}, {"modelBlocks": "always"}
NOT_AHEAD = {"onStaging": False}
CALM = "codegate: The checks found nothing, and the model's review continues. To follow it: "


@pytest.fixture
def held(model):
    model.review = answers = HeldAnswers()
    yield answers
    answers.release()


def test_a_commit_that_a_check_blocks_and_its_next_try_takes_the_answers(repo, model, held):
    install(repo, gate=BLOCKING, background=NOT_AHEAD)
    repo.stage({"a.py": BUGGY, "debug.py": "breakpoint()\n"})
    refused = repo.run("git", "commit", "-m", "change")
    assert (refused.returncode, "python-debugger" in refused.stderr) == (1, True)
    held.release()
    at_rest()
    repo.git("rm", "-qf", "debug.py")
    refused = repo.run("git", "commit", "-m", "change")
    assert (refused.returncode, "One past the end" in refused.stderr) == (1, True)
    assert len(model.asked("review")) == 1


def test_a_commit_of_documents_and_then_one_of_dismissals(repo, model, held):
    install(repo, gate=BLOCKING, background=NOT_AHEAD)
    repo.stage({"CHANGELOG.md": "- Faster.\n", "NEWS": "Faster.\n"})
    said = commit(repo, "notes")
    assert (said.startswith(CALM), said.count("\n"), states(repo)) == (True, 1, {"notes": "running"})
    repo.stage({".codegate/dismissed.yaml": "version: 1\n"})
    assert "scanned but not sent" in commit(repo, "dismissals")
    held.release()
    at_rest()
    assert states(repo) == {"notes": "reviewed", "dismissals": "reviewed"}
    assert not any("dismissed.yaml" in asked.text for asked in model.requests)


def hook(repo, **env):
    return json.loads(repo.codegate("hook", env={"CODEGATE_FORMAT": "json", **env}).stdout)


@pytest.mark.parametrize(
    ("path", "config", "env"),
    [
        ("requirements.txt", {}, {}),
        ("README.md", {"checks": [{"pattern": "*.md", "checks": ["No TODO."], "severity": "high"}]}, {}),
        pytest.param("README.md", {"gate": BLOCKING | {"blockOn": "low"}}, {}, marks=pytest.mark.thorough),
        pytest.param("README.md", {"gate": BLOCKING | {"wait": "always"}}, {}, marks=pytest.mark.thorough),
        pytest.param("README.md", {}, {"CI": "true"}, marks=pytest.mark.thorough),
    ],
)
def test_a_text_that_could_block_or_a_full_wait_is_waited_for(repo, model, path, config, env):
    configure(repo, **{"gate": BLOCKING} | config)
    repo.stage({path: "flask\n"})
    result = hook(repo, **env)
    assert (result["verdict"], result["usage"]["requests"]) == ("pass", 1)


def test_a_commit_whose_first_request_and_ruling_cannot_finish_in_time(repo, model, held):
    configure(repo, gate=BLOCKING)
    measure(model, fast=False)  # 50 tokens a second.
    repo.stage({"a.py": BUGGY})
    result = hook(repo, CODEGATE_MAX_SECONDS="12")
    assert (result["verdict"], result["continues"], result["usage"]["requests"]) == ("incomplete", True, 0)
    held.release()
    assert hook(repo)["verdict"] == "block"
    at_rest()


def test_a_push_with_an_advisory_model(repo, model, held):
    install(repo, gate=ADVISORY, background=NOT_AHEAD)
    add_remote(repo, "origin")
    repo.commit({"a.py": BUGGY}, "unread")
    code, said = push(repo)
    assert (code, CALM in said) == (0, True)
    meanwhile = states(repo)
    held.release()
    at_rest()
    assert meanwhile == {"unread": "running"}
    assert [(row["state"], len(row["findings"])) for row in listed(repo)] == [("reviewed", 1)]


def test_a_push_of_commits_that_are_not_on_the_list_is_followed_as_one_change(repo, model, held):
    repo.commit({"a.py": BUGGY})
    install(repo, gate=ADVISORY, background=NOT_AHEAD)
    repo.commit({"b.py": "b = 1\n"}, "listed")
    repo.git("init", "-q", "--bare", "../origin")
    assert CALM in push(repo, "../origin", "main")[1]
    assert "running      a push, up to this commit" in repo.codegate("status").stdout
    held.release()
    at_rest()
    assert ("a push" in repo.codegate("status").stdout, states(repo)) == (False, {"listed": "reviewed"})
    [report] = (repo.root / ".review-logs").glob("report-*.html")
    assert "One past the end" in report.read_text()


def test_a_push_that_a_check_blocks_asks_nothing(repo, model):
    install(repo, gate=BLOCKING, background=NOT_AHEAD)
    add_remote(repo, "origin")
    repo.commit({"debug.py": "breakpoint()\n"})
    code, said = push(repo)
    at_rest()
    assert (code, "continues" in said, model.requests) == (1, False, [])


@pytest.mark.parametrize(
    ("path", "verdict"),
    [("README.md", "pass"), ("docs/a/b.rst", "pass"), ("prompts/b.md", "block"), ("bin/changelog", "block")],
)
def test_only_a_finding_on_a_document_is_always_low(repo, model, path, verdict):
    configure(repo, gate=BLOCKING)
    model.review = findings(claim(path, "Run it twice."))
    repo.stage({path: "Run it twice.\n"})
    assert review(repo).verdict == verdict


def test_init_leaves_a_slow_trial_to_the_worker_and_commits_go_ahead_until_it_ends(repo, model, cli, monkeypatch):
    monkeypatch.setattr("codegate.cli.commands.init._MODEL_SECONDS", 0.5)
    monkeypatch.setattr("codegate.cli.model_check._LEAST_SECONDS", 0.5)
    model.review, model.verify = finds_the_bug, (trial := HeldAnswers(judges_well))
    assert "it goes on in the background" in " ".join(cli("init").split())
    repo.stage({"a.py": BUGGY})
    assert commit(repo, "early").startswith(CALM)
    trial.release()
    at_rest()
    assert [one["blocking"] for row in listed(repo) for one in row["findings"]] == [True]
    assert review(repo, Commit("HEAD")).model.role == "blocking"


@pytest.mark.thorough
def test_a_late_finding_is_told_again_once_it_is_confirmed(repo, model):
    install(repo, gate=BLOCKING | {"wait": "never"}, background=NOT_AHEAD)
    model.review, model.verify = finds_the_bug, Http(401, {"error": "Who are you?"})
    said = []
    for name, text in {"a.py": BUGGY, "b.py": "b = 1\n", "c.py": "c = 1\n"}.items():
        repo.stage({name: text})
        said.append(commit(repo, name))
        at_rest()
        model.verify = judges_well
    assert ("[high] a.py" in said[1], "[high, blocking] a.py" in said[2]) == (True, True)
