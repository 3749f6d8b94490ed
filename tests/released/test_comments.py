"""A merge request that e1cd31c commented on goes on where that left it."""

import json
from pathlib import Path

import pytest

from tests.forges.stand_in import Discussion, Note
from tests.released.pull_request import BUG, BUGGY, FILES, FIX, SAFE, merge_request, reports
from tests.support.model import CONFIRMED, rulings

STORED = json.loads((Path(__file__).with_name("e1cd31c") / "comments.json").read_bytes())
OPEN = ["open_check.py", "open_model.py"]
DISMISSED = {
    "keyed_check.py": "maintainer: Known, and tracked elsewhere",
    "keyed_model.py": "maintainer: Known, and tracked elsewhere",
    "replied_check.py": "maintainer: The input is our own",
    "replied_model.py": "maintainer: The input is our own",
}


@pytest.fixture
def forge(repo, model):
    model.review = reports("open_model.py", "keyed_model.py", "replied_model.py")
    with merge_request(repo, FILES) as forge:
        forge.discussions = [Discussion(**one | {"notes": [Note(**note) for note in one["notes"]]}) for one in STORED]
        yield forge


def run_job(forge):
    """The paths of the open findings, once the dismissals are seen to hold and no thread or summary to be added."""
    review = forge.job()
    assert [one.notes[0].id for one in forge.discussions] == [one["notes"][0]["id"] for one in STORED]
    assert {one["finding"]["path"]: one["reason"] for one in review["silenced"]} == DISMISSED
    [summary] = [note for note in forge.conversation() if note.author == forge.account]
    assert forge.head[:10] in summary.body
    return sorted(finding["path"] for finding in review["findings"] if finding["blocking"])


def unresolved(forge):
    return sorted(thread.path for thread in forge.threads() if not thread.resolved)


def refutes_the_fixed_bug(asked):
    both = zip(asked.claims, rulings("refuted", FIX)(asked)["rulings"], CONFIRMED(asked)["rulings"], strict=True)
    return {"rulings": [refuted if "open_model.py" in claim else confirmed for claim, refuted, confirmed in both]}


def test_a_new_run_opens_no_thread_and_keeps_the_dismissals(forge):
    # The second run reads whatever the first made of the old comments.
    for _ in range(2):
        assert run_job(forge) == unresolved(forge) == OPEN


@pytest.mark.parametrize("run_before", [False, True], ids=["at once", "after a run"])
def test_a_fix_resolves_the_thread(forge, model, run_before):
    if run_before:
        run_job(forge)
    model.review, model.verify = reports("keyed_model.py", "replied_model.py"), refutes_the_fixed_bug
    forge.push({"open_model.py": BUGGY.replace(BUG, FIX), "open_check.py": SAFE})
    assert run_job(forge) == unresolved(forge) == []
