"""A dismissal that a release wrote still silences its finding, and no other."""

from collections import Counter
from pathlib import Path

import pytest

from tests.released.dismissal_cases import BASE, cases, reports

# 0.1.0 ran no rules on notebooks.
LEFT_OUT = {"0.1.0": ["rule.ipynb"], "e1cd31c": []}

pytestmark = pytest.mark.parametrize("release", LEFT_OUT)


def start(repo, release, chosen):
    dismissals = (Path(__file__).with_name(release) / "dismissed-cases.yaml").read_bytes()
    repo.commit({**BASE, ".codegate.yaml": "gate: {modelBlocks: always}\n", ".codegate/dismissed.yaml": dismissals})
    repo.stage({path: case.content for path, case in chosen.items()})


def places(findings):
    return Counter((finding["path"], finding["source"], finding["line"]) for finding in findings)


@pytest.mark.parametrize("scope", ["staged", "range"])
def test_each_silences_exactly_its_finding(release, scope, repo, model):
    chosen = {path: case for path, case in cases().items() if path not in LEFT_OUT[release]}
    model.review = reports(chosen)
    start(repo, release, chosen)
    if scope == "range":
        repo.commit()
    review = repo.review(*["HEAD~1...HEAD"] * (scope == "range"))

    silenced = [one["finding"] for one in review["silenced"]]
    assert places(silenced) == Counter((path, case.source, case.line) for path, case in chosen.items())
    assert "secret/generic" not in {finding["rule"] for finding in silenced}
    assert {one["reason"] for one in review["silenced"]} == {"It is meant."}
    twins = [(path, case.source, case.twin) for path, case in chosen.items() if case.twin]
    passwords = [(path, "secret", case.line) for path, case in chosen.items() if "password" in path]
    assert places(review["findings"]) == Counter(twins + passwords)


def test_another_secret_in_the_same_place_is_not_silenced(release, repo):
    chosen = {path: case for path, case in cases(key_seed=2).items() if case.source == "secret"}
    start(repo, release, chosen)
    review = repo.review("--no-model")
    assert review["silenced"] == []
    assert sorted(finding["path"] for finding in review["findings"] if finding["blocking"]) == sorted(chosen)
