"""`codegate review`."""

import argparse
import os
import sys
from pathlib import Path

from msgspec.structs import replace

from codegate.cli.messages import complain, program, same_command
from codegate.cli.options import add_model_flags, add_output_flags, max_seconds_variable, options_from
from codegate.cli.output import run_review
from codegate.core.errors import UsageError
from codegate.core.system import shell_command
from codegate.git.repository import Git, Repository, not_a_repository
from codegate.git.revisions import find_commit
from codegate.git.scope import Branch, Commit, PullRequest, Range, Scope, Staged, Unstaged, parse_revisions
from codegate.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("revisions", nargs="?", metavar="COMMIT|A..B|A...B", help="a commit or a range (default: the staged changes)")
    add("--staged", "--cached", action="store_true", help="the staged changes, as with no argument")
    add("--unstaged", action="store_true", help="the changes that are not staged, untracked files included")
    add("--branch", metavar="NAME", help="a branch, from where it left its base")
    add("--pr", metavar="N", type=int, help="a pull or merge request, fetched by its number")
    add("--pending", action="store_true", help="every commit that `status` lists as not reviewed yet")
    parser.add_argument("--base", metavar="REF", help="the base of --branch or --pr (default: the default branch)")
    parser.add_argument("--post", action="store_true", help="post the review on its pull or merge request")
    add_model_flags(parser)
    add_output_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    options = options_from(arguments, max_seconds=max_seconds_variable(), next_command=same_command())
    with Session.open(Path.cwd(), options) as session:
        if arguments.post and arguments.pending:
            raise UsageError("--post needs a pull request or a range, so it cannot go with --pending")
        if arguments.post:
            return _review_and_post(session, _scope(arguments), arguments)
        if arguments.pending:
            return _review_pending(session, arguments)
        scope = _scope(arguments)
        if isinstance(scope, Commit) and session.repository:
            return _review_commit(session, session.repository, scope, arguments)
        if isinstance(scope, Range) and session.repository:
            _pin_next_command(session, session.repository.git, arguments.revisions, scope.base, scope.head)
        return run_review(session, scope, arguments)


def _review_pending(session: Session, arguments: argparse.Namespace) -> int:
    from codegate.cli.pending import pending_entries, review_entries

    if session.repository is None:
        raise not_a_repository(session.root)
    entries = pending_entries(session, session.repository, arguments)
    return review_entries(session, session.repository, entries, arguments)


def _review_commit(session: Session, repository: Repository, scope: Commit, arguments: argparse.Namespace) -> int:
    from codegate.cli.pending import entry_named, is_whole_review, review_entries

    git = repository.git
    _catch_git_habits(git, scope.ref)
    entry = entry_named(repository, scope.ref) if is_whole_review(session, arguments) else None
    if entry:
        return review_entries(session, repository, [entry], arguments)
    _pin_next_command(session, git, arguments.revisions, scope.ref)
    return run_review(session, scope, arguments)


def _pin_next_command(session: Session, git: Git, typed: str, *ends: str) -> None:
    """HEAD and a branch's name will mean other commits by the time that someone runs the command in a report."""
    pinned = ("..." if "..." in typed else "..").join(find_commit(git, end)[:12] or end for end in ends)
    words = [pinned if word == typed else word for word in sys.argv[1:]]
    session.options = replace(session.options, next_command=f"{program()} {shell_command(words)}")


def _review_and_post(session: Session, scope: Scope, arguments: argparse.Namespace) -> int:
    from codegate.forges.posting import Posting

    unnamed = isinstance(scope, Staged) and not (arguments.staged or arguments.pending)
    with Posting(session, None if unnamed else scope, annotate=arguments.format != "github") as posting:
        return run_review(session, posting.scope, arguments, posting)


def _catch_git_habits(git: Git, ref: str) -> None:
    """`git diff` reads a path or a branch in this place differently, and people type what they know."""
    if not find_commit(git, ref):
        if ref and os.path.lexists(ref):
            path = shell_command([ref])
            raise UsageError(f"{ref} is not a commit; to review whole files: {program()} audit {path}")
        return
    full_name = git.text("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref, ok=(0, 1, 128))
    if ref not in ("HEAD", "@") and full_name.startswith(("refs/heads/", "refs/remotes/")):
        complain(f"this is only the last commit of {ref}; for all of it use --branch, and for your work since, --base")


def _scope(arguments: argparse.Namespace) -> Scope:
    if arguments.pr is not None:
        return PullRequest(arguments.pr, arguments.base)
    if arguments.base and (arguments.revisions or arguments.staged or arguments.unstaged):
        raise UsageError("--base goes with --branch or --pr; for a range, write BASE...HEAD")
    if arguments.branch is not None or arguments.base:
        return Branch("HEAD" if arguments.branch is None else arguments.branch, arguments.base)
    if arguments.revisions is not None:
        return parse_revisions(arguments.revisions)
    return Unstaged() if arguments.unstaged else Staged()
