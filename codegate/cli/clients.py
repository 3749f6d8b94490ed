"""What `init`, `doctor` and `uninstall` do for coding agents and editors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from codegate import __version__
from codegate.cli.commands.mcp import installer
from codegate.cli.dialogue import Dialogue
from codegate.cli.messages import program
from codegate.coding_agents import setup
from codegate.coding_agents.approval import missing_approval
from codegate.coding_agents.contracts import AGENTS
from codegate.coding_agents.marks import take_mark
from codegate.coding_agents.turns import Turn, TurnFile
from codegate.config import approvals
from codegate.core.errors import UsageError
from codegate.git.repository import Repository
from codegate.install import editors, launcher
from codegate.install.hooks import shown
from codegate.install.undo import UndoLog

NAMES = (*AGENTS, *editors.EDITORS)


def set_up(repository: Repository, names: Sequence[str], dialogue: Dialogue) -> None:
    """Raises UsageError for an agent's file that cannot be edited. It is left as it was."""
    for name in dict.fromkeys(names):
        undo_log = UndoLog(repository)
        if name in AGENTS:
            setup.set_up(repository, undo_log, name, with_server=bool(find_spec("mcp")))
            _check_agent(repository, name, dialogue)
        elif name == "neovim":
            file = editors.set_up_neovim(repository)
            dialogue.report("ok", "editor", f"Neovim starts codegate for this project, by {file}")
        elif name == "helix":
            with _reporting(dialogue, "editor"):
                _set_up_helix(repository, undo_log, dialogue)
        else:
            with _reporting(dialogue, "editor"):  # A program that is missing must not stop the rest of `init`.
                _set_up_vscode(undo_log, dialogue)


def settle_untracked(
    repository: Repository, names: Sequence[str], dialogue: Dialogue, *, agreed: bool | None, may_be_remote: bool
) -> None:
    """Only the flag or an answer at the terminal agrees, and not `--yes`: code would leave the machine."""
    agents, before = {name for name in names if name in AGENTS}, approvals.sending_untracked(repository.root)
    if not agents:
        return
    if agreed is None and may_be_remote and not agents <= before:
        question = (
            "An agent's new files are untracked. May a remote model read every file here that git does not ignore?"
        )
        agreed = dialogue.offer(question) or None
        if not agreed:
            dialogue.report("note", "agent", "a remote model will not see untracked files; --send-untracked allows it")
    if agreed is not None:
        approvals.send_untracked(repository.root, before | agents if agreed else before - agents)
        dialogue.report("ok", "agent", f"a remote model {'may' if agreed else 'may not'} see untracked files")


def mark_turns(repository: Repository, names: Sequence[str]) -> None:
    """The agent may be running `init` itself, in a turn whose start no hook has seen."""
    for name in AGENTS.keys() & names:
        file = TurnFile(repository, name, "")
        with file.locked():
            file.save(Turn(start=take_mark(repository, None)))


def mention_agents(repository: Repository, dialogue: Dialogue) -> None:
    for name in setup.agents_in_use(repository):
        if not setup.has_hook(repository, name):
            offer = f"`{program()} init --for {name}` reviews each of its turns"
            dialogue.report("note", "agent", f"this project uses {AGENTS[name].title}; {offer}")


def check(repository: Repository, dialogue: Dialogue) -> None:
    agents = [name for name in AGENTS if setup.has_hook(repository, name)]
    for name in agents:
        with _reporting(dialogue, "agent"):
            _check_agent(repository, name, dialogue)
    mention_agents(repository, dialogue)
    is_set_up = {"Neovim": editors.neovim_file(repository).is_file(), "Helix": editors.has_helix(repository)}
    found = [title for title, is_there in is_set_up.items() if is_there]
    for title in found:
        dialogue.report("ok", "editor", f"{title} starts codegate for this project")
    if (agents or found) and not launcher.starts(repository):
        dialogue.report("problem", "agent" if agents else "editor", f"`git codegate` fails; run `{program()} init`")
    for path in editors.vscode_programs():
        if Path(path).stem in UndoLog(repository).record.extensions:
            with _reporting(dialogue, "editor"):
                if not editors.extension_version(path):
                    raise UsageError(f"{Path(path).stem} has lost the extension; run `{program()} init --for vscode`")
                dialogue.report("ok", "editor", f"{Path(path).stem} has the extension")


def take_out(repository: Repository, dialogue: Dialogue) -> bool:
    """Returns whether there was anything."""
    undo_log, changed, programs = UndoLog(repository), [], []
    for name in AGENTS:
        with _reporting(dialogue, "agent"):
            changed += [("agent", path) for path in setup.take_out(repository, undo_log, name)]
            if setup.has_hook(repository, name) or (name == "codex" and setup.has_server(repository, name)):
                left = f"{AGENTS[name].title}'s settings name codegate in lines that `init` did not write"
                dialogue.report("note", "agent", f"{left}; remove them yourself")
    approvals.send_untracked(repository.root, ())
    TurnFile.forget_all(repository)
    with _reporting(dialogue, "editor"):
        changed += [("editor", path) for path in editors.take_out(repository, undo_log)]
        programs = editors.remove_extension(undo_log)
    for topic, path in changed:
        dialogue.report("ok", topic, f"removed from {shown(path, repository)}")
    for name in programs:
        dialogue.report("ok", "editor", f"removed the extension from {name}, for every project")
    return bool(changed or programs)


def _check_agent(repository: Repository, name: str, dialogue: Dialogue) -> None:
    agent, init = AGENTS[name], f"`{program()} init --for {name}`"
    events = {hook.event for hook in setup.own_hooks(setup.hook_settings(repository, name), name)}
    if agent.stop_event not in events:
        raise UsageError(f"{agent.hooks_file} does not run codegate at {agent.stop_event}; run {init}")
    if obstacle := missing_approval(repository, name):
        dialogue.report("problem", "agent", f"the hooks are in {agent.hooks_file}, but NOT ACTIVE yet: {obstacle}")
    else:
        dialogue.report("ok", "agent", f"{agent.title}'s turns are reviewed, by hooks in {agent.hooks_file}")
    if agent.start_event not in events:
        dialogue.report("note", "agent", f"your own edits between turns count as the agent's; {init} puts that right")
    if not find_spec("mcp"):
        dialogue.report("note", "mcp", f"the MCP server needs one more package: run `{installer()}`, and then {init}")
    elif setup.has_server(repository, name):
        dialogue.report("ok", "mcp", f"{agent.title} has the MCP server, in {agent.mcp_file}")
    else:
        dialogue.report("note", "mcp", f"{agent.title} does not have the MCP server; {init} adds it")


def _set_up_helix(repository: Repository, undo_log: UndoLog, dialogue: Dialogue) -> None:
    added, left = editors.set_up_helix(repository, undo_log)
    if added:
        dialogue.report("ok", "editor", f"Helix starts codegate for {', '.join(added)}, by {editors.HELIX_FILE}")
    for language in left:
        remedy = 'add "codegate" to its language-servers'
        dialogue.report("note", "editor", f"{editors.HELIX_FILE} has its own entry for {language}; {remedy}")


def _set_up_vscode(undo_log: UndoLog, dialogue: Dialogue) -> None:
    programs = editors.vscode_programs()
    if not programs:
        raise UsageError(
            f"none of {', '.join(editors.VSCODE_PROGRAMS)} is on the PATH; add your editor's command to it"
        )
    lacking = [path for path in programs if editors.extension_version(path) != __version__]
    names = " and ".join(Path(path).stem for path in lacking or programs)
    if lacking and not dialogue.consent(f"Build the extension with npm, which downloads packages, for {names}?"):
        dialogue.report(
            "note", "editor", f"the extension is not installed; `{program()} init --for vscode -y` does that"
        )
        return
    if lacking:
        editors.install_extension(lacking, undo_log)
    dialogue.report("ok", "editor", f"the extension is installed in {names}")


@contextmanager
def _reporting(dialogue: Dialogue, topic: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        dialogue.report("problem", topic, str(error))
