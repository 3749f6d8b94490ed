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

from codegate.coding_agents.contracts import AGENTS, HookCall, read_call, reply_at_start, reply_at_stop
from codegate.coding_agents.marks import Mark, take_mark
from codegate.coding_agents.turns import Turn, TurnFile, assumed_turn
from codegate.coding_agents.unseen import unseen_work
from codegate.core.errors import cause_of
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
            file = TurnFile(repository, call.agent, call.session)
            with file.locked() as is_ours:
                if is_ours:
                    file.begin(call.caller)
    except Exception as error:  # The stop hook does without the mark, and meets the same trouble.
        print(_not_reviewed(error), file=sys.stderr)
    return reply_at_start(agent)


def at_stop(agent: str, options: Callable[[], "Options"]) -> str:
    call, said = HookCall(agent, agent), []
    try:
        call = read_call(agent)
        repositories = _repositories(call) if call.finished else []
    except Exception as error:
        repositories, said = [], [_Said(to_person=_not_reviewed(error))]
    first = TurnFile(repositories[0], agent, call.session).own() if repositories[1:] else None
    for repository in repositories:
        began = first.start if first and repository.common_dir == repositories[0].common_dir else None
        try:
            said.append(_end_turn(repository, call, began, options))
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


def _end_turn(repository: Repository, call: HookCall, began: Mark | None, options: Callable[[], "Options"]) -> _Said:
    file = TurnFile(repository, call.agent, call.session)
    with file.locked() as is_ours:
        if not is_ours:
            return _Said()
        turn = file.own() or (None if began else file.latest())
        now = take_mark(repository, turn.start if turn else None)
        turn = turn or assumed_turn(repository, now, began)
        if call.was_sent_back and not turn.rounds:  # A second copy of this hook has taken the round for the last.
            turn.rounds = turn.earlier_rounds
        unseen = [one_line(f"codegate: NOT REVIEWED: {one}") for one in unseen_work(repository, turn, now)]
        said, following = _Said(to_person=turn.final_message), turn.following(now)
        try:
            if now.fingerprint != (turn.sent_back_at or turn.start.fingerprint):
                said, following = _review(repository, call, turn, now, options())
        finally:
            file.save(following)  # Before the reply, so that a failed write cannot cause a round that is not counted.
        return said._replace(to_person="\n".join(filter(None, [said.to_person, *unseen])))


def _review(repository: Repository, call: HookCall, turn: Turn, now: Mark, options: "Options") -> tuple[_Said, Turn]:
    from codegate.coding_agents import messages
    from codegate.coding_agents.reviewing import review_turn
    from codegate.config.approvals import sending_untracked

    is_agreed = call.caller in sending_untracked(repository.root)
    result = review_turn(repository, turn, now, options, is_agreed and turn.sends_untracked is not False)
    if is_agreed and turn.sends_untracked is False:
        result.other_settings.append("--send-untracked")
    blocks = [finding for finding in result.brought if finding.blocking]
    if result.is_outage:  # The agent's last edit may have been the fix, and no model has said.
        blocks = [one for one in blocks if one.source != "model" or one.id not in turn.sent]
    final_message = messages.for_person(result, call.caller, is_last=True)
    if not (blocks or result.refused or result.broken_settings) or turn.rounds >= MOST_ROUNDS:
        reviewed = now.fingerprint if result.review.complete and not result.kept_local else ""
        return _Said(to_person=final_message), replace(turn.following(now), reviewed=reviewed)
    following = replace(
        turn,
        is_open=True,
        rounds=turn.rounds + 1,
        sent=list(dict.fromkeys([*turn.sent, *(finding.id for finding in blocks)])),
        sent_back_at=now.fingerprint,
        sent_back_on=now.commit,
        sent_files={one.path: now.files[one.path].stamp for one in blocks if one.path in now.files},
        final_message=final_message,
    )
    return _Said(messages.for_agent(blocks, result), messages.for_person(result, call.caller, is_last=False)), following


def _repositories(call: HookCall) -> list[Repository]:
    """Empty if the hook is to stay out."""
    if os.environ.get(RUN_BY_CODEGATE):
        return []
    found = [repository for folder in call.folders if (repository := find_repository(Path(folder)))]
    project = os.environ.get("CLAUDE_PROJECT_DIR") if call.caller == "claude" else None
    # Claude's folder follows its `cd`, which may lead to another work tree of the project, or out of it.
    if own := find_repository(Path(project)) if project else None:
        found = [own, *(one for one in found if one.common_dir == own.common_dir)]
    if call.caller != call.agent:
        from codegate.coding_agents.setup import has_hook

        found = [repository for repository in found if not has_hook(repository, call.caller)]
    return list({repository.root: repository for repository in found}.values())


def _not_reviewed(error: Exception) -> str:
    log.debug("no review", exc_info=error)
    return one_line(f"codegate: NOT REVIEWED: {cause_of(error)}")
