"""Claude Code. The flags and variables were tried on version 2.1.358."""

import os
from typing import Any

from codegate.core.spending import Spent, dollars
from codegate.providers.agent_cli.program import SYSTEM_FILE, AgentProgram, Invocation, ProgramOutput
from codegate.providers.base import Setup

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _invocation(setup: Setup, system: str) -> Invocation:
    arguments = ["-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--safe-mode"]
    arguments += ["--no-session-persistence", "--disable-slash-commands"]
    arguments += ["--system-prompt-file", SYSTEM_FILE, "--effort", setup.effort]
    variables = {
        # Even with no tools, it would attach any file that the reviewed code names as @path.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    if not setup.options.thinking:
        variables["CLAUDE_CODE_DISABLE_THINKING"] = "1"
    if os.environ.get("ANTHROPIC_BASE_URL") and os.environ.get("ANTHROPIC_AUTH_TOKEN"):
        variables["ANTHROPIC_AUTH_TOKEN"] = os.environ["ANTHROPIC_AUTH_TOKEN"]  # This is the login to a gateway.
    return Invocation(arguments, variables)


def _read_output(events: list[dict[str, Any]]) -> ProgramOutput:
    result = next((event for event in events if event["type"] == "result"), None)
    if not result:
        return ProgramOutput()
    if result["is_error"]:
        return ProgramOutput(error=result.get("result") or result["subtype"])
    usage = result["usage"]
    return ProgramOutput(
        text=result["result"],
        finished=result.get("stop_reason") in (None, "end_turn", "stop_sequence"),
        cut_off=result.get("stop_reason") == "max_tokens",
        spent=Spent(
            input_tokens=sum(usage.get(count) or 0 for count in _INPUT_COUNTS),
            cached_tokens=usage.get("cache_read_input_tokens") or 0,
            cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
            output_tokens=usage["output_tokens"],
            cost=dollars(result.get("total_cost_usd")),
        ),
    )


PROGRAM = AgentProgram(
    invocation=_invocation,
    read_output=_read_output,
    remote_host="Claude Code's provider",
    npm_package="@anthropic-ai/claude-code",
    login_command="claude auth login",
    login_status=("auth", "status"),
    logged_out=r'"loggedIn":\s*false',
    key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
)
