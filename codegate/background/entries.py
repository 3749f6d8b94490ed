"""From what is staged to its entry in the store, and from an entry back to its change and its work tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from codegate.background.queue import call_worker
from codegate.config.sources import in_ci
from codegate.core.change import Change
from codegate.core.open_finding import branch_key
from codegate.core.system import is_locked
from codegate.git import intent
from codegate.git.opening import open_change
from codegate.git.own_commits import branch_tips
from codegate.git.past import branch_commits
from codegate.git.repository import Git, Repository, unlocated_environment
from codegate.git.revisions import ComparedCommits, find_commit
from codegate.git.scope import Commit, Trees
from codegate.git.trees import staged_against, staged_tree
from codegate.session import Session
from codegate.store.commits import CommitStore, Entry, Tables

STAGED_NOTE = "codegate/staged"  # In a git directory: what the staging hook last saw, empty if nothing was staged.
WATCH_LOCK = "codegate/watch.lock"


def uses_worker(session: Session) -> bool:
    """A CI machine is gone before a worker would be done."""
    return session.settings.config.background.enabled and not in_ci() and not session.options.no_model


def started_store(repository: Repository) -> CommitStore:
    """The list begins with the commits that are made from now on, unless it has begun already."""
    store = CommitStore(repository.common_dir)
    if store.start() is None:
        store.begin(branch_tips(repository.git))
    return store


def new_entry(repository: Repository, parent: str, tree: str, olds: list[str]) -> Entry:
    root, git_dir = os.fsencode(repository.root), os.fsencode(repository.git_dir)
    key = branch_key(repository.branch())
    return Entry(parent=parent, tree=tree, olds=olds, root=root, git_dir=git_dir, branch_key=key)


def staged_entry(repository: Repository) -> Entry:
    head = find_commit(repository.git, "HEAD")
    return new_entry(repository, head, staged_tree(repository), staged_against(repository, head))


def replace_earlier_stagings(tables: Tables, staged: Entry) -> Entry:
    """Deletes them. Returns this staging's entry, for the caller to put, with the tokens that were spent on them."""
    own = tables.get(staged.id) or replace(staged)
    for entry in tables.without_commit():
        if entry.root == staged.root and entry.id != staged.id and not entry.accepted:
            tables.delete(entry)
            own.earlier_usage = own.earlier_usage.plus(entry.whole_usage)
    return own


def start_ahead(repository: Repository, program: str, route: str) -> None:
    """Have the worker review what is staged. A watcher does that by itself."""
    if is_locked(repository.git_dir / WATCH_LOCK) or not repository.has_staged_changes():
        return
    staged = staged_entry(repository)
    with started_store(repository).editing() as tables:
        entry = replace_earlier_stagings(tables, replace(staged, state="waiting", ahead=True, route=route))
        tables.put(entry)
    if entry.ahead and entry.state == "waiting":
        call_worker(repository, program, route)


def finishing_command(program: str, entry: Entry) -> str:
    """Until the commit has been made, its tree is the only name that it has."""
    return f"{program} review {(entry.commit or entry.tree)[:12]}"


@contextmanager
def open_entry(repository: Repository, entry: Entry) -> Iterator[Change]:
    git, olds, tree, parents = repository.git, entry.olds, entry.tree, [entry.parent]
    if entry.commit:
        tree, *parents = git.text("log", "-1", "--no-show-signature", "--format=%T %P", entry.commit, "--").split()
        # A rebase has given it another tree, or `git gc` has taken the automatic merge that it was compared with.
        if tree != entry.tree or not all(
            git.text("rev-parse", "-q", "--verify", f"{old}^{{tree}}", ok=(0, 1, 128)) for old in olds
        ):
            olds = parents or [git.empty_tree()]
    branch = _branch_of(entry, repository)
    # If its branch is gone, any other name keeps what is found from counting as open on a detached HEAD.
    gone = "a deleted branch" if entry.branch_key != branch_key(None) else None
    scope = Trees(olds, tree, entry.commit or entry.parent, bool(entry.commit), branch or gone)
    with open_change(scope, repository, repository.root) as change:
        change.branch, change.intent = branch, intent.of_branch(branch)
        change.merging = any(parents) and olds != parents[:1]
        if entry.commit:
            change.label = f"commit {entry.commit[:10]}"
            ends = ComparedCommits(olds[0], entry.commit, change.label)
            change.intent = intent.of_commits(git, Commit(entry.commit), ends) if olds == parents else ""
        yield change


def _branch_of(entry: Entry, repository: Repository) -> str | None:
    if branch_key(current := repository.branch()) == entry.branch_key:
        return current
    return next((name for name in branch_commits(repository.git) if branch_key(name) == entry.branch_key), None)


def repository_at(root: bytes, git_dir: bytes, common_dir: Path) -> Repository:
    """Without looking for it, since the worker is in no repository and the git directory may be anywhere."""
    places = {"GIT_WORK_TREE": os.fsdecode(root), "GIT_DIR": os.fsdecode(git_dir)}
    git = Git(Path(places["GIT_WORK_TREE"]), unlocated_environment() | places)
    return Repository(git, Path(places["GIT_DIR"]), common_dir)


def work_tree_of(entry: Entry, here: Repository) -> Repository:
    """The one in which the change was made, or this one if that has been moved or removed."""
    there = repository_at(entry.root, entry.git_dir, here.common_dir)
    ours = there.git_dir.is_relative_to(here.common_dir)  # A copied repository has the original's paths.
    return there if ours and there.root.is_dir() and there.git_dir.is_dir() else here
