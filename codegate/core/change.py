"""What is under review: files, their edits, and a read-only view of the new side."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from msgspec import Struct

from codegate.core.text import split_lines


class Edit(NamedTuple):
    """`old_lines[old_start:old_end]` became `new_lines[new_start:new_end]`. Either side may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Line(NamedTuple):
    """A row of a diff. Numbers count from 1; a removed line's `new` is the line that now follows the gap."""

    sign: Literal[" ", "+", "-"]
    old: int
    new: int
    text: str


class FileChange(Struct, kw_only=True, dict=True):
    """One file. An audit presents every file as added."""

    path: str
    status: Literal["added", "modified", "renamed", "deleted"]
    old_path: str | None = None
    old_text: str = ""
    new_text: str = ""
    edits: list[Edit] = []
    note: str = ""  # A change that the lines do not show, such as new line endings.
    skipped: str | None = None  # Why there is no text to review: a binary, a symlink.
    unreadable: str | None = None  # Why text that ought to be reviewed could not be read.
    true_lines: list[int] = []  # For a notebook with several lines of code on one of its own: where each line is.
    unshown_blobs: tuple[str, str] | None = None  # The old and new ids of a file that holds more than `new_text`.

    @cached_property
    def old_lines(self) -> list[str]:
        return split_lines(self.old_text)

    @cached_property
    def new_lines(self) -> list[str]:
        return split_lines(self.new_text)

    def forget_lines(self) -> None:
        """Lines take several times the memory of the text, and are split again if they are needed."""
        vars(self).clear()

    @property
    def added(self) -> int:
        return sum(edit.new_end - edit.new_start for edit in self.edits)

    @property
    def removed(self) -> int:
        return sum(edit.old_end - edit.old_start for edit in self.edits)

    def adds(self, line: int, end_line: int | None = None) -> bool:
        """Whether the change adds any line from `line` to `end_line`, counted from 1."""
        last = end_line or line
        index = bisect_left(self._additions, line, key=lambda edit: edit.new_end)
        return index < len(self._additions) and max(self._additions[index].new_start + 1, line) <= last

    def touches(self, line: int, end_line: int) -> bool:
        """Whether the change adds any of these lines, or deletes one from between them."""
        return self.adds(line, end_line) or any(line <= edit.new_start < end_line for edit in self.edits)

    def brings(self, line: int, end_line: int) -> bool:
        """Whether the change adds any of these lines, or they border on lines that it deletes and does not replace."""
        gaps = (edit.new_start for edit in self.edits if edit.new_start == edit.new_end)
        return self.adds(line, end_line) or any(line - 1 <= gap <= end_line for gap in gaps)

    def beside(self, old_line: int) -> int:
        """The line that now stands where a removed one was."""
        edit = next(edit for edit in self.edits if edit.old_start < old_line <= edit.old_end)
        return max(1, min(edit.new_start + 1, len(self.new_lines)))

    def removes(self, old_line: int) -> bool:
        return any(edit.old_start < old_line <= edit.old_end for edit in self.edits)

    @cached_property
    def _additions(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.new_end > edit.new_start]

    def hunks(self, context: int = 3) -> Iterator[list[Line]]:
        """The diff as git would group it."""
        for group in group_edits(self.edits, 2 * context):
            yield self.rows(group, context, context)

    def rows(self, edits: Sequence[Edit], before: int, after: int) -> list[Line]:
        """Consecutive edits with the lines between them, and up to `before` and `after` lines around them."""
        old, new = self.old_lines, self.new_lines
        rows: list[Line] = []
        position = max(0, edits[0].new_start - before)
        for edit in edits:
            shift = edit.old_start - edit.new_start
            rows += [Line(" ", i + shift + 1, i + 1, new[i]) for i in range(position, edit.new_start)]
            rows += [Line("-", i + 1, edit.new_start + 1, old[i]) for i in range(edit.old_start, edit.old_end)]
            rows += [Line("+", edit.old_end + 1, i + 1, new[i]) for i in range(edit.new_start, edit.new_end)]
            position = edit.new_end
        shift = edits[-1].old_end - position
        rows += [Line(" ", i + shift + 1, i + 1, new[i]) for i in range(position, min(len(new), position + after))]
        return rows


def group_edits(edits: Iterable[Edit], gap: int) -> list[list[Edit]]:
    """Join edits that have at most `gap` unchanged lines between them."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.new_start - groups[-1][-1].new_end <= gap:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


class Unshown(NamedTuple):
    """Text that is only scanned for secrets: a notebook's outputs, part of a huge file, or a file in a commit."""

    file: FileChange  # Not masked.
    lines_before: int = 0
    commit: str = ""


def edits_adding(indexes: Iterable[int]) -> list[Edit]:
    """Edits that add the lines with these indexes, which are in order."""
    groups = group_edits((Edit(0, 0, index, index + 1) for index in indexes), 0)
    return [Edit(0, 0, group[0].new_start, group[-1].new_end) for group in groups]


class Match(NamedTuple):
    path: str
    line: int
    text: str


class Snapshot(Protocol):
    """The regular files of one version of a project. Safe to share between threads."""

    def paths(self, folder: str = "") -> list[str]:
        """Every file below a folder, as paths from the project's root."""

    def read(self, path: str) -> str | None:
        """A file's text; None if it is absent, binary, a link, too large or unfetched."""

    def grep(
        self,
        pattern: str,
        *,
        regex: bool = False,
        word: bool = False,
        globs: Sequence[str] = (),
        limit: int = 200,
        seconds: float = 10,
    ) -> list[Match]:
        """The first `limit` matching lines. Raises OutOfTime after `seconds`, UsageError for a bad POSIX regex."""

    def files_with(self, words: Collection[str], seconds: float) -> dict[str, list[str]]:
        """For each word, every file that holds it. One pass serves them all, and none is searched for twice.

        A word starts and ends with a letter, a digit or `_`. Raises OutOfTime after `seconds`.
        """


@runtime_checkable
class Counted(Protocol):
    """A snapshot that knows its size without listing its files."""

    def file_count(self) -> int:
        """Roughly how many files the project has; 0 if that is not known."""


@runtime_checkable
class Browsable(Protocol):
    """A snapshot that knows its links, and can look in many places at once."""

    def entries(self, places: Sequence[str]) -> list[str]:
        """The files and links at or below these paths, and perhaps others."""

    def link_target(self, path: str) -> str | None:
        """What a link names, as written."""


@runtime_checkable
class Partial(Protocol):
    """A snapshot of a partial clone lists files that it has never fetched. It neither reads nor searches them."""

    def unfetched(self, place: str = "") -> Iterator[str]:
        """Those files, at or below a path."""


@runtime_checkable
class Fetching(Protocol):
    searched_in_part: bool  # Whether a search has passed over an unfetched file.

    def fetch(self, paths: Sequence[str]) -> None:
        """Make these files readable, with one request to the remote. Raises GitError if that fails."""


def unfetched(snapshot: Snapshot, place: str = "") -> Iterator[str]:
    return snapshot.unfetched(place) if isinstance(snapshot, Partial) else iter(())


def fetch(snapshot: Snapshot, paths: Sequence[str]) -> None:
    if isinstance(snapshot, Fetching):
        snapshot.fetch(paths)


class Base(Snapshot, Protocol):
    def holds(self, path: str) -> bool:
        """Whether there is a file or link of that name, even one that `read` will not give."""


class Past:
    """Where a change comes from. This one is for code that has no history."""

    @property
    def start(self) -> str:
        """The id of the commit or tree that the change is made to, if there is just one."""
        return ""

    @property
    def branches(self) -> list[str | None]:
        """Those that the change is on. None stands for no branch."""
        return [None]

    @property
    def is_latest(self) -> bool:
        """False for a commit that its branch has left behind."""
        return True

    def versions(self, path: str) -> Iterable[tuple[str, str, str]]:
        """Each commit before the change that edited a file, newest first, with its path and unmasked text there."""
        return ()

    def rewritten(self, path: str) -> Iterable[str]:
        """A file's unmasked text in the commits that the branch was at before, which it may no longer have."""
        return ()

    def has(self, commit: str) -> bool:
        """Whether one of those commits is part of the change."""
        return False

    def set_aside(self, path: str) -> Iterable[str]:
        """A file's text in each stash, and where it is staged or saved but not yet part of the change. Not masked."""
        return ()


class Leftovers(Protocol):
    """What the work tree has beside a snapshot: the files and edits that were never added."""

    def paths(self) -> list[str]:
        """The untracked files that git does not ignore, and the files that differ from the snapshot's."""

    def read(self, path: str) -> str | None:
        """A file's text as it is saved, not masked. Empty for a file that is not text."""

    def ignores(self, paths: Sequence[str]) -> bool:
        """Whether git would ignore any of them, as it does what a build makes."""


class Change(Struct, kw_only=True):
    files: list[FileChange]
    snapshot: Snapshot
    label: str  # What was compared, for people: "staged changes", "main...topic".
    branch: str | None = None
    intent: str = ""  # What its author says of it: a title, the branch and commit messages. Not masked.
    commit: str | None = None  # For one commit: its id,
    subject: str = ""  # and its subject. Not masked.
    past: Past = Past()
    leftovers: Leftovers | None = None  # None for an audit, and for code that is not a whole project.
    whole_files: bool = False  # An audit: there is no old side.
    base: Base | None = None  # For a range: where config, rules and dismissals are read instead of the work tree.
    kept_local: frozenset[str] = frozenset()  # Untracked files that get the checks, and that no model may see.
    unabridged: "Change | None" = None  # The same change with those files in its snapshot, for the checks.
    # For a coding agent's turn, which must not excuse itself:
    own_comments: frozenset[tuple[str, int]] = frozenset()  # the lines of its ignore comments, which do not count,
    instructed_by: Snapshot | None = None  # and where the team's instructions are read, if the turn has edited them.
    has_commits: bool = False  # A range or a push. Its commits may hold a secret though their diff is empty.
    last_look: bool = False  # A push of several commits, which no model may have seen together.
    partial: bool = False  # Other files differ from the start too, though they are not listed.
    merging: bool = False  # A merge or the like is under way, which may have left conflict markers anywhere.
    unshown: Callable[[Sequence[FileChange]], Iterable[Unshown]] = lambda files: ()  # Given `files`.


class ProjectFiles(Protocol):
    """Where a project's config, rules and dismissals are read: the work tree, or the base of a range."""

    def read(self, path: str) -> str | None:
        """A file's text, or None if there is no such file."""

    def paths(self, folder: str) -> list[str]:
        """Every file below a folder, as paths from the project's root."""

    def holds(self, path: str) -> bool:
        """Whether there is anything of that name."""

    def read_inherited(self, path: str) -> str | None:
        """In a linked work tree: the text of the user's own, untracked file in the main one."""

    def folder_configs(self) -> list[str]:
        """The config files in sub-folders."""

    def came_with_project(self, path: str) -> bool:
        """Whether a clone or download could have brought the file, so that it is someone else's input."""
