"""Codex. The flags and settings were tried on version 0.177.4."""

from typing import Any

from codegate.providers.agent_cli.program import SYSTEM_FILE, AgentProgram, Invocation, ProgramOutput
from codegate.providers.base import Setup

_FEATURES_OFF = (
    "shell_tool",
    "unified_exec",
    "shell_snapshot",
    "code_mode",
    "code_mode_host",
    "view_image",
    "image_generation",
    "apps",
    "plugins",
    "hooks",
    "multi_agent",
    "multi_agent_v2",
    "browser_use",
    "computer_use",
    "goals",
    "memories",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
)


def _invocation(setup: Setup, system: str) -> Invocation:
    # As settings, because --disable fails on a feature that the installed version does not have.
    settings = [f"features.{feature}=false" for feature in _FEATURES_OFF]
    settings += [
        "agents.enabled=false",
        "web_search=disabled",
        "approval_policy=never",
        "analytics.enabled=false",
        "skills.include_instructions=false",
        "include_environment_context=false",
        "project_doc_max_bytes=0",
        "include_permissions_instructions=false",
        f"model_instructions_file={SYSTEM_FILE}",
        f"model_reasoning_effort={setup.effort}",
    ]
    if setup.options.base_url:
        settings += [
            "model_provider=codegate",
            "model_providers.codegate.name=codegate",
            f"model_providers.codegate.base_url={setup.options.base_url}",
        ]
    arguments = ["exec", "--json", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check"]
    arguments += ["--ignore-user-config", "--ignore-rules"]  # The user's config could start MCP servers.
    for setting in settings:
        arguments += ["-c", setting]
    return Invocation(arguments)


def _read_output(events: list[dict[str, Any]]) -> ProgramOutput:
    output = ProgramOutput()
    for event in events:
        if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
            output.text = event["item"]["text"]
        elif event["type"] == "turn.failed":
            output.error = event["error"]["message"]
        elif event["type"] == "turn.completed":
            output.finished = True
            output.spent.input_tokens = event["usage"]["input_tokens"]
            output.spent.cached_tokens = event["usage"].get("cached_input_tokens") or 0
            output.spent.output_tokens = event["usage"]["output_tokens"]
    return output


PROGRAM = AgentProgram(
    invocation=_invocation,
    read_output=_read_output,
    remote_host="Codex's provider",
    npm_package="@openai/codex",
    login_command="codex login",
    login_status=("login", "status"),
    logged_out="not logged in",
    key_variables=("CODEX_API_KEY", "OPENAI_API_KEY"),
)
