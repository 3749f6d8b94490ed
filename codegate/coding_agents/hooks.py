"""The two hooks. Neither fails: whatever goes wrong, the agent may go on, and the person is told why.

The review is imported only when a turn has changed something.
"""

import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from codegate.coding_agents.contracts import AGENTS, Call, read_call, reply_at_start, reply_at_stop
from codegate.coding_agents.marks import Mark, take_mark
from codegate.coding_agents.turns import Turn, TurnFile, assumed_turn, begin_turn
from codegate.core.errors import CodegateError
from codegate.core.system import RUN_BY_CODEGATE
from codegate.core.text import one_line
from codegate.git.repository import Repository, find_repository

if TYPE_CHECKING:
    from codegate.session import Options

MOST_ROUNDS = 3

log = logging.getLogger(__name__)


class _Said(NamedTuple):
    to_agent: str = ""
    to_person: str = ""


def at_start(agent: str) -> str:
    """Returns the reply."""
    try:
        call = read_call(agent)
        for repository in _repositories(call):
            begin_turn(repository, call)
    except Exception as error:  # The stop hook does without the mark, and meets the same trouble.
        print(_not_reviewed(error), file=sys.stderr)
    return reply_at_start(agent)


def at_stop(agent: str, options: Callable[[], "Options"]) -> str:
    call, said = Call(agent, agent, "", [], None, True, ""), []
    try:
        call = read_call(agent)
        repositories = _repositories(call) if call.finished else []
    except Exception as error:
        repositories, said = [], [_Said(to_person=_not_reviewed(error))]
    for repository in repositories:
        try:
            said.append(_end_turn(repository, call, options))
        except Exception as error:
            said.append(_Said(to_person=_not_reviewed(error)))
    to_agent = "\n\n".join(one.to_agent for one in said if one.to_agent)
    to_person = "\n".join(one.to_person for one in said if one.to_person)
    if to_person:
        print(to_person, file=sys.stderr)
    if to_person and not (to_agent or AGENTS[call.caller].shows_messages):
        from codegate.background.notification import notify

        notify(*to_person.partition("\n")[::2])
    return reply_at_stop(call, to_agent, to_person)


def _end_turn(repository: Repository, call: Call, options: Callable[[], "Options"]) -> _Said:
    file = TurnFile(repository, call.agent, call.session)
    with file.locked() as is_ours:
        if not is_ours:
            return _Said()
        turn = file.load()
        now = take_mark(repository, turn.start if turn else None)
        turn = turn or assumed_turn(repository, now)
        ended = Turn(start=now, reviewed=turn.reviewed)
        if now.fingerprint == (turn.sent_back_at if turn.rounds else turn.start.fingerprint):
            file.save(ended)
            return _Said(to_person=turn.left)
        try:
            said, following = _review(repository, call, turn, now, options())
        except Exception:
            file.save(ended)
            raise
        file.save(following)  # If the round cannot be counted, the agent is not sent back.
        return said


def _review(repository: Repository, call: Call, turn: Turn, now: Mark, options: "Options") -> tuple[_Said, Turn]:
    from codegate.coding_agents import messages
    from codegate.coding_agents.reviewing import review_turn
    from codegate.install.undo import UndoLog

    result = review_turn(repository, turn, now, options, call.caller in UndoLog(repository).record.sends_untracked)
    blocks = [finding for finding in result.brought if finding.blocking]
    if result.model_failed:  # The agent's last edit may have been the fix, and no model has said.
        blocks = [one for one in blocks if one.source != "model" or one.id not in turn.sent]
    refused = [one for one in result.suppressions if one.blocking]
    reviewed = now.fingerprint if result.review.complete and not result.kept_local else ""
    left = messages.for_person(result, call.caller, is_last=True)
    if not (blocks or refused) or turn.rounds >= MOST_ROUNDS:
        return _Said(to_person=left), Turn(start=now, reviewed=reviewed)
    to_agent = messages.for_agent(blocks, refused, bool(result.suppressions or result.other_settings))
    sent = list(dict.fromkeys([*turn.sent, *(finding.id for finding in blocks)]))
    following = replace(turn, rounds=turn.rounds + 1, sent_back_at=now.fingerprint, sent=sent, left=left)
    return _Said(to_agent, messages.for_person(result, call.caller, is_last=False)), following


def _repositories(call: Call) -> list[Repository]:
    """None if the hook is to stay out."""
    if os.environ.get(RUN_BY_CODEGATE):
        return []
    found = [repository for folder in call.folders if (repository := find_repository(Path(folder)))]
    if call.caller == "claude" and (project := os.environ.get("CLAUDE_PROJECT_DIR")):
        # Its folder follows the agent's `cd`. That may lead to another work tree of the project, or out of it.
        own = find_repository(Path(project))
        found = found if own is None or any(one.common_dir == own.common_dir for one in found) else [own]
    if call.caller != call.agent:
        from codegate.coding_agents.setup import has_hook

        found = [repository for repository in found if not has_hook(repository, call.caller)]
    return list({repository.root: repository for repository in found}.values())


def _not_reviewed(error: Exception) -> str:
    log.debug("no review", exc_info=error)
    expected = isinstance(error, CodegateError | OSError)
    cause = str(error) if expected else f"this is a bug in codegate ({type(error).__name__})"
    return one_line(f"codegate: NOT REVIEWED: {cause}")
