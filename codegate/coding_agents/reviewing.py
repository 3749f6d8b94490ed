"""The review at the end of a turn, and which of its findings are the turn's."""

import threading
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from codegate.background.committing import ADVISORY_SECONDS
from codegate.coding_agents.contracts import TIMEOUT_SECONDS
from codegate.coding_agents.marks import Mark, is_settings
from codegate.coding_agents.since import FilesBeforeTurn, TurnEdits
from codegate.coding_agents.turns import Turn
from codegate.config.names import ENV_NAME, existing_user_config, user_config_file
from codegate.config.schema import HOOK_LIMITS
from codegate.core.change import Change
from codegate.core.deadline import Deadline, cancelling_when
from codegate.core.errors import CodegateError, ConfigError, ModelError, OutOfTime
from codegate.core.finding import Finding
from codegate.core.phrase import Phrase
from codegate.core.review import Review, Suppression
from codegate.core.wait import Wait
from codegate.git.activity import is_mid_operation, open_work_tree
from codegate.git.repository import Repository
from codegate.git.scope import WorkTree
from codegate.providers.base import ModelInfo
from codegate.review.gate.verdict import Decision
from codegate.review.model.client import reason_for
from codegate.review.model.trial import role_of
from codegate.review.plan.budget import last_answer_time, note_answer_time
from codegate.review.select import UNTRACKED
from codegate.review.team.instructions import is_instruction_file
from codegate.session import Options, Session

_DESCRIBE_SECONDS = 10
_LONGEST_SECONDS = TIMEOUT_SECONDS - 30  # An agent that ends the hook itself tells nobody what was found.


class TurnReview(Struct):
    review: Review
    brought: list[Finding]
    suppressions: list[Suppression]  # That the turn has added.
    other_settings: list[str]  # Files of settings that it has changed, and that no suppression names.
    kept_local: list[str]  # Untracked files that no model has read.
    model_failed: bool  # And not through what the turn did to the settings.


def review_turn(repository: Repository, turn: Turn, now: Mark, options: Options, share_untracked: bool) -> TurnReview:
    if is_mid_operation(repository):
        raise CodegateError(Phrase("waiting for the merge, rebase or conflict to be finished"))
    options = replace(options, defaults={"limits": HOOK_LIMITS}, history=False, report=False, warm_up=False)
    cancel, time_left = threading.Event(), Deadline(_LONGEST_SECONDS)
    with (
        closing(TurnEdits(repository, turn.start, now)) as edits,
        Session(repository.root, repository, options) as session,
        cancelling_when(lambda: not time_left.remaining(), cancel),
    ):
        settings_files = _go_by_earlier_settings(session, edits, now)
        info, not_asked = (None, None) if options.no_model else _find_model(session)
        is_remote = bool(info and info.remote_host)
        if not is_remote:
            session.keep_to_local_models()
        # Read first, since this review will open more.
        open_before = {record.finding.id for record in session.findings.open_since(turn.start.made)}
        scope = WorkTree(untracked=share_untracked or not is_remote, olds=edits.olds)
        with open_work_tree(repository, scope) as change:
            change.counts_comment = lambda path, line: not edits.wrote(path, line)
            change.instructed_by = edits.at_start if any(map(is_instruction_file, edits.paths)) else None
            decision = _decide(session, change, info, not_asked, cancel)
        review = decision.review
        # If all was reviewed before the turn, whatever is new is its doing, wherever that shows.
        was_reviewed = turn.reviewed == turn.start.fingerprint
        brought = [
            finding
            for finding in review.findings
            if finding.id in turn.sent
            or (was_reviewed and finding.id not in open_before)
            or edits.may_have_caused(finding)
        ]
        suppressions = [one for one in review.suppressions if _is_of_turn(one, edits)]
        named = {one.path for one in suppressions}
        unread = {file.path for file in review.files_that_are("skipped") if file.reason == UNTRACKED}
        return TurnReview(
            review,
            brought,
            suppressions,
            sorted(settings_files - named),
            sorted(unread & edits.paths),
            not settings_files and (decision.trouble is not None or not review.complete),
        )


def _go_by_earlier_settings(session: Session, edits: TurnEdits, now: Mark) -> set[str]:
    """Returns the files of settings that the turn has changed."""
    undone, user_config = edits.paths - {ENV_NAME}, edits.start.user_config.settings
    changed = set(filter(is_settings, undone))
    if user_config != now.user_config.settings:
        changed.add(str(existing_user_config() or user_config_file()))
    try:
        extended = [*session.settings.extended, *(path for one in session.policy.folders for path in one.extended)]
    except ConfigError:  # Any file may be the one that broke it.
        extended = [path for path in undone if path.endswith((".yaml", ".yml", ".json"))]
    changed |= undone.intersection(extended)
    if not changed:
        return changed
    try:
        session.use_gate_of(FilesBeforeTurn(edits, session.project, undone), user_config)
    except ConfigError:  # The turn has mended them, or else the review will say what is wrong.
        return set()
    return changed


def _find_model(session: Session) -> tuple[ModelInfo | None, str | None]:
    """The model, and why it is not to be asked."""
    try:
        info = session.provider().describe(Deadline(_DESCRIBE_SECONDS))
    except (ModelError, OutOfTime) as error:
        return session.last_model(), reason_for(error)
    if _only_advises(session, info) and last_answer_time(session.memory, info) > ADVISORY_SECONDS:
        return info, Phrase("the model cannot block, so the agent does not wait for it")
    return info, None


def _decide(
    session: Session, change: Change, info: ModelInfo | None, not_asked: str | None, cancel: threading.Event
) -> Decision:
    with session.opened(change, cancel, not_asked=not_asked) as opened:
        connection = opened.task.model
        if not (connection and info and _only_advises(session, info)) or not_asked:
            return opened.run(Wait())
        connection.deadline.shorten(ADVISORY_SECONDS)
        decision = opened.run(Wait())
        if not connection.deadline.remaining() and not last_answer_time(session.memory, info):
            note_answer_time(session.memory, info, ADVISORY_SECONDS + 1)
        return decision


def _only_advises(session: Session, info: ModelInfo) -> bool:
    config = session.policy.config
    return config.gate.block_on == "never" or role_of(info, config, session.memory) == "advisory"


def _is_of_turn(suppression: Suppression, edits: TurnEdits) -> bool:
    path, _, line = suppression.path.rpartition(":")
    return suppression.path in edits.paths or (line.isdecimal() and edits.wrote(path, int(line)))
