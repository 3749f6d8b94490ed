"""`codegate doctor`. `init` ends with the same checks of the model."""

import argparse
import sys
from pathlib import Path

from codegate import __version__
from codegate.background.committing import ADVISORY_SECONDS, waits_in_full
from codegate.cli import clients
from codegate.cli.commands.trust import show_withheld
from codegate.cli.dialogue import Dialogue
from codegate.cli.messages import program
from codegate.cli.options import no_model_variable
from codegate.config.schema import HOOK_SECONDS
from codegate.core.deadline import Deadline
from codegate.core.errors import CodegateError, ModelError, OutOfTime
from codegate.core.memo import Transient
from codegate.git.repository import Repository
from codegate.install import launcher
from codegate.install.hooks import HookInstaller, shown
from codegate.install.managers.base import HookManager
from codegate.install.sample_review import Prediction, measure_model, predict_review
from codegate.providers.base import ModelInfo
from codegate.review.plan.budget import budget_for
from codegate.review.team.overview import describe_instructions
from codegate.session import Options, Session

_DESCRIBE_SECONDS = 30
_SMALL_CONTEXT = 4096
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
        warm_up_scanner()
        if _check_config(session, dialogue) and not (arguments.no_model or no_model_variable()):
            try:
                check_model(session, describe_model(session), dialogue)
            except ModelError as error:
                dialogue.report("problem", "model", str(error))
    return 1 if dialogue.problems else 0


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


def warm_up_scanner() -> None:
    """The secret scanner compiles its rules on first use, which the first commit should not wait for."""
    from codegate.checks.secrets import SecretScanner

    SecretScanner(Transient()).warm_up()


def describe_model(session: Session) -> ModelInfo:
    try:
        return session.provider().describe(Deadline(_DESCRIBE_SECONDS))
    except OutOfTime:
        raise ModelError(f"the server did not answer within {_DESCRIBE_SECONDS} s; check it and its address") from None


def check_model(session: Session, info: ModelInfo, dialogue: Dialogue) -> None:
    place = f"code is sent to {info.remote_host}" if info.remote_host else "code stays on this machine"
    dialogue.report("ok", "server", f"{info.provider}; {place}")
    dialogue.report("ok", "model", info.name + (f" ({info.chosen_because})" if info.chosen_because else ""))
    if info.context_tokens < _SMALL_CONTEXT:
        remedy = f"load the model with 8,192 or more, or raise providerOptions.{info.provider}.contextLimit"
        dialogue.report("note", "context", f"{info.context_tokens:,} tokens leaves little room for code; {remedy}")
    else:
        dialogue.report("ok", "context", f"{info.context_tokens:,} tokens")
    topic = "depth"
    try:
        _check_depth(session, info, dialogue)
        topic = "request"
        _while_waiting(dialogue, "Reviewing a sample change...")
        prediction = predict_review(session.root, session.options)
        typical = f"a typical commit here, of {prediction.lines} changed lines"
        dialogue.report("ok", "request", f"the model needs about {max(prediction.seconds, 1):.0f} s for {typical}")
        if prediction.flaw:
            dialogue.report("note", "request", f"the sample was not reviewed: {prediction.flaw}")
        topic = "trial"
        may_block = _check_trial(session, dialogue)
        _state_the_wait(session, prediction, may_block, dialogue)
    except (ModelError, OutOfTime) as error:
        dialogue.report("problem", topic, str(error))


def _check_depth(session: Session, info: ModelInfo, dialogue: Dialogue) -> None:
    config = session.settings.config
    cause = "the model is remote"
    if not info.remote_host:
        _while_waiting(dialogue, "Measuring how fast the model reads...")
        cause = f"the model reads {measure_model(session):,.0f} tokens a second"
    if config.depth != "auto":
        dialogue.report("ok", "depth", f"reviews are {config.depth}, because `depth` says so; {cause}")
    elif budget_for(info, config, session.memory).fast:
        dialogue.report("ok", "depth", f"{cause}, so reviews are full")
    else:
        effect = "it sees less related code and less of the team's instructions; `depth: full` changes that"
        dialogue.report("note", "depth", f"{cause}, so reviews are lean: {effect}")


def _state_the_wait(session: Session, prediction: Prediction, may_block: bool, dialogue: Dialogue) -> None:
    config, seconds = session.settings.config, prediction.seconds
    if not waits_in_full(config) and (config.gate.wait == "never" or (not may_block and seconds > ADVISORY_SECONDS)):
        dialogue.report("ok", "wait", "commits will not wait for the model; its review finishes in the background")
        return
    wait = f"expect a typical commit to wait about {max(seconds, 1):.0f} s, less what is reviewed before `git commit`"
    allowed = config.limits.max_seconds or HOOK_SECONDS
    if seconds > allowed / 2:
        remedy = "choose a faster model, or set gate.wait to never and gate at the push"
        dialogue.report("note", "wait", f"{wait}. The hook stops waiting at {allowed:g} s; {remedy}")
    else:
        dialogue.report("ok", "wait", wait)


def _check_trial(session: Session, dialogue: Dialogue) -> bool:
    """Returns whether the model may block."""
    setting = session.settings.config.gate.model_blocks
    if setting != "earned":
        dialogue.report("ok", "trial", f"not needed, because gate.modelBlocks is {setting}")
        return setting == "always"
    _while_waiting(dialogue, "Trying the model on up to 20 short claims, once. Ctrl-C leaves that for later...")
    trial = session.trial()
    score = f"{trial.right} of {trial.asked} claims judged rightly"
    if trial.passed:
        dialogue.report("ok", "trial", f"passed, with {score}: this model's verified findings block commits")
    else:
        outcome = "this model only advises, while secrets and rules still block; choose a stronger one to change that"
        dialogue.report("note", "trial", f"failed, with {score}: {outcome}")
    return trial.passed


def _while_waiting(dialogue: Dialogue, text: str) -> None:
    if sys.stdout.isatty():
        dialogue.say(text, indent=16)
