import contextlib
import itertools
import json
import time

import pytest

from codegate.core.errors import ContextOverflow, MalformedReply
from tests.providers.asking import SCHEMA, ask, describe, eventually
from tests.providers.services import CLEAN
from tests.support.model import Http


def test_the_warm_up_and_every_request_load_the_model_alike(connect, ollama):
    provider = connect("ollama", ollama.origin)
    provider.warm_up()
    eventually(lambda: ollama.loads)
    ask(provider)
    ask(provider, "y" * 3000, max_tokens=50)
    for body in (*ollama.loads, *ollama.chats):
        assert (body["options"]["num_ctx"], body["truncate"]) == (8192, False)
        assert body["keep_alive"] == "30m"
    chat = ollama.chats[0]
    assert (chat["format"], chat["think"]) == (SCHEMA, False)
    assert (chat["options"]["temperature"], chat["options"]["num_predict"]) == (0, 200)
    assert [chat["options"][f"{kind}_penalty"] for kind in ("presence", "frequency", "repeat")] == [0, 0, 1]


@pytest.mark.parametrize(
    ("loaded", "limit", "planned", "sent"),
    [(0, None, 16384, 16384), (4096, None, 16384, 16384), (32768, None, 16384, 32768), (32768, 999_999, 65536, 65536)],
)
def test_the_context_size(connect, ollama, loaded, limit, planned, sent):
    ollama.install("m:latest", trained=65536)
    ollama.running = [{"name": "m:latest", "context_length": loaded}] if loaded else []
    provider = connect("ollama", ollama.origin, contextLimit=limit)
    ask(provider)
    assert (describe(provider).context_tokens, ollama.chats[0]["options"]["num_ctx"]) == (planned, sent)


def test_a_loaded_model_is_not_warmed_up(connect, ollama):
    ollama.running = [{"name": "m:latest", "context_length": 8192}]
    provider = connect("ollama", ollama.origin)
    provider.warm_up()
    eventually(lambda: ollama.seen and ollama.seen[-1].path == "/api/ps")
    ask(provider)
    assert not ollama.loads


def test_an_old_server_is_not_sent_what_it_would_truncate(connect, ollama):
    ollama.version = "0.9.6"
    with pytest.raises(ContextOverflow):
        ask(connect("ollama", ollama.origin), "word " * 20_000)
    assert not ollama.chats


@pytest.mark.parametrize(
    ("family", "can", "wanted", "sent"),
    [
        ("qwen3", True, False, False),
        ("qwen3", True, True, True),
        ("qwen3", True, "high", "high"),
        ("llama", False, True, False),
        ("gptoss", True, False, "low"),
        ("gptoss", True, "high", "high"),
    ],
)
def test_thinking(connect, ollama, family, can, wanted, sent):
    ollama.install("m:latest", family=family, capabilities=["completion", *["thinking"] * can])
    ask(connect("ollama", ollama.origin, thinking=wanted))
    assert ollama.chats[0]["think"] == sent
    assert (ollama.chats[0]["options"]["num_predict"] > 200) == bool(sent)


def test_a_reply_that_is_not_done_is_no_answer(connect, ollama):
    ollama.answers = [Http(200, {"message": {"content": '{"findings":[]}'}, "done": False})]
    with pytest.raises(MalformedReply):
        ask(connect("ollama", ollama.origin))


def test_extra_fields_cannot_change_the_model_or_allow_truncation(connect, ollama):
    extra = {"model": "big:cloud", "truncate": True, "keep_alive": None, "options": {"num_ctx": 1, "top_k": 3}}
    ask(connect("ollama", ollama.origin, body=extra))
    [chat] = ollama.chats
    assert (chat["model"], chat["truncate"], "keep_alive" in chat) == ("m:latest", False, False)
    assert (chat["options"]["num_ctx"], chat["options"]["top_k"]) == (8192, 3)


def test_a_model_that_another_client_loaded_stays_loaded(connect, ollama):
    ollama.version, ollama.running = "0.32.0", [{"name": "m:latest", "context_length": 8192}]
    ask(connect("ollama", ollama.origin, contextLimit=4096))
    assert (ollama.reloads, ollama.chats[0]["options"]["num_ctx"]) == (0, 8192)


@pytest.mark.parametrize(
    ("version", "read", "written"), [("0.9.6", 8192, 7), ("0.9.6", 4096, 7), ("0.9.6", 700, 7), ("0.32.0", 8100, 150)]
)
def test_counts_that_show_a_cut_prompt_are_believed(connect, ollama, version, read, written):
    ollama.version, ollama.counts = version, {"prompt_eval_count": 3100}
    provider = connect("ollama", ollama.origin)
    assert ask(provider, "word " * 3000).message.text == CLEAN
    ollama.counts = {"prompt_eval_count": read, "eval_count": written}
    with pytest.raises(ContextOverflow):
        ask(provider, "word " * 3000)


@pytest.mark.parametrize(
    ("version", "said", "thinks"),
    [
        ("0.24.0", "Looks fine.", [False, True]),
        ("0.24.0", '{"issues":[]}', [False, True]),
        ("0.24.0", None, [False]),
        ("0.31.2", "Looks fine.", [False]),
    ],
)
def test_qwen_thinks_only_if_the_server_let_it_ignore_the_format(connect, ollama, version, said, thinks):
    ollama.install("m:latest", family="qwen35", capabilities=["completion", "thinking"])
    ollama.version, ollama.without_format = version, said
    assert ask(connect("ollama", ollama.origin)).message.text == CLEAN
    assert [chat["think"] for chat in ollama.chats] == thinks


def test_an_old_server_that_takes_no_level_still_thinks(connect, ollama):
    ollama.install("m:latest", capabilities=["completion", "thinking"])
    ollama.version = "0.13.0"
    ask(connect("ollama", ollama.origin, thinking="high"))
    assert ollama.chats[0]["think"] is True


@pytest.mark.parametrize("blank", ["\t", "\n", " \t"])
def test_a_reply_ends_at_its_closing_brace_though_the_model_would_go_on(connect, ollama, blank):
    answer = '{"findings":[{"quote":"}' + " " * 9 + '"}' + blank * 9 + "]}"

    def without_end(handler):
        handler.send_response(200)
        handler.end_headers()
        with contextlib.suppress(OSError):
            for token in itertools.chain(answer, itertools.repeat(blank)):
                handler.wfile.write(json.dumps({"message": {"content": token}, "done": False}).encode() + b"\n")
                time.sleep(0.001)

    ollama.answers = [without_end]
    reply = ask(connect("ollama", ollama.origin))
    assert (reply.message.text.rstrip(), len(ollama.chats)) == (answer, 1)
    assert reply.input_tokens > 0 < reply.output_tokens
