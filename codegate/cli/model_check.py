"""Trying out the model, for `init` and `doctor`: its speed, a sample review and its trial."""

import sys

from codegate.background.committing import ADVISORY_SECONDS
from codegate.background.entries import uses_worker
from codegate.background.trials import postpone
from codegate.checks.secrets import SecretScanner
from codegate.cli.dialogue import Dialogue
from codegate.config.schema import HOOK_SECONDS
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelError, OutOfTime
from codegate.install.sample_review import Prediction, predict_review
from codegate.providers.base import ModelInfo
from codegate.review.plan.budget import budget_for
from codegate.review.waiting import waits_in_full
from codegate.session import Session

_DESCRIBE_SECONDS = 30
_PATIENCE_SECONDS = 600  # For each step.
_LEAST_SECONDS = 2
_SMALL_CONTEXT = 4096


def describe_model(session: Session) -> ModelInfo:
    try:
        return session.provider().describe(Deadline(_DESCRIBE_SECONDS))
    except OutOfTime:
        raise ModelError(f"the server did not answer within {_DESCRIBE_SECONDS} s; check it and its address") from None


def check_model(
    session: Session, info: ModelInfo, dialogue: Dialogue, scanner: SecretScanner, seconds: float | None = None
) -> bool:
    """False if it failed the trial or does not work. What takes longer than `seconds` is left to the worker."""
    place = f"code is sent to {info.remote_host}" if info.remote_host else "code stays on this machine"
    dialogue.report("ok", "server", f"{info.provider}; {place}")
    dialogue.report("ok", "model", info.name + (f" ({info.chosen_because})" if info.chosen_because else ""))
    if info.context_tokens < _SMALL_CONTEXT:
        remedy = f"load the model with 8,192 or more, or raise providerOptions.{info.provider}.contextLimit"
        dialogue.report("note", "context", f"{info.context_tokens:,} tokens leaves little room for code; {remedy}")
    else:
        dialogue.report("ok", "context", f"{info.context_tokens:,} tokens")
    hurry = Deadline(seconds if uses_worker(session) else None)
    topic = "depth"
    try:
        _check_depth(session, info, dialogue, Deadline(_PATIENCE_SECONDS, within=hurry))
        scanner.warm_up()  # The sample needs it. The first time, that takes seconds, which are not the model's.
        hurry = Deadline(max(hurry.remaining(), _LEAST_SECONDS))
        topic = "request"
        prediction = _check_request(session, dialogue, Deadline(_PATIENCE_SECONDS, within=hurry))
        topic = "trial"
        may_block = _check_trial(session, dialogue, hurry)
        _state_the_wait(session, prediction, may_block, dialogue)
        return may_block or session.settings.config.gate.model_blocks != "earned"
    except OutOfTime:
        if not hurry.remaining():
            return _leave_to_worker(session, info, dialogue)
        dialogue.report("problem", topic, f"the model took over {_PATIENCE_SECONDS} s; choose a smaller one")
    except ModelError as error:
        dialogue.report("problem", topic, str(error))
    return False


def _leave_to_worker(session: Session, info: ModelInfo, dialogue: Dialogue) -> bool:
    from codegate.review.model.trial import role_of

    config, doctor = session.settings.config, f"`{session.options.program} doctor`"
    if not (session.repository and postpone(session, session.repository)):
        dialogue.report("note", "trial", f"the model is slow, and no worker could take this over; run {doctor}")
        return True
    if role_of(info, config, session.memory) == "untried":
        meanwhile = "commits wait for it" if waits_in_full(config) else "commits go ahead, and are reviewed afterwards"
        dialogue.report(
            "note", "trial", f"it goes on in the background. Until it ends, {meanwhile}. {doctor} gives its outcome"
        )
        return True
    dialogue.report("note", "request", f"the model is too slow to be timed here; {doctor} does that")
    return _check_trial(session, dialogue, Deadline()) or config.gate.model_blocks != "earned"


def _check_request(session: Session, dialogue: Dialogue, deadline: Deadline) -> Prediction:
    _while_waiting(dialogue, "Reviewing a sample change...")
    prediction = predict_review(session.root, session.options, deadline)
    typical = f"a typical commit here, of {prediction.lines} changed lines"
    dialogue.report("ok", "request", f"the model needs about {max(prediction.seconds, 1):.0f} s for {typical}")
    if prediction.flaw:
        dialogue.report("note", "request", f"the sample was not reviewed: {prediction.flaw}")
    return prediction


def _check_depth(session: Session, info: ModelInfo, dialogue: Dialogue, deadline: Deadline) -> None:
    config = session.settings.config
    cause = "the model is remote"
    if not info.remote_host:
        _while_waiting(dialogue, "Measuring how fast the model reads...")
        cause = f"the model reads {session.measure_model(deadline):,.0f} tokens a second"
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


def _check_trial(session: Session, dialogue: Dialogue, deadline: Deadline) -> bool:
    """Returns whether the model may block."""
    setting = session.settings.config.gate.model_blocks
    if setting != "earned":
        dialogue.report("ok", "trial", f"not needed, because gate.modelBlocks is {setting}")
        return setting == "always"
    _while_waiting(dialogue, "Trying the model on up to 20 short claims, once. Ctrl-C leaves that for later...")
    trial = session.trial(deadline)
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
