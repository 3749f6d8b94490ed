"""What every HTTP adapter must do."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from codegate.config.destinations import OVER_HTTP
from codegate.core.deadline import Deadline
from codegate.core.errors import ContextOverflow, MalformedReply, ModelError, ModelUnavailable, OutOfTime, ReplyCutOff
from codegate.providers.vendors import VENDORS
from tests.providers import services
from tests.providers.asking import READ_FILE, SCHEMA, ask, describe, eventually, request, with_results
from tests.providers.services import CLEAN, KEY
from tests.support.model import Http, Turn

PROTOCOLS = [
    ("ollama", services.Ollama),
    ("lmstudio", services.LmStudio),
    ("openai", services.AlwaysReasoning),
    ("azureOpenAI", services.ClassicAzure),
    ("anthropic", services.Anthropic),
]
ALL = [
    *PROTOCOLS,
    ("llamacpp", services.LlamaCpp),
    ("vllm", services.Vllm),
    *(("openaiCompatible", kind) for kind in (services.Chat, services.Ollama, services.LmStudio)),
    *(("openai", kind) for kind in (services.OpenAI, services.OlderOpenAI)),
    ("azureOpenAI", services.Azure),
    ("deepseek", services.DeepSeek),
    ("groq", services.Groq),
    *(("gemini", kind) for kind in (services.Gemini, services.Gemini3)),
    ("vertex", services.Vertex),
    ("bedrock", services.Hosted),
    ("lmstudio", services.LmStudioWithQwen),
    ("openaiCompatible", services.AlwaysStreaming),
    ("mistral", services.Mistral),
    *((name, services.JsonOnly) for name in ("aliyun", "volcengine")),
    ("zhipu", services.Zhipu),
    *((name, services.Hosted) for name in ("cohere", "openrouter")),
]


def on(pairs):
    return pytest.mark.parametrize(("name", "kind"), pairs, ids=[f"{name}-{kind.__name__}" for name, kind in pairs])


@pytest.fixture
def service(serve, kind):
    return serve(kind)


@pytest.fixture
def provider(connect, name, service):
    return connect(name, service.origin + service.prefix)


def test_every_vendor_is_covered():
    assert {name for name, _ in ALL} == set(OVER_HTTP)


def test_no_vendors_row_is_misspelt():
    assert set(VENDORS) <= set(OVER_HTTP)


@on(ALL)
def test_a_request_is_answered(provider, service, proxy):
    assert not service.seen
    assert describe(provider).remote_host is None
    assert not service.chats

    service.answers = [text := '{"findings":[],"note":"\u2028\x85 caf\u00e9"}']
    reply = ask(provider, "na\u00efve = 1")

    assert (reply.message.text, reply.input_tokens, reply.output_tokens) == (text, 11, 7)
    [sent] = [json.dumps(chat, ensure_ascii=False) for chat in service.chats]
    assert "Review the change." in sent
    assert "na\u00efve = 1" in sent
    assert service.chats[0]["stream"] is isinstance(service, services.Ollama)
    assert any(word in sent for word in ('"format"', '"response_format"', '"grammar"'))
    assert not proxy.seen


@on(ALL)
def test_tools_make_a_round_trip(provider, service):
    service.answers = [Turn(calls=[("read_file", {"path": "a.py"}), ("read_file", {"path": "b.py"})]), CLEAN]
    asked = request(tools=(READ_FILE,))

    first = provider.complete(asked, Deadline(60))
    last = provider.complete(with_results(asked, first, final=True), Deadline(60))

    calls = first.message.tool_calls
    assert [(call.name, call.arguments["path"]) for call in calls] == [("read_file", "a.py"), ("read_file", "b.py")]
    assert calls[0].id != calls[1].id
    assert last.message.text == CLEAN
    assert "result 1" in json.dumps(service.chats[1])
    assert not services.may_call(service.chats[1]) or isinstance(service, services.Zhipu)


@on(ALL)
def test_each_turn_repeats_the_earlier_ones_and_costs_later_requests_nothing(provider, service):
    service.answers = [CLEAN, *[Turn(calls=[("read_file", {"path": "a.py"})])] * 2, CLEAN]
    ask(provider)
    asked = request("code\nclaims", tools=(READ_FILE,), schema=None, shared_start=5)
    asked = with_results(asked, provider.complete(asked, Deadline(60)))
    asked = with_results(asked, provider.complete(asked, Deadline(60)), final=True, schema=SCHEMA)

    assert provider.complete(asked, Deadline(60)).message.text == CLEAN
    ask(provider)

    before, *turns, after = service.chats
    first, second, last = map(services.conversation, turns)
    assert (second[: len(first)], last[: len(second)]) == (first, second)
    assert after == before or "input" in after  # OpenAI has sent it on to the Responses API.


@on(ALL)
def test_a_prompt_that_does_not_fit_is_never_answered(provider, service):
    with pytest.raises(ContextOverflow, match="contextLimit"):
        ask(provider, "word " * 20_000)
    assert not service.chats


@on(ALL)
def test_each_level_of_thinking_reaches_the_server(connect, name, service):
    if isinstance(service, services.Ollama):
        service.install("m:latest", capabilities=["completion", "thinking"])
    for level in ("low", "high"):
        ask(connect(name, service.origin + service.prefix, thinking=level, contextLimit=8192))
    low, high = (json.dumps(chat) for chat in service.chats)
    takes_none = isinstance(service, services.OlderOpenAI | services.Mistral)
    assert takes_none or ('"low"' in low and '"high"' in high) or "thinking_budget" in low


@on(ALL)
def test_another_address_is_another_model(connect, serve, name, kind):
    if kind is services.Ollama:
        pytest.skip("Ollama gives the digest of the weights")
    one, other = serve(kind), serve(kind)
    first, again, second = (describe(connect(name, at.origin + at.prefix)).identity for at in (one, one, other))
    assert first == again != second


@on(PROTOCOLS)
def test_an_unfinished_reply_is_an_error(provider, service):
    for answer, error in [
        (Turn(CLEAN, "length"), ReplyCutOff),
        (Turn(CLEAN, "content_filter"), ModelError),
        (Turn(" \n"), MalformedReply),
        (Turn(calls=[("read_file", {})]), MalformedReply),
        *((Http(200, body), MalformedReply) for body in ("", "<html>", "{}", "[1]", "null", '{"choices":[]}')),
        (Http(200, {"error": "the runner died"}), ModelError),
        (Http(400, {"error": {"message": "no\nway \x1b[2J" + "!" * 9000}}), ModelError),
    ]:
        service.answers = [answer]
        with pytest.raises(error) as raised:
            ask(provider)
        assert str(raised.value).isprintable()
        assert "; " in str(raised.value)
        assert len(str(raised.value)) < 500


@on(PROTOCOLS)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_not(provider, service):
    service.answers = [Http(500), lambda handler: None, CLEAN]
    assert ask(provider).message.text == CLEAN

    for answer, attempts in [(Http(502), 3), (Http(418), 1), (Http(500, headers={"x-should-retry": "false"}), 1)]:
        service.answers, service.chats = [answer], []
        with pytest.raises(ModelError, match=f"HTTP {answer.status}"):
            ask(provider)
        assert len(service.chats) == attempts


@on(PROTOCOLS)
def test_a_missing_model_is_named_as_the_cause(connect, name, service):
    with pytest.raises(ModelUnavailable, match="model"):
        ask(connect(name, service.origin + service.prefix, model="absent", deployment="absent"))


@on(PROTOCOLS)
def test_a_server_that_is_down_is_unavailable(provider, service):
    service.stop()
    provider.warm_up()
    with pytest.raises(ModelUnavailable, match=f"cannot reach {service.origin}"):
        ask(provider)


@on(PROTOCOLS)
def test_the_key_is_in_no_error(provider, service):
    for status in (400, 401, 403, 404, 500):
        for body in (f"bad {KEY}", {"error": {"message": "x" * 225 + KEY}}):
            service.answers = [Http(status, body)]
            with pytest.raises(ModelError) as raised:
                ask(provider)
            assert KEY[:12] not in str(raised.value)


@on(PROTOCOLS)
def test_closing_drops_the_connection_of_a_request_in_flight(provider, service):
    hung_up = threading.Event()
    service.answers = [lambda handler: (handler.rfile.read(1), hung_up.set())[1], CLEAN]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(ask, provider)
        eventually(lambda: service.chats)
        provider.close()
        with pytest.raises(OutOfTime):
            waiting.result(20)
    assert hung_up.wait(20)
    assert len(service.chats) == 1
    assert ask(provider).message.text == CLEAN


@on(PROTOCOLS)
@pytest.mark.parametrize(
    "how", [{"settings": {"remote_refusal": "run `codegate trust`"}}, {"config": {"localOnly": True}}]
)
def test_nothing_goes_to_another_machine_when_that_is_refused(connect, name, kind, proxy, how):
    provider = connect(name, "http://models.invalid/v1", **how)
    provider.warm_up()
    for action in (describe, ask):
        with pytest.raises(ModelUnavailable, match=r"models\.invalid: (run `codegate trust`|localOnly)"):
            action(provider)
    assert not proxy.seen
