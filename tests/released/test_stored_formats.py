"""What a release stored opens whole. The folders hold files as that release wrote them, less this machine's paths.

`0.1.0` was written by commit 2dadaf3. The tests in this package use only the command line, so they outlast a rewrite.
"""

import json
import shutil
from pathlib import Path

import pytest
from platformdirs import user_data_path

from tests.released.project import BUG, RUBY_BUG, staged_files
from tests.support.model import claim, findings

STORED = Path(__file__).with_name("0.1.0")


@pytest.fixture
def project(repo, model):
    files = {".codegate.yaml": "config.yaml", ".codegate/rules/no-print.md": "no-print.md"}
    repo.commit({name: (STORED / stored).read_bytes() for name, stored in files.items()})
    repo.stage(staged_files())
    ruby = [claim("cart.rb", RUBY_BUG, line=line, problem="It divides by zero.") for line in (3, 7)]
    model.review = findings(claim("shop.py", BUG, "null-access"), *ruby)
    return repo


def stored_review():
    return json.loads((STORED / "review.json").read_bytes())


def test_every_dismissal_holds_even_where_the_model_now_cites_another_rule(project):
    assert len(project.review()["findings"]) == len(stored_review()["findings"]) == 6
    project.write({".codegate/dismissed.yaml": (STORED / "dismissed.yaml").read_bytes()})
    review = project.review()
    assert (review["verdict"], review["findings"], len(review["silenced"])) == ("pass", [], 6)


def test_the_history_keeps_its_runs_and_open_findings(project, model):
    said = [one for one in stored_review()["findings"] if one["source"] == "model"]
    model.review = findings(*(claim(one["path"], one["quote"], problem=one["title"], line=one["line"]) for one in said))
    store = project.root / ".git" / "codegate"
    store.mkdir()
    shutil.copy(STORED / "history.sqlite", store)
    states = [finding["state"] for finding in project.review()["findings"]]
    assert sorted(states) == ["existing"] * 6
    runs = json.loads(project.codegate("report", "--format", "json").stdout)["runs"]
    assert [(run["id"], run["score"]) for run in runs[1:]] == [(stored_review()["id"], stored_review()["score"])]
    for finding in stored_review()["findings"]:
        explained = json.loads(project.codegate("explain", finding["id"], "--format", "json").stdout)["finding"]
        assert (explained["path"], explained["line"]) == (finding["path"], finding["line"])
        assert explained["title"]


def test_an_approval_still_counts(project):
    assert project.codegate("trust", "--yes").returncode == 0
    (record,) = (user_data_path("codegate", appauthor=False) / "trust").iterdir()
    record.write_text("{}")
    assert "is trusted" not in project.codegate("trust", "--show").stdout
    shutil.copy(STORED / "approval.json", record)
    assert "is trusted" in project.codegate("trust", "--show").stdout


def test_the_json_still_has_every_field(project):
    stored, now = stored_review(), project.review()
    assert stored.keys() <= now.keys()
    assert now["version"] == 1
    for name in ("files", "findings", "scorecard"):
        assert stored[name][0].keys() <= now[name][0].keys()
