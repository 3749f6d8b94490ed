"""`extends`: the files that a config builds on, in the project, elsewhere on this machine, or at a commit in git."""

import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from codegate.config import sources
from codegate.config.layer import Layer, read_layer
from codegate.config.names import PROJECT_NAME
from codegate.core.errors import ConfigError, GitError
from codegate.core.phrase import Phrase
from codegate.core.system import replace_file
from codegate.core.text import decode, digest, one_line

_PINNED = re.compile(r"(?:git\+)?(?P<url>[^\s#-][^\s#]*)@(?P<commit>[0-9a-f]{40})(?:#(?P<path>\S+))?")
_REMOTE = re.compile(r"[\w+]+://|[\w.-]+@[\w.-]+:")
_MOST_FILES = 20


class GitSource(NamedTuple):
    url: str
    commit: str
    path: str

    def __str__(self) -> str:
        return f"{without_credentials(self.url)}@{self.commit}#{self.path}"


Fetch = Callable[[GitSource], bytes]  # Raises GitError.


class Extender:
    def __init__(
        self,
        read: Callable[[str], str | None],
        *,
        root: Path | None = None,
        came_with_project: Callable[[str], bool] = lambda path: True,
        may_leave: Callable[[Layer], bool] = lambda layer: False,
        fetch: Fetch | None = None,
    ) -> None:
        """`read` gives the project's files. `may_leave` says whether a layer's sources outside it may be read."""
        self._read, self._root, self._came_with_project = read, root, came_with_project
        self._may_leave, self._fetch = may_leave, fetch
        self._origins: dict[str, GitSource] = {}
        self._count = 0
        self.in_project: list[str] = []  # The project's files that were extended.
        self.refused: list[Layer] = []  # Those whose sources outside the project were not read.
        self.failures: list[str] = []

    def layers(self, layer: Layer, chain: tuple[str, ...] = ()) -> list[Layer]:
        """Weakest first, and last the layer itself, whose `extends` keeps only what is outside the project."""
        if layer.name in chain:
            raise ConfigError(one_line(f"`extends` goes round in a circle: {' -> '.join((*chain, layer.name))}"))
        named = layer.values.get("extends")
        if not named:
            return [layer]
        outside = [source for source in named if self._leaves(source, layer)]
        layer = layer._replace(values=layer.values | {"extends": outside})
        allowed = not outside or self._may_leave(layer)
        if not allowed:
            self.refused.append(layer)
        found = []
        for source in named:
            self._count += 1
            if self._count > _MOST_FILES:
                raise _problem(layer, source, f"that makes more than {_MOST_FILES} files")
            base = self._open(source, layer) if allowed or source not in outside else None
            if base:
                found += self.layers(base, (*chain, layer.name))
        return [*found, layer]

    def _leaves(self, source: str, layer: Layer) -> bool:
        if _git_source(source, layer):
            return True
        _require_config_name(source, layer, source)
        return layer.name not in self._origins and (layer.file is not None or _escapes(_beside(layer.name, source)))

    def _open(self, source: str, layer: Layer) -> Layer | None:
        pinned, origin = _git_source(source, layer), self._origins.get(layer.name)
        if origin and not pinned:
            pinned = origin._replace(path=_beside(origin.path, source))
        if pinned:
            return self._from_git(pinned, layer)
        if self._leaves(source, layer):
            assert self._root
            folder = layer.file.parent if layer.file else self._root / posixpath.dirname(layer.name)
            return sources.read_file((folder / Path(source).expanduser()).resolve())._replace(supplied=layer.supplied)
        path = _beside(layer.name, source)
        text = self._read(path)
        if text is None:
            raise _problem(layer, source, f"there is no {path} in the project")
        self.in_project.append(path)
        return Layer(path, read_layer(text, path), layer.supplied or self._came_with_project(path))

    def _from_git(self, source: GitSource, layer: Layer) -> Layer | None:
        """A commit never changes, so it is fetched once. An outage must not stop a commit, so it is no error."""
        from platformdirs import user_cache_path

        if _escapes(source.path):
            raise _problem(layer, str(source), "that is outside its repository")
        kept = user_cache_path("codegate", appauthor=False) / "extends" / digest(*source)
        try:
            if not kept.is_file():
                if self._fetch is None:
                    return None
                data = self._fetch(source)
                kept.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                replace_file(kept, data)
            text = decode(kept.read_bytes())
        except (GitError, OSError) as error:
            cause = without_credentials(str(error))
            message = Phrase(
                "{file} extends {source}, which could not be fetched: {cause}",
                file=layer.name,
                source=str(source),
                cause=cause,
            )
            self.failures.append(message)
            return None
        self._origins[str(source)] = source
        return Layer(str(source), read_layer(text, str(source)), layer.supplied)


def is_pinned(source: str) -> bool:
    return bool(_PINNED.fullmatch(source))


def is_named_by_user(source: str) -> bool:
    """For a CI job, which keeps no approvals. It lets the file be read, and approves nothing in it."""
    found = _PINNED.fullmatch(source)
    named = os.environ.get("CODEGATE_TRUSTED_SOURCES", "").split()
    return found is not None and found["url"] in (url.removeprefix("git+") for url in named)


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]*@", r"\1(hidden)@", text)


def _git_source(source: str, layer: Layer) -> GitSource | None:
    found = _PINNED.fullmatch(source)
    if found:
        path = posixpath.normpath(found["path"] or PROJECT_NAME)
        _require_config_name(path, layer, source)
        return GitSource(found["url"], found["commit"], path)
    if _REMOTE.match(source):
        raise _problem(layer, source, "pin it as URL@COMMIT#FILE, with all 40 characters of a commit's id")
    return None


def _require_config_name(path: str, layer: Layer, source: str) -> None:
    if not path.endswith((".yaml", ".yml", ".json")) or not path.isprintable():
        raise _problem(layer, source, "expected a .yaml or .json file, or URL@COMMIT#FILE")


def _beside(path: str, name: str) -> str:
    return name if name.startswith("~") else posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _escapes(path: str) -> bool:
    return path.startswith(("../", "/", "~")) or "\\" in path or ":" in path


def _problem(layer: Layer, source: str, what: str) -> ConfigError:
    return ConfigError(
        one_line(f"{layer.name}: extends: {without_credentials(source)}: {what}"), file=layer.name, value=source
    )
