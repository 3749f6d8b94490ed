"""The list of commits. Git says which there are, and the store how far each one's review got.

Nothing here depends on a hook having run to its end, so a process that dies cannot lose a commit.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from codegate.background.entries import new_entry, work_tree_of
from codegate.background.queue import routes_at_work
from codegate.background.reports import publish
from codegate.checks.helper import ORDINARY_CHARACTERS
from codegate.checks.secrets import SecretScanner
from codegate.checks.secrets.masks import telling_parts
from codegate.core.deadline import Deadline
from codegate.core.errors import GitError
from codegate.core.phrase import Phrase
from codegate.core.text import digest
from codegate.git.opening import open_change
from codegate.git.own_commits import OwnCommit, made_here, reachable
from codegate.git.repository import Repository
from codegate.git.scope import Trees
from codegate.git.trees import patch_digest
from codegate.session import Options, Session
from codegate.store.commits import CommitRow, CommitStore, Entry, Tables

CommitState = Literal["reviewed", "running", "unreviewed", "skipped"]

_SCAN_SECONDS = 3
_ABANDONED_SECONDS = 30 * 86400
_NOT_FINISHED = str(Phrase("its review was stopped before it had finished"))


class Listed(Struct):
    commit: str
    subject: str
    state: CommitState
    entry: Entry

    @property
    def reason(self) -> str:
        if self.state != "unreviewed":
            return ""
        return _NOT_FINISHED if self.entry.state == "waiting" else self.entry.reason


def listed_commits(repository: Repository, *tips: str) -> list[Listed]:
    """Newest first: those that the tips reach, or else any branch or HEAD."""
    store = CommitStore(repository.common_dir)
    start = store.start()
    if start is None:
        return []
    catch_up(repository)
    # Asked on both sides of reading, so that neither a worker that just ended nor one that just began is missed.
    running = routes_at_work(repository)
    with store.reading() as tables:
        rows, entries = tables.commits(), {entry.id: entry for entry in tables.all()}
    running |= routes_at_work(repository)
    listed = []
    for commit in reachable(repository.git, start, *tips):
        row = rows.get(commit)
        if row and row.change in entries:
            entry = entries[row.change]
            listed.append(Listed(commit, row.subject, _state_of(entry, entry.route in running), entry))
    return listed


def unfinished_pushes(repository: Repository) -> list[Listed]:
    """Those that went ahead of their review as one change. Each is listed under its last commit."""
    store, running = CommitStore(repository.common_dir), routes_at_work(repository)
    if store.start() is None:
        return []
    with store.reading() as tables:
        pushes = [entry for entry in tables.without_commit() if entry.pushed and entry.state != "done"]
    return [Listed(one.pushed, "", _state_of(one, one.route in running), one) for one in reversed(pushes)]


def _state_of(entry: Entry, worker_running: bool) -> CommitState:
    if entry.state == "done":
        return "reviewed"
    if entry.state == "waiting" and worker_running:
        return "running"
    return "skipped" if entry.state == "skipped" else "unreviewed"


def catch_up(repository: Repository) -> None:
    """Give each new commit its entry, and write the reports that can now name their commit."""
    store = CommitStore(repository.common_dir)
    start = store.start()
    if start is None:
        return
    with store.reading() as tables:
        known = tables.commits()
    new = made_here(repository.git, start, known)
    if new:
        _add(repository, store, new)
    _leave_rewritten(repository, store, start)
    with store.reading() as tables:
        awaiting = tables.awaiting_report()
    for entry in awaiting:
        publish(work_tree_of(entry, repository), entry)


def _add(repository: Repository, store: CommitStore, commits: Sequence[OwnCommit]) -> None:
    git = repository.git
    template, nothing = new_entry(repository, "", "", []), [git.empty_tree()]
    rows = []
    for commit, subject in zip(commits, _masked_subjects(repository, commits), strict=True):
        origin = digest(commit.authored, commit.subject)[:16]
        rows.append(CommitRow(commit.id, None, patch_digest(git, commit.id), origin, subject))
    with store.editing() as tables:
        known = tables.commits()
        for commit, row in zip(commits, rows, strict=True):
            if commit.id in known:
                continue
            parent = commit.parents[0] if commit.parents else ""
            fresh = replace(template, parent=parent, tree=commit.tree, olds=commit.parents or nothing, made=time.time())
            entry = _entry_for(commit, row, fresh, tables, known)
            if entry:
                tables.put(replace(entry, commit=commit.id))
            known[commit.id] = row._replace(change=entry.id if entry else None)
            tables.add_commit(known[commit.id])
        for entry in tables.without_commit():
            if entry.made < time.time() - _ABANDONED_SECONDS:
                tables.delete(entry)


def _masked_subjects(repository: Repository, commits: Sequence[OwnCommit]) -> list[str]:
    """A subject may repeat a password that only the commit's files show to be one."""
    deadline = Deadline(_SCAN_SECONDS)
    with Session(repository.root, repository, Options(no_model=True)) as session:
        scanner = SecretScanner(session.cache)
        for commit in reversed(commits):
            parts = telling_parts(commit.subject)
            if not parts or len(commit.parents) > 1 or not deadline.remaining():
                continue
            scope = Trees(commit.parents or [repository.git.empty_tree()], commit.tree, commit.id, True, None)
            with suppress(GitError), open_change(scope, repository, repository.root) as change:
                for path, text in (
                    (file.path, text) for file in change.files for text in (file.old_text, file.new_text)
                ):
                    if deadline.remaining() and any(part in text for part in parts):
                        scanner.prepare(
                            [(path, text if len(text) <= ORDINARY_CHARACTERS else _lines_with(parts, text))]
                        )
        return [scanner.mask_words(commit.subject) for commit in commits]


def _lines_with(parts: set[str], text: str) -> str:
    """The first line may be a table's heading."""
    first, *lines = text.split("\n")
    return "\n".join([first, *(line for line in lines if any(part in line for part in parts))])[:ORDINARY_CHARACTERS]


def _entry_for(
    commit: OwnCommit, row: CommitRow, fresh: Entry, tables: Tables, known: dict[str, CommitRow]
) -> Entry | None:
    own = tables.get(fresh.id)
    if own and (own.accepted or own.commit):
        return own
    if not row.patch:
        return None
    newest_first = list(reversed(known.values()))
    same_patch = tables.get(next((other.change for other in newest_first if other.patch == row.patch), None))
    if same_patch:
        return same_patch
    amendment = next((entry for entry in tables.with_tree(commit.tree) if _amends(entry, commit)), None)
    if amendment:
        replaced = known.get(amendment.parent)
        return _amended(fresh, amendment, tables.get(replaced.change) if replaced else None, tables)
    if commit.by_git_commit:
        if own and not own.ahead:  # The hook refused it, and has shown why.
            return replace(own, state="skipped")
        tables.delete(fresh)
        return replace(fresh, state="skipped")
    before = tables.get(next((other.change for other in newest_first if other.origin == row.origin), None))
    if before and before.state == "skipped":
        return replace(fresh, state="skipped")
    if before and before.state != "idle":
        return replace(fresh, state="due", reason="it was changed in a rebase", route=before.route)
    return replace(fresh, reason="git made it without running the hook")


def _amends(entry: Entry, commit: OwnCommit) -> bool:
    """In `git commit --amend` the hook sees the same tree, but against the commit that is being replaced."""
    return commit.by_git_commit and entry.accepted and not entry.commit and entry.parent not in commit.parents


def _amended(fresh: Entry, amendment: Entry, replaced: Entry | None, tables: Tables) -> Entry:
    """It counts as reviewed if both the commit and the amendment were."""
    saved = tables.saved_review(amendment.id)
    tables.delete(amendment)
    entry = replace(amendment, parent=fresh.parent, olds=fresh.olds)
    covered = replaced is not None and replaced.state == "done"
    if amendment.state == "done" and not covered:
        entry.state = "waiting"
    elif saved:
        tables.save_review(entry.id, saved)
    return entry


def _leave_rewritten(repository: Repository, store: CommitStore, start: list[str]) -> None:
    """The worker has nothing to do for a commit that is on no branch any more."""
    with store.reading() as tables:
        waiting = [entry for entry in tables.in_state("waiting") if entry.commit]
        rows = tables.commits() if waiting else {}
    if not waiting:
        return
    tips = ("--branches", "HEAD", *_other_heads(repository))
    current = {rows[commit].change for commit in reachable(repository.git, start, *tips) if commit in rows}
    with store.editing() as tables:
        for stale in waiting:
            entry = tables.get(stale.id)
            if entry and entry.state == "waiting" and entry.commit == stale.commit and entry.id not in current:
                tables.put(replace(entry, state="idle", reason=_NOT_FINISHED))


def _other_heads(repository: Repository) -> list[str]:
    linked = (repository.common_dir / "worktrees").glob("*")
    return ["main-worktree/HEAD", *(f"worktrees/{folder.name}/HEAD" for folder in linked)]
