"""A model's trial and the measuring of its speed, when they are too slow for `init` to wait."""

import threading

from codegate.background.queue import call_worker, route_of
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelError, ModelUnavailable, OutOfTime
from codegate.core.text import digest
from codegate.core.wait import Priority
from codegate.git.repository import Repository
from codegate.session import Options, Session

_SECONDS = 3600


def postpone(session: Session, repository: Repository) -> bool:
    """Returns whether a worker has taken it."""
    route = route_of(session.settings)
    if route != route_of(Session(session.root, repository, Options()).settings):  # It is chosen only by a flag.
        return False
    session.memory.put(_key(route), b"due")
    taken = call_worker(repository, session.options.program, route)
    if not taken:
        session.memory.put(_key(route), b"")
    return taken


def is_postponed(session: Session, route: str) -> bool:
    return bool(session.memory.get(_key(route)))


def hold_if_postponed(session: Session, route: str, cancel: threading.Event) -> None:
    """After an outage it stays due. After any other failure it is left for the first review that needs it."""
    if not is_postponed(session, route) or route_of(session.settings) != route:
        return
    from codegate.review.plan.speed import reading_speed

    deadline = Deadline(_SECONDS, cancel)
    try:
        info = session.provider().describe(deadline)
        if not (info.remote_host or reading_speed(session.memory, info)):
            session.measure_model(deadline, Priority.BEHIND)
        if session.settings.config.gate.model_blocks == "earned":
            session.trial(deadline, Priority.BEHIND)
    except (ModelError, OutOfTime) as error:
        if isinstance(error, ModelUnavailable) or cancel.is_set():
            return
    session.memory.put(_key(route), b"")


def _key(route: str) -> str:
    return digest("postponed trial 1", route)
