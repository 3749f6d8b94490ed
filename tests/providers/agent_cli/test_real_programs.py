"""The real OpenCode, Claude Code and Codex, against a loopback model."""

import json
import os
import sys

import pytest

from codegate.config.schema import ProviderOptions
from codegate.core.deadline import Deadline
from codegate.core.memo import Transient
from codegate.providers.agent_cli.provider import AgentCliProvider
from codegate.providers.base import Setup
from tests.providers.asking import ask
from tests.providers.services import CLEAN, KEY, Service
from tests.support import tools
from tests.support.model import Http, claim, findings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="not tried on Windows")


def _chat_events(text):
    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", "content": text}}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage}


def _message_events(text):
    start = {"id": "m", "role": "assistant", "model": "m", "content": [], "usage": {"input_tokens": 11}}
    yield {"type": "message_start", "message": start}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}


def _response_events(text):
    item = {"type": "message", "role": "assistant", "id": "m", "content": [{"type": "output_text", "text": text}]}
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}


class Streaming(Service):
    def serve(self, seen, handler):
        events = {"/v1/chat/completions": _chat_events, "/v1/messages": _message_events}
        events = (events | {"/v1/responses": _response_events}).get(seen.path)
        if not events:
            return Http(404)

        def render(turn):
            return "".join(f"event: {e.get('type', '')}\ndata: {json.dumps(e)}\n\n" for e in events(turn.content))

        response = self.next_answer(seen, handler, render)
        if response.status == 200:
            response.headers["Content-Type"] = "text/event-stream"
        return response


PACKAGES = {"opencode": "opencode-ai@1.19.5", "claude": "@anthropic-ai/claude-code@2.1.358"}


PACKAGES["codex"] = "@openai/codex@0.177.4"


@pytest.fixture
def streaming(name, serve, proxy, home, monkeypatch):
    """A loopback model, with the real program installed and aimed at it."""
    programs = tools.npm(PACKAGES[name])
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    model = serve(Streaming)
    for variable in list(os.environ):
        if variable.startswith(("ANTHROPIC", "CLAUDE", "CODEX", "OPENCODE", "OPENAI", "AWS_")):
            monkeypatch.delenv(variable)
    aimed = {"ANTHROPIC_BASE_URL": model.origin, "CLAUDE_CODE_OAUTH_TOKEN": KEY, "npm_config_registry": proxy.origin}
    for variable, value in (aimed | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(variable, value)
    loopback = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{model.origin}/v1"}, "models": {"m": {}}}
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps({"provider": {"loopback": loopback}}))
    return model


@pytest.mark.tools
@pytest.mark.parametrize("name", PACKAGES)
def test_the_real_program_answers_and_sees_only_the_prompt(name, streaming, connect, proxy, home):
    (note := home / "note.txt").write_text("NOT FOR THE MODEL")
    provider = connect(name, f"{streaming.origin}/v1", model="loopback/m" if name == "opencode" else None)
    mentions = f"@{note} {{file:{note}}}"

    reply = ask(provider, f"x = 1  # {mentions}", seconds=200, system=f"Review the change. {mentions}")

    assert (reply.message.text, reply.input_tokens, reply.output_tokens) == (CLEAN, 11, 7)
    [chat] = streaming.chats
    sent = json.dumps(chat)
    assert f"Review the change. {mentions}" in sent
    assert f"x = 1  # {mentions}" in sent
    assert "NOT FOR THE MODEL" not in sent
    assert not chat.get("tools")
    assert not any(f'"{tool}"' in sent or f"`{tool}`" in sent for tool in ("exec_command", "shell", "spawn_agent"))
    assert [seen.target for seen in proxy.seen] == []


@pytest.mark.tools
@pytest.mark.parametrize("name", ["claude"])
@pytest.mark.parametrize("named", [None, "ANTHROPIC_API_KEY"])
def test_claude_bills_the_api_only_if_told_to(name, streaming, connect, monkeypatch, named):
    monkeypatch.setenv("ANTHROPIC_API_KEY", api_key := KEY[::-1])
    provider = connect(name, model=None, apiKeyEnv=named, settings={"keys": {"ANTHROPIC_API_KEY": api_key}})
    ask(provider, seconds=200)
    headers = str([seen.headers for seen in streaming.seen if seen.method == "POST"])
    assert (api_key in headers, KEY in headers) == (bool(named), not named)


@pytest.mark.tools
@pytest.mark.parametrize("name", ["opencode"])
@pytest.mark.thorough
def test_the_real_opencode_completes_a_review(name, streaming, repo, proxy):
    repo.stage({"shop.py": "def mean(prices):\n    return sum(prices) / 0\n"})
    repo.write({"notes.txt": "NOT STAGED"})
    streaming.answers = [json.dumps(findings(claim("shop.py", "return sum(prices) / 0")))]
    (config := repo.root.parent / "config.yaml").write_text("gate: {modelBlocks: never}")

    result = repo.codegate(
        "review", "--provider", name, "--model", "loopback/m", "--config", str(config), "--format", "json"
    )

    review = json.loads(result.stdout)
    assert [(file["path"], file["status"]) for file in review["files"]] == [("shop.py", "reviewed")]
    assert [finding["line"] for finding in review["findings"] if finding["source"] == "model"] == [2]
    assert "NOT STAGED" not in json.dumps(streaming.chats)
    assert not proxy.seen


@pytest.mark.tools
@pytest.mark.parametrize("name", PACKAGES)
@pytest.mark.thorough
def test_the_real_program_says_whether_it_is_logged_in(name, streaming, proxy, home, monkeypatch):
    def is_logged_in():
        program = AgentCliProvider(Setup(name=name, options=ProviderOptions(), memory=Transient()))
        return program.is_logged_in(Deadline(200))

    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    assert not is_logged_in()

    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
    for path, login in {
        ".codex/auth.json": {"OPENAI_API_KEY": KEY},
        ".local/share/opencode/auth.json": {"loopback": {"type": "api", "key": KEY}},
    }.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(json.dumps(login))

    assert is_logged_in()
    assert streaming.chats == proxy.seen == []
