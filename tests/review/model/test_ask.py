"""Whatever the server does, what it did not review is never passed."""

import threading
import time

import pytest

from tests.support.fake_secrets import stripe_key
from tests.support.model import CLEAN, Http, ScriptedModel, Turn, claim, findings
from tests.support.reviewing import BUG, configure, functions, measure, review, statuses

QUICK = {"openaiCompatible": {"request": {"retries": 1, "backoffMs": 0}}}


def drop(handler):
    handler.connection.close()


def stall(handler):
    handler.rfile.read(1)


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b" ")
        time.sleep(0.02)


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"x" * 2**16)


@pytest.mark.parametrize(
    "answer",
    [
        Http(500, "oops"),
        Http(400, {"error": {"message": "bad"}}),
        Http(200, "<html>"),
        "",
        "Looks fine to me!",
        '{"findings":[',
        'Sorry, I cannot review this. {"findings": []}',
        {"issues": []},
        {"findings": [], "error": "input too long"},
        {"findings": [], "complete": False},
        {"findings": [{"quote": "x = 1", "severity": "grave"}]},
        {"findings": [{"note": "something"}]},
        Turn('{"findings":[]}', finish="length"),
        Turn(None, finish="content_filter"),
        drop,
        endless,
    ],
)
def test_a_bad_answer_leaves_its_files_unreviewed_and_the_others_kept(repo, model, answer):
    measure(model, fast=False)  # So that the two files do not fit one request.
    repo.stage({"a.py": "x = 1\n" * 130, "b.js": "let y = 2;\n" * 120})
    configure(repo, providerOptions=QUICK)
    model.review = lambda asked: answer if "## a.py" in asked.last else CLEAN
    result = review(repo)
    assert (result.verdict, statuses(result)) == ("incomplete", {"a.py": "unreviewed", "b.js": "reviewed"})
    assert result.files[0].reason
    assert "\n" not in result.files[0].reason
    model.review = CLEAN
    assert [(file.status, file.cached) for file in review(repo).files] == [("reviewed", False), ("reviewed", True)]


@pytest.mark.parametrize("answer", [stall, drip])
def test_the_deadline_ends_a_request(repo, model, answer):
    repo.stage({"a.py": "x = 1\n"})
    model.review = lambda asked: answer
    result = review(repo, max_seconds=1)
    assert result.verdict == "incomplete"
    assert "time ran out" in result.files[0].reason


def test_a_malformed_reply_is_tried_again(repo, model):
    repo.stage({"a.py": "x = 1\n"})
    model.review = lambda asked: 'Fine. {"findings": []}' if len(model.requests) == 1 else CLEAN
    assert (review(repo).verdict, len(model.requests)) == ("pass", 2)
    assert '{"error":' in model.requests[1].last  # So that a refusal need not turn into an empty list.


def test_cached_answers_count_while_the_server_is_down(repo, monkeypatch):
    repo.stage({"a.py": "x = 1\n"})
    configure(repo, providerOptions=QUICK)
    with ScriptedModel() as model:
        for name, value in model.environment().items():
            monkeypatch.setenv(name, value)
        assert review(repo).verdict == "pass"
    repo.stage({"b.py": "y = 2\n"})
    assert statuses(review(repo)) == {"a.py": "reviewed", "b.py": "unreviewed"}


def test_an_overflow_is_split_and_the_split_is_remembered(repo, model):
    repo.stage({"a.py": functions(12)})
    overflow = Http(400, {"error": {"type": "exceed_context_size_error", "message": "exceeds the context size"}})
    model.review = lambda asked: overflow if len(asked.last) > 300 else CLEAN
    assert review(repo).verdict == "pass"
    answered = "".join(asked.code for asked in model.requests if len(asked.last) <= 300)
    assert all(f"+def f{i}(x):" in answered for i in range(12))
    assert review(repo).usage.requests == 0


def test_a_cut_off_reply_gets_more_room(repo, model):
    repo.stage({"a.py": "x = 1\n"})
    model.review = lambda asked: Turn('{"findings":[{"fi', "length") if len(model.requests) == 1 else CLEAN
    result = review(repo)
    assert (result.verdict, result.usage.input_tokens) == ("pass", sum(len(one.text) // 4 for one in model.requests))
    assert model.requests[1].body["max_tokens"] > model.requests[0].body["max_tokens"]


def test_a_line_too_long_for_the_context_is_not_sent(repo, model):
    model.context_tokens = 4096
    repo.stage({"a.js": "let x = [" + "1," * 9000 + "];\n"})
    result = review(repo)
    assert (result.verdict, model.requests) == ("incomplete", [])


def test_requests_fill_the_slots(repo, model):
    measure(model, fast=False)
    repo.stage({f"{name}.py": functions(70, name) for name in "abcd"})
    configure(repo, providerOptions={"openaiCompatible": {"concurrencyFiles": 3}})
    together = threading.Barrier(3, timeout=20)
    model.review = lambda asked: (len(model.requests) <= 3 and together.wait(), CLEAN)[1]
    assert review(repo).verdict == "pass"
    assert not together.broken


def test_a_report_that_cannot_be_written_changes_no_verdict(repo, model):
    repo.stage({"a.py": "x = 1\n"})
    repo.write({".git/codegate": "in the way", ".review-logs": "in the way"})
    result = review(repo, report=True)
    assert (result.verdict, result.report_path) == ("pass", None)
    assert "not written" in result.notices[0]


def test_a_serious_claim_that_cannot_be_placed_is_asked_again_and_then_unreviewed(trusted, model):
    model.review = findings(claim("a.py", "launch(missiles)"))
    result = review(trusted)
    assert (result.verdict, result.findings, result.dropped_claims) == ("incomplete", [], 1)
    assert (len(model.requests), result.rejected[0].quote) == (2, "launch(missiles)")


def test_a_second_try_can_place_the_claim(trusted, model):
    model.review = lambda asked: findings(claim("a.py", BUG if len(model.requests) > 1 else "nowhere at all"))
    assert review(trusted).verdict == "block"


@pytest.mark.parametrize(("blocks", "severity"), [("never", "high"), ("never", "low"), ("always", "low")])
def test_a_reply_of_nothing_but_invented_quotes_is_no_review(untried, model, blocks, severity):
    configure(untried, gate={"modelBlocks": blocks})
    model.review = findings(claim("a.py", "launch(missiles)", severity=severity))
    for asked in (2, 4):
        result = review(untried)
        assert (result.verdict, statuses(result), len(model.requests)) == ("incomplete", {"a.py": "unreviewed"}, asked)


def test_an_advisory_models_dropped_claim_is_asked_again_once_it_may_block(untried, model):
    model.review = findings(claim("a.py", BUG, severity="low"), claim("a.py", "launch(missiles)", problem="Boom."))
    result = review(untried)
    assert (result.verdict, result.dropped_claims, statuses(result)) == ("pass", 1, {"a.py": "reviewed"})
    configure(untried, gate={"modelBlocks": "always"})
    assert review(untried).verdict == "incomplete"


def test_a_secret_blocks_and_reaches_nothing(repo, model):
    old, context, new = stripe_key(1), stripe_key(2), stripe_key(3)
    repo.commit({"a.py": f'A = "{old}"\nB = "{context}"\n'})
    repo.stage({"a.py": f'B = "{context}"\nC = "{new}"\n', ".env": f"PASSWORD=hunter{22}hunter\n"})
    model.review = findings(claim("a.py", 'C = "REDACTED', "data-exposure", f"It holds {new}."))
    result = review(repo, report=True)
    assert [(f.source, f.line, f.also_found_by) for f in result.findings if f.blocking and f.path == "a.py"] == [
        ("secret", 2, ["data-exposure"])
    ]
    stored = [file for folder in (".git/codegate", ".review-logs") for file in (repo.root / folder).rglob("*.*")]
    everything = b"".join(file.read_bytes() for file in stored) + model.requests[0].text.encode()
    assert not [secret for secret in (old, context, new, "hunter22") if secret.encode() in everything]
    assert model.asked("verify") == []


def test_a_summary_is_asked_for_once(untried, model):
    model.review = CLEAN
    configure(untried, reviewMode="both")
    assert [review(untried).summary for _ in range(2)] == ["A small change."] * 2
    assert len(model.asked("summary")) == 1


def room_in(asked):
    return asked.body["response_format"]["json_schema"]["schema"]["properties"]["findings"]["maxItems"]


@pytest.mark.parametrize(("fast", "count"), [(False, 3), (False, 14), (True, 45)])
def test_a_full_reply_is_followed_up(repo, model, fast, count):
    measure(model, fast=fast)
    lines = [f"value_{i} = compute({i})" for i in range(count)]
    repo.stage({"a.py": "\n".join(lines) + "\n"})
    configure(repo, gate={"modelBlocks": "never"})

    def as_many_as_allowed(asked):
        left = [line for line in lines if f"At: {line}" not in asked.last]
        return findings(*(claim("a.py", line) for line in left[: room_in(asked)]))

    model.review = as_many_as_allowed
    assert [finding.line for finding in review(repo).findings] == list(range(1, count + 1))


def test_repeats_cannot_crowd_out_a_blocker(trusted, model):
    measure(model, fast=False)
    said = [claim("a.py", "def last(items):", severity="low")] * 4 + [claim("a.py", BUG)]
    model.review = lambda asked: findings(*said[: room_in(asked)])
    assert review(trusted).verdict == "block"


@pytest.mark.parametrize("blocks", ["always", "never"])
def test_a_reply_that_stays_full_is_no_pass(untried, model, blocks):
    configure(untried, gate={"modelBlocks": blocks})
    model.review = lambda asked: findings(*[claim("a.py", BUG, severity="low")] * room_in(asked))
    for result in (review(untried), review(untried)):
        assert (result.verdict, len(result.findings)) == ("incomplete", 1)
        assert "may have missed more" in result.files[0].reason


def test_one_request_holds_at_most_25_files(repo, model):
    model.context_tokens = 200_000
    repo.stage({f"f{i}.py": f"x = {i}\n" for i in range(60)})
    assert review(repo).verdict == "pass"
    assert sorted(asked.last.count(".py (new file") for asked in model.requests) == [10, 25, 25]


def test_a_model_that_thinks_without_end_is_not_paid_for_again_and_again(repo, model):
    repo.stage({f"f{i}.py": f"x = {i}\n" for i in range(16)})
    configure(repo, providerOptions={"openaiCompatible": {"thinking": True}})
    model.review = Turn("<think>Let me see", "length")
    assert set(statuses(review(repo)).values()) == {"unreviewed"}
    assert len(model.requests) <= 7
