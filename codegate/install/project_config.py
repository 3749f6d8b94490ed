"""The config that `init` leaves: converted or new, with the presets asked for and the model pinned."""

import os
from collections.abc import Sequence
from pathlib import Path

import yaml

from codegate.config import names, sources
from codegate.config.destinations import AUTO, PROGRAMS
from codegate.config.layer import Layer, Values, merge, read_layer
from codegate.config.names import LOCAL_NAME, PROJECT_NAME
from codegate.config.schema import Config, ProviderOptions
from codegate.core.errors import ConfigError, UsageError
from codegate.core.system import replace_file
from codegate.core.templating import environment
from codegate.core.text import decode
from codegate.git.project_files import WorkTreeFiles
from codegate.git.repository import Repository
from codegate.install.convert import convert, split_keys
from codegate.install.undo import in_work_tree
from codegate.install.yaml_edit import replace_key
from codegate.providers.base import ModelInfo
from codegate.rules.presets import PRESETS


class ProjectConfig:
    """Reading the files first means that a mistake in one stops `init` before it changes anything."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._project = WorkTreeFiles(repository.root, repository)
        shared = [layer for layer in self._layers() if layer.name in (*names.PROJECT_NAMES, *names.OLDER_NAMES)]
        self._existing = shared[0] if shared else None
        self._values: Values = {}
        self._source: str | None = None
        self.name = self._existing.name if self._existing else names.PROJECT_NAME
        self.is_new = self._existing is None

    def to_convert(self) -> Path | None:
        if self.is_new:
            for name in names.CONVERTIBLE_NAMES:
                if self._project.read(name) is not None:
                    return self._repository.root / name
        return None

    def take_over(self, path: Path) -> None:
        self._values, self._source = convert(path), path.name

    def write(self, presets: Sequence[str]) -> list[str]:
        """The files that were changed."""
        for name in names.LOCAL_NAMES:
            if name == names.LOCAL_NAME or self._project.holds(name):
                git_ignore(self._repository, name)
        if self._existing is None:
            if presets:
                self._values["presets"] = list(dict.fromkeys(presets))
            written = self._write_starter()
            if self._source and self._repository.is_ignored(self._source):  # It was private, so this is too.
                git_ignore(self._repository, self.name)
            return written
        known = self._existing.values.get("presets", [])
        missing = [name for name in dict.fromkeys(presets) if name not in known]
        if not missing:
            return []
        if not add_settings(self._repository, self.name, {"presets": [*known, *missing]}):
            raise UsageError(f"{self.name} could not be extended; add {', '.join(missing)} to `presets` there")
        return [self.name]

    def pin(self, info: ModelInfo, config: Config) -> str | None:
        """Write down what the files do not yet say of the choice, and return the file. A team's file is left alone."""
        in_files = merge(layer.values for layer in self._layers())
        known = in_files.get("providerOptions", {})
        if AUTO in known:  # Naming a provider would put those options out of use.
            return None
        options = config.provider_options.get(config.provider or AUTO, ProviderOptions())
        written = known.get(info.provider, {})
        model = options.model or written.get("model")
        if not model and info.provider not in PROGRAMS and not options.deployment:
            model = info.name
        chosen = {"baseURL": options.base_url, "model": model}
        new = {key: value for key, value in chosen.items() if value and value != written.get(key)}
        values: Values = {}
        if in_files.get("provider") != info.provider:
            values["provider"] = info.provider
        if new:
            values["providerOptions"] = {info.provider: new}
        if not values:
            return None
        if self.is_new:
            self._values = merge([values, self._values, values])  # The pin comes first in the file, and wins.
            return self._write_starter()[0]
        self.add_privately(values)
        return names.LOCAL_NAME

    def _write_starter(self) -> list[str]:
        private = split_keys(self._values)
        if private:
            self.add_privately(private)
        write_starter(self._repository, self._values, self._source)
        return [self.name, names.LOCAL_NAME] if private else [self.name]

    def add_privately(self, values: Values) -> None:
        git_ignore(self._repository, names.LOCAL_NAME)
        if self._repository.is_tracked(names.LOCAL_NAME):
            raise UsageError(f"{names.LOCAL_NAME} is tracked; run `git rm --cached {names.LOCAL_NAME}` and try again")
        if not add_settings(self._repository, names.LOCAL_NAME, values):
            raise UsageError(
                f"{names.LOCAL_NAME} cannot be extended without losing comments; set {' and '.join(values)} there"
            )

    def _layers(self) -> list[Layer]:
        return [*sources.user_layers(), *sources.project_layers(self._project, None)]


class _StarterDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: object, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in str(value) else style)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def write_starter(repository: Repository, values: Values, source: str | None = None) -> None:
    left_out = {name: PRESETS[name].excludes for name in values.get("presets", [])}
    template = environment().get_template("starter.yaml.j2")
    text = template.render(settings=_dump(values), given=list(values), source=source, left_out=left_out)
    replace_file(repository.root / PROJECT_NAME, (text.rstrip() + "\n").encode())


def add_settings(repository: Repository, name: str, values: Values) -> bool:
    """Lay `values` over a YAML file. False, and no change, if that would lose a comment or the file is JSON."""
    path = in_work_tree(repository, name)
    before = path.read_bytes() if path.exists() else b""
    if b"\0" in before:  # UTF-16.
        return False
    text = decode(before)
    wanted = merge([read_layer(text, name), values])
    try:
        for key in values:
            text = replace_key(text, key, _dump({key: wanted[key]}))
        if read_layer(text, name) != wanted or "\ufffd" in text or text.count("#") < decode(before).count("#"):
            return False
    except (ConfigError, yaml.YAMLError):
        return False
    if not path.exists():
        path.touch(mode=0o600 if name == LOCAL_NAME else 0o666)
    replace_file(path, (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode())
    return True


def git_ignore(repository: Repository, name: str) -> None:
    """In this clone alone, so that no tracked file changes."""
    if repository.git.run("check-ignore", "--no-index", "--", name, ok=(0, 1)):
        return
    path = repository.git_path("info/exclude")
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write(os.fsencode(f"\n/{name}\n"))


def _dump(values: Values) -> str:
    return yaml.dump(values, Dumper=_StarterDumper, sort_keys=False, allow_unicode=True, width=120) if values else ""
