"""The things that can be reviewed."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Staged(Struct, frozen=True):
    """What `git commit` would record."""


class Unstaged(Struct, frozen=True):
    """The work tree against the index, untracked files included."""


class WorkTree(Struct, frozen=True):
    """The work tree, as git would stage it, against a commit."""

    base: str = "HEAD"
    untracked: bool = True
    olds: Sequence[str] = ()  # Ids of commits or trees, in place of `base`. With several, only what differs from all.


class Commit(Struct, frozen=True):
    """A commit against its first parent."""

    ref: str


class Range(Struct, frozen=True):
    base: str
    head: str
    from_merge_base: bool = False


class Push(Struct, frozen=True):
    """The user's own commits on their way to a remote: those after `known`, or else those that it lacks."""

    head: str
    known: str | None = None
    remote: str | None = None  # Its name. With none, a commit that any remote has is left out.


class Branch(Struct, frozen=True):
    name: str
    base: str | None = None


class PullRequest(Struct, frozen=True):
    number: int
    base: str | None = None


class Trees(Struct, frozen=True):
    """A staged or committed tree. With several old ones, as for a merge, only what differs from them all."""

    olds: Sequence[str]
    new: str
    tip: str  # The commit that has the tree, or else the one that it was staged on.
    committed: bool
    branch: str | None = None


class Files(Struct, frozen=True):
    """Whole files and folders, by their paths from the project's root; none means all."""

    paths: Sequence[str] = ()
    label: str | None = None  # In place of the paths. An audit is compared with earlier ones of the same label.
    ignored: bool = False  # Also the files that git would ignore.


class Texts(Struct, frozen=True):
    """Code by file name, with no repository. A file that is the same in `old` is only context."""

    new: Mapping[str, str]
    old: Mapping[str, str] = {}


Committed = Commit | Range | Push | Branch | PullRequest
Scope = Staged | Unstaged | WorkTree | Committed | Trees | Files | Texts


def parse_revisions(text: str) -> Commit | Range:
    """`COMMIT`, `A..B` or `A...B`, where an omitted end is HEAD."""
    for dots in ("...", ".."):
        base, found, head = text.partition(dots)
        if found:
            return Range(base or "HEAD", head or "HEAD", from_merge_base=dots == "...")
    return Commit(text)
