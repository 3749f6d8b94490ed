"""Choosing the files that a model is to review."""

from collections.abc import Callable

from msgspec.structs import replace

from codegate.checks.secrets import is_secret_file
from codegate.core.change import Change, Edit, FileChange
from codegate.core.phrase import Phrase
from codegate.core.review import CHECKS_ONLY, FileResult
from codegate.git.selection import FileSelection
from codegate.syntax.languages import extension_of, is_program, related_extensions, unparsed_language_of

UNTRACKED = Phrase("untracked, so checked here and not sent to a remote model")
MAX_CHANGED_LINES = 100_000  # In one file, for the model. Planning more would take gigabytes.


def select(change: Change, selection: FileSelection, use_model: bool) -> dict[str, FileResult]:
    """The result of each file that no model will see. The other files are the model's."""
    results = {}
    for file in change.files:
        result = _without_model(file, selection, use_model)
        if result is None and file.path in change.kept_local:
            result = skipped(file, UNTRACKED)
        if result:
            results[file.path] = result
    return results


def skipped(file: FileChange, reason: str) -> FileResult:
    return FileResult(path=file.path, status="skipped", reason=reason, added=file.added, removed=file.removed)


def unreviewed(file: FileChange, reason: str) -> FileResult:
    return FileResult(path=file.path, status="unreviewed", reason=reason, added=file.added, removed=file.removed)


def as_seen_here(file: FileChange, left_out: Callable[[str], object]) -> FileChange:
    """The file as wholly new, if a rename brought it from a place where nothing looked at it."""
    moved_in = file.old_path and left_out(file.old_path) and not left_out(file.path)
    if not (moved_in or _becomes_program(file)):
        return file
    whole = [Edit(0, 0, 0, len(file.new_lines))] if file.new_lines else []
    return replace(file, status="added", old_path=None, old_text="", edits=whole)


def _without_model(file: FileChange, selection: FileSelection, use_model: bool) -> FileResult | None:
    if file.unreadable:
        # Excluding a file is how the user says that nothing need read it.
        if selection.excluded(file.path):
            return skipped(file, Phrase("matches `exclude`"))
        foreign = selection.not_authored(file.path)
        if foreign:
            return skipped(file, foreign)
        return unreviewed(file, file.unreadable)
    if file.skipped:
        return skipped(file, file.skipped)
    if is_secret_file(file.path) or is_secret_file(file.old_path or file.path):
        reason = Phrase("a file for secrets, which is scanned but never sent")
        return unreviewed(file, reason) if _becomes_program(file) else skipped(file, reason)
    left_out = selection.left_out(file.path) or selection.not_code(file)
    if left_out or not use_model:
        return skipped(file, left_out or CHECKS_ONLY)
    if max(file.added, file.removed) > MAX_CHANGED_LINES:
        most = f"{MAX_CHANGED_LINES:,}"
        return unreviewed(file, Phrase("over {n} changed lines; exclude it if that is intended", n=most))
    return None


def _becomes_program(file: FileChange) -> bool:
    """Whether its old name was that of data, or of a program in an unrelated language."""
    was = file.old_path
    return was is not None and is_program(file.path) and extension_of(was) not in related_extensions(file.path)


def selection_gaps(change: Change, selection: FileSelection) -> list[str]:
    """Settings that choose none of the project's files are a mistake, which must not look like a pass."""
    paths = [file.path for file in change.files]
    if any(map(selection.chosen, paths)) or not any(is_program(path) or unparsed_language_of(path) for path in paths):
        return []
    if any(map(selection.chosen, change.snapshot.paths())):
        return []
    return [Phrase("`include` and `fileTypes` choose none of this project's files; correct them")]
