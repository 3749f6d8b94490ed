"""Marked blocks in other people's files, and the record that lets `uninstall` put back what was there."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from codegate.core.errors import UsageError
from codegate.core.system import replace_file
from codegate.core.text import digest
from codegate.git.repository import Repository

BEGIN = "# codegate: begin (`codegate uninstall` removes this block)"
END = "# codegate: end"
_BLOCK = re.compile(r"(?ms)^ *# codegate: begin\b.*?(?:(?P<end>^ *# codegate: end\b[^\n]*\n?)|\Z)")


class OriginalFile(msgspec.Struct):
    content: bytes | None  # None if there was no such file.
    written: str  # The digest of what codegate left there.


class _SavedInstall(msgspec.Struct, omit_defaults=True):
    version: Literal[1]
    files: dict[str, OriginalFile] = {}
    alias: str | None = None  # What `git codegate` meant before.
    switched_on: list[str] = []  # The hook managers that `init` switched on.
    extensions: list[str] = []  # The editors' programs with which `init` installed the extension.


def block(lines: str, indent: int = 0) -> str:
    return "".join(f"{' ' * indent}{line}\n" for line in (BEGIN, *lines.splitlines(), END))


def has_block(text: str | None) -> bool:
    return any(block["end"] for block in _BLOCK.finditer(text or ""))


def without_blocks(text: str) -> str:
    return _BLOCK.sub(lambda block: "" if block["end"] else block[0], text)


def read_exactly(path: Path) -> str | None:
    """Text that `UndoLog.write` turns back into the same bytes."""
    return path.read_bytes().decode("utf-8", "surrogateescape") if path.is_file() else None


def in_work_tree(repository: Repository, name: str) -> Path:
    """The real place of a project's file. A clone's links must not aim a write outside it."""
    path = Path(os.path.realpath(repository.root / name))
    if not path.is_relative_to(repository.root.resolve()) or path.is_relative_to(repository.common_dir.resolve()):
        raise UsageError(f"{name} links to a place outside the project's files; replace the link with the file itself")
    return path


class UndoLog:
    def __init__(self, repository: Repository) -> None:
        self._root, self._file = repository.root, repository.common_dir / "codegate-install.json"
        try:
            self.record = msgspec.json.decode(self._file.read_bytes(), type=_SavedInstall)
        except (OSError, ValueError):  # The markers alone are enough to take the blocks out again.
            self.record = _SavedInstall(1)

    def save(self) -> None:
        if self.record == _SavedInstall(1):
            self._file.unlink(missing_ok=True)
        else:
            replace_file(self._file, msgspec.json.encode(self.record))

    def write(self, path: Path, text: str, *, executable: bool = False) -> None:
        before = read_exactly(path)
        if before == text:
            return
        known = self.record.files.pop(self._key(path), None)
        if known and known.written == digest(before or ""):  # Not edited since, so the first original still holds.
            self.record.files[self._key(path)] = OriginalFile(known.content, digest(text))
        elif not has_block(before):
            self.record.files[self._key(path)] = OriginalFile(None if before is None else _encode(before), digest(text))
        self.save()
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, _encode(text))
        if executable:
            path.chmod(path.stat().st_mode | 0o111)

    def undo(self, path: Path, *, blank: str = "") -> bool:
        """Restore a file, or, if it has been edited since, take only the blocks out. False if it has none.

        A file of which nothing but `blank` is left is removed.
        """
        text = read_exactly(path)
        if text is None or not has_block(text):
            return False
        self.restore(path, without_blocks, blank=blank)
        return True

    def restore(self, path: Path, without_ours: Callable[[str], str], *, blank: str = "") -> None:
        """The same, for a file that holds something of ours in any form."""
        text = read_exactly(path) or ""
        known = self.record.files.pop(self._key(path), None)
        original = known.content if known and known.written == digest(text) else _encode(text)
        content = original
        if original is not None:
            before = original.decode("utf-8", "surrogateescape")
            rest = without_ours(before)
            content = None if rest != before and rest.strip() in ("", blank) else _encode(rest)
        if content is None:
            path.unlink()
        else:
            replace_file(path, content)
        self.save()

    def _key(self, path: Path) -> str:
        return ascii(str(path.relative_to(self._root) if path.is_relative_to(self._root) else path))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def with_toml_block(text: str | None, lines: str, name: str) -> str:
    """The file with our block at its end, in place of an earlier one."""
    import tomllib

    rest = without_blocks(text or "")
    added = ("\n" if rest and not rest.endswith("\n") else "") + block(lines)
    whole = rest + (added.replace("\n", "\r\n") if "\r\n" in rest else added)
    try:
        tomllib.loads(whole.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{name} cannot take codegate's lines ({error}); correct it, or add them yourself") from None
    return whole


def remove_empty_folders(repository: Repository, file: Path) -> None:
    """Those above a file that has been removed."""
    with suppress(OSError):
        for folder in file.relative_to(repository.root.resolve()).parents[:-1]:
            (repository.root / folder).rmdir()
