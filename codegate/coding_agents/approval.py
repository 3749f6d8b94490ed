"""Whether an agent will run the project's hooks. Some skip them in silence until their user has approved."""

import hashlib
import json
import os
import tomllib
from pathlib import Path
from typing import Any

from codegate.coding_agents.setup import hook_settings, own_hooks
from codegate.core.errors import UsageError
from codegate.git.repository import Repository
from codegate.install.json_edit import JsonText
from codegate.install.undo import read_exactly

_CODEX_EVENTS = {"Stop": "stop", "UserPromptSubmit": "user_prompt_submit"}


def missing_approval(repository: Repository, name: str) -> str | None:
    """What the user has yet to do in the agent, as far as its files tell."""
    if name == "codex":
        return _codex(repository)
    if name == "copilot":
        file = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot", "config.json")
        folders = JsonText(read_exactly(file), str(file)).get("trustedFolders") or []
        if not any(repository.root.is_relative_to(str(folder)) for folder in folders):
            return "Copilot skips the hooks until it trusts this folder; start `copilot` here and say so"
    if name == "claude":
        files = (repository.root / ".claude" / file for file in ("settings.local.json", "settings.json"))
        for file in (*files, Path.home() / ".claude/settings.json"):
            if JsonText(read_exactly(file), str(file)).get("disableAllHooks"):
                return f"{file} sets disableAllHooks, so Claude Code runs no hook"
    return None


def _codex(repository: Repository) -> str | None:
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        config = tomllib.loads((read_exactly(file) or "").removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file}: not valid TOML: {error}") from None
    # A linked work tree has the approvals of the main one.
    root = repository.common_dir.parent if repository.common_dir.name == ".git" else repository.root
    if config.get("projects", {}).get(str(root), {}).get("trust_level") != "trusted":
        return "Codex does not trust this project yet; start `codex` here, trust it, and approve the hooks with /hooks"
    for hook in own_hooks(hook_settings(repository, "codex"), "codex"):
        event = _CODEX_EVENTS[hook.event]
        key = f"{root / '.codex' / 'hooks.json'}:{event}:{hook.group}:{hook.position}"
        state = config.get("hooks", {}).get("state", {}).get(key, {})
        if state.get("trusted_hash") != _codex_hash(event, hook.entry) or state.get("enabled") is False:
            return "Codex skips the hooks until you approve them as they are now; start `codex` and use /hooks"
    return None


def _codex_hash(event: str, hook: dict[str, Any]) -> str:
    """As version 0.177.4 computes it."""
    handler = {"type": "command", "command": hook["command"], "timeout": hook.get("timeout", 600), "async": False}
    handler |= {key: hook[key] for key in ("statusMessage", "async") if key in hook}
    text = json.dumps(
        {"event_name": event, "hooks": [handler]}, sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()
