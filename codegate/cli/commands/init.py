"""`codegate init`."""

import argparse
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from codegate.background.entries import started_store
from codegate.checks.secrets import SecretScanner
from codegate.cli import clients
from codegate.cli.commands.trust import show_requests, show_withheld
from codegate.cli.dialogue import Dialogue
from codegate.cli.messages import program
from codegate.cli.model_check import check_model, describe_model
from codegate.cli.offers import offer_another_model, offer_early_reviews
from codegate.cli.options import no_model_variable
from codegate.coding_agents.contracts import AGENTS
from codegate.config import approvals
from codegate.config.names import LOCAL_NAME, SCANNER_NAME
from codegate.config.schema import Preset
from codegate.config.settings import Settings
from codegate.core.errors import ModelError, UsageError
from codegate.core.memo import Transient
from codegate.core.system import shell_command
from codegate.core.text import one_line
from codegate.git.repository import Repository, open_repository
from codegate.install.hooks import MANAGER_NAMES, HookInstaller, shown
from codegate.install.launcher import GATES, Event
from codegate.install.managers.base import HookManager
from codegate.install.project_config import ProjectConfig, git_ignore
from codegate.install.undo import read_exactly
from codegate.providers.base import ModelInfo, ModelMissing
from codegate.session import Options, Session

_MODEL_SECONDS = 5  # For trying the model out. The worker does what is left.


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", "--manager", choices=MANAGER_NAMES, help="what runs the hook (default: what the project uses)")
    add(
        "--for",
        dest="clients",
        choices=clients.NAMES,
        action="append",
        default=[],
        metavar="NAME",
        help=f"also set up a coding agent or an editor: {', '.join(clients.NAMES)}",
    )
    add(
        "--send-untracked",
        action=argparse.BooleanOptionalAction,
        help="let a remote model read untracked files when that agent's turn is reviewed",
    )
    add("--preset", choices=get_args(Preset), action="append", default=[], help="add a stack's rules and excludes")
    add("--pre-push", action=argparse.BooleanOptionalAction, default=True, help="also gate what is pushed")
    add("--ignore-config", action="store_true", help="keep the config out of git, in this clone")
    add("--provider", metavar="NAME", help="the provider to pin (default: look for a local server)")
    add("--model", metavar="NAME", help="the model to pin (default: the best one installed)")
    add("--no-model", action="store_true", help="do not look for a server or try a model")
    add(
        "-y",
        "--yes",
        action="store_true",
        help="agree to trust the config, convert one with node, pull a model and build the extension",
    )


def run(arguments: argparse.Namespace) -> int:
    repository, dialogue = open_repository(Path()), Dialogue(arguments.yes)
    options = Options(provider=arguments.provider, model=arguments.model, program=program())
    no_model = arguments.no_model or no_model_variable()
    if no_model and (arguments.provider or arguments.model):
        raise UsageError("--provider and --model are tried before they are pinned, so they cannot go with --no-model")
    if arguments.send_untracked is not None and AGENTS.keys().isdisjoint(arguments.clients):
        raise UsageError("--send-untracked goes with --for and the name of a coding agent")
    config, hooks = ProjectConfig(repository), HookInstaller(repository)
    Session(repository.root, repository, options).settings  # noqa: B018  # A wrong flag stops `init` here too.
    manager = hooks.managers[arguments.manager] if arguments.manager else _detect(hooks, dialogue)
    source = config.to_convert()
    may_write = source is None or _convert(config, source, dialogue)

    scanner = SecretScanner(Transient())
    scanner.start_warming_up()  # It compiles its rules on first use, which no commit should wait for.
    _install(hooks, manager, arguments, dialogue)
    if may_write:
        _write_config(config, repository, arguments, dialogue)
    usable = _settle_trust(repository, options, dialogue)
    clients.set_up(repository, arguments.clients, dialogue)
    info = (
        _set_up_model(repository, options, config, dialogue, scanner) if may_write and usable and not no_model else None
    )
    may_be_remote = info is None or bool(info.remote_host)
    agreed = arguments.send_untracked
    clients.settle_untracked(repository, arguments.clients, dialogue, agreed=agreed, may_be_remote=may_be_remote)
    clients.mark_turns(repository, arguments.clients)
    clients.mention_agents(repository, dialogue)
    scanner.warm_up()
    return 0


def _detect(hooks: HookInstaller, dialogue: Dialogue) -> HookManager:
    names = [manager.name for manager in hooks.candidates()]
    if len(names) == 1:
        return hooks.managers[names[0]]
    if not (dialogue.can_ask or dialogue.yes):
        raise UsageError(f"this project has files for {' and '.join(names)}; choose one with -m")
    return hooks.managers[dialogue.choose("What should run the hook?", [*names, "git"])]


def _convert(config: ProjectConfig, source: Path, dialogue: Dialogue) -> bool:
    if source.name != SCANNER_NAME and not dialogue.consent(f"Run {source.name} once with node, to convert it?"):
        dialogue.report(
            "note", "config", f"{source.name} must be run to be converted: read it, then run `{program()} init -y`"
        )
        return False
    config.take_over(source)
    dialogue.report("ok", "config", f"converted {source.name}, which codegate no longer needs")
    return True


def _install(hooks: HookInstaller, manager: HookManager, arguments: argparse.Namespace, dialogue: Dialogue) -> None:
    repository = hooks.repository
    pushes = arguments.pre_push or manager.has("pre-push")
    before = {manager.file(event): read_exactly(manager.file(event)) for event in manager.events}
    configured = hooks.leave_to_config()
    events = tuple(event for event in (GATES if pushes else GATES[:1]) if event not in configured)
    hooks.install(manager, events)
    started_store(repository)
    remedy = None
    # Under pre-commit, pushes are gated from git's own hook.
    needed = [event for event in events if event == "pre-commit" or manager.name != "pre-commit"]
    if not all(map(manager.is_on, needed)):
        remedy = _switch_on(hooks, manager, events, dialogue, chosen_by_user=bool(arguments.manager))
    carriers = configured | dict.fromkeys(events, manager) | hooks.add_the_rest(manager, pushes=pushes)
    for event, carrier in carriers.items():
        if carrier is None:
            loss = "so a review starts at the commit and not at `git add`; `codegate watch` reviews ahead instead"
            dialogue.report("note", "hook", f"{manager.name} cannot carry {event}, {loss}")
            continue
        place = shown(carrier.file(event), repository)
        if carrier is not manager and event not in configured:
            place += f", since {manager.name} cannot carry it as codegate needs"
        if carrier.is_on(event):
            dialogue.report("ok", "hook", f"{event}, in {place}")
        else:
            dialogue.report("problem", "hook", f"{event} is in {place}, but NOT ACTIVE yet: {remedy}")
    for path, text in before.items():
        if "code-gate" in (text or ""):
            dialogue.report("note", "hook", f"{shown(path, repository)} still runs Code Gate; remove its line")
        if text != read_exactly(path) and manager.is_shared():
            dialogue.report(
                "note", "hook", f"stage the change: `{shell_command(['git', 'add', shown(path, repository)])}`"
            )


def _switch_on(
    hooks: HookInstaller, manager: HookManager, events: tuple[Event, ...], dialogue: Dialogue, *, chosen_by_user: bool
) -> str:
    """Returns what the user must do if git still does not run the manager."""
    command = shell_command(manager.switch_on_command(events))
    # That also switches on the project's other hooks, which are someone else's code.
    if chosen_by_user or dialogue.consent(f"Run `{command}`? Git will then run all of this project's hooks."):
        try:
            hooks.switch_on(manager, events)
        except UsageError as error:
            return f"{str(error).rstrip('.')}; put that right and run `{command}`"
    return f"run `{command}`"


def _write_config(
    config: ProjectConfig, repository: Repository, arguments: argparse.Namespace, dialogue: Dialogue
) -> None:
    written = config.write(arguments.preset)
    dialogue.report("ok", "config", f"wrote {config.name}" if written else f"kept {config.name}")
    if LOCAL_NAME in written:
        dialogue.report("note", "config", f"credentials went to {LOCAL_NAME}, which git ignores")
    question = f"Keep {config.name} out of git? If not, commit it to share it with the team."
    if arguments.ignore_config or (
        config.is_new and not repository.is_ignored(config.name) and dialogue.offer(question)
    ):
        git_ignore(repository, config.name)


def _settle_trust(repository: Repository, options: Options, dialogue: Dialogue) -> bool:
    """Whether a model may be asked."""
    settings = Session(repository.root, repository, options).settings
    if settings.trusted:
        return True
    if settings.requested:
        show_requests(settings, dialogue)
    if not settings.requested or dialogue.consent("Trust this project?"):
        approvals.approve(repository.root, settings.fingerprint, settings.parts)
        return _settle_trust(repository, options, dialogue)  # What `extends` names may ask for more.
    show_withheld(settings, dialogue)
    return not settings.model_refusal


def _set_up_model(
    repository: Repository, options: Options, config: ProjectConfig, dialogue: Dialogue, scanner: SecretScanner
) -> ModelInfo | None:
    """Find, pin and try the model. `init` succeeds without one, since the secret scan and the rules still run."""
    with Session(repository.root, repository, options) as session:
        info = _find_and_pin(session, repository, config, dialogue)
    with Session(repository.root, repository, options) as session:  # The pin is part of the worker's route.
        is_good = info is not None and check_model(session, info, dialogue, scanner, _MODEL_SECONDS)
        if not is_good and offer_another_model(session, dialogue):
            return _set_up_model(
                repository, replace(options, provider=None, model=None), ProjectConfig(repository), dialogue, scanner
            )
        if info is None:
            dialogue.say(f"Until then, only the secret scan and the rules run. Afterwards, run `{program()} init`.")
        elif info.remote_host:
            offer_early_reviews(session, info, dialogue)
    return info


def _find_and_pin(
    session: Session, repository: Repository, config: ProjectConfig, dialogue: Dialogue
) -> ModelInfo | None:
    try:
        info = _find_model(session, dialogue)
    except ModelError as error:
        dialogue.report("problem", "model", str(error))
        return None
    try:
        name = config.pin(info, session.settings.config)
        if name:
            dialogue.report("ok", "config", f"pinned {info.provider} and {info.name} in {name}")
    except UsageError as error:
        dialogue.report("note", "config", f"the model is not pinned: {error}")
    if session.settings.trusted:  # What was pinned is the user's own choice.
        pinned = Session(repository.root, repository, session.options).settings
        approvals.approve(repository.root, pinned.fingerprint, pinned.parts)
    return info


def _find_model(session: Session, dialogue: Dialogue) -> ModelInfo:
    try:
        return describe_model(session)
    except ModelMissing as missing:
        if not dialogue.consent(f"Ollama does not have {missing.model}. Download it now? It may be several GB."):
            raise
        _pull(session.settings, missing.model)
    return describe_model(session)


def _pull(settings: Settings, model: str) -> None:
    from rich import progress
    from rich.console import Console

    from codegate.providers.local.ollama import pull

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (label, progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True)) as display:
        task = display.add_task(one_line(f"pulling {model}"), total=None)
        parts: dict[str, tuple[int, int]] = {}  # Ollama counts each file of the model apart.

        def show(status: str, done: int, due: int) -> None:
            if due:
                parts[status] = (done, due)
                completed = sum(part_done for part_done, _ in parts.values())
                total = sum(part_due for _, part_due in parts.values())
                display.update(task, completed=completed, total=total)

        pull(settings, model, show)
