"""OpenCode. The flags and variables were tried on version 1.19.5."""

import json
from typing import Any

from codegate.core.spending import dollars
from codegate.providers.agent_cli.program import AgentProgram, Invocation, ProgramOutput
from codegate.providers.base import Setup

_DENY_ALL = {"*": "deny"}


def _invocation(setup: Setup, system: str) -> Invocation:
    arguments = ["run", "--format", "json", "--pure", "--agent", "codegate"]
    arguments += ["--title", "codegate"]  # Otherwise it asks a model for a title.
    variables = {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        "OPENCODE_DISABLE_AUTOCOMPACT": "1",
        "OPENCODE_CONFIG_CONTENT": _config(system),
        "OPENCODE_PERMISSION": json.dumps(_DENY_ALL),
        "OPENCODE_AUTO_SHARE": "false",
        "OPENCODE_DB": ":memory:",  # Keeps reviews out of the user's list of sessions.
        "npm_config_offline": "true",  # Otherwise it looks up its plugin package at each start.
    }
    return Invocation(arguments, variables)


def _config(system: str) -> str:
    agent = {"mode": "primary", "prompt": "PLACEHOLDER", "temperature": 0, "permission": _DENY_ALL}
    config = {"share": "disabled", "snapshot": False, "permission": _DENY_ALL, "agent": {"codegate": agent}}
    # OpenCode expands {file:...} and {env:...} anywhere in a config's text. Escaping the prompt's braces prevents that.
    prompt = json.dumps(system).replace("{", "\\u007b")
    return json.dumps(config).replace('"PLACEHOLDER"', prompt)


def _read_output(events: list[dict[str, Any]]) -> ProgramOutput:
    output = ProgramOutput()
    for event in events:
        if event["type"] == "text":
            output.text += event["part"]["text"]
        elif event["type"] == "error":
            output.error = event["error"].get("data", {}).get("message") or event["error"]["name"]
        elif event["type"] == "step_finish":
            output.finished = event["part"]["reason"] == "stop"
            output.cut_off = event["part"]["reason"] == "length"
            tokens, spent = event["part"]["tokens"], output.spent
            cache = tokens.get("cache", {})
            spent.input_tokens += tokens["input"] + sum(cache.values())
            spent.cached_tokens += cache.get("read", 0)
            spent.cache_write_tokens += cache.get("write", 0)
            spent.output_tokens += tokens["output"] + tokens.get("reasoning", 0)
            if cost := dollars(event["part"].get("cost")):  # It says zero for a model whose price it does not know.
                spent.cost = (spent.cost or 0) + cost
    return output


PROGRAM = AgentProgram(
    invocation=_invocation,
    read_output=_read_output,
    remote_host="OpenCode's provider",
    npm_package="opencode-ai@1",
    login_command="opencode auth login",
    login_status=("auth", "list"),
    logged_out=r"\b0 credentials",
    refused_from_version=2,  # It uses a shared background server, which may not see our variables.
)
