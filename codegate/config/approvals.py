"""What the user has trusted: hashes by project, kept in the user's data folder, where no clone can reach."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from codegate.core.system import replace_file
from codegate.core.text import digest

_KEPT = 20  # So that going back to a branch does not ask again.
_PARTS_KEPT = 500


class _Record(msgspec.Struct):
    version: Literal[1]
    project: str
    approved: list[str]
    parts: list[str] = []
    sends_untracked: list[str] = []  # The coding agents in whose turns a remote model may see untracked files.


def approved(root: Path) -> set[str]:
    """The fingerprints, and their parts."""
    record = _read(_identity(root))
    return {*record.approved, *record.parts}


def approve(root: Path, fingerprint: str, parts: Sequence[str] = ()) -> None:
    project = _identity(root)
    record = _read(project)
    record.approved = list(dict.fromkeys([fingerprint, *record.approved]))[:_KEPT]
    record.parts = list(dict.fromkeys([*parts, *record.parts]))[:_PARTS_KEPT]
    _write(project, record)


def sending_untracked(root: Path) -> set[str]:
    return set(_read(_identity(root)).sends_untracked)


def send_untracked(root: Path, agents: Collection[str]) -> None:
    """For these agents, and no longer for any other."""
    project = _identity(root)
    record = _read(project)
    if set(agents) != set(record.sends_untracked):
        record.sends_untracked = sorted(agents)
        _write(project, record)


def revoke(root: Path) -> None:
    _record_file(_identity(root)).unlink(missing_ok=True)


def _read(project: str) -> _Record:
    try:
        return msgspec.json.decode(_record_file(project).read_bytes(), type=_Record)
    except (OSError, ValueError):  # A damaged record, or one of another version, approves nothing.
        return _Record(1, project, [])


def _write(project: str, record: _Record) -> None:
    path, record.project = _record_file(project), ascii(project)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    replace_file(path, msgspec.json.encode(record))


def _record_file(project: str) -> Path:
    from platformdirs import user_data_path

    return user_data_path("codegate", appauthor=False) / "trust" / f"{digest(project)}.json"


def _identity(root: Path) -> str:
    """A linked worktree shares its repository's trust.

    A download could hold a `.git` file that names any repository, so the repository must link back to it.
    """
    link = root.resolve() / ".git"
    try:
        if link.is_file() and not link.is_symlink():
            private = (root / link.read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
            back = private / (private / "gitdir").read_text("utf-8").strip()
            if private.parent.name == "worktrees" and back.resolve() == link:
                return str(private.parent.parent)
    except (OSError, ValueError):
        pass
    return str(link)
