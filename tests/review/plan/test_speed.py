"""A review is lean only for a model on this machine that is known to read slowly, and then it says so."""

import itertools
import json
import time
from types import SimpleNamespace

import pytest

from codegate.cli.main import main
from codegate.review.model import client, measure
from tests.support.model import CLEAN, Http, claim, findings
from tests.support.reviewing import configure, functions, review

RULES = "".join(f"- Never call helper number {i} without its lock.\n" for i in range(150))
_names = (f"f{i}_" for i in itertools.count())


@pytest.fixture
def clock(monkeypatch):
    """Moving `ahead` on makes time pass for whatever times a request."""
    clock = SimpleNamespace(ahead=0, monotonic=lambda: time.monotonic() + clock.ahead)
    for module in (client, measure):
        monkeypatch.setattr(module, "time", clock)
    return clock


def taking(clock, seconds):
    def answer(asked):
        clock.ahead += seconds(asked)
        return CLEAN

    return answer


def next_depth(repo):
    name = next(_names)
    repo.stage({f"{name}.py": functions(10, name)})
    return review(repo).model.depth


def doctor(repo, capsys, monkeypatch):
    monkeypatch.chdir(repo.root)
    main(["doctor"])
    return next(line for line in capsys.readouterr().out.splitlines() if " depth " in line)


def test_a_long_wait_shrinks_nothing(repo, model, clock):
    repo.commit({"AGENTS.md": RULES})
    model.context_tokens, model.review = 200_000, taking(clock, lambda asked: 60)
    for number in range(4):
        repo.stage({"a.py": f"x = {number}\n"})
        review(repo)
    (system,) = {asked.body["messages"][0]["content"] for asked in model.requests}
    assert RULES.strip() in system


def test_the_servers_own_timing_makes_reviews_lean_until_the_model_is_measured(repo, model, capsys, monkeypatch):
    model.timings = {"prompt_n": 1000, "prompt_ms": 20_000}
    assert [next_depth(repo), next_depth(repo)] == ["full", "lean"]
    assert review(repo).usage.requests == 0  # The full answer still counts.
    model.timings = {"prompt_n": 1000, "prompt_ms": 500}
    assert {next_depth(repo) for _ in range(4)} == {"lean"}
    assert "2,000 tokens a second, so reviews are full" in doctor(repo, capsys, monkeypatch)
    again = review(repo)
    assert (again.model.depth, sum(file.cached for file in again.files)) == ("full", 1)  # The lean ones do not.
    model.timings = {"prompt_n": 1000, "prompt_ms": 20_000}
    assert [next_depth(repo), next_depth(repo)] == ["full", "full"]


@pytest.mark.parametrize(
    ("timings", "depth"),
    [
        ([(20, 6000)], "full"),  # Too few tokens to tell.
        ([(300, 2000)], "full"),  # Too short a wait to matter.
        ([(1000, 12), (1000, 20_000)], "lean"),  # The first came from the server's cache.
        ([(9000, 15_000)] * 3 + [(1000, 20_000)], "lean"),  # Most of each did.
        ([(1000, 500)] * 3 + [(1000, 20_000)], "full"),  # One bad moment.
        ([("many", None), (0, 0)], "full"),
    ],
)
def test_only_telling_timings_count(repo, model, timings, depth):
    for tokens, milliseconds in timings:
        model.timings = {"prompt_n": tokens, "prompt_ms": milliseconds}
        assert next_depth(repo) == "full"
    assert next_depth(repo) == depth


@pytest.mark.parametrize(
    ("seconds", "depth"), [(lambda asked: 10, "full"), (lambda asked: len(asked.text) / 200, "lean")]
)
def test_a_server_that_gives_no_timing_is_timed_by_doctor(repo, model, clock, capsys, monkeypatch, seconds, depth):
    model.other = taking(clock, seconds)
    assert f"reviews are {depth}" in doctor(repo, capsys, monkeypatch)
    assert next_depth(repo) == depth


def test_a_lean_review_says_so_in_every_output(repo, model, capsys, monkeypatch):
    repo.stage({"a.py": "x = 1\n"})
    configure(repo, depth="lean")
    monkeypatch.chdir(repo.root)
    for form in ("text", "markdown", "github", "sarif"):
        assert main(["review", "--format", form]) == 0
        assert "lean review" in " ".join(capsys.readouterr().out.split())
    result = review(repo, report=True)
    assert "lean review" in (repo.root / result.report_path).read_text()
    main(["review", "--format", "json"])
    assert json.loads(capsys.readouterr().out)["model"]["depth"] == "lean"


def test_a_request_that_times_out_is_not_sent_again_with_less_around_it(repo, model):
    code = "def total(x):\n" + "".join(f"    x = x * {i} + 1\n" for i in range(50, 100))
    repo.commit({"a.py": code})
    repo.stage({"a.py": code.replace("* 70 ", "* 0 ")})
    configure(repo, providerOptions={"openaiCompatible": {"request": {"timeout": 200, "retries": 0}}})
    model.review = lambda asked: (lambda handler: handler.rfile.read(1)) if "* 99 " in asked.last else CLEAN
    assert review(repo).verdict == "incomplete"


def test_a_measurement_that_fails_is_a_problem_and_changes_nothing(repo, model, capsys, monkeypatch):
    model.timings, model.other = {"prompt_n": 1000, "prompt_ms": 20_000}, Http(401)
    next_depth(repo)
    assert "API key" in doctor(repo, capsys, monkeypatch)
    assert next_depth(repo) == "lean"


def test_doctor_goes_on_to_the_trial_after_a_weak_models_sample(repo, model, capsys, monkeypatch):
    model.review = findings(claim("prices.py", "launch(missiles)"))
    monkeypatch.chdir(repo.root)
    main(["doctor"])
    assert "note    request the sample was not reviewed" in capsys.readouterr().out
    assert model.asked("verify")
