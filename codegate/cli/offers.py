"""What `init` and `doctor` offer that sends code off this machine. Only an answer at the terminal accepts it."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from codegate.background.entries import uses_worker
from codegate.cli.dialogue import Dialogue
from codegate.config.destinations import HOSTED, PROGRAMS
from codegate.config.layer import Values
from codegate.config.names import LOCAL_NAME
from codegate.config.schema import ProviderOptions
from codegate.core.deadline import Deadline
from codegate.core.errors import CodegateError, UsageError
from codegate.install.project_config import ProjectConfig
from codegate.providers.agent_cli.provider import AgentCliProvider
from codegate.providers.base import ModelInfo, Setup
from codegate.providers.vendors import vendor_of
from codegate.session import Session

_LOGIN_SECONDS = 4
_OVERRIDES = ("CODEGATE_PROVIDER", "CODEGATE_MODEL", "CODEGATE_BASE_URL")


class _Choice(NamedTuple):
    provider: str
    found: str
    host: str
    needs_model: bool = False


def offer_another_model(session: Session, dialogue: Dialogue) -> bool:
    """Returns whether one was taken, and is now in force."""
    settings = session.settings
    if session.repository is None or settings.config.local_only:
        return False
    choices = [one for one in (*_logins(session), *_keys(session)) if one.provider != settings.config.provider]
    for choice in choices:
        question = (
            f"{choice.found}. Have it review your commits? Your code then goes to {choice.host}, on your account."
        )
        if not choice.needs_model and dialogue.offer(question):
            return _keep(session, {"provider": choice.provider}, choice.provider, dialogue) and _is_in_force(dialogue)
    for choice in (one for one in choices if one.needs_model or not dialogue.can_ask):
        command = f"{session.options.program} init --provider {choice.provider}{' --model NAME' * choice.needs_model}"
        dialogue.report(
            "note", "model", f"{choice.found}. To use it, which sends your code to {choice.host}: `{command}`"
        )
    return False


def offer_early_reviews(session: Session, info: ModelInfo, dialogue: Dialogue) -> None:
    background = session.settings.config.background
    if background.remote or not (background.on_staging and uses_worker(session)):
        return
    meaning = (
        f"Commits then wait less, but all that you stage goes to {info.remote_host} and is paid for, "
        "even if you never commit it."
    )
    if dialogue.offer(f"Start each review at `git add`? {meaning}"):
        _keep(session, {"background": {"remote": True}}, "background.remote", dialogue)
    elif not dialogue.can_ask:
        how = f"`background: {{remote: true}}` in {LOCAL_NAME} starts each review at `git add`."
        dialogue.report("note", "wait", f"{how} {meaning}")


def _logins(session: Session) -> Iterator[_Choice]:
    """The programs are asked at once, since each takes a second to start."""
    deadline, memory = Deadline(_LOGIN_SECONDS), session.memory

    def look(name: str) -> _Choice | None:
        with suppress(CodegateError):
            program = AgentCliProvider(Setup(name=name, options=ProviderOptions(), memory=memory))
            if program.is_logged_in(deadline):
                return _Choice(name, f"`{name}` is logged in here", program.describe(deadline).remote_host or name)
        return None

    with ThreadPoolExecutor(len(PROGRAMS)) as pool:
        yield from filter(None, pool.map(look, PROGRAMS))


def _keys(session: Session) -> Iterator[_Choice]:
    """Not those in the project's `.env`, which are likelier to be its own."""
    for name, destination in HOSTED.items():
        options = session.settings.config.provider_options.get(name, ProviderOptions())
        variable = next((one for one in destination.key_variables if os.environ.get(one, "").strip()), None)
        if variable and (host := urlsplit(options.base_url or destination.address or "").hostname):
            yield _Choice(name, f"{variable} is set", host, not (options.model or vendor_of(name).default_model))


def _keep(session: Session, values: Values, what: str, dialogue: Dialogue) -> bool:
    """In the user's own file: a login, a key and an agreement are not the team's."""
    assert session.repository
    try:
        ProjectConfig(session.repository).add_privately(values)
    except UsageError as error:
        dialogue.report("problem", "config", str(error))
        return False
    dialogue.report("ok", "config", f"set {what} in {LOCAL_NAME}, which git ignores")
    return True


def _is_in_force(dialogue: Dialogue) -> bool:
    overrides = [name for name in _OVERRIDES if os.environ.get(name)]
    if overrides:
        dialogue.report("note", "config", f"unset {' and '.join(overrides)}, which would come before that choice")
    return not overrides
