import json

import pytest

from codegate.core.errors import ModelUnavailable
from codegate.review.model.replies import claims_schema, rulings_schema
from tests.providers import services
from tests.providers.asking import ask, describe
from tests.providers.services import CLEAN, KEY


@pytest.mark.parametrize(
    ("kind", "path", "options"),
    [
        (services.Azure, "/", {"deployment": "m"}),
        (services.Azure, "/openai/v1/", {"model": "m"}),
        (services.ClassicAzure, "", {"deployment": "m", "apiVersion": "2024-10-21"}),
        (services.ClassicAzure, "/openai/deployments/m/chat/completions?api-version=2024-10-21", {}),
    ],
)
def test_azure_addresses(connect, serve, kind, path, options):
    options = {"endpoint": serve(kind).origin + path, "model": None} | options
    assert ask(connect("azureOpenAI", settings={"keys": {"AZURE_OPENAI_KEY": KEY}}, **options)).message.text == CLEAN


@pytest.mark.parametrize(("name", "kind"), [("groq", services.Groq), ("anthropic", services.Anthropic)])
def test_a_hosted_context_size_is_asked_for_once(connect, serve, name, kind):
    service = serve(kind)
    assert [describe(connect(name, service.origin + "/v1")).context_tokens for _ in range(2)] == [8192, 8192]
    assert len(service.seen) == 1


@pytest.mark.parametrize(
    ("name", "kind", "bounded"),
    [
        ("openai", services.OpenAI, True),
        ("gemini", services.Gemini, True),
        ("azureOpenAI", services.Azure, False),
        ("anthropic", services.Anthropic, False),
        ("openrouter", services.Hosted, False),
    ],
)
def test_a_service_gets_one_schema_whatever_the_paths(connect, serve, name, kind, bounded):
    service = serve(kind)
    provider = connect(name, service.origin + service.prefix)
    for paths, rules in ((["a.py"], ["one"]), (["b.py", "c.py"], ["one", "two"])):
        ask(provider, schema=claims_schema(paths, rules, 20, fast=True))
        ask(provider, schema=rulings_schema(len(paths), fast=True))
    first, ruling, *again = map(json.dumps, service.chats)
    assert [first, ruling] == again
    assert '"critical"' in first
    assert '"refuted"' in ruling
    assert ("maxItems" in first) == bounded


RUNTIME, MANTLE = "http://bedrock-runtime.invalid", "http://bedrock-mantle.invalid"


@pytest.mark.parametrize(
    ("address", "model", "kind", "path"),
    [
        (RUNTIME, "global.anthropic.claude-sonnet-5-6", services.ClaudeOnBedrock, "/anthropic/v1/messages"),
        (RUNTIME, "us.openai.gpt-5.6-terra", services.OpenAI, "/openai/v1/chat/completions"),
        (RUNTIME, "openai.gpt-oss-120b-1:0", services.Hosted, "/openai/v1/chat/completions"),
        (MANTLE, "anthropic.claude-sonnet-5", services.ClaudeOnBedrock, "/anthropic/v1/messages"),
        (MANTLE, "openai.gpt-5.5", services.OpenAI, "/openai/v1/chat/completions"),
        (MANTLE, "openai.gpt-oss-120b", services.Hosted, "/v1/chat/completions"),
    ],
)
def test_bedrock_has_a_path_for_each_family(connect, serve, monkeypatch, address, model, kind, path):
    service = serve(kind)
    monkeypatch.setenv("http_proxy", service.origin)
    service.model, service.root, service.prefix = model, "/anthropic", path.removesuffix("/chat/completions")
    ask(connect("bedrock", address, model=model, settings={"keys": {"AWS_BEARER_TOKEN_BEDROCK": KEY}}))
    assert service.seen[-1].path == path


@pytest.mark.parametrize(
    ("name", "variables", "said"),
    [
        ("bedrock", {"AWS_REGION": "eu-west-1"}, "code to bedrock-runtime.eu-west-1.amazonaws.com:"),
        ("bedrock", {}, "needs AWS_REGION"),
        ("bedrock", {"AWS_REGION": "models.invalid/"}, "needs AWS_REGION"),
        ("vertex", {"GOOGLE_CLOUD_PROJECT": "p"}, "code to aiplatform.googleapis.com:"),
        ("vertex", {"GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "us-east5"}, "code to us-east5-aiplatform"),
        ("vertex", {}, "needs GOOGLE_CLOUD_PROJECT"),
    ],
)
def test_a_clouds_address_comes_from_its_own_variables(connect, monkeypatch, name, variables, said):
    for variable in ("AWS_REGION", "AWS_DEFAULT_REGION", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"):
        monkeypatch.setenv(variable, variables.get(variable, ""))
    with pytest.raises(ModelUnavailable, match=said):  # Refused before any connection is made.
        describe(connect(name, config={"localOnly": True}))
