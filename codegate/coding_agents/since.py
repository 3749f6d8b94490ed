"""What a turn has done since its mark: its commits, the lines that it wrote, and the settings as they were before."""

import os
from collections.abc import Collection
from functools import cached_property

from codegate.coding_agents.marks import HASH_BYTES, Mark, hash_lines, is_settings, read_small
from codegate.config.folders import is_folder_config
from codegate.core.change import Edit, FileChange, ProjectFiles
from codegate.core.finding import Finding
from codegate.git.diff import edits_of_texts
from codegate.git.own_commits import made_here, reachable
from codegate.git.repository import Repository, shown
from codegate.git.snapshot import GitSnapshot

_WHOLE_FILE = 2**31  # Lines.


class TurnEdits:
    def __init__(self, repository: Repository, start: Mark, now: Mark) -> None:
        self._repository, self.start, self._now = repository, start, now
        self._git = git = repository.git
        self.at_start = GitSnapshot(git, start.commit or git.empty_tree())
        self._edits: dict[str, FileChange] = {}

    def close(self) -> None:
        self.at_start.close()

    @cached_property
    def paths(self) -> set[str]:
        """The files that it has changed."""
        start, now, git = self.start, self._now, self._git
        listed = {*start.files, *now.files}
        if start.commit != now.commit:
            ends = (start.commit or git.empty_tree(), now.commit or git.empty_tree())
            listed.update(map(shown, git.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", *ends)))
        return set(filter(self._has_changed, listed))

    @cached_property
    def bases(self) -> list[str]:
        """What its own commits build on, which leaves out those that it has pulled. Empty if it made none."""
        git, tips = self._git, self.start.tips
        if self._now.commit in (self.start.commit, ""):
            return []
        on_branch = set(reachable(git, tips, "HEAD"))
        own = {commit.id: commit.parents for commit in made_here(git, tips, ()) if commit.id in on_branch}
        edges = {parent for parents in own.values() for parent in parents if parent not in own}
        if not edges:
            return [git.empty_tree()] if own else []
        return git.text("merge-base", "--independent", *sorted(edges)).split()

    def wrote(self, path: str, line: int) -> bool:
        return path in self.paths and self._of(path).adds(line)

    @property
    def has_rewritten(self) -> bool:
        """Whether its commits hold earlier work too, as after an amend or a rebase."""
        return bool(self.bases and self.start.commit and self.start.commit not in self.bases)

    @property
    def builds_on_mark(self) -> bool:
        """Whether the change under review starts at the commit that the turn did."""
        return self.start.commit in (self.bases or [self._now.commit])

    def may_have_caused(self, finding: Finding) -> bool:
        """Whether it has edited one of the finding's places, or nobody else has."""
        origin = self._origin(finding.path)
        places = {finding.path, origin, *(end.path for end in finding.other_ends)}
        if places & self.paths and not (self.has_rewritten or places & self.start.files.keys()):
            return True
        if origin != finding.path and finding.other_ends:  # The move itself may have broken them.
            return True
        ends = [(end.path, end.line, end.line) for end in finding.other_ends]
        return any(self._touches(*place) for place in [(finding.path, finding.line, finding.end_line), *ends])

    def altered(self, path: str, lines: range) -> bool:
        """Whether it has replaced or removed code among these lines, and not only added some."""
        edits = self._of(path).edits if path in self.paths else []
        return any(edit.old_end > edit.old_start and edit.new_start + 1 in lines for edit in edits)

    def _touches(self, path: str, line: int, end_line: int) -> bool:
        return path in self.paths and (not line or path in self._removed or self._of(path).brings(line, end_line))

    def _origin(self, path: str) -> str:
        """Where a new file was moved from. Git cannot tell that of a file that was never committed."""
        if path not in self.paths or not self._removed or self._lines_before(path):
            return path
        own = _each(self._lines_now(path))
        shares = {old: len(own & lines) / len(lines) for old, lines in self._removed.items() if lines}
        return max((old for old in shares if shares[old] > 0.5), key=shares.__getitem__, default=path)

    @cached_property
    def _removed(self) -> dict[str, set[bytes]]:
        """The files that it has deleted or moved, with their lines."""
        root, listed = self._repository.root, self._now.files
        gone = [
            path for path in self.paths if not (listed[path].stamp if path in listed else os.path.lexists(root / path))
        ]
        return {path: _each(self._lines_before(path)) for path in sorted(gone)}

    def _has_changed(self, path: str) -> bool:
        before, now = self.start.files.get(path), self._now.files.get(path)
        if before and now:
            return before.content != now.content
        if before and before.lines is not None:  # It has been committed, or put back.
            return before.lines != self._lines_now(path)
        if now and now.lines is not None and self.start.commit != self._now.commit:  # As after a soft reset.
            return now.lines != self._lines_before(path)
        return True

    def _of(self, path: str) -> FileChange:
        """Its edits to a file, with no text."""
        if path not in self._edits:
            old, new = self._lines_before(self._origin(path)), self._lines_now(path)
            edits = [Edit(0, 0, 0, _WHOLE_FILE)]
            if old and new:
                edits = edits_of_texts(*(lines.hex("\n", HASH_BYTES) + "\n" for lines in (old, new)))
            self._edits[path] = FileChange(path=path, status="modified", edits=edits)
        return self._edits[path]

    def _lines_before(self, path: str) -> bytes | None:
        if path in self.start.files:
            return self.start.files[path].lines
        blob = self.at_start.local_blobs.read(f"{self.at_start.commit}:{path}") if "\n" not in path else None
        return hash_lines(path, blob.data) if blob and not blob.too_large else None

    def _lines_now(self, path: str) -> bytes | None:
        if path in self._now.files:
            return self._now.files[path].lines
        data = read_small(self._repository.root / path)
        return None if data is None else hash_lines(path, data)


class FilesBeforeTurn:
    """The project's files, with the turn's edits to them undone."""

    def __init__(self, edits: TurnEdits, work_tree: ProjectFiles, undone: Collection[str]) -> None:
        self._edits, self._work_tree, self._undone = edits, work_tree, undone

    def read(self, path: str) -> str | None:
        if path not in self._undone:
            return self._work_tree.read(path)
        before = self._edits.start.files.get(path)
        if before and is_settings(path) and (before.settings is not None or not before.stamp):
            return before.settings
        return self._edits.at_start.read(path)

    def paths(self, folder: str) -> list[str]:
        undone = [path for path in self._undone if path.startswith(f"{folder}/")]
        return self._as_before(self._work_tree.paths(folder), undone)

    def folder_configs(self) -> list[str]:
        return self._as_before(self._work_tree.folder_configs(), list(filter(is_folder_config, self._undone)))

    def holds(self, path: str) -> bool:
        return self._work_tree.holds(path)

    def read_inherited(self, path: str) -> str | None:
        return self._work_tree.read_inherited(path)

    def came_with_project(self, path: str) -> bool:
        return self._work_tree.came_with_project(path)

    def _as_before(self, present: list[str], undone: list[str]) -> list[str]:
        return sorted({*present} - {*undone} | {path for path in undone if self.read(path) is not None})


def _each(lines: bytes | None) -> set[bytes]:
    return {lines[start : start + HASH_BYTES] for start in range(0, len(lines), HASH_BYTES)} if lines else set()
