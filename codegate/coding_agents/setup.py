"""Putting the hooks and the MCP server into an agent's settings for the project, and taking them out."""

import re
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from codegate.coding_agents.contracts import AGENTS, TIMEOUT_SECONDS
from codegate.core.errors import UsageError
from codegate.git.repository import Repository
from codegate.install.json_edit import JsonStep, JsonText
from codegate.install.launcher import shared_launcher
from codegate.install.undo import (
    BEGIN,
    END,
    UndoLog,
    in_work_tree,
    read_exactly,
    remove_empty_folders,
    with_toml_block,
    without_blocks,
)

_START_SECONDS = 30
_MCP_SERVER = {"command": "git", "args": ["codegate", "mcp"]}
_CODEX_SERVER = '[mcp_servers.codegate]\ncommand = "git"\nargs = ["codegate", "mcp"]\nenv_vars = ["CODEGATE_API_KEY"]'
# A command that does nothing of the user's besides.
_ONLY_OURS = re.compile(
    r"""(?:cd "\$\{CLAUDE_PROJECT_DIR:-\.\}" && )?(?:\$\(git config alias\.codegate [^)]{0,500}\) )?"""
    r"[^&|;]{0,500} hook --\w+[ =]\w+(?: \|\| exit 1)?"
)


class OwnHook(NamedTuple):
    event: str
    group: int | None  # For an agent that groups its hooks.
    position: int
    entry: dict[str, Any]


def agents_in_use(repository: Repository) -> list[str]:
    return [name for name, agent in AGENTS.items() if any((repository.root / sign).exists() for sign in agent.signs)]


def hook_settings(repository: Repository, name: str) -> JsonText:
    file = AGENTS[name].hooks_file
    return JsonText(read_exactly(in_work_tree(repository, file)), file)


def has_hook(repository: Repository, name: str) -> bool:
    text = read_exactly(repository.root / AGENTS[name].hooks_file)
    return bool(text and _is_ours(text, name, "stop"))


def has_server(repository: Repository, name: str) -> bool:
    file = AGENTS[name].mcp_file
    text = read_exactly(in_work_tree(repository, file))
    if name != "codex":
        return JsonText(text, file).get("mcpServers", "codegate") is not None
    try:
        servers = tomllib.loads((text or "").removeprefix("\ufeff")).get("mcp_servers")
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file}: not valid TOML: {error}; correct it") from None
    return isinstance(servers, dict) and "codegate" in servers


def own_hooks(settings: JsonText, name: str) -> Iterator[OwnHook]:
    agent = AGENTS[name]
    for flag, event in (("start", agent.start_event), ("stop", agent.stop_event)):
        groups = [index for index, _ in _listed(settings.get("hooks", event))]
        for group in groups if agent.groups_hooks else [None]:
            for position, entry in _listed(settings.get(*_list_of(event, group))):
                if isinstance(entry, dict) and _is_ours(_command(entry), name, flag):
                    yield OwnHook(event, group, position, entry)


def set_up(repository: Repository, undo_log: UndoLog, name: str, *, with_server: bool) -> None:
    """A hook or a server of codegate's that is there already stays as it is: the user may have adjusted it."""
    agent, settings = AGENTS[name], hook_settings(repository, name)
    with_server = with_server and not has_server(repository, name)  # A fault in either file shows before any write.
    present = {hook.event for hook in own_hooks(settings, name)}
    if not agent.groups_hooks and settings.get("version") is None:
        settings.put("version", value=1)
    for flag, event in (("start", agent.start_event), ("stop", agent.stop_event)):
        if event not in present:
            settings.append("hooks", event, value=_hook(name, flag))
    undo_log.write(in_work_tree(repository, agent.hooks_file), settings.text)
    path = in_work_tree(repository, agent.mcp_file)
    if with_server and name == "codex":
        undo_log.write(path, with_toml_block(read_exactly(path), _CODEX_SERVER, agent.mcp_file))
    elif with_server:
        servers = JsonText(read_exactly(path), agent.mcp_file)
        servers.put("mcpServers", "codegate", value=_MCP_SERVER)
        undo_log.write(path, servers.text)


def take_out(repository: Repository, undo_log: UndoLog, name: str) -> list[Path]:
    """Returns the files that had something of codegate's."""
    changed = []
    for file in dict.fromkeys((AGENTS[name].hooks_file, AGENTS[name].mcp_file)):
        text = read_exactly(repository.root / file) or ""
        if "codegate" not in text:
            continue
        path, without_ours = (
            in_work_tree(repository, file),
            _without_our_table if file.endswith(".toml") else partial(_without_ours, name, file),
        )
        if without_ours(text) != text:
            undo_log.restore(path, without_ours)
            changed.append(path)
        remove_empty_folders(repository, path)
    return changed


def _without_ours(name: str, file: str, text: str) -> str:
    """Empty if nothing else was in it."""
    settings = JsonText(text, file)
    for hook in reversed([one for one in own_hooks(settings, name) if _ONLY_OURS.fullmatch(_command(one.entry))]):
        listed = _list_of(hook.event, hook.group)
        if hook.group is not None and len(settings.get(*listed)) == 1:
            settings.remove("hooks", hook.event, hook.group)
        else:
            settings.remove(*listed, hook.position)
    if settings.get("mcpServers", "codegate") == _MCP_SERVER:
        settings.remove("mcpServers", "codegate")
    is_bare = settings.get() in ({}, {"version": 1}) and "/" not in settings.text  # Not even a comment is left.
    return "" if is_bare and settings.text != text else settings.text


def _without_our_table(text: str) -> str:
    """A program that adds a table may put it before our closing comment."""
    start, end = text.find(BEGIN), text.find(END)
    foreign = re.search(r"(?m)^\[(?!mcp_servers\.codegate[.\]])", text[start:end]) if 0 <= start < end else None
    if foreign:
        at = start + foreign.start()
        text = text[:at] + END + "\n" + text[at:end] + text[end:].partition("\n")[2]
    return without_blocks(text)


def _list_of(event: str, group: int | None) -> tuple[JsonStep, ...]:
    return ("hooks", event) if group is None else ("hooks", event, group, "hooks")


def _hook(name: str, flag: str) -> dict[str, object]:
    # To an agent, status 2 means "refuse" and Gemini takes 127 for the same. A missing or older codegate gives those.
    command = f"{shared_launcher()} hook --{flag} {name} || exit 1"
    seconds = TIMEOUT_SECONDS if flag == "stop" else _START_SECONDS
    if name == "copilot":
        windows = f"git codegate hook --{flag} {name}"
        return {"type": "command", "bash": command, "powershell": windows, "timeoutSec": seconds}
    if name == "cursor":
        return {"command": command, "timeout": seconds}
    if name == "claude":  # Its hooks run wherever the agent has gone with `cd`, where git may not know our alias.
        command = f'cd "${{CLAUDE_PROJECT_DIR:-.}}" && {command}'
    return {"hooks": [{"type": "command", "command": command, "timeout": seconds * (1000 if name == "gemini" else 1)}]}


def _command(entry: dict[str, Any]) -> str:
    return str(entry.get("command") or entry.get("bash"))


def _is_ours(command: str, name: str, flag: str) -> bool:
    return (flag, name) in re.findall(r"""codegate[\\"']{0,2} hook --(\w+)[ =](\w+)""", command)


def _listed(value: object) -> Iterator[tuple[int, Any]]:
    return enumerate(value if isinstance(value, list) else ())
