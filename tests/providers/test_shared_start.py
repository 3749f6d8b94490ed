"""A review and its ruling begin alike at every kind of server, and a cache that charges is used only where it pays."""

import json
import time

import pytest

from tests.providers import services
from tests.providers.asking import READ_FILE, SCHEMA, ask
from tests.providers.services import CLEAN, KEY, may_call
from tests.support.model import Http, Turn, claim, findings
from tests.support.reviewing import BUG, BUGGY, configure, review

CONFIRMED = json.dumps({"findings": [], "rulings": [{"claim": 1, "verdict": "confirmed"}]})
PAID = [
    ("anthropic", services.Anthropic, "m", "cache_control"),
    ("openrouter", services.Hosted, "m", "cache_control"),
    ("openrouter", services.Hosted, "openai/gpt-5.6", "prompt_cache_breakpoint"),
    ("openai", services.OpenAI, "gpt-5.6", "prompt_cache_breakpoint"),
    ("openai", services.AlwaysReasoning, "gpt-6", "prompt_cache_breakpoint"),
]


def turns(chat):
    return [{"content": chat.get("system") or chat.get("instructions") or []}, *(chat.get("messages") or chat["input"])]


def prompt(chat):
    contents = [turn["content"] for turn in turns(chat)]
    return "".join(one if isinstance(one, str) else "".join(part["text"] for part in one) for one in contents)


def marked(chat, mark):
    return [
        part["text"]
        for turn in turns(chat)
        if isinstance(turn["content"], list)
        for part in turn["content"]
        if mark in part
    ]


@pytest.mark.parametrize(
    ("name", "kind", "schema_is_first"),
    [
        ("ollama", services.Ollama, False),
        ("llamacpp", services.LlamaCpp, False),
        ("vllm", services.Vllm, False),
        ("openai", services.OpenAI, True),
        ("openai", services.AlwaysReasoning, True),
        ("anthropic", services.Anthropic, True),
    ],
)
def test_the_ruling_begins_as_its_review_did(repo, serve, monkeypatch, name, kind, schema_is_first):
    service = serve(kind)
    service.answers = [json.dumps(findings(claim("a.py", BUG))), CONFIRMED]
    chosen = {"PROVIDER": name, "BASE_URL": service.origin + service.prefix, "MODEL": "m", "API_KEY": KEY}
    for variable, value in chosen.items():
        monkeypatch.setenv(f"CODEGATE_{variable}", value)
    configure(repo, gate={"modelBlocks": "always"})
    repo.stage({"a.py": BUGGY})
    assert review(repo).verdict == "block"
    asking, ruling = service.chats
    assert (may_call(asking), may_call(ruling)) == (False, True)
    assert asking["tools"] == ruling["tools"]
    assert prompt(ruling).startswith(prompt(asking).partition(BUG)[0] + BUG)
    if schema_is_first:
        [schemas, again] = (
            [chat.get(key) for key in ("response_format", "text", "output_config")] for chat in service.chats
        )
        assert schemas == again
        assert '"rulings"' in json.dumps(schemas)


def test_a_model_that_gets_no_ruling_is_sent_no_tools(repo, model):
    configure(repo, gate={"modelBlocks": "never"})
    repo.stage({"a.py": BUGGY})
    review(repo)
    assert ["tools" in asked.body for asked in model.requests] == [False]


@pytest.mark.parametrize(
    "first",
    [Turn(calls=[("read_file", {"path": "a.py"})]), Http(400, {"error": "json mode cannot be combined with tools"})],
    ids=["it calls them anyway", "it refuses them"],
)
def test_idle_tools_give_way_to_the_schema_and_stay_out(connect, serve, first):
    service = serve(services.Vllm)
    service.answers = [lambda handler: first if "tools" in handler.seen.body else CLEAN]
    for _ in range(2):
        assert ask(connect("vllm", service.origin + service.prefix), idle_tools=(READ_FILE,)).message.text == CLEAN
    assert [("tools" in chat, "response_format" in chat) for chat in service.chats] == [
        (True, True),
        (False, True),
        (False, True),
    ]


@pytest.fixture
def paid(connect, serve):
    def open_one(name, kind, model):
        service = serve(kind)
        service.model = model
        return service, connect(
            name, service.origin + service.prefix, model=model, thinking=kind is services.AlwaysReasoning
        )

    return open_one


def review_and_rule(provider, code, *, rule):
    shared = {"shared_start": len(code), "shared_schema": SCHEMA}
    ask(provider, f"{code} Review.", idle_tools=(READ_FILE,), **shared)
    if rule:
        ask(provider, f"{code} Rule.", tools=(READ_FILE,), schema=None, **shared)


@pytest.mark.parametrize(("name", "kind", "model", "mark"), PAID)
def test_at_first_a_review_pays_to_keep_only_its_instructions(paid, name, kind, model, mark):
    service, provider = paid(name, kind, model)
    review_and_rule(provider, "code", rule=True)
    assert [[text[:4] for text in marked(chat, mark)] for chat in service.chats] == [["Revi"], ["Revi", "code"]]
    assert prompt(service.chats[1]).endswith("code Rule.")
    explicit = [chat.get("prompt_cache_options") == {"mode": "explicit"} for chat in service.chats]
    assert explicit == ["gpt" in model] * 2


@pytest.mark.parametrize(("name", "kind", "model", "mark"), [PAID[0], PAID[3]])
def test_code_is_kept_once_rulings_are_seen_to_read_it(paid, name, kind, model, mark):
    service, provider = paid(name, kind, model)
    for number in range(4):
        review_and_rule(provider, f"code {number}", rule=True)
    # Anthropic reads the messages again when `tool_choice` changes, so there no ruling ever does.
    assert ("code 3" in marked(service.chats[-2], mark)) == (name == "openai")


def test_nothing_is_kept_for_someone_whose_commits_are_far_apart(paid, monkeypatch):
    service, provider = paid(*PAID[3][:3])
    for number in range(10):
        monkeypatch.setattr(time, "time", lambda hours=number: 2e9 + hours * 3600)
        review_and_rule(provider, f"code {number}", rule=False)
    assert [len(marked(chat, PAID[3][3])) for chat in (service.chats[0], service.chats[-1])] == [1, 0]
    assert "prompt_cache_options" in service.chats[-1]


def test_an_older_gpt_gets_no_marks(paid):
    service, provider = paid("openai", services.OpenAI, "gpt-5.4-mini")
    review_and_rule(provider, "code", rule=True)
    assert "prompt_cache" not in json.dumps(service.chats)
