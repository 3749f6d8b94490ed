"""What the author says of a change: a pull request's title, the branch's name and the commit messages."""

import os
import re
from pathlib import Path

import msgspec

from codegate.git.repository import Git
from codegate.git.revisions import USUAL_DEFAULT_BRANCHES, ComparedCommits
from codegate.git.scope import Branch, PullRequest, Range, Scope

_MOST_COMMITS = 20
_MOST_CHARACTERS = 20_000  # More than any model is shown, so that a secret is masked before it is cut.
_SIGNATURE = re.compile(r"^[\w-]+-by: .*\n?", re.IGNORECASE | re.MULTILINE)  # Names and addresses help no review.


class _Titled(msgspec.Struct):
    title: str = ""


class _GitHubEvent(msgspec.Struct):
    pull_request: _Titled | None = None


def of_branch(name: str | None) -> str:
    return f"Branch: {name}" if name and name not in USUAL_DEFAULT_BRANCHES else ""


def of_commits(git: Git, scope: Scope, ends: ComparedCommits) -> str:
    plain = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "--no-merges", "--reverse")
    span = (ends.new, "--not", ends.old, *ends.merged, "--")
    log = git.run("log", *plain, f"--max-count={_MOST_COMMITS}", "--format=Commit: %B", *span)
    parts = [_SIGNATURE.sub("", log.decode(errors="replace")).strip()]
    if isinstance(scope, Branch):
        parts.insert(0, of_branch(scope.name))
    title = _request_title() if isinstance(scope, Range | Branch | PullRequest) else ""
    if title:
        parts.insert(0, f"Title: {title}")
    return "\n".join(filter(None, parts))[:_MOST_CHARACTERS]


def subject_of(git: Git, commit: str) -> str:
    subject = git.run("log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s", commit, "--")
    return subject.decode(errors="replace").strip()


def _request_title() -> str:
    """Of the pull or merge request that this CI job runs for."""
    event = os.environ.get("GITHUB_EVENT_PATH")
    if not event:
        return os.environ.get("CI_MERGE_REQUEST_TITLE", "")
    try:
        request = msgspec.json.decode(Path(event).read_bytes(), type=_GitHubEvent).pull_request
    except (OSError, msgspec.DecodeError):  # A review can do without it.
        return ""
    return request.title if request else ""
