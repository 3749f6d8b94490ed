"""Rulings on the findings that would block, and severity."""

import json
from pathlib import Path

import pytest

from codegate import render
from tests.support.model import CLEAN, CONFIRMED, UNSURE, Http, Turn, claim, findings, rulings
from tests.support.reviewing import BUG, BUGGY, configure, functions, review

REFUTED = rulings("refuted", quote="def last(items):", reason="It is never called.")


def test_one_request_rules_on_every_blocker_and_starts_as_the_review_did(trusted, model):
    trusted.stage({"b.js": "let total = price - tax;\nlet label = 'Totl';\n"})
    minor = claim("b.js", "let label = 'Totl';", severity="low")
    model.review = findings(claim("a.py", BUG), claim("b.js", "price - tax", severity="critical"), minor)
    result = review(trusted)
    assert [(f.path, f.severity, f.blocking) for f in result.findings] == [
        ("b.js", "critical", True),
        ("a.py", "high", True),
        ("b.js", "low", False),
    ]
    first, second = (asked.body["messages"] for asked in model.requests)
    assert len(model.requests[1].claims) == 2
    assert second[0] == first[0]
    assert second[1]["content"].startswith(first[1]["content"].rpartition("\n\n")[0])


def test_the_code_that_a_claim_names_is_added(trusted, model):
    trusted.commit({"limits.py": "def largest_batch():\n    return 7\n"})
    trusted.stage({"a.py": BUGGY + "\nSIZE = 8\n"})
    model.review = findings(claim("a.py", "SIZE = 8", problem="It is above what `largest_batch` allows."))
    review(trusted)
    assert ["return 7" in asked.last for asked in model.requests] == [False, True]


def test_a_ruling_may_use_the_tools_and_cite_what_it_read(trusted, model):
    trusted.commit({"a.py": "pass\n", "notes.txt": "The list always has a spare last item.\n"})
    trusted.stage({"a.py": BUGGY})

    def looks_first(asked):
        if asked.body["messages"][-1]["role"] == "user":
            return Turn(calls=[("read_file", {"path": "notes.txt"})])
        return rulings("refuted", quote="The list always has a spare last item.")(asked)

    model.verify = looks_first
    result = review(trusted)
    assert (result.verdict, result.refuted_claims, result.looks[0].tool) == ("pass", 1, "read_file")
    assert [asked.may_call for asked in model.requests[:2]] == [False, True]


def test_a_refuted_claim_can_be_read_in_the_json_and_the_report(trusted, model):
    model.verify = REFUTED
    result = review(trusted, report=True)
    assert (result.verdict, result.findings, result.refuted_claims) == ("pass", [], 1)
    (rejected,) = json.loads(render(result))["rejected"]
    assert (rejected["kind"], rejected["reason"], rejected["line"]) == ("refuted", "It is never called.", 2)
    assert (rejected["title"], rejected["contradictedBy"]) == ("One past the end.", "def last(items):")
    page = Path(result.report_path).read_text()
    assert "One past the end." in page
    assert "It is never called." in page


@pytest.mark.parametrize("answer", [UNSURE, rulings("refuted"), rulings("refuted", quote="if not items: return")])
def test_doubt_or_a_refutation_with_no_real_line_is_shown_and_does_not_block(trusted, model, answer):
    model.verify = answer
    result = review(trusted)
    (finding,) = result.findings
    assert (result.verdict, finding.unsure, finding.blocking, result.rejected) == ("pass", True, False, [])
    assert review(trusted).usage.requests == 0


@pytest.mark.parametrize(
    ("ruled", "severity", "verdict"), [("critical", "high", "block"), ("medium", "medium", "pass")]
)
def test_a_ruling_may_lower_the_severity_and_never_raises_it(trusted, model, ruled, severity, verdict):
    model.verify = rulings("confirmed", severity=ruled)
    result = review(trusted)
    assert (result.verdict, result.findings[0].severity, result.findings[0].verified) == (verdict, severity, True)


def test_severity_and_detail_are_the_models_and_not_the_rules(trusted, model):
    model.review = findings(claim("a.py", BUG, "injection", severity="Low", when="Only in a log line."))
    (finding,) = review(trusted).findings
    assert (finding.severity, finding.detail, model.asked("verify")) == ("low", "Only in a log line.", [])


@pytest.mark.parametrize("own_rule", [True, False])
def test_a_severity_that_the_team_set_stays(trusted, model, own_rule):
    rule = "no-indexing" if own_rule else "logic-error"
    trusted.write({".codegate/rules/no-indexing.md": "---\ntitle: No indexing\nseverity: high\n---\n"})
    configure(trusted, gate={"modelBlocks": "always"}, rules=[{"rule": "logic-error", "severity": "high"}])
    model.review = findings(claim("a.py", BUG, rule, severity="low"))
    model.verify = rulings("confirmed", severity="low")
    assert [(f.rule, f.severity, f.blocking) for f in review(trusted).findings] == [(rule, "high", True)]


@pytest.mark.parametrize("answer", ["I cannot say.", {"rulings": []}, {"rulings": [{"verdict": "maybe"}]}, Http(500)])
def test_a_failed_ruling_is_not_a_pass_and_is_asked_for_again(trusted, model, answer):
    model.verify = answer
    result = review(trusted)
    assert (result.verdict, result.findings[0].blocking) == ("incomplete", False)
    model.verify = CONFIRMED
    assert (review(trusted).verdict, len(model.asked("review"))) == ("block", 1)


@pytest.mark.parametrize("answer", [{"rulings": [{"claim": 0, "verdict": "confirmed"}]}, {"verdict": "Confirmed"}])
def test_claims_that_a_reply_passes_over_are_asked_again(trusted, model, answer):
    trusted.stage({"b.py": "first = 1 / 0\nsecond = 2 / 0\n"})
    model.review = findings(claim("a.py", BUG), claim("b.py", "first = 1"), claim("b.py", "second"))
    model.verify = answer
    assert [finding.blocking for finding in review(trusted).findings] == [True] * 3


@pytest.mark.parametrize("gate", [{"modelBlocks": "never"}, {"blockOn": "never"}, {"blockOn": "critical"}])
def test_a_finding_that_may_not_block_gets_no_ruling(untried, model, gate):
    configure(untried, gate=gate)
    result = review(untried)
    assert (result.verdict, len(result.findings), model.asked("verify")) == ("pass", 1, [])


@pytest.mark.parametrize(
    ("again", "verdict"),
    [(UNSURE, "block"), (Http(403), "block"), (REFUTED, "block"), (rulings("refuted", "A spare item"), "pass")],
)
def test_after_an_edit_elsewhere_only_a_refutation_that_cites_the_edit_lifts_a_block(trusted, model, again, verdict):
    trusted.stage({"old.py": functions(20)})
    assert [review(trusted).usage.requests for _ in range(2)] == [2, 0]
    trusted.stage({"mended.txt": "A spare item is added.\n"})
    model.verify = again
    assert review(trusted).verdict == verdict
    with_the_edit = model.asked("review")[-1]
    assert (len(with_the_edit.claims), "A spare item" in with_the_edit.last) == (1, True)
    assert "y = x + 10" not in with_the_edit.last


def test_a_refutation_ends_when_the_line_that_it_cites_goes(trusted, model):
    trusted.commit({"a.py": "SPARE = 1\n" + "\n" * 4 + "def last(items):\n    pass\n"})
    trusted.stage({"a.py": "SPARE = 1\n" + "\n" * 4 + BUGGY})
    model.review = findings(claim("a.py", BUG, problem="Past the end, unless `SPARE` is set."))
    model.verify = rulings("refuted", quote="SPARE = 1")
    assert review(trusted).refuted_claims == 1
    trusted.stage({"a.py": "SPARE = 0\n" + "\n" * 4 + BUGGY})
    model.review, model.verify = CLEAN, CONFIRMED
    assert review(trusted).verdict == "block"
