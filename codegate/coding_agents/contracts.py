"""What each agent sends its hooks, what it wants back, and where it keeps its settings.

Every git hook imports this for the agents' names, so `json` is imported only when it is needed.
"""

import os
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from codegate.core.errors import UsageError

TIMEOUT_SECONDS = 300  # That an agent is told to allow the stop hook.
_INPUT_SECONDS = 3
_LARGEST_INPUT = 50 * 2**20


class CodingAgent(NamedTuple):
    title: str
    hooks_file: str
    start_event: str
    stop_event: str
    mcp_file: str
    signs: tuple[str, ...]  # Files and folders that show a project to use it.
    groups_hooks: bool = True  # Whether an event lists groups of hooks, or the hooks themselves.
    shows_messages: bool = True  # Whether a hook that lets it stop can say something to the person.


AGENTS = {
    "claude": CodingAgent(
        "Claude Code", ".claude/settings.json", "UserPromptSubmit", "Stop", ".mcp.json", (".claude", "CLAUDE.md")
    ),
    "codex": CodingAgent("Codex", ".codex/hooks.json", "UserPromptSubmit", "Stop", ".codex/config.toml", (".codex",)),
    "gemini": CodingAgent(
        "Gemini CLI",
        ".gemini/settings.json",
        "BeforeAgent",
        "AfterAgent",
        ".gemini/settings.json",
        (".gemini/settings.json", "GEMINI.md"),
    ),
    "copilot": CodingAgent(
        "Copilot CLI",
        ".github/hooks/codegate.json",
        "userPromptSubmitted",
        "agentStop",
        ".github/mcp.json",
        (".github/copilot-instructions.md", ".github/hooks"),
        groups_hooks=False,
    ),
    "cursor": CodingAgent(
        "Cursor",
        ".cursor/hooks.json",
        "beforeSubmitPrompt",
        "stop",
        ".cursor/mcp.json",
        (".cursor", ".cursorrules"),
        groups_hooks=False,
        shows_messages=False,
    ),
}


class HookCall(NamedTuple):
    """One call of a hook."""

    agent: str  # Whose hook it is.
    caller: str  # Who runs it: Copilot and Cursor also run Claude Code's hooks.
    session: str = ""
    folders: Sequence[str] = ()
    finished: bool = True  # False if the person has stopped the agent, or it has failed.
    was_sent_back: bool = False  # By the agent's own account, which is not always right.
    event: str = ""


def read_call(agent: str) -> HookCall:
    given = _read_object()

    def text(*names: str) -> str | None:
        return next((given[name] for name in names if isinstance(given.get(name), str)), None)

    roots = given.get("workspace_roots")
    folders = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
    caller = agent
    if agent == "claude" and "cursor_version" in given:
        caller = "cursor"
    elif (
        agent == "claude" and "timestamp" in given and "permission_mode" not in given and os.environ.get("COPILOT_CLI")
    ):
        caller = "copilot"
    return HookCall(
        agent=agent,
        caller=caller,
        session=text("conversation_id", "session_id", "sessionId") or "",
        folders=folders or [text("cwd") or "."],
        was_sent_back=bool(given.get("stop_hook_active") or given.get("loop_count")),
        finished=text("status") not in ("aborted", "error"),
        event=text("hook_event_name", "hookEventName") or "",
    )


def reply_at_start(agent: str) -> str:
    """The others would add any output to the model's context."""
    return '{"continue": true}' if agent == "cursor" else ""


def reply_at_stop(call: HookCall, for_agent: str, for_person: str) -> str:
    """The agent is sent back if there is something for it."""
    import json

    reply: dict[str, object] = {}
    if call.agent == "cursor":
        return json.dumps({"followup_message": for_agent} if for_agent else {})
    if for_agent:
        reply = {"decision": "block", "reason": for_agent}
        if call.agent == "copilot" and call.event == "Stop":  # VS Code reads Copilot's file, and wants this form.
            reply["hookSpecificOutput"] = {"hookEventName": "Stop", **reply}
    elif for_person and call.caller == "copilot":  # It shows only lines of progress.
        reply = {"type": "progress", "message": for_person}
    if for_person:
        reply["systemMessage"] = for_person
    return json.dumps(reply)


def _read_object() -> dict[str, Any]:
    """Some agents never close the pipe, so the object's end is the input's end."""
    import json

    data, parsed = bytearray(), []

    def read() -> None:
        while len(data) < _LARGEST_INPUT and (chunk := os.read(0, 2**20)):
            data.extend(chunk)
            if chunk.rstrip().endswith(b"}"):
                try:
                    parsed.append(json.loads(data.decode("utf-8-sig", "replace")))
                    return
                except (ValueError, RecursionError):
                    continue

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    thread.join(_INPUT_SECONDS)
    if not parsed and data.strip():
        raise UsageError("the hook's input is not a JSON object; it is meant to be run by a coding agent")
    return parsed[0] if parsed else {}
