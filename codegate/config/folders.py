"""A config in a sub-folder, which sets checks, rules, lenses and exclusions for what is below it."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from codegate.config.extends import Extender
from codegate.config.layer import Layer, Values, merge, read_layer, to_config
from codegate.config.names import PROJECT_NAMES
from codegate.config.schema import Config, TeamChecks
from codegate.core.errors import ConfigError, GitError
from codegate.core.finding import Lens, Severity
from codegate.core.phrase import Phrase
from codegate.core.text import one_line

_KEYS = ("checks", "rules", "lenses", "exclude", "include", "fileTypes", "localOnly")


class FolderConfig(Struct):
    file: str
    values: Values  # Only those that count. Patterns start at the folder.
    extended: list[str] = []
    ignored: list[str] = []  # Keys.
    unread: bool = False  # A partial clone could not fetch it.

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.file) + "/"

    def config(self, root: Config) -> Config:
        config = to_config(self.values)
        # The model is chosen once for the whole project, so the promise can be kept only by sending nothing.
        return replace(config, exclude=["*"]) if config.local_only and not root.local_only else config

    def notices(self, root: Config) -> list[str]:
        said: list[str] = []
        if self.ignored:
            text = Phrase(
                "{file} is in a sub-folder, so these settings of it do not count: {keys}",
                file=self.file,
                keys=", ".join(self.ignored),
            )
            said.append(text)
        if self.values.get("localOnly") and not root.local_only:
            text = Phrase(
                "{file} sets localOnly, so no model sees its folder until the project's own config sets it too",
                file=self.file,
            )
            said.append(text)
        return said


def is_folder_config(path: str) -> bool:
    folder, name = posixpath.split(path)
    return bool(folder) and name in PROJECT_NAMES


def read_folder_configs(
    files: Iterable[str], read: Callable[[str], str | None], left_alone: Callable[[str], object]
) -> list[FolderConfig]:
    """Outer folders first. A fault is an error, except in a folder that is `left_alone`, such as one of fixtures."""
    by_folder: dict[str, FolderConfig] = {}
    for file in sorted(files, key=lambda file: (file.count("/"), file)):
        folder = posixpath.dirname(file) + "/"
        try:
            config = read_folder_config(file, read)
            if config and folder in by_folder:
                raise ConfigError(f"{by_folder[folder].file} and {file} are both here; merge them into one")
        except GitError:  # Whatever it keeps from the model must be kept.
            config = FolderConfig(file, {"exclude": ["*"]}, unread=True)
        except ConfigError:
            if not left_alone(folder):
                raise
            config = FolderConfig(file, {"exclude": ["*"]})
        if config:
            by_folder[folder] = config
    return list(by_folder.values())


def read_folder_config(file: str, read: Callable[[str], str | None]) -> FolderConfig | None:
    text = read(file)
    if text is None:
        return None
    extender = Extender(read)
    layers = extender.layers(Layer(file, read_layer(text, file), supplied=True))
    for layer in extender.refused:
        problem = "a sub-folder's config can extend only files in the project; name the others at the root"
        raise ConfigError(one_line(f"{layer.name}: extends: {problem}"), file=layer.name, value="extends")
    values = merge(layer.values for layer in layers)
    ignored = [key for key in layers[-1].values if key not in (*_KEYS, "version", "extends")]
    return FolderConfig(file, {key: values[key] for key in _KEYS if key in values}, extender.in_project, ignored)


def with_folders(root: Config, folders: Sequence[FolderConfig]) -> Config:
    """The project's config with each folder's checks and rules, their patterns now starting at the root."""
    rules = list(root.rules)
    # One check in several folders is one rule, so that its id stays the same as more folders take it up.
    places: dict[tuple[str, Severity, Lens], list[str]] = {}
    for folder in folders:
        config = folder.config(root)
        rules += [replace(rule, paths=_from_root(rule.paths or ["*"], folder.folder)) for rule in config.rules]
        for group in config.checks:
            patterns = _from_root(group.pattern.split(", "), folder.folder)
            for check in group.checks:
                places.setdefault((check, group.severity, group.lens), []).extend(patterns)
    checks = [
        TeamChecks(pattern=", ".join(patterns), checks=[check], severity=severity, lens=lens)
        for (check, severity, lens), patterns in places.items()
    ]
    return replace(root, rules=rules, checks=[*root.checks, *checks])


def _from_root(patterns: Iterable[str], folder: str) -> list[str]:
    # A check's patterns are separated by commas, so one in a folder's name is matched as any character.
    start = "/" + re.sub(r"[\\*?\[\]]", r"\\\g<0>", folder).replace(",", "?")
    moved = []
    for pattern in filter(None, patterns):
        sign = "!" if pattern.startswith("!") else ""
        body = pattern.removeprefix(sign)
        at_any_depth = "/" not in body.rstrip("/")
        moved.append(sign + start + (f"**/{body}" if at_any_depth else body.removeprefix("/")))
    return moved or [start]
