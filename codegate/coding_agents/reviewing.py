"""The review at the end of a turn, and which of its findings are the turn's."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from codegate.background.committing import ADVISORY_SECONDS, is_slow, note_slowness
from codegate.coding_agents.contracts import TIMEOUT_SECONDS
from codegate.coding_agents.marks import Mark, is_settings
from codegate.coding_agents.since import FilesBeforeTurn, TurnEdits
from codegate.coding_agents.turns import Turn
from codegate.config.names import ENV_NAME, existing_user_config, is_config, user_config_file
from codegate.config.schema import HOOK_LIMITS
from codegate.core.change import Change
from codegate.core.deadline import Deadline, cancelling_when
from codegate.core.errors import CodegateError, ConfigError, ModelError, OutOfTime
from codegate.core.finding import Finding
from codegate.core.phrase import Phrase
from codegate.core.review import OUT_OF_TIME, Review, Suppression
from codegate.core.text import split_lines
from codegate.core.wait import Wait
from codegate.git.activity import is_mid_operation, open_work_tree
from codegate.git.repository import Repository
from codegate.git.scope import WorkTree
from codegate.providers.base import ModelInfo
from codegate.review.gate.silence import IGNORE_COMMENT, ONLY_A_COMMENT
from codegate.review.gate.verdict import Decision
from codegate.review.model.client import reason_for
from codegate.review.model.trial import role_of
from codegate.review.select import UNTRACKED
from codegate.review.team.instructions import is_instruction_file
from codegate.review.waiting import cannot_block
from codegate.session import Options, Session
from codegate.syntax.tokens import definitions

_DESCRIBE_SECONDS = 10
_LONGEST_SECONDS = TIMEOUT_SECONDS - 30  # An agent that ends the hook itself tells nobody what was found.


class TurnReview(Struct):
    review: Review
    brought: list[Finding]
    suppressions: list[Suppression]  # That the turn has added.
    other_settings: list[str]  # Files of settings that it has changed, and that no suppression names.
    kept_local: list[str]  # Untracked files that no model has read.
    broken_settings: str  # What is wrong with them, if the turn has made them unreadable.
    is_outage: bool  # The model has failed, and the turn has changed no setting that could be the cause.

    @property
    def refused(self) -> list[Suppression]:
        return [one for one in self.suppressions if one.blocking]


def review_turn(repository: Repository, turn: Turn, now: Mark, options: Options, share_untracked: bool) -> TurnReview:
    if is_mid_operation(repository):
        raise CodegateError("a merge, rebase or conflict is under way")
    options = replace(options, defaults={"limits": HOOK_LIMITS}, history=False, report=False, warm_up=False)
    cancel, time_left = threading.Event(), Deadline(_LONGEST_SECONDS)
    with (
        closing(TurnEdits(repository, turn.start, now)) as edits,
        Session(repository.root, repository, options) as session,
        cancelling_when(lambda: not time_left.remaining(), cancel),
    ):
        settings_files, fault = _go_by_earlier_settings(session, edits, now)
        info, not_asked = (None, None) if options.no_model else _find_model(session)
        is_remote = bool(info and info.remote_host)
        if not is_remote:
            session.keep_to_local_models()
        # Read first, since this review will open more.
        open_before = {record.finding.id for record in session.findings.opened_before(turn.start.made)}
        scope = WorkTree(untracked=share_untracked or not is_remote, olds=edits.bases)
        with open_work_tree(repository, scope) as change:
            change.own_comments = _comments_of_turn(change, edits)
            change.instructed_by = edits.at_start if any(map(is_instruction_file, edits.paths)) else None
            decision = _decide(session, change, info, not_asked, cancel)
        review = decision.review
        # If all was reviewed before the turn, whatever is new is its doing, wherever that shows.
        was_reviewed = turn.reviewed == turn.start.fingerprint and edits.builds_on_mark
        brought = [
            finding
            for finding in review.findings
            if finding.id in turn.sent
            or edits.may_have_caused(finding)
            or (finding.id not in open_before and (was_reviewed or _is_in_altered_function(finding, change, edits)))
        ]
        # A config that cannot be read seems to have lost all its settings.
        suppressions = [
            one
            for one in review.suppressions
            if _is_of_turn(one, change, edits) and not (fault and is_config(one.path))
        ]
        unread = {file.path for file in review.files_that_are("skipped") if file.reason == UNTRACKED}
        has_failed = decision.trouble is not None or bool(review.gaps) or OUT_OF_TIME in review.causes
        return TurnReview(
            review=review,
            brought=brought,
            suppressions=suppressions,
            other_settings=sorted(settings_files - {one.path for one in suppressions}),
            kept_local=sorted(unread & edits.paths),
            broken_settings=fault,
            is_outage=has_failed and not settings_files,
        )


def _go_by_earlier_settings(session: Session, edits: TurnEdits, now: Mark) -> tuple[set[str], str]:
    """Returns the files of settings that the turn has changed, and any fault that it has put in them."""
    undone, user_config, fault = edits.paths - {ENV_NAME}, edits.start.user_config.settings, ""
    changed = set(filter(is_settings, undone))
    if user_config != now.user_config.settings:
        changed.add(str(existing_user_config() or user_config_file()))
    try:
        extended = [*session.settings.extended, *(path for one in session.policy.folders for path in one.extended)]
    except ConfigError as error:
        extended, fault = [error.file], str(error)
    changed |= undone.intersection(extended)
    if changed:
        session.use_gate_of(FilesBeforeTurn(edits, session.project, undone), user_config)
    return changed, fault


def _find_model(session: Session) -> tuple[ModelInfo | None, str | None]:
    """The model, and why it is not to be asked."""
    try:
        info = session.provider().describe(Deadline(_DESCRIBE_SECONDS))
    except (ModelError, OutOfTime) as error:
        return session.last_model(), reason_for(error)
    if _only_advises(session, info) and is_slow(session.memory, info):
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
        if not connection.deadline.remaining():
            note_slowness(session.memory, info)
        return decision


def _only_advises(session: Session, info: ModelInfo) -> bool:
    config = session.policy.config
    return cannot_block(config.gate, role_of(info, config, session.memory))


def _is_in_altered_function(finding: Finding, change: Change, edits: TurnEdits) -> bool:
    """A model may name the line that fails, and not the one that causes it."""
    text = next((file.new_text for file in change.files if file.path == finding.path), "")
    functions = definitions(finding.path, text, finding.symbol) if finding.source == "model" and finding.symbol else []
    return any(finding.line in lines and edits.altered(finding.path, lines) for lines in functions)


def _comments_of_turn(change: Change, edits: TurnEdits) -> frozenset[tuple[str, int]]:
    """Its ignore comments, but for committed ones that it has only moved or indented, together with their code."""
    files = [file for file in change.files if file.path in edits.paths]
    removed = Counter(code for file in files for line, code in _excused(file.old_text) if file.removes(line))
    own = set()
    for file in files:
        for line, code in _excused(file.new_text):
            if edits.wrote(file.path, file.true_lines[line - 1] if file.true_lines else line):
                removed[code] -= 1
                own |= {(file.path, line)} if removed[code] < 0 else set()
    return frozenset(own)


def _excused(text: str) -> Iterator[tuple[int, str]]:
    """The line of each ignore comment, with the code that it may cover."""
    lines = split_lines(text) if IGNORE_COMMENT.search(text) else []
    for index, line in enumerate(lines):
        if IGNORE_COMMENT.search(line):
            covered = lines[index : index + (2 if ONLY_A_COMMENT.match(line) else 1)]
            yield index + 1, "\n".join(map(str.strip, covered))


def _is_of_turn(suppression: Suppression, change: Change, edits: TurnEdits) -> bool:
    path, line = suppression.place
    return (path, line) in change.own_comments if line else path in edits.paths
