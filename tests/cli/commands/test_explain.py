import json

import pytest

from tests.support.fake_secrets import stripe_key
from tests.support.model import Http, claim, findings, rulings
from tests.support.reviewing import BUG, BUGGY, configure, review

WHEN, RULING, FIX = "For any list. " * 34 + "The end.", "The last index is one less.", "return items[-1]"


@pytest.fixture
def found(repo, model):
    """The id of a confirmed finding."""
    repo.stage({"a.py": BUGGY, "b.py": "from a import last\n\n\ndef newest(orders):\n    return last(orders)\n"})
    configure(repo, gate={"modelBlocks": "always"})
    model.review = findings(claim("a.py", BUG, problem="One past the end.", when=WHEN, fix=FIX))
    model.verify = rulings("confirmed", reason=RULING)
    model.other = {"answer": "Even then.\n    items[0]\x1b[2J"}
    (finding,) = review(repo).findings
    model.requests.clear()
    return finding.id


def test_the_advice_with_no_terminal_shows_all_the_evidence_without_a_request(repo, model, found):
    assert repo.codegate("review").stdout.endswith(f" explain {found}\n")
    repo.write({"a.py": None})
    result = repo.codegate("explain", found[:4])
    assert (result.returncode, model.requests) == (0, [])
    for part in ("a.py:2", "blocking", "verified", BUG, WHEN, RULING, f"+     {FIX}", "logic-error: Wrong result"):
        assert part in result.stdout
    assert json.loads(repo.codegate("explain", found, "--format", "json").stdout)["finding"]["ruling"] == RULING


def test_a_question_takes_one_request_with_the_code_and_its_callers_masked(repo, model, found):
    key, other = stripe_key(), stripe_key(1)
    repo.write({"a.py": "import os\n\n\n" + BUGGY.replace("\n", f'\n    key = "{key}"\n', 1)})
    result = repo.codegate("explain", found, "even", f"with {other} in it?")
    (asked,) = model.requests
    for part in ("even with", RULING, f"6 +    {BUG}", "def last", "last(orders)"):
        assert part in asked.last
    assert key not in asked.text
    assert other not in asked.text
    assert result.stdout.endswith("  Even then.\n      items[0]\\x1b[2J\n")


@pytest.mark.parametrize("text", [None, "", "x = 1\n"])
def test_a_question_about_code_that_is_gone_says_so(repo, model, found, text):
    repo.write({"a.py": text})
    assert repo.codegate("explain", found, "why?").returncode == 0
    assert model.requests[0].last.startswith(("The file is not here", "The quoted code is no longer"))


def test_what_stops_a_question_is_named(repo, model, found):
    def fails(*words, **options):
        result = repo.codegate("explain", *words, **options)
        assert result.returncode == 2
        return result.stderr

    assert "no review in this repository has found" in fails("zzzz")
    assert "CODEGATE_NO_MODEL" in fails(found, "why?", env={"CODEGATE_NO_MODEL": "1"})
    configure(repo, exclude=["a.py"])
    assert "may not see a.py" in fails(found, "why?")
    assert model.requests == []
    configure(repo)
    model.other = Http(401, {"error": {"message": "no such key"}})
    assert "wants a valid API key" in fails(found, "why?")
