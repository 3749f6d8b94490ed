"""Which files are for the model, and why the others are not."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from codegate.config.names import DISMISSALS_FILE
from codegate.config.schema import Config
from codegate.core.change import FileChange
from codegate.core.paths import folders_above, matcher
from codegate.core.phrase import Phrase
from codegate.git.foreign_folders import why_foreign
from codegate.git.formats import why_not_code
from codegate.syntax.languages import extensions_meant_by, language_of

# Plain string tests, because importing and compiling patterns would cost every commit 40 ms.
LOCK_FILES = frozenset(
    {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "go.work.sum"}
    | {"Package.resolved", ".terraform.lock.hcl"}
)
LOCK_ENDINGS = (".lock", ".lockfile", ".lockb")
GENERATED_ENDINGS = (
    ".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", ".snap", ".svg",
    "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".g.dart", ".designer.cs",
)  # fmt: skip


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in LOCK_FILES or path.endswith(LOCK_ENDINGS)


class FileSelection:
    def __init__(
        self,
        config: Config,
        preset_excludes: Sequence[str] = (),
        languages: Collection[str] = (),
        holds: Callable[[str], bool] = lambda path: False,
    ) -> None:
        """`holds` tells whether the project has a file."""
        self._holds = cache(holds)
        self._claimed = matcher(*(pattern[1:] for pattern in config.exclude if pattern.startswith("!")))
        self._excluded = matcher(*config.exclude)
        self._below: dict[str, FileSelection] = {}
        self._build_output = matcher(*preset_excludes)
        self._included = matcher(*config.include) if config.include else None
        self._endings = tuple(f".{ending}" for word in config.file_types for ending in extensions_meant_by(word))
        self._languages = languages

    def narrow(self, folder: str, below: "FileSelection") -> None:
        """Also exclude what a sub-folder's config keeps from the model. It cannot bring back what is excluded."""
        self._below[folder] = below

    def excluded(self, path: str) -> bool:
        folders = (folder for folder in folders_above(path) if folder in self._below)
        return self._excluded(path) or any(self._below[one]._keeps_back(path.removeprefix(one)) for one in folders)

    def _keeps_back(self, path: str) -> bool:
        return not (self.visible(path) and self._has_chosen_type(path))

    def not_authored(self, path: str) -> str | None:
        """Why a file is not the team's own writing, if it is not."""
        name = path.rpartition("/")[2]
        if self._claimed(path):
            return None
        if is_lock_file(path):
            return Phrase("a lock file")
        foreign = why_foreign(path, self._holds)
        if not foreign and (name.endswith(GENERATED_ENDINGS) or self._build_output(path)):
            return Phrase("a generated file")
        return foreign

    def not_code(self, file: FileChange) -> str | None:
        return None if self._claimed(file.path) else why_not_code(file)

    def other_language(self, path: str) -> bool:
        return bool(self._languages) and language_of(path) not in self._languages

    def visible(self, path: str) -> bool:
        """Whether a model may be shown the file as context."""
        if path == DISMISSALS_FILE:
            return False
        return not self.excluded(path) and (self._included is None or self._included(path))

    def chosen(self, path: str) -> bool:
        """Whether `include` and `fileTypes` both let the file through."""
        return (self._included is None or self._included(path)) and self._has_chosen_type(path)

    def _has_chosen_type(self, path: str) -> bool:
        name = path.rpartition("/")[2].lower()
        return not self._endings or f".{name}".endswith(self._endings)  # With the dot, `Dockerfile` is a type too.

    def left_out(self, path: str) -> str | None:
        if path == DISMISSALS_FILE:
            return Phrase("the list of dismissals, which is scanned but not sent")
        if self.excluded(path):
            return Phrase("matches `exclude`")
        if self._included and not self._included(path):
            return Phrase("does not match `include`")
        if not self._has_chosen_type(path):
            return Phrase("not one of `fileTypes`")
        if self.other_language(path):
            return Phrase("not in a language named with --lang")
        return self.not_authored(path)
