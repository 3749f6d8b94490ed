"""`codegate hook`: what git is about to commit or push, and whether it may. Coding agents call it too.

Most imports are in the functions, so that a hook with nothing to review ends at once.
"""

import argparse
import gc
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from codegate.cli.messages import complain, program
from codegate.coding_agents.contracts import AGENTS
from codegate.core.errors import CodegateError
from codegate.core.system import open_terminal, shell_command
from codegate.core.text import printable
from codegate.git.repository import Repository, open_repository

if TYPE_CHECKING:
    from codegate.config.schema import Config
    from codegate.core.review import Review
    from codegate.git.scope import Push
    from codegate.session import Options, Session

_BLOCKED = 1


class _Reviewed(NamedTuple):
    session: "Session"
    config: "Config"
    review: "Review"

    @property
    def shows_remarks(self) -> bool:
        """An advisory model's remarks are left to the report, unless the user has asked to wait for them."""
        from codegate.review.waiting import waits_in_full

        return waits_in_full(self.config)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--pre-push", action="store_true", help="review the commits that are being pushed")
    add("--staging", action="store_true", help="start reviewing what is staged, in the background")
    add("--post-commit", action="store_true", help="put the new commit on the list, and its id in its report")
    add("--stop", choices=AGENTS, metavar="AGENT", help=f"review a coding agent's turn: {', '.join(AGENTS)}")
    add("--start", choices=AGENTS, metavar="AGENT", help="note where that agent's turn begins")
    parser.add_argument("remote", nargs="*", metavar="REMOTE URL", help="what git passes to a pre-push hook")


def run(arguments: argparse.Namespace) -> int:
    if arguments.stop or arguments.start:
        return _for_coding_agent(arguments.stop, arguments.start)
    repository = open_repository(Path.cwd())
    if arguments.staging or arguments.post_commit:
        return _in_the_background(repository, staging=arguments.staging)
    staged_only = not arguments.pre_push and "PRE_COMMIT_FROM_REF" not in os.environ
    surely_staged = staged_only and repository.has_staged_changes()
    if staged_only and not surely_staged and not os.environ.get("CODEGATE_FORMAT"):
        advice = f"To review the last commit, or with BASE..HEAD a range: {program()} review HEAD"
        complain(f"nothing is staged, so nothing was reviewed. {advice}")
        return 0
    gc.set_threshold(100_000)  # The process is short-lived, and nearly all that a collection would walk stays in use.

    if arguments.pre_push:
        return _gate_pushes(repository, arguments.remote)
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return _gate_range(repository, base, head) if base and head else _gate_commit(repository, surely_staged)


def _for_coding_agent(stopping: str | None, starting: str) -> int:
    from codegate.coding_agents import hooks

    gc.set_threshold(100_000)
    print(hooks.at_stop(stopping, _options) if stopping else hooks.at_start(starting), end="")
    return 0


def _in_the_background(repository: Repository, *, staging: bool) -> int:
    """Git's hook has started this without waiting for it, and nobody sees its output."""
    from codegate.background.entries import start_ahead, uses_worker
    from codegate.background.listing import catch_up
    from codegate.background.pushing import reads_ahead
    from codegate.background.queue import call_worker, route_of
    from codegate.config.schema import HOOK_LIMITS
    from codegate.install import lfs
    from codegate.store.commits import CommitStore

    if not staging:
        lfs.run_if_no_hook_does(repository, "post-commit")
    with _session(repository, HOOK_LIMITS) as session:
        if staging:
            if uses_worker(session) and session.settings.config.background.on_staging:
                start_ahead(repository, program(), route_of(session.settings))
            return 0
        catch_up(repository)
        with CommitStore(repository.common_dir).reading() as tables:
            waiting = tables.in_state("waiting")
        if (waiting and uses_worker(session)) or reads_ahead(session, repository):
            call_worker(repository, program(), route_of(session.settings))
    return 0


def _gate_commit(repository: Repository, surely_staged: bool) -> int:
    from codegate.background.committing import Committing
    from codegate.cli.output import showing_progress
    from codegate.config.schema import HOOK_LIMITS
    from codegate.git.scope import Staged

    with _session(repository, HOOK_LIMITS, surely_staged=surely_staged) as session:
        started, late = time.time(), ""
        with showing_progress(session, in_pipes=False) as listener, session.opened(Staged()) as opened:
            committing = Committing(session, repository)
            review = opened.keep(committing.review(opened, listener))
        with suppress(CodegateError, OSError):
            late = _late_findings(session, repository, review, started)
        code = _conclude([_Reviewed(session, session.settings.config, review)], late)
        committing.record(review, accepted=code == 0)
    return code


def _late_findings(session: "Session", repository: Repository, review: "Review", before: float) -> str:
    """Of earlier commits: those that have never been printed, and that this commit does not mend."""
    untold = session.findings.untold(before)  # A later one may be of this very commit.
    if not untold:
        return ""
    from codegate.background.findings import standing_findings
    from codegate.background.listing import listed_commits

    commits = {listed.commit: listed for listed in listed_commits(repository)}
    late = [one for one in standing_findings(session, repository, untold, commits) if one.commit]
    session.findings.mark_told(untold)
    if not late:
        return ""
    from codegate.report.i18n import translator
    from codegate.report.terminal.commits import draw_commit, draw_findings
    from codegate.report.terminal.screen import Screen

    screen, t = Screen.of(sys.stderr), translator(review.language, sys.stderr.encoding)
    screen.say(("codegate: ", "bold"), (t("Found in earlier commits, after they were made:"), ""))
    for commit in dict.fromkeys(one.commit for one in late):
        draw_commit(screen, commit, commits[commit].subject, commits[commit].state, t)
        draw_findings(screen, [one.finding for one in late if one.commit == commit], t)
    screen.gap()
    return screen.text()


def _gate_range(repository: Repository, base: str, head: str) -> int:
    from codegate.cli.output import showing_progress
    from codegate.config.schema import HOOK_LIMITS
    from codegate.core.wait import Wait
    from codegate.git.scope import Range

    with _session(repository, HOOK_LIMITS, f"{base}...{head}") as session:
        scope = Range(base, head, from_merge_base=True)
        with showing_progress(session, in_pipes=False) as listener, session.opened(scope) as opened:
            review = opened.keep(opened.run(Wait(), listener).review)
        return _conclude([_Reviewed(session, opened.task.policy.config, review)])


def _gate_pushes(repository: Repository, remote: list[str]) -> int:
    from codegate.checks.secrets import SecretScanner
    from codegate.cli.pushes import branches_not_seen, just_passed, note_outcome, read_pushes, read_refs
    from codegate.core.memo import Transient
    from codegate.git.revisions import find_commit
    from codegate.install import lfs

    refs = read_refs()
    pushes, under_pre_commit = read_pushes(repository.git, remote, refs), "PRE_COMMIT" in os.environ
    if under_pre_commit and just_passed(repository, pushes[0]):
        return 0
    reviewed, remarks = [], []
    for push in pushes:
        if not find_commit(repository.git, push.head):  # A tag may name a file or a tree.
            remarks.append(f"NOT REVIEWED: {push.head} is not a commit")
            continue
        try:
            reviewed.append(_review_push(repository, push))
        except CodegateError as error:
            if not any(one.review.verdict == "block" for one in reviewed):
                raise
            remarks.append(f"NOT REVIEWED: {push.head[:10]}: {error}")
    if under_pre_commit and reviewed and (others := branches_not_seen(repository.git, pushes[0])):
        remedy = f"`{program()} init` adds a hook that sees every ref"
        unseen = f"NOT REVIEWED, if pushed too: {SecretScanner(Transient()).mask_words(', '.join(others))}"
        remarks.append(f"pre-commit shows one ref of a push. {unseen}; {remedy}")
    code = _conclude(reviewed, "".join(f"codegate: {printable(remark)}\n" for remark in remarks))
    if not under_pre_commit:
        note_outcome(repository, pushes, allowed=code == 0)
    try:
        return code or lfs.after_push_review(repository, remote, refs)
    except CodegateError as error:  # The code was reviewed, so this is no verdict.
        complain(str(error))
        return _BLOCKED


def _review_push(repository: Repository, push: "Push") -> _Reviewed:
    from codegate.background.pushing import note_reviewed, review_push
    from codegate.cli.output import showing_progress
    from codegate.config.schema import PUSH_LIMITS
    from codegate.git.revisions import resolve

    ends = resolve(repository.git, push)
    with _session(repository, PUSH_LIMITS, f"{ends.old[:12]}..{ends.new[:12]}") as session:
        with showing_progress(session, in_pipes=False) as listener, session.opened(push) as opened:
            review = opened.keep(review_push(session, repository, push, opened, listener))
        note_reviewed(repository, push, review)
        return _Reviewed(session, opened.task.policy.config, review)


def _session(
    repository: Repository, limits: dict[str, int], revisions: str | None = None, *, surely_staged: bool = False
) -> "Session":
    """`revisions` names the same change to `codegate review` once git has gone ahead."""
    from msgspec.structs import replace

    from codegate.cli.options import format_variable
    from codegate.session import Session

    format_variable()  # A mistake in it must show before the model's time is spent.
    next_command = revisions and f"{program()} {shell_command(['review', revisions])}"
    options = replace(_options(), defaults={"limits": limits}, next_command=next_command, surely_staged=surely_staged)
    return Session(repository.root, repository, options)


def _options() -> "Options":
    from codegate.cli.options import max_seconds_variable, no_model_variable
    from codegate.session import Options

    return Options(no_model=no_model_variable(), max_seconds=max_seconds_variable(), program=program())


def _conclude(reviewed: list[_Reviewed], remarks: str = "") -> int:
    """Print everything, and give the exit code. The verdict that decides comes last.

    With no terminal it also comes first, since that is the one line that an editor's dialog shows.
    """
    from codegate.cli.options import format_variable
    from codegate.cli.output import person_is_reading
    from codegate.report.terminal.review import opening_line, to_text
    from codegate.report.terminal.screen import write

    reviewed = sorted(reviewed, key=_gravity)
    if reviewed and format_variable() == "text" and not person_is_reading():
        last = reviewed[-1]
        if remarks or reviewed[1:] or to_text(last.review, with_remarks=last.shows_remarks).count("\n") > 1:
            remarks = opening_line(last.review, sys.stderr) + remarks
    with suppress(OSError):
        write(sys.stderr, remarks)
    codes = {0, *(_show(one) for one in reviewed)}
    return _BLOCKED if _BLOCKED in codes else max(codes)


def _gravity(one: _Reviewed) -> tuple[bool, ...]:
    from codegate.review.gate.verdict import lets_through

    review = one.review
    refused = not lets_through(review, one.config.gate)
    return review.verdict == "block", refused, not review.complete, bool(review.findings), bool(review.files)


def _show(one: _Reviewed) -> int:
    """Gives the review's own exit code."""
    from codegate.cli.options import format_variable
    from codegate.cli.output import EXIT_CODES, present
    from codegate.review.gate.verdict import lets_through

    session, config, review = one
    gate = config.gate
    allowed_incomplete = review.verdict == "incomplete" and lets_through(review, gate)
    present(
        session,
        config,
        review,
        format_variable(),
        allowed_incomplete=allowed_incomplete,
        with_remarks=one.shows_remarks,
    )
    code = 0 if allowed_incomplete else EXIT_CODES[review.verdict]
    if gate.confirm and (review.findings or review.verdict != "pass"):
        return _ask_to_go_on(review, code)
    if allowed_incomplete and "PRE_COMMIT" in os.environ:
        _qualify_passed()
    return code


def _qualify_passed() -> None:
    """pre-commit is about to end its line with "Passed", and hides our output unless the hook is `verbose`."""
    terminal = open_terminal("w")
    if terminal:
        with suppress(OSError), terminal:
            terminal.write("NOT REVIEWED; checks ")


def _ask_to_go_on(review: "Review", code: int) -> int:
    from codegate.cli.output import person_is_reading
    from codegate.report.i18n import translator
    from codegate.report.terminal.review import show

    if not person_is_reading():
        return code
    answers, questions = open_terminal("r"), open_terminal("w")
    if not (answers and questions):
        return code
    t = translator(review.language)
    with answers, questions:
        if "PRE_COMMIT" in os.environ:  # What was printed is still being held back.
            show(review, questions, interactive=True, allowed_incomplete=False)
        questions.write(t("Go on anyway? [y/N] ") if code else t("Go on? [Y/n] "))
        questions.flush()
        answer = answers.readline().strip().lower()
    if not answer:
        return code
    if answer in ("y", "yes"):
        return 0
    return code or _BLOCKED
