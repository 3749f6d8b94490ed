"""The checks, on text that an editor has not saved. Nothing is stored, and no model is asked."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from codegate.checks.helper import HelperProcess
from codegate.checks.secrets import SecretScanner
from codegate.config.schema import HOOK_SECONDS
from codegate.core.change import Change, FileChange, Match
from codegate.core.memo import Transient
from codegate.core.paths import matcher
from codegate.core.text import holds, linear, posix_literal, split_lines
from codegate.git.diff import edits_of_texts
from codegate.git.leftovers import GitLeftovers
from codegate.git.opening import open_change
from codegate.git.past import GitPast
from codegate.git.repository import Git, Repository
from codegate.git.scope import WorkTree
from codegate.git.snapshot import GitSnapshot, read_source
from codegate.lsp.placing import plain_text
from codegate.review.gate.verdict import Decision
from codegate.session import Options, Session
from codegate.syntax.languages import is_notebook

_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_LONGEST_BUFFER = 1_000_000  # Characters. A longer one is checked when it is saved.


class _EditorSnapshot(GitSnapshot):
    """The last commit, under the saved files, under the buffers. Git's answers are kept between keystrokes."""

    def __init__(self, git: Git, commit: str, saved: Sequence[FileChange]) -> None:
        super().__init__(git, commit)
        self.buffers: Mapping[str, str] = {}
        self._present = {file.path for file in saved if file.status != "deleted"}
        self._saved: dict[str, str | None] = dict.fromkeys(file.old_path or file.path for file in saved)
        self._saved |= {file.path: file.new_text for file in saved if file.path in self._present and not file.skipped}
        self._saved_holders: dict[str, set[str]] = {}
        self._matches_in_commit: dict[tuple[object, ...], list[Match]] = {}

    def read(self, path: str) -> str | None:
        return self.buffers[path] if path in self.buffers else self.saved(path)

    def saved(self, path: str) -> str | None:
        return self._saved[path] if path in self._saved else super().read(path)

    def entries(self, places: Sequence[str]) -> list[str]:
        starts = tuple(places or [""])
        return [path for path in self.saved_entries | dict.fromkeys(self.buffers) if path.startswith(starts)]

    def paths(self, folder: str = "") -> list[str]:
        return sorted(self.entries([folder.rstrip("/") + "/"] if folder else []))

    def file_count(self) -> int:
        return len(self.saved_entries)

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
        key = (pattern, regex, word, limit, *globs)
        if key not in self._matches_in_commit:
            matches = super().grep(pattern, regex=regex, word=word, globs=globs, limit=limit, seconds=seconds)
            self._matches_in_commit[key] = matches
        above, expression = {**self._saved, **self.buffers}, pattern if regex else posix_literal(pattern)
        search = linear(rf"(?m)(?:^|\W)(?:{expression})(?:\W|$)" if word else f"(?m){expression}").search
        is_wanted = matcher(*("/" + glob.removeprefix(":(glob)") for glob in globs or ["**"]))
        found = [match for match in self._matches_in_commit[key] if match.path not in above]
        for path, text in above.items():
            if text and is_wanted(path) and search(text):
                found += [Match(path, number, line) for number, line in enumerate(split_lines(text), 1) if search(line)]
        return sorted(found)[:limit]

    def files_with(self, words: Collection[str], seconds: float) -> dict[str, list[str]]:
        for word, paths in super().files_with({*words} - self._saved_holders.keys(), seconds).items():
            self._saved_holders[word] = _holders(word, paths, self._saved)
        return {word: sorted(_holders(word, self._saved_holders[word], self.buffers)) for word in words}

    @cached_property
    def saved_entries(self) -> dict[str, None]:
        return dict.fromkeys(sorted({*super().entries([])} - self._saved.keys() | self._present))


class _NothingLeftOver(GitLeftovers):
    """What a buffer has replaced is not an edit that the user forgot to stage."""

    def paths(self) -> list[str]:
        return []

    def read(self, path: str) -> str | None:
        text = self._snapshot.read(path)
        return super().read(path) if text is None else text


class BufferChecks:
    """For the work tree and the config as they are now: make another when they change. Not for several threads."""

    def __init__(self, repository: Repository, options: Options) -> None:
        options = replace(options, no_model=True, no_cache=True, record=False, analysers=[], max_seconds=HOOK_SECONDS)
        self._session = Session(repository.root, repository, options)
        self._session.policy  # noqa: B018  # A broken config fails here, and not at each keystroke.
        with open_change(WorkTree(), repository, repository.root) as saved:
            self._files, start = {file.path: file for file in saved.files}, saved.past.start
        self._snapshot = snapshot = _EditorSnapshot(repository.git, start, saved.files)
        self._change = Change(
            files=[],
            snapshot=snapshot,
            label=saved.label,
            past=GitPast(repository, snapshot, "work tree", start, branch=saved.branch),
            leftovers=_NothingLeftOver(snapshot, is_pending=True),
            merging=saved.merging,
            partial=True,
        )
        self._is_ignored = cache(repository.is_ignored)
        self._is_overlooked = cache(partial(_is_overlooked, repository.git))
        self._is_utf8 = cache(partial(_is_utf8, repository.root))
        self._scans, self._helper = Transient(), HelperProcess()

    def close(self) -> None:
        self._snapshot.close()
        self._helper.close()

    def as_read(self, path: str, text: str) -> str:
        """An editor may read a legacy encoding otherwise than we do, which must not make its lines look edited."""
        saved = self._snapshot.saved(path)
        if not saved or text.isascii() or self._is_utf8(path):
            return text
        by_ascii = {_NOT_ASCII.sub("?", line): line for line in plain_text(saved).split("\n")}
        return "\n".join(by_ascii.get(_NOT_ASCII.sub("?", line), line) for line in text.split("\n"))

    def is_saved(self, path: str, text: str) -> bool:
        """Also true of a file that no review would read."""
        return not self._is_read(path) or split_lines(plain_text(self._snapshot.saved(path) or "")) == split_lines(text)

    def check(self, path: str, buffers: Mapping[str, str]) -> Decision | None:
        """Of one of the buffers, as a change since the last commit. None if only the saved file can be checked."""
        text, saved = buffers[path], self._files.get(path)
        if len(text) > _LONGEST_BUFFER or not self._is_read(path):
            return None
        self._snapshot.buffers = {name: other for name, other in buffers.items() if not self.is_saved(name, other)}
        old = plain_text(saved.old_text if saved else self._snapshot.saved(path) or "")
        # An editor may end a file with a line break that is not saved.
        edits = edits_of_texts(old, text) if split_lines(old) != split_lines(text) else []
        file = FileChange(path=path, status="modified" if old else "added", old_text=old, new_text=text, edits=edits)
        if saved and saved.old_path:
            file.status, file.old_path = "renamed", saved.old_path
        change = replace(self._change, files=[file] if edits or file.old_path else [])
        return self._session.review_draft(change, SecretScanner(self._scans), helper=self._helper)

    def _is_read(self, path: str) -> bool:
        saved = self._files.get(path)
        if is_notebook(path) or (saved and (saved.unreadable or saved.status == "deleted")):
            return False
        if path not in self._snapshot.saved_entries:
            return not self._is_ignored(path)
        return self._snapshot.saved(path) is not None and (saved is not None or not self._is_overlooked(path))


def _is_utf8(root: Path, path: str) -> bool:
    with suppress(OSError):
        return read_source(path, (root / path).read_bytes())[1].startswith("utf")
    return True


def _is_overlooked(git: Git, path: str) -> bool:
    """Whether git has been told not to look at a tracked file's edits."""
    return git.run("ls-files", "-v", "--", f":(literal){path}")[:1] in (b"h", b"s", b"S")


def _holders(word: str, below: Collection[str], texts: Mapping[str, str | None]) -> set[str]:
    """The files that hold a word, once these texts lie over those that did."""
    return {*below} - texts.keys() | {path for path, text in texts.items() if text and holds(text, word)}
