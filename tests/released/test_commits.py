"""The history and the list of commits that e1cd31c left, with what its `status` and `report` then printed."""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.commits import BASE, COMMITS, DATES
from tests.support.repo import Repo

STORED = Path(__file__).with_name("e1cd31c")
STATUS, RUNS = (json.loads((STORED / name).read_bytes()) for name in ("status.json", "runs.json"))
FINDINGS = [finding for commit in STATUS["commits"] for finding in commit["findings"]]


@pytest.fixture
def project(repo, model, monkeypatch):
    """It has no cache, and its model finds nothing, so every finding of a model's comes from the stores."""
    for name, value in DATES.items():
        monkeypatch.setenv(name, value)
    repo.commit(BASE, "base")
    made = [repo.commit(files, subject) for subject, files in COMMITS.items()]
    assert made[::-1] == [row["commit"] for row in STATUS["commits"]]
    store = repo.root / ".git" / "codegate"
    store.mkdir()
    for name in ("history.sqlite", "commits.sqlite", "list-start"):
        shutil.copy(STORED / name, store)
    return repo


def printed(project, *arguments):
    result = project.codegate(*arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def gist(finding):
    """Without the id, which a later release may derive anew."""
    return [finding[name] for name in ("path", "line", "source", "rule", "severity", "title", "blocking", "verified")]


def states(status):
    return [
        (row["commit"], row["subject"], row["state"], sorted(map(gist, row["findings"]))) for row in status["commits"]
    ]


def test_status_gives_the_same_states_and_findings(project):
    assert states(printed(project, "status")) == states(STATUS)


def test_report_gives_the_same_runs(project):
    runs = printed(project, "report")["runs"]
    assert [{name: run.get(name) for name in RUNS["runs"][0]} for run in runs] == RUNS["runs"]


@pytest.mark.parametrize("finding", FINDINGS, ids=lambda finding: finding["path"])
def test_explain_knows_the_id_that_was_shown(project, finding):
    explained = printed(project, "explain", finding["id"])["finding"]
    assert gist(explained) == gist(finding)
    assert (explained["quote"], explained["ruling"]) == (finding["quote"], finding["ruling"])


def test_the_open_finding_still_blocks_the_push(project, tmp_path):
    remote = Repo.create(tmp_path / "remote", "--bare")
    project.git("remote", "add", "origin", remote.root)
    project.git("push", "-q", "origin", f"HEAD~{len(COMMITS)}:refs/heads/main")
    assert project.codegate("init", "--no-model").returncode == 0
    result = project.run("git", "push", "origin", "main")
    assert result.returncode != 0
    assert "One past the end." in result.stdout + result.stderr
    assert remote.git("log", "--format=%s", "main") == "base"
