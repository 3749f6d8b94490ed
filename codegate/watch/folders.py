"""Which folders of a work tree are worth listening to. An ignored one gets no listener, so its files cost nothing."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from codegate.config.names import CONFIG_NAMES, DISMISSALS_FILE, ENV_NAME
from codegate.git.activity import matching_ignore_rules, tracked_though_ignored
from codegate.git.repository import Repository
from codegate.rules.book import RULES_FOLDER

# These count even where git ignores them.
_SETTINGS = {Path(name).parts[0] for name in (*CONFIG_NAMES, ENV_NAME, DISMISSALS_FILE, RULES_FOLDER)}
_MOST_REMEMBERED = 10_000


class WatchedFolders:
    """The folders as they are when this is made. Make a new one when they change."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.forced = tracked_though_ignored(repository)
        self._ignored: dict[Path, bool] = {}
        self.of_work: set[Path] = set()
        level = [repository.root]
        while level:
            self.of_work.update(level)
            below = (child for folder in level for child in _subfolders(folder))
            level = self.not_ignored([folder for folder in below if not os.path.lexists(folder / ".git")])
        self.of_refs: set[Path] = set()
        # A linked work tree keeps its HEAD and the state of a cherry-pick in a table of its own.
        stores = {repository.common_dir / "refs", repository.common_dir / "reftable", repository.git_dir / "reftable"}
        level = [folder for folder in stores if folder.is_dir()]
        while level:
            self.of_refs.update(level)
            level = [child for folder in level for child in _subfolders(folder)]
        self.of_git = {folder for folder in (repository.git_dir, repository.common_dir / "info") if folder.is_dir()}

    @property
    def all(self) -> set[Path]:
        return self.of_work | self.of_refs | self.of_git

    def state(self) -> int:
        """Differs once any file in the folders has been written, added or removed."""
        return hash(frozenset((folder, *_files_state(folder)) for folder in self.all))

    def not_ignored(self, paths: Collection[Path]) -> list[Path]:
        if len(self._ignored) > _MOST_REMEMBERED:
            self._ignored.clear()
        # A rule may hold for a folder and not for a file of the same name, so only files' answers are kept.
        unknown = [path for path in paths if path not in self._ignored or path.is_dir()]
        matching = matching_ignore_rules(self._repository, unknown)
        answers = {path: path in matching or _ignores_itself(path) for path in unknown}
        self._ignored |= {path: ignored for path, ignored in answers.items() if not path.is_dir()}
        answers |= {path: self._ignored[path] for path in paths if path not in answers}
        return [path for path in paths if not answers[path] or path in self.forced or self._is_setting(path)]

    def _is_setting(self, path: Path) -> bool:
        parts = path.relative_to(self._repository.root).parts
        return parts[0] in _SETTINGS and not (parts[0] == ENV_NAME and path.is_dir())  # That is a virtual environment.


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        found = (entry for entry in entries if entry.name != ".git" and entry.is_dir(follow_symlinks=False))
        # The listener takes only names that are valid Unicode.
        usable = (entry.path for entry in found if entry.name == entry.name.encode(errors="replace").decode())
        return [Path(path) for path in usable if os.access(path, os.R_OK | os.X_OK)]
    return []


def _files_state(folder: Path) -> list[tuple[str, int, int]]:
    with suppress(OSError), os.scandir(folder) as entries:
        files = ((entry.name, entry.stat(follow_symlinks=False)) for entry in entries if not entry.is_dir())
        return sorted((name, facts.st_mtime_ns, facts.st_size) for name, facts in files)
    return []


def _ignores_itself(folder: Path) -> bool:
    """As the folder of reports does, and many tools' caches."""
    with suppress(OSError):
        rules = folder / ".gitignore"
        if rules.is_file():
            return [line for line in rules.read_bytes().splitlines() if line and not line.startswith(b"#")] == [b"*"]
    return False
