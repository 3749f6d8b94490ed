"""What is going on in a work tree, for a watcher. Nothing here writes to the repository or takes its locks."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from codegate.core.change import Change
from codegate.git.merges import is_under_way
from codegate.git.opening import open_change
from codegate.git.repository import Repository
from codegate.git.scope import WorkTree


def is_mid_operation(repository: Repository) -> bool:
    """A merge, rebase, cherry-pick or revert, or the conflicts that `stash pop` leaves."""
    return is_under_way(repository) or bool(repository.git.run("ls-files", "--unmerged"))


def last_edited(repository: Repository) -> float:
    times = [0.0]
    for name in repository.git.records("ls-files", "-z", "--modified", "--others", "--exclude-standard"):
        with suppress(OSError):
            times.append((repository.root / os.fsdecode(name)).lstat().st_mtime)
    return max(times)


def matching_ignore_rules(repository: Repository, paths: Iterable[Path]) -> set[Path]:
    """Tracked or not: with the index, git takes time in proportion to paths times tracked files."""
    # The dot keeps a name that starts with a colon from being read as a pathspec's magic.
    listed = b"".join(b"./%b\0" % os.fsencode(path.relative_to(repository.root).as_posix()) for path in paths)
    if not listed:
        return set()
    found = repository.git.run("check-ignore", "--no-index", "-z", "--stdin", stdin=listed, ok=(0, 1))
    return {repository.root / os.fsdecode(name) for name in found.split(b"\0")[:-1]}


def tracked_though_ignored(repository: Repository) -> set[Path]:
    """Files added with `git add -f`, and the folders on the way to them."""
    names = repository.git.records("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    files = [Path(os.fsdecode(name)) for name in names]
    return {repository.root / step for file in files for step in (file, *file.parents)}


@contextmanager
def open_work_tree(repository: Repository, scope: WorkTree) -> Iterator[Change]:
    """Untracked files that the scope leaves out are still checked, but a model's snapshot lacks them."""
    with ExitStack() as stack:
        change = stack.enter_context(open_change(scope, repository, repository.root))
        if not scope.untracked:
            whole = stack.enter_context(open_change(replace(scope, untracked=True), repository, repository.root))
            tracked = {file.path for file in change.files}
            untracked = [file for file in whole.files if file.path not in tracked]
            change.files = sorted(change.files + untracked, key=lambda file: file.path)
            change.kept_local = frozenset(file.path for file in untracked)
            change.unabridged = whole if untracked else None
        yield change
