"""How a hook finds this copy of codegate.

The path is kept in one place, the repository's `git codegate` alias. So hooks work with a bare PATH and in every
worktree, and the files that a team shares hold no path of one machine.
"""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Literal

from codegate.core.system import find_program
from codegate.git.repository import Git, Repository

Event = Literal["pre-commit", "pre-push", "post-index-change", "post-commit", "post-rewrite"]
GATES: tuple[Event, ...] = ("pre-commit", "pre-push")
# These start something, and git does not wait for it.
QUIET: tuple[Event, ...] = ("post-index-change", "post-commit", "post-rewrite")
EVENTS = (*GATES, *QUIET)

HAS_ALIAS = "git config alias.codegate >/dev/null"
_ALIAS = "alias.codegate"
_GONE = (
    "codegate: NOT REVIEWED: the copy that installed this hook is gone; "
    "install codegate again, then run its init or uninstall command here"
)


def hook_command(event: Event, *, shared: bool) -> str:
    """In a shared file, a teammate who has not run `init` gets the codegate on their PATH, or is told how to."""
    return f"{shared_launcher() if shared else 'git codegate'} hook" + (" --pre-push" if event == "pre-push" else "")


def shared_launcher() -> str:
    return f'$({HAS_ALIAS} && echo git || command -v codegate >/dev/null || echo "{_how_to_install()}" >&2) codegate'


def _how_to_install() -> str:
    """For a file that the team shares, so it names no path of this machine, and no address with credentials."""
    remote = re.fullmatch(r"codegate @ (git\+(?:https://|ssh://git@)[\w.:/-]+)@\w+", _source() or "")
    command = f"uv tool install {remote[1] if remote else 'GIT_URL'}"
    return f"codegate is not installed. Run {command} - not the codegate on PyPI - and then codegate init"


def current_alias(repository: Repository) -> str | None:
    return repository.git.text("config", "--local", "--get", _ALIAS, ok=(0, 1)) or None


def is_ours(alias: str | None) -> bool:
    return alias is not None and "-P -m codegate" in alias


def set_alias(repository: Repository, alias: str | None) -> None:
    if alias is None:
        repository.git.run("config", "--local", "--unset-all", _ALIAS, ok=(0, 5))
    else:
        repository.git.run("config", "--local", "--replace-all", _ALIAS, alias)


def starts(repository: Repository) -> bool:
    """Whether the alias works with no more on the PATH than an IDE has."""
    git = find_program("git") or "git"
    env = repository.git.env | {"PATH": os.pathsep.join([str(Path(git).parent), os.defpath])}
    return Git(repository.root, env).text("codegate", "--version", ok=range(256)).startswith("codegate ")


def alias_for_this_copy() -> str:
    python = Path(sys.executable).as_posix()
    script = find_program("codegate", [Path(sys.executable).parent])
    # -P and -E keep the repository being committed off the import path, even with PYTHONPATH=. set.
    steps = _exec_if_present([python, Path(script or python).as_posix()], [python, "-E", "-P", "-m", "codegate"])
    runner = _runner()
    if runner:
        steps += _exec_if_present([runner[0]], runner)
    steps += f'command -v codegate >/dev/null && exec codegate "$@"; echo {shlex.quote(_GONE)} >&2; exit 2; '
    return "!f() { " + steps + "}; f"


def _exec_if_present(programs: list[str], command: list[str]) -> str:
    tests = "".join(f"test -x {shlex.quote(path)} && " for path in programs)
    return f'{tests}exec {shlex.join(command)} "$@"; '


def _runner() -> list[str] | None:
    """uvx and `pipx run` keep this copy in a cache. Once that is cleaned, they fetch it again from the same source."""
    in_cache = any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)
    source = _source() if in_cache else None
    if not source:
        return None
    if uv := os.environ.get("UV") or find_program("uv"):
        return [Path(uv).as_posix(), "tool", "run", "--quiet", "--from", source, "codegate"]
    if pipx := find_program("pipx"):
        return [Path(pipx).as_posix(), "run", "--spec", source, "codegate"]
    return None


def _source() -> str | None:
    """Where this copy was installed from (PEP 610). Never the bare name, which is someone else's on PyPI."""
    import json
    from importlib.metadata import distribution

    origin = json.loads(distribution("codegate").read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return None
    vcs = origin.get("vcs_info")
    url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    return f"codegate @ {url}" + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")
