"""Asking git what differs, in a form that no user setting changes, and reading both sides of each file."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from codegate.core.change import Edit, FileChange
from codegate.core.errors import GitError
from codegate.core.phrase import Phrase
from codegate.git.partial import blob_ids
from codegate.git.repository import Git, shown, unlocated_environment
from codegate.git.snapshot import MAX_FILE_BYTES, Blob, GitSnapshot, read_contents, size_limit
from codegate.syntax.encodings import declared_encoding
from codegate.syntax.languages import is_notebook, is_program, language_of

_DIFF_COMMAND = (
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--find-renames",
    "-l1000",
    "--submodule=short",
    "--ignore-submodules=none",
    f"-O{os.devnull}",
)
_PATCH_OPTIONS = (
    "--unified=0",
    "--inter-hunk-context=0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--ignore-cr-at-eol",
    "--full-index",
)
# With no context every line of content starts with a sign, so none can pass for a header.
_HEADER = re.compile(rb"^(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)

_NOT_FILES = {"120000": Phrase("a symbolic link"), "160000": Phrase("a submodule")}
_LFS_POINTER = (
    rb"version https://git-lfs\.github\.com/spec/v1\n(ext-\d-\w{1,20} sha256:[0-9a-f]{64}\n){0,10}"
    rb"oid sha256:[0-9a-f]{64}\nsize \d+\n?"
)
_VIDEO_PACKET = 188  # Each packet of an MPEG stream, whose extension is also .ts, starts with a G.


class DiffEntry(NamedTuple):
    """A file that differs. An absent side has no mode and no id."""

    path: str
    old_path: str
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


def list_entries(git: Git, comparison: Sequence[str]) -> Iterator[DiffEntry]:
    fields = iter(git.records(*_DIFF_COMMAND, "--raw", "-z", "--no-abbrev", *comparison, "--"))
    return (parse_entry(field, fields) for field in fields)


def parse_entry(field: bytes, following: Iterator[bytes]) -> DiffEntry:
    """One record of `--raw -z`, whose paths are the fields that follow."""
    *sides, status = field.decode().removeprefix(":").split()
    old_path = shown(next(following))
    path = shown(next(following)) if status[0] in "RC" else old_path
    if status == "U":
        raise GitError(f"{path} has unresolved conflicts; resolve them and `git add` it")
    old_mode, new_mode, old_id, new_id = (side if side.strip("0") else "" for side in sides)  # Zeros: absent.
    return DiffEntry(path, old_path, old_mode, new_mode, old_id, new_id)


def edits_by_blobs(git: Git, comparison: Sequence[str]) -> dict[tuple[str, str], list[Edit]]:
    """The edits of modified files by their old and new ids, which spares parsing quoted file names."""
    bounded = git.with_config(f"core.bigFileThreshold={MAX_FILE_BYTES}")
    return parse_patch(bounded.run(*_DIFF_COMMAND, *_PATCH_OPTIONS, "--diff-filter=MR", *comparison, "--"))


def edits_between(git: Git, old_id: str, new_id: str) -> list[Edit]:
    """For text that an attribute or a type change kept out of the patch."""
    return parse_patch(git.run(*_DIFF_COMMAND, *_PATCH_OPTIONS, "--text", old_id, new_id, "--")).get(
        (old_id, new_id), []
    )


def parse_patch(patch: bytes) -> dict[tuple[str, str], list[Edit]]:
    by_blobs: dict[tuple[str, str], list[Edit]] = {}
    edits: list[Edit] = []
    for header in _HEADER.finditer(patch):
        if header[1]:
            edits = by_blobs[header[1].decode(), header[2].decode()] = []
        else:
            edits.append(Edit(*_span(header[3], header[4]), *_span(header[5], header[6])))
    return by_blobs


def _span(start: bytes, count: bytes | None) -> tuple[int, int]:
    """git numbers lines from 1, omits a count of 1, and gives an empty span as the line before it."""
    length = 1 if count is None else int(count)
    first = int(start) - 1 if length else int(start)
    return first, first + length


def read_diff(git: Git, snapshot: GitSnapshot, comparison: Sequence[str]) -> list[FileChange]:
    entries = list(list_entries(git, comparison))
    modified = any(entry.old_id and entry.new_id and entry.old_id != entry.new_id for entry in entries)
    return read_entries(git, snapshot, entries, edits_by_blobs(git, comparison) if modified else {})


def read_entries(
    git: Git, snapshot: GitSnapshot, entries: Sequence[DiffEntry], edits: dict[tuple[str, str], list[Edit]]
) -> list[FileChange]:
    snapshot.fetch_blobs(blob_ids(entries))
    files: dict[str, FileChange] = {}
    for entry in entries:
        if entry.path in files:  # Every later stage knows a file by its name, so one would stand for both.
            raise GitError(f"two files are both shown as {entry.path}; rename the one whose name is not UTF-8")
        file, git_has_same_lines = _read_sides(snapshot, entry)
        files[entry.path] = file
        if is_notebook(file.path):
            file.edits = _notebook_edits(file)
        elif file.old_text and file.new_text and not git_has_same_lines:
            file.edits = edits_of_texts(file.old_text, file.new_text)
        elif file.old_text and file.new_text and entry.old_id != entry.new_id:
            file.edits = edits.get((entry.old_id, entry.new_id), [])
            if not file.edits and file.old_text != file.new_text:
                file.edits = edits_between(git, entry.old_id, entry.new_id)
        elif file.old_text != file.new_text:
            file.edits = [Edit(0, _count_lines(file.old_text), 0, _count_lines(file.new_text))]
        if file.new_text:
            snapshot.texts[file.path] = file.new_text
    return list(files.values())


def edits_of_texts(old: str, new: str) -> list[Edit]:
    """For text that is in no blob, or whose bytes git cannot compare line by line.

    It may hold a secret that was never saved, so git gets a number for each line, and the indent that it goes by.
    """
    from tempfile import TemporaryDirectory

    numbers: dict[str, int] = {}

    def stand_in(line: str) -> str:
        code = line.lstrip(" \t")
        return line[: len(line) - len(code)] + str(numbers.setdefault(code, len(numbers))) if code.strip() else line

    with TemporaryDirectory(prefix="codegate-") as folder:
        for name, text in (("old", old), ("new", new)):
            lines = text.replace("\r\n", "\n").split("\n")
            Path(folder, name).write_bytes("\n".join(map(stand_in, lines)).encode())
        outside = Git(Path(folder), unlocated_environment())
        patch = outside.run(*_DIFF_COMMAND, *_PATCH_OPTIONS, "--text", "--no-index", "--", "old", "new", ok=(0, 1))
    return [edit for edits in parse_patch(patch).values() for edit in edits]


def _notebook_edits(file: FileChange) -> list[Edit]:
    """Only lines of code are compared, so that running the cells again changes nothing."""
    old, new = ([i for i, line in enumerate(lines) if line.strip()] for lines in (file.old_lines, file.new_lines))
    old_code, new_code = "".join(file.old_lines[i] + "\n" for i in old), "".join(file.new_lines[i] + "\n" for i in new)
    if old_code == new_code:
        return []
    edits: list[Edit] = []
    for edit in edits_of_texts(old_code, new_code) if old and new else [Edit(0, len(old), 0, len(new))]:
        old_at = old[edit.old_start - 1] + 1 if edit.old_start else 0
        new_at = new[edit.new_start - 1] + 1 if edit.new_start else 0
        if edit.new_end > edit.new_start:
            new_at = new[edit.new_start]
        single = []
        for index in old[edit.old_start : edit.old_end]:
            single.append(Edit(index, index + 1, new_at, new_at))
            old_at = index + 1
        single += [Edit(old_at, old_at, index, index + 1) for index in new[edit.new_start : edit.new_end]]
        for piece in single:
            if edits and (edits[-1].old_end, edits[-1].new_end) == (piece.old_start, piece.new_start):
                edits[-1] = edits[-1]._replace(old_end=piece.old_end, new_end=piece.new_end)
            else:
                edits.append(piece)
    return edits


def mark_if_not_text(path: str, start: Blob, file: FileChange) -> bool:
    """Record on `file` why a blob has no text to review, if it has none."""
    if not start.is_text(path):
        is_video = start.data[: 4 * _VIDEO_PACKET : _VIDEO_PACKET] == b"GGGG"
        if start.data.startswith(b"#!") or (is_program(path) and not is_video):
            file.unreadable = Phrase("a program that holds binary data, so it was only scanned; exclude it if intended")
        else:
            file.skipped = Phrase("a binary file")
    elif start.too_large:
        file.unreadable = Phrase(
            "larger than {size} MB, so it was only scanned; exclude it if that is intended", size=size_limit(path) >> 20
        )
    elif start.data.startswith(b"version ") and re.fullmatch(_LFS_POINTER, start.data):
        reason = Phrase("a Git LFS pointer")
        if is_program(path):
            file.unreadable = reason
        else:
            file.skipped = reason
    return bool(file.skipped or file.unreadable)


def _read_sides(snapshot: GitSnapshot, entry: DiffEntry) -> tuple[FileChange, bool]:
    """The file without its edits, and whether git's comparison of the bytes is one of its lines."""
    renamed = entry.old_path != entry.path
    status: Literal["added", "modified", "renamed", "deleted"] = "renamed" if renamed else "modified"
    if not (entry.old_id and entry.new_id):
        status = "added" if entry.new_id else "deleted"
    file = FileChange(path=entry.path, status=status, old_path=entry.old_path if renamed else None)
    file.skipped = _NOT_FILES.get(entry.new_mode or entry.old_mode)
    if file.skipped:
        return file, True
    old_id = "" if entry.old_mode in _NOT_FILES else entry.old_id
    new, old = read_blob(snapshot, entry.path, entry.new_id), read_blob(snapshot, entry.old_path, old_id)
    if mark_if_not_text(entry.path, new if entry.new_id else old, file):
        moved = entry.new_id == entry.old_id and language_of(entry.path) == language_of(entry.old_path)
        if file.unreadable and (moved or not entry.new_id):
            file.skipped, file.unreadable = Phrase("deleted or moved, and not readable as text"), None
        # Git shows a document with no early NUL as text, and so it may hold a readable secret.
        if file.unreadable or not (new.binary or new.too_large or new.is_text(entry.path)):
            file.unshown_blobs = old_id, entry.new_id
        return file, True
    after = read_contents(entry.path, new.data, snapshot.git)
    old_data = old.data if old.is_text(entry.old_path) and not old.too_large else b""
    before = read_contents(entry.old_path, old_data, snapshot.git)
    file.old_text, file.new_text = before.text, after.text
    file.true_lines = after.true_lines
    if after.outputs:
        file.unshown_blobs = old_id, entry.new_id
    if old.binary or new.binary or before.outputs is not None:
        return file, False
    if file.old_text and file.new_text and (b"\r\n" in old.data) != (b"\r\n" in new.data):
        file.note = Phrase("line endings changed to {endings}", endings="CRLF" if b"\r\n" in new.data else "LF")
    elif entry.old_id and entry.new_id and entry.old_mode != entry.new_mode:
        file.note = Phrase("mode changed to {mode}", mode=entry.new_mode)
    # A new declaration changes what the other lines mean, and some encodings can spell a line break.
    same_breaks = all(
        side.text.count("\n") == data.count(b"\n") for side, data in ((before, old_data), (after, new.data))
    )
    encodings = {before.encoding, after.encoding}
    both_guessed = "utf_8" not in encodings and not any(declared_encoding(file.path, one.data) for one in (old, new))
    return file, same_breaks and (len(encodings) == 1 or both_guessed)


def read_blob(snapshot: GitSnapshot, path: str, blob_id: str) -> Blob:
    blob = snapshot.blobs.read(blob_id, size_limit(path)) if blob_id else Blob(b"")
    if blob is None:
        raise GitError(f"git has no object {blob_id}; `git fsck` shows whether the repository is damaged")
    return blob


def _count_lines(text: str) -> int:
    if text and not text.endswith("\n"):
        return text.count("\n") + 1
    return text.count("\n")
