"""What reviews cost, in the verdict and in `status --usage`."""

import json
import time

import pytest

from codegate import Unstaged
from codegate.core.spending import Spent
from codegate.store.ledger import Ledger
from tests.support.background import at_rest, commit, install
from tests.support.model import CLEAN, Http, Turn
from tests.support.reviewing import BUGGY, configure, finds_the_bug, judges_well, review


def usage(cli):
    return json.loads(cli("status", "--usage", "--format", "json"))


def test_every_request_is_counted_once_whoever_makes_it(repo, model, cli):
    model.verify = judges_well
    cli("init")
    replies = iter([Turn("{", finish="length"), "Not JSON."])
    model.review = lambda asked: next(replies, None) or finds_the_bug(asked)
    repo.write({"a.py": BUGGY})
    review(repo, Unstaged())
    total = usage(cli)["total"]
    assert total["requests"] == len(model.requests) > 8
    assert total["inputTokens"] == sum(len(asked.text) // 4 for asked in model.requests)


def test_a_review_that_began_at_git_add_is_the_commits(repo, model, cli):
    install(repo, gate={"modelBlocks": "always"})
    for name in ("a.py", "b.py"):
        repo.stage({name: f"{name[0]} = 1\n"})
        at_rest()
    commit(repo, "two")
    at_rest()
    [run] = json.loads(cli("report", "--format", "json"))["runs"]
    total = usage(cli)["total"]
    assert run["usage"]["requests"] == total["requests"] == len(model.requests) == 2
    assert run["usage"]["inputTokens"] == total["inputTokens"]


def test_a_request_that_is_given_up_counts_and_a_refused_one_does_not(repo, model, cli):
    repo.stage({"a.py": BUGGY})
    model.review = Http(401, {"error": "Who are you?"})
    review(repo)
    model.review = lambda asked: lambda handler: handler.rfile.read(1)
    configure(repo, providerOptions={"openaiCompatible": {"request": {"timeout": 100}}})
    review(repo)
    total = usage(cli)["total"]
    assert total["requests"] == total["unanswered"] == len(model.requests) - 1 > 0


def test_money_is_the_providers_figure_or_else_by_the_configs_prices(repo, model, cli):
    def costing(**more):
        used = {"prompt_tokens": 1_000_000, "completion_tokens": 100_000, **more}
        choice = {"message": {"content": json.dumps(CLEAN)}, "finish_reason": "stop"}
        return Http(200, {"choices": [choice], "usage": used})

    for number, answer in enumerate(
        [costing(cost=0.5), costing(prompt_tokens_details={"cached_tokens": 500_000, "cache_write_tokens": 250_000})]
    ):
        model.review = answer
        repo.stage({"a.py": f"a = {number}\n"})
        review(repo)
    Ledger(repo.root / ".git/codegate").add("ollama", "\x1b[2Jother", Spent(input_tokens=7))
    [ledger] = (repo.root / ".git/codegate/usage").iterdir()
    ledger.write_bytes(b'{"version":1,"da' + ledger.read_bytes() + b'\n{"version":1,"da')
    configure(repo, prices={"scripted": {"input": 2, "output": 10, "cachedInput": 0.2}})
    rows = [(row["day"], row["requests"], row["cost"]) for row in usage(cli)["usage"]]
    today = time.strftime("%Y-%m-%d")
    assert rows == [(today, 2, pytest.approx(0.5 + 0.5 + 0.1 + 0.625 + 1)), (today, 1, None)]
    said = cli("status", "--usage")
    assert "Total 3 2,000,007 500,000 200,000 $2.7250" in " ".join(said.split())
    assert "\x1b" not in said


def test_only_a_remote_reviews_last_line_has_its_tokens(repo, model, cli, monkeypatch):
    repo.stage({"a.py": "a = 1\n"})
    assert "tokens" not in cli("review")
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("CODEGATE_BASE_URL", "http://models.invalid/v1")
    last = cli("review").splitlines()[-1]
    assert f"{len(model.requests[-1].text) // 4:,} tokens in, 4 out" in last
