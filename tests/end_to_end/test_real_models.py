"""A real `git commit`, through the installed hook, to a real model server."""

import json
import re

import jsonschema
import pytest

from codegate.review.model.replies import claims_schema
from tests.support.fake_secrets import stripe_key
from tests.support.real_models import Recorder, llama_server, ollama

pytestmark = pytest.mark.real_model

KEY = stripe_key()
BEFORE = f'KEY = "{KEY}"\n\n\ndef total(prices):\n    return sum(prices)\n'
AFTER = "def total(prices):\n    return round(sum(prices), 2)\n"


def commit_through(server, repo, model):
    """The chats that the commit caused, and the review that came of them."""
    repo.commit({"shop.py": BEFORE})
    # Installing against the scripted server spares the real one a trial that this test does not look at.
    assert repo.codegate("init", "-y", "-m", "git").returncode == 0
    repo.write({".codegate.yaml": "depth: lean\ngate: {modelBlocks: never}\nbackground: {enabled: false}\n"})
    repo.stage({"shop.py": AFTER})
    repo.write({"shop.py": AFTER + "NOT_STAGED = 1\n"})

    with Recorder(server, most_chats=1) as recorder:
        result = repo.run("git", "commit", "-m", "Round", env=recorder.environment() | {"CODEGATE_MAX_SECONDS": "280"})

    assert result.returncode == 0, result.stdout + result.stderr
    assert repo.git("log", "-1", "--format=%s") == "Round"
    assert recorder.chats(), result.stdout + result.stderr
    chat = recorder.chats()[0]
    assert chat.status == 200, chat.response
    assert chat.request["model"] == "smollm2:135m"
    assert [message["role"] for message in chat.request["messages"]] == ["system", "user"]
    assert "shop.py" in chat.request["messages"][1]["content"]
    assert "return round(sum(prices), 2)" in chat.request["messages"][1]["content"]
    everything = json.dumps([exchange.request for exchange in recorder.exchanges])
    assert KEY not in everything
    assert "NOT_STAGED" not in everything

    review = json.loads((repo.root / ".review-logs" / "latest.json").read_bytes())
    assert review["model"]["name"] == "smollm2:135m"
    assert review["usage"]["requests"] == len(recorder.chats()) + recorder.refused
    assert ".review-logs" not in repo.git("status", "--porcelain")
    return recorder.chats(), review


def check_answers(answers, schema, review):
    """So small a model may ramble into the cap or invent a quote. Either way the review must say what happened."""
    finished = [json.loads(text) for text, reason in answers if reason == "stop"]
    assert all(text.lstrip().startswith("{") and '"findings"' in text for text, _ in answers)
    if answers[0][1] == "stop":
        jsonschema.validate(finished[0], schema)
    [file] = review["files"]
    if file["status"] == "reviewed":
        assert finished
        assert review["verdict"] == "pass"
    else:
        assert {"findings": []} not in finished[:1]
        assert (review["verdict"], file["status"]) == ("incomplete", "unreviewed")
        assert file["reason"]


def test_a_commit_is_reviewed_by_ollama(repo, model):
    with ollama() as server:
        chats, review = commit_through(server, repo, model)

    request = chats[0].request
    assert chats[0].path == "/api/chat"
    assert request["options"]["temperature"] == 0
    assert 0 < request["options"]["num_predict"] < request["options"]["num_ctx"] <= 8192
    assert request["truncate"] is False
    assert request["keep_alive"]
    assert review["usage"]["inputTokens"] == sum(chat.parts[-1]["prompt_eval_count"] for chat in chats) > 0
    assert review["usage"]["outputTokens"] == sum(chat.parts[-1]["eval_count"] for chat in chats) > 0
    answers = [
        ("".join(part["message"]["content"] for part in chat.parts), chat.parts[-1]["done_reason"]) for chat in chats
    ]
    check_answers(answers, request["format"], review)


@pytest.mark.thorough
def test_a_commit_is_reviewed_by_llama_server(repo, model):
    with llama_server() as server:
        chats, review = commit_through(server, repo, model)

    request = chats[0].request
    assert chats[0].path == "/v1/chat/completions"
    assert request["temperature"] == 0
    assert request["grammar"].startswith("root ::=")
    assert review["usage"]["inputTokens"] == sum(chat.parts[-1]["usage"]["prompt_tokens"] for chat in chats) > 0
    assert review["usage"]["outputTokens"] == sum(chat.parts[-1]["usage"]["completion_tokens"] for chat in chats) > 0
    answers = []
    for chat in chats:
        choices = [choice for part in chat.parts for choice in part["choices"]]
        text = "".join((choice.get("delta") or choice.get("message") or {}).get("content") or "" for choice in choices)
        answers.append((text, choices[-1]["finish_reason"]))
    rules = [
        rule for rule in re.findall(r'\\"([a-z-]+)\\"', request["grammar"]) if rule in request["messages"][0]["content"]
    ]
    check_answers(answers, claims_schema(["shop.py"], rules, 10, fast=False, numbered=False), review)
