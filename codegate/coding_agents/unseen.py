"""What a turn has done where its review does not look. The person is told of it."""

from collections.abc import Iterator

from codegate.coding_agents.marks import Mark, stamp_of
from codegate.coding_agents.turns import Turn
from codegate.git.own_commits import reachable
from codegate.git.repository import Repository

_MOST_NAMED = 5


def unseen_work(repository: Repository, turn: Turn, now: Mark) -> Iterator[str]:
    start = turn.start
    submodules = [path for path, state in now.submodules.items() if state != start.submodules.get(path)]
    # A file that is committed leaves the mark too, but then HEAD has moved.
    unlisted = [path for path in turn.sent_files if path not in now.files and now.commit == turn.sent_back_on]
    hidden = [path for path in unlisted if stamp_of(repository.root / path) == turn.sent_files[path]]
    for what, names in (
        ("edits inside a submodule", submodules),
        ("unchanged since it blocked, but now hidden from git", hidden),
        ("commits on another branch", _commits_elsewhere(repository, start, now)),
    ):
        if names:
            yield f"{what}: {', '.join(names[:_MOST_NAMED])}{', …' if names[_MOST_NAMED:] else ''}"


def _commits_elsewhere(repository: Repository, start: Mark, now: Mark) -> list[str]:
    """HEAD's own log tells this work tree's commits from those that another has made meanwhile."""
    if set(now.tips) <= {*start.tips, now.commit}:
        return []
    git, options = repository.git, ("-g", "--no-show-signature", "--format=%H %gs", f"--since=@{int(start.made)}")
    logged = (line.split(" ", 1) for line in git.text("log", *options, "--ignore-missing", "HEAD", "--").splitlines())
    made = {commit for commit, action in logged if action.startswith("commit")}
    return [commit[:10] for commit in reachable(git, [*start.tips, now.commit or "HEAD"]) if commit in made]
