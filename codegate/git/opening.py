"""Any scope becomes one Change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from codegate.core.change import Change, FileChange, Unshown
from codegate.core.errors import UsageError
from codegate.core.phrase import Phrase
from codegate.git import intent
from codegate.git.diff import DiffEntry, read_diff, read_entries
from codegate.git.leftovers import GitLeftovers
from codegate.git.merges import has_auto_merge, is_under_way, merge_parents, read_resolution, read_since
from codegate.git.past import GitPast
from codegate.git.repository import Git, Repository, not_a_repository, shown
from codegate.git.revisions import ComparedCommits, commit_id, find_commit, resolve
from codegate.git.scope import Commit, Files, Scope, Staged, Texts, Trees, Unstaged, WorkTree
from codegate.git.snapshot import GitSnapshot, is_plain_path


@contextmanager
def open_change(scope: Scope, repository: Repository | None, folder: Path) -> Iterator[Change]:
    commits, branch = None, repository.branch() if repository and not isinstance(scope, Texts) else None
    with ExitStack() as stack:
        if isinstance(scope, Texts):
            change = _texts(stack, scope)
        elif isinstance(scope, Files):
            change = _whole_files(stack, scope, repository, repository.root if repository else folder)
            if repository and isinstance(change.snapshot, GitSnapshot):
                change.past = GitPast(repository, change.snapshot, "work tree", "", branch=branch)
        elif repository is None:
            raise not_a_repository(folder)
        elif isinstance(scope, Staged):
            change = _staged(stack, repository, branch)
        elif isinstance(scope, Trees):
            change = _trees(stack, scope, repository)
        elif isinstance(scope, Unstaged | WorkTree):
            change = _work_tree(stack, scope, repository, branch)
        else:
            commits = resolve(repository.git, scope)
            snapshot = _snapshot(stack, repository.git, commits.new)
            files = read_since(repository.git, snapshot, [commits.old, *commits.merged], commits.new)
            base = _snapshot(stack, repository.git, commits.base) if commits.base else None
            change = Change(files=files, snapshot=snapshot, label=commits.label, base=base)
            old = "" if commits.merged else commits.old
            change.past = GitPast(repository, snapshot, "commit", old, commits.new, branch)
            if isinstance(scope, Commit):
                change.commit, change.subject = commits.new, intent.subject_of(repository.git, commits.new)
            change.last_look = commits.pushed > 1
            change.intent = intent.of_commits(repository.git, scope, commits)
            change.has_commits = not isinstance(scope, Commit) and commits.old != commits.new
        assert isinstance(change.snapshot, GitSnapshot)
        change.unshown = partial(_unshown, change.snapshot, commits if change.has_commits else None)
        is_pending = isinstance(scope, Trees) and not scope.committed
        change.leftovers = None if isinstance(scope, Texts | Files) else GitLeftovers(change.snapshot, is_pending)
        change.files.sort(key=lambda file: file.path)
        change.branch = branch
        if repository and isinstance(scope, Staged | Unstaged | WorkTree):
            change.merging = is_under_way(repository)
            change.intent = intent.of_branch(change.branch)
        yield change


def _unshown(snapshot: GitSnapshot, commits: ComparedCommits | None, files: Sequence[FileChange]) -> Iterable[Unshown]:
    if commits is None and not any(file.unshown_blobs for file in files):
        return ()
    from codegate.git import unshown

    return unshown.in_commits(snapshot, commits, files) if commits else unshown.in_files(snapshot, files)


def _snapshot(stack: ExitStack, git: Git, commit: str | None = None) -> GitSnapshot:
    return stack.enter_context(closing(GitSnapshot(git, commit)))


def _scratch(stack: ExitStack, repository: Repository | None, root: Path) -> Git:
    from codegate.git.scratch import scratch_git

    return stack.enter_context(scratch_git(repository, root))


def _staged(stack: ExitStack, repository: Repository, branch: str | None) -> Change:
    git = repository.git
    snapshot = _snapshot(stack, git)
    if has_auto_merge(repository):
        files, label, old = read_resolution(git, snapshot), Phrase("merge resolution"), ""
    elif parents := merge_parents(repository):
        files, label, old = read_since(git, snapshot, parents, "--cached"), Phrase("merge resolution"), ""
    else:
        files, label, old = read_diff(git, snapshot, ["--cached"]), Phrase("staged changes"), "HEAD"
    past = GitPast(repository, snapshot, "index", old, branch=branch)
    return Change(files=files, snapshot=snapshot, label=label, past=past)


def _trees(stack: ExitStack, scope: Trees, repository: Repository) -> Change:
    snapshot = _snapshot(stack, repository.git, scope.new)
    files = read_since(repository.git, snapshot, scope.olds, scope.new)
    old = scope.olds[0] if len(scope.olds) == 1 else ""
    past = GitPast(repository, snapshot, "commit" if scope.committed else "index", old, scope.tip, scope.branch)
    return Change(files=files, snapshot=snapshot, label=Phrase("staged changes"), past=past)


def _work_tree(stack: ExitStack, scope: Unstaged | WorkTree, repository: Repository, branch: str | None) -> Change:
    from codegate.git.scratch import stage_work_tree

    git = _scratch(stack, repository, repository.root)
    if isinstance(scope, Unstaged):
        if git.run("ls-files", "--unmerged"):
            raise UsageError("there are unresolved conflicts; resolve them and `git add` the files")
        old, label = git.text("write-tree"), Phrase("unstaged changes")
    elif scope.olds:
        old, label = scope.olds[0], Phrase("changes since {base}", base=scope.olds[0][:10])
    elif scope.base == "HEAD":
        old, label = find_commit(git, "HEAD") or git.empty_tree(), Phrase("uncommitted changes")
    else:
        old, label = commit_id(git, scope.base), Phrase("changes since {base}", base=scope.base)
    left_out = stage_work_tree(git, untracked=isinstance(scope, Unstaged) or scope.untracked)
    snapshot = _snapshot(stack, git)
    merged = scope.olds[1:] if isinstance(scope, WorkTree) else ()
    files = _overlay(read_since(git, snapshot, [old, *merged], "--cached"), left_out)
    past = GitPast(repository, snapshot, "work tree", "" if merged else old, branch=branch)
    return Change(files=files, snapshot=snapshot, label=label, past=past)


def _whole_files(stack: ExitStack, scope: Files, repository: Repository | None, root: Path) -> Change:
    from codegate.git.scratch import look_at_hidden_edits, stage_work_tree, untracked_files

    paths = [path for path in scope.paths if path not in ("", ".")]
    for path in paths:
        if not (is_plain_path(path) and (root / path).exists()):
            raise UsageError(f"{path} is not a file or folder in {root}")
    everything = len(paths) < len(scope.paths) or not paths
    prefixes = ("",) if everything else tuple(f"{path}/" for path in paths)
    named = [path for path in paths if (root / path).is_file()]
    git = _scratch(stack, repository, root)
    look_at_hidden_edits(git)
    # What the user names is audited even if git ignores it.
    folders = [path for path in paths if path not in named]
    forced = (folders or ["."]) if scope.ignored else [folder for folder in folders if git.is_ignored(folder)]
    named += [name for folder in forced for name in untracked_files(git, folder, ignored=True)]
    # Part of a plain folder must not bring in its neighbours, which may be a whole home folder.
    alone = repository is None and not everything
    if alone:
        named += [name for folder in folders for name in untracked_files(git, folder)]
    left_out = stage_work_tree(git, untracked=not alone, named=named)
    entries = []
    for record in git.records("ls-files", "--stage", "-z"):
        facts, _, name = record.partition(b"\t")
        mode, blob_id, _ = facts.decode().split()
        path = shown(name)
        if f"{path}/".startswith(prefixes):
            entries.append(DiffEntry(path, path, old_mode="", new_mode=mode, old_id="", new_id=blob_id))
    snapshot = _snapshot(stack, git)
    left_out = [file for file in left_out if f"{file.path}/".startswith(prefixes)]
    files = _overlay(read_entries(git, snapshot, entries, {}), left_out)
    label = scope.label or (Phrase("all files") if everything else ", ".join(paths))
    return Change(files=files, snapshot=snapshot, label=label, whole_files=True)


def _texts(stack: ExitStack, scope: Texts) -> Change:
    from tempfile import TemporaryDirectory

    for path in {*scope.old, *scope.new}:
        if not is_plain_path(path):
            raise UsageError(f"{path!r} is not a relative file name such as src/app.py")
    git = _scratch(stack, None, Path(stack.enter_context(TemporaryDirectory(prefix="codegate-"))))
    _fill_index(git, scope.old)
    old = git.text("write-tree")
    _fill_index(git, scope.new)
    snapshot = _snapshot(stack, git)
    return Change(files=read_diff(git, snapshot, ["--cached", old]), snapshot=snapshot, label=Phrase("supplied code"))


def _fill_index(git: Git, texts: Mapping[str, str]) -> None:
    records = b""
    for path, text in texts.items():
        blob_id = git.run("hash-object", "-w", "--stdin", stdin=text.encode("utf-8", "replace")).strip()
        records += b"100644 %b\t%b\0" % (blob_id, path.encode("utf-8", "replace"))
    git.run("read-tree", "--empty")
    git.run("update-index", "-z", "--index-info", stdin=records)
    if len(git.records("ls-files", "-z")) != len(texts):  # git leaves out a name that it will not take.
        raise UsageError(f"git does not accept these file names together: {', '.join(map(repr, texts))}")


def _overlay(files: list[FileChange], replacements: list[FileChange]) -> list[FileChange]:
    return list({file.path: file for file in files + replacements}.values())
