"""How the work tree stood when a turn began. Of code it keeps only hashes, and of settings the masked text."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from codegate.config.names import existing_user_config, is_config
from codegate.core.errors import ConfigError
from codegate.core.text import UNICODE, decode_file, digest, split_lines
from codegate.git.own_commits import branch_tips
from codegate.git.repository import Repository, shown

_TEAM_FOLDER = ".codegate/"
_TEAM_FILES = (".md", "/dismissed.yaml")
_FREE_TEXT = {"prompt", "checks", "extends"}  # The keys of a config that may quote a secret.
HASH_BYTES = 4
_LARGEST_FILE, _BYTES_A_MARK = 2 * 2**20, 10 * 2**20  # Past these, a file counts as one line.
_PATH_FIELD = {b"1": 8, b"u": 10, b"?": 1, b"!": 1}  # In each kind of record of `git status`.


class FileMark(Struct, array_like=True):
    stamp: str  # Its size and times. Empty if it is not there.
    lines: bytes | None = None  # A hash of each.
    settings: str | None = None  # For a config file, a team rule or the dismissals: the text, with no credential.

    @property
    def content(self) -> str:
        return self.stamp if self.lines is None else self.lines.hex()

    @property
    def written(self) -> float:
        return int(self.stamp.rpartition(" ")[2] or 0) / 1e9


class Mark(Struct, kw_only=True):
    made: float
    commit: str  # HEAD, if there is one.
    tips: list[str] = []  # Of the branches.
    files: dict[str, FileMark] = {}  # Those that differ from the commit, and the settings that git ignores.
    submodules: dict[str, str] = {}  # Those with edits, and what `git status` says of them.
    user_config: FileMark

    @property
    def fingerprint(self) -> str:
        files = (part for path in sorted(self.files) for part in (path, self.files[path].content))
        return digest(self.commit, self.user_config.settings or "", *files)


def is_settings(path: str) -> bool:
    return is_config(path) or (path.startswith(_TEAM_FOLDER) and path.endswith(_TEAM_FILES))


def take_mark(repository: Repository, earlier: Mark | None) -> Mark:
    """A file that has not been written since the `earlier` mark is not read again."""
    git, room = repository.git, _BYTES_A_MARK
    mark = Mark(made=time.time(), commit="", user_config=_mark_user_config(earlier))
    options = ("--untracked-files=all", "--ignored=matching", "--no-renames")
    records = git.records("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", *options)
    mark.commit = next(one.split()[2].decode() for one in records if one.startswith(b"# branch.oid"))
    mark.commit = "" if mark.commit == "(initial)" else mark.commit
    mark.tips = branch_tips(git)
    of_submodules = [one for one in records if one[:1] == b"1" and one.split(b" ", 3)[2][:1] == b"S"]
    mark.submodules = {shown(one.split(b" ", 8)[8]): one.split(b" ", 3)[2].decode() for one in of_submodules}
    for name in _names(repository.root, records):
        path, file = shown(name), repository.root / os.fsdecode(name)
        known, stamp = earlier and earlier.files.get(path), stamp_of(file)
        if known and known.stamp == stamp:
            mark.files[path] = known
        elif path not in mark.submodules:
            data = read_small(file) if room > 0 or is_settings(path) else None
            room -= len(data or b"")
            mark.files[path] = FileMark(stamp) if data is None else _mark_file(path, stamp, data)
    return mark


def read_small(file: Path) -> bytes | None:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink() and file.stat().st_size <= _LARGEST_FILE:
            return file.read_bytes()
    return None


def hash_lines(path: str, data: bytes) -> bytes:
    """As a review counts them. Keyed, since a plain hash of a short line would let its password be guessed."""
    from codegate.git.snapshot import Blob, read_source
    from codegate.store.keys import private_key

    key, is_text = private_key(), Blob(data).is_text(path)
    lines = (line.encode() for line in split_lines(read_source(path, data)[0])) if is_text else [data]
    return b"".join(hashlib.blake2b(line, key=key, digest_size=HASH_BYTES).digest() for line in lines)


def _mark_file(path: str, stamp: str, data: bytes) -> FileMark:
    one = FileMark(stamp, hash_lines(path, data))
    if is_settings(path):
        one.settings = _config_text(path, data) if is_config(path) else _masked(decode_file(data, UNICODE)[0])
    return one


def _names(root: Path, records: list[bytes]) -> Iterator[bytes]:
    for record in (one for one in records if one[:1] in _PATH_FIELD):
        name = record.split(b" ", _PATH_FIELD[record[:1]])[-1]
        if record[:1] != b"!" or is_settings(shown(name)):
            yield name
        elif shown(name).startswith(_TEAM_FOLDER):
            files = (file.relative_to(root).as_posix() for file in (root / os.fsdecode(name)).rglob("*"))
            yield from map(os.fsencode, filter(is_settings, files))


def stamp_of(file: Path) -> str:
    try:
        status = file.lstat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _mark_user_config(earlier: Mark | None) -> FileMark:
    file = existing_user_config()
    if file is None:
        return FileMark("", settings="{}")
    stamp = stamp_of(file.resolve())
    if earlier and earlier.user_config.stamp == stamp:
        return earlier.user_config
    return FileMark(stamp, settings=_config_text(file.name, file.read_bytes()))


def _config_text(name: str, data: bytes) -> str | None:
    """As JSON, which is also YAML, and without the section that holds credentials. None if it is not valid."""
    from codegate.config.layer import read_layer

    try:
        values = read_layer(decode_file(data, UNICODE)[0], name)
    except ConfigError:
        return None
    text = msgspec.json.encode({key: values[key] for key in values if key != "providerOptions"}).decode()
    return _masked(text) if _FREE_TEXT & values.keys() else text


def _masked(text: str) -> str:
    """The scanner is slow to load, but a file is masked only once for each time that it is written."""
    from codegate.checks.secrets import SecretScanner
    from codegate.core.memo import Transient

    return SecretScanner(Transient()).mask("policy.txt", text)
