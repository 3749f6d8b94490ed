"""`codegate review` for commits on the list: it completes their own reports, and gives them their state."""

import argparse
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from codegate.background.listing import catch_up, listed_commits, unfinished_pushes
from codegate.background.reviewing import finish
from codegate.cli.messages import complain
from codegate.cli.output import EXIT_CODES, check_output, present, showing_progress
from codegate.core.deadline import Deadline
from codegate.core.errors import UsageError
from codegate.core.phrase import Phrase
from codegate.core.review import OUT_OF_TIME, Review
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit
from codegate.report.terminal.screen import Screen, write
from codegate.review.gate.verdict import as_one, with_gap
from codegate.session import Session
from codegate.store.commits import CommitStore, Entry

_SHORTEST_TREE_ID = 7


def is_whole_review(session: Session, arguments: argparse.Namespace) -> bool:
    """Only such a review counts as a commit's."""
    options = session.options
    return not (options.no_model or options.lenses or options.languages or options.config_file or arguments.dry_run)


def pending_entries(session: Session, repository: Repository, arguments: argparse.Namespace) -> list[Entry]:
    """Oldest first."""
    if arguments.base or not is_whole_review(session, arguments):
        raise UsageError(
            "--pending gives each commit its whole review, so it cannot go with --base, --lens, --lang, --config, "
            "--dry-run, --no-model or CODEGATE_NO_MODEL"
        )
    listed = reversed(listed_commits(repository))
    pending = [replace(one.entry, commit=one.commit) for one in listed if one.state != "reviewed"]
    pending += (push.entry for push in reversed(unfinished_pushes(repository)))
    return list({entry.id: entry for entry in pending}.values())


def entry_named(repository: Repository, name: str) -> Entry | None:
    """For a commit that still needs its review; or for a tree, which is how the hook names a commit yet to be made."""
    store = CommitStore(repository.common_dir)
    if store.start() is None:
        return None
    catch_up(repository)
    commit = find_commit(repository.git, name)
    with store.reading() as tables:
        if commit:
            row = tables.commits().get(commit)
            entry = tables.get(row.change) if row else None
            return replace(entry, commit=commit) if entry and entry.state != "done" else None
        entries = tables.with_tree(name) if len(name) >= _SHORTEST_TREE_ID else []
    return max(reversed(entries), key=lambda entry: entry.state != "done", default=None)


def review_entries(
    session: Session, repository: Repository, entries: Sequence[Entry], arguments: argparse.Namespace
) -> int:
    check_output(arguments.output)
    config, deadline = session.settings.config, Deadline(session.options.max_seconds)
    with showing_progress(session) as listener:
        reviews = list(finish(repository, entries, session.options, listener, deadline))
    whole = reviews[0] if len(entries) == len(reviews) == 1 else _as_one(reviews, len(entries), session)
    if not entries:
        complain("no commit is waiting for a review")
    if arguments.format != "text" or arguments.output:
        present(session, config, whole, arguments.format, arguments.output)
        return EXIT_CODES[whole.verdict]
    for review in reviews:
        screen = Screen.of(sys.stdout)
        screen.row((f"{review.scope} ", "bold"), (review.subject, ""))
        write(sys.stdout, screen.text())
        present(session, config, review, "text")
    if len(reviews) < len(entries):
        complain(f"NOT REVIEWED: {len(entries) - len(reviews)} of the commits: {OUT_OF_TIME}")
    return EXIT_CODES[whole.verdict]


def _as_one(reviews: Sequence[Review], wanted: int, session: Session) -> Review:
    """A format is one document."""
    whole = as_one(reviews) if len(reviews) == wanted else with_gap(as_one(reviews), OUT_OF_TIME)
    options, language = session.options, session.settings.config.language
    next_command = None if whole.complete else options.next_command
    return replace(
        whole, scope=Phrase("pending commits"), language=language, program=options.program, next_command=next_command
    )
