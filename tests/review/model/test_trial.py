"""The earned right to block."""

import pytest

from codegate.review.model.trial import trial_claims, trial_request
from tests.support.model import CONFIRMED, UNSURE, Http, rulings
from tests.support.reviewing import is_trial, judges_well, review


def test_the_trial_is_half_false_and_each_claim_is_put_on_its_line():
    claims = trial_claims()
    assert sorted(case.holds for case in claims) == [False] * 10 + [True] * 10
    text = trial_request(claims).messages[0].text
    assert all(f"Claim {number}, " in text and case.claim in text for number, case in enumerate(claims, 1))
    assert "Claim 2, on pages.py:2," in text


def test_a_model_that_passes_blocks_and_is_tried_once_with_the_reviews_own_question(untried, model):
    model.verify = judges_well
    result = review(untried)
    (finding,) = result.findings
    assert (result.verdict, result.model.role, finding.line, finding.verified) == ("block", "blocking", 2, True)
    *trial, real = model.asked("verify")
    assert len(trial) == 5
    assert trial[0].last.split("\n")[-3:] == real.last.split("\n")[-3:]
    assert review(untried, no_cache=True, record=False).verdict == "block"
    assert len(model.asked("verify")) == 7


@pytest.mark.parametrize("always", [CONFIRMED, UNSURE, rulings("refuted"), "Hmm.", {"rulings": []}])
def test_a_model_that_fails_is_advisory_and_is_asked_to_confirm_nothing(untried, model, always):
    model.verify = always
    result = review(untried)
    assert (result.verdict, result.model.role, len(result.findings)) == ("pass", "advisory", 1)
    assert all(map(is_trial, model.asked("verify")))
    assert len(model.asked("verify")) <= 2


@pytest.mark.parametrize(("misses", "role"), [(2, "blocking"), (3, "advisory")])
def test_eighteen_of_twenty_pass(untried, model, misses, role):
    wrong = [case.claim for case in trial_claims() if not case.holds][-misses:]
    model.verify = lambda asked: judges_well(asked, wrongly=wrong)
    assert review(untried).model.role == role


def test_a_trial_that_cannot_finish_leaves_the_review_incomplete_and_resumes(untried, model):
    model.verify = lambda asked: judges_well(asked) if len(model.asked("verify")) <= 2 else Http(403, "no")
    result = review(untried)
    assert (result.verdict, result.model.role) == ("incomplete", "untried")
    assert "trial" in result.gaps[0]
    model.requests.clear()
    model.verify = judges_well
    assert review(untried).verdict == "block"
    assert [is_trial(asked) for asked in model.requests] == [True, True, True, False]
