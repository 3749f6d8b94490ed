"""`codegate doctor`."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from codegate import __version__
from codegate.checks.secrets import SecretScanner
from codegate.cli import clients
from codegate.cli.commands.trust import show_withheld
from codegate.cli.dialogue import Dialogue
from codegate.cli.messages import program
from codegate.cli.model_check import check_model, describe_model
from codegate.cli.offers import offer_another_model
from codegate.cli.options import no_model_variable
from codegate.core.errors import CodegateError, ModelError
from codegate.core.memo import Transient
from codegate.git.repository import Repository
from codegate.install import launcher
from codegate.install.hooks import HookInstaller, shown
from codegate.install.managers.base import HookManager
from codegate.review.team.overview import describe_instructions
from codegate.session import Options, Session

_USES: dict[launcher.Event, str] = {
    "pre-push": "stops a push that has a serious finding",
    "post-index-change": "starts the review at `git add`",
    "post-commit": "puts each commit's id in its report",
    "post-rewrite": "has a slow model read a rebased branch before it is pushed",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--provider", metavar="NAME", help="check this provider instead of the config's")
    add("--model", metavar="NAME", help="check this model instead of the config's")
    add("--config", metavar="FILE", type=Path, help="read this file instead of the project's config")
    add("--no-model", action="store_true", help="check only the hook and the config")


def run(arguments: argparse.Namespace) -> int:
    dialogue = Dialogue()
    options = Options(
        provider=arguments.provider, model=arguments.model, config_file=arguments.config, program=program()
    )
    with Session.open(Path(), options) as session:
        dialogue.say(f"codegate {__version__} in {session.root}")
        if session.repository is None:
            dialogue.report("note", "hook", "this is not a git repository, so only `audit` works here")
        else:
            try:
                _check_hook(session.repository, dialogue)
            except CodegateError as error:
                dialogue.report("problem", "hook", str(error))
            clients.check(session.repository, dialogue)
        scanner = SecretScanner(Transient())
        scanner.warm_up()  # It compiles its rules on first use, which no commit should wait for.
        if _check_config(session, dialogue) and not (arguments.no_model or no_model_variable()):
            _check_models(session, dialogue, scanner)
    return 1 if dialogue.problems else 0


def _check_models(session: Session, dialogue: Dialogue, scanner: SecretScanner) -> None:
    """The user's, and then any that they take in its place."""
    other_problems = dialogue.problems
    try:
        if check_model(session, describe_model(session), dialogue, scanner):
            return
    except ModelError as error:
        dialogue.report("problem", "model", str(error))
    if offer_another_model(session, dialogue):
        dialogue.problems = other_problems
        with Session(session.root, session.repository, replace(session.options, provider=None, model=None)) as chosen:
            _check_models(chosen, dialogue, scanner)


def _check_hook(repository: Repository, dialogue: Dialogue) -> None:
    hooks, init = HookInstaller(repository), f"{program()} init"
    listed, working = hooks.listing("pre-commit"), hooks.working("pre-commit")
    if not listed:
        dialogue.report("problem", "hook", f"not installed, so commits are not reviewed; run `{init}`")
    elif not working:
        place, name = shown(listed[0].file("pre-commit"), repository), listed[0].name
        dialogue.report("problem", "hook", f"it is in {place}, but git does not run that; run `{init} -m {name}`")
    elif len(working) > 1:
        names = " and ".join(shown(manager.file("pre-commit"), repository) for manager in working)
        dialogue.report("problem", "hook", f"both {names} run codegate; remove it from one")
    elif working[0].needs_launcher() and not launcher.starts(repository):
        dialogue.report("problem", "hook", f"it cannot start codegate from an IDE's bare PATH; run `{init}`")
    else:
        events = " and ".join(event for event in launcher.GATES if hooks.working(event))
        dialogue.report("ok", "hook", f"{events}, in {shown(working[0].file('pre-commit'), repository)}")
        _offer_missing_hooks(hooks, working[0], dialogue)


def _offer_missing_hooks(hooks: HookInstaller, manager: HookManager, dialogue: Dialogue) -> None:
    for event, use in _USES.items():
        if event == "post-index-change" and manager.name == "husky":
            dialogue.report("note", "hook", f"husky cannot carry {event}, which {use}")
        elif not hooks.working(event):
            dialogue.report("note", "hook", f"there is no {event} hook, which {use}; `{program()} init` adds it")
    one_ref = manager.name == "pre-commit" and hooks.working("pre-push") == [manager]
    if one_ref or manager.is_outdated():
        dialogue.report("note", "hook", f"{manager.name} hides some pushed refs; `{program()} init` puts that right")


def _check_config(session: Session, dialogue: Dialogue) -> bool:
    """Returns whether the config allows the model to be checked."""
    try:
        settings, rules = session.settings, session.rules.all()
    except CodegateError as error:
        dialogue.report("problem", "config", str(error))
        return False
    dialogue.report("ok", "config", f"{', '.join(settings.files) or 'no file, so the defaults'}; {len(rules)} rules on")
    for notice in settings.notices:
        dialogue.report("note", "config", notice)
    _check_team(session, dialogue)
    if settings.model_refusal:
        dialogue.report("problem", "config", settings.model_refusal)
    else:
        show_withheld(settings, dialogue)
    return not settings.model_refusal


def _check_team(session: Session, dialogue: Dialogue) -> None:
    for folder in session.policy.folders:
        dialogue.report("ok", "team", f"{folder.file} sets {', '.join(folder.values) or 'nothing'} for its folder")
        for notice in folder.notices(session.settings.config):
            dialogue.report("note", "team", notice)
    if session.repository:
        summary, notes = describe_instructions(session.repository, session.policy)
        dialogue.report("ok", "team", summary)
        for note in notes:
            dialogue.report("note", "team", note)
