"""From the name of a commit, range, branch or pull request to the two trees to compare."""

import re
from typing import NamedTuple

from codegate.core.errors import GitError
from codegate.core.phrase import Phrase
from codegate.git.repository import Git
from codegate.git.scope import Branch, Commit, Committed, PullRequest, Push, Range

USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_SHALLOW_ADVICE = "this clone is shallow: run `git fetch --unshallow`, or check out with full history (fetch-depth: 0)"


class ComparedCommits(NamedTuple):
    old: str
    new: str
    label: str
    base: str | None = None  # The commit whose config, rules and dismissals apply, if not the work tree's.
    merged: tuple[str, ...] = ()  # Other commits that `new` builds on, and that are no part of the change.
    pushed: int = 0  # How many commits a push has.


def resolve(git: Git, scope: Committed) -> ComparedCommits:
    match scope:
        case Commit(ref):
            commit = commit_id(git, ref)
            return ComparedCommits(_parent(git, commit), commit, Phrase("commit {commit}", commit=commit[:10]))
        case Range(base, head, from_merge_base=False):
            if len(base) >= 7 and git.empty_tree().startswith(base):  # Everything, as in a first push.
                return ComparedCommits(git.empty_tree(), commit_id(git, head), _short(head))
            old = commit_id(git, base)
            return ComparedCommits(old, commit_id(git, head), f"{_short(base)}..{_short(head)}", old)
        case Range(base, head):
            return _since_fork(git, commit_id(git, base), commit_id(git, head), f"{_short(base)}...{_short(head)}")
        case Branch(name, base):
            base = base or default_branch(git)
            return _since_fork(git, _branch_id(git, base), _branch_id(git, name), f"{base}...{name}")
        case PullRequest():
            return _fetch_request(git, scope)
        case Push():
            return _unpushed(git, scope)
    raise AssertionError(scope)


def find_commit(git: Git, ref: str) -> str:
    """The commit's id, or an empty string."""
    return git.text("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}", ok=(0, 1, 128))


def commit_id(git: Git, ref: str) -> str:
    commit = find_commit(git, ref)
    if not commit:
        remedy = _SHALLOW_ADVICE if _is_shallow(git) else "check the spelling, or run `git fetch`"
        raise GitError(f"no commit is named {ref}; {remedy}")
    return commit


def default_branch(git: Git) -> str:
    remote = _remote(git)
    named = git.text("symbolic-ref", "--quiet", "--short", f"refs/remotes/{remote}/HEAD", ok=(0, 1)) if remote else ""
    usual = [*USUAL_DEFAULT_BRANCHES, git.text("config", "init.defaultBranch", ok=(0, 1))]
    for name in [named, *(f"{remote}/{name}" for name in usual if remote), *usual]:
        if name and find_commit(git, name):
            return name
    raise GitError(f"cannot tell the default branch; {_SHALLOW_ADVICE if _is_shallow(git) else 'name it with --base'}")


def request_remote(git: Git) -> str | None:
    """A fork's requests are made to its upstream."""
    return _remote(git, ("upstream", "origin"))


def _branch_id(git: Git, name: str) -> str:
    """A fresh clone knows most branches only by the remote's name for them."""
    return find_commit(git, name) or find_commit(git, f"{_remote(git)}/{name}") or commit_id(git, name)


def _remote(git: Git, preferred: tuple[str, ...] = ("origin",)) -> str | None:
    remotes = git.text("remote").split()
    return next((name for name in (*preferred, *remotes) if name in remotes), None)


def _parent(git: Git, commit: str) -> str:
    # Read from the object, because a shallow clone shows its oldest commit as having no parent.
    parent = re.match(rb"tree \w+\nparent (\w+)", git.run("cat-file", "commit", commit))
    return commit_id(git, parent[1].decode()) if parent else git.empty_tree()


def _since_fork(git: Git, base: str, head: str, label: str) -> ComparedCommits:
    if fork := git.text("merge-base", base, head, ok=(0, 1)):
        return ComparedCommits(fork, head, label, base)
    remedy = _SHALLOW_ADVICE if _is_shallow(git) else "compare them directly with A..B"
    raise GitError(f"the two ends of {label} share no history; {remedy}")


def _fetch_request(git: Git, request: PullRequest) -> ComparedCommits:
    remote = request_remote(git)
    if remote is None:
        raise GitError("this repository has no remote to fetch the pull request from; add one with `git remote add`")
    heads = [f"refs/pull/{request.number}/head", f"refs/merge-requests/{request.number}/head"]
    bases = [f"refs/heads/{request.base}" if request.base else "HEAD"]
    listed = (line.split("\t") for line in git.text("ls-remote", "--", remote, *heads, *bases).splitlines())
    ids = {name: commit for commit, name in listed if name in heads + bases}
    head = next((ids[name] for name in heads if name in ids), None)
    if head is None:
        raise GitError(f"{remote} has no pull or merge request {request.number}; check the number")
    quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=")
    git.run("fetch", *quietly, "--", remote, *ids)
    base = ids.get(bases[0]) or _branch_id(git, request.base or default_branch(git))
    return _since_fork(git, base, head, Phrase("pull request {number}", number=request.number))


def pushed_span(git: Git, push: Push) -> list[str]:
    """The arguments that make `git rev-list` list the commits of a push."""
    known = [push.known] if push.known and find_commit(git, push.known) else []
    remotes = f"--remotes={push.remote}/*" if push.remote else "--remotes"
    return [commit_id(git, push.head), "--not", remotes, *known]


def _unpushed(git: Git, push: Push) -> ComparedCommits:
    span = pushed_span(git, push)
    head = span[0]
    listed = git.text("rev-list", "--boundary", "--topo-order", *span).split()
    if not listed:
        return ComparedCommits(head, head, Phrase("push of {commit}", commit=head[:10]))
    edges = [commit[1:] for commit in listed if commit.startswith("-")]
    # After merging the default branch there are several edges.
    old, *merged = git.text("merge-base", "--independent", *edges).split() if edges else [git.empty_tree()]
    label = Phrase("push of {commit}", commit=head[:10])
    return ComparedCommits(old, head, label, merged=tuple(merged), pushed=len(listed) - len(edges))


def _is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


def _short(ref: str) -> str:
    return ref[:10] if re.fullmatch("[0-9a-f]{40,}", ref) else ref
