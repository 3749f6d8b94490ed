"""Setting an editor up to start `codegate lsp`, and undoing that."""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from codegate.core.deadline import Deadline
from codegate.core.errors import OutOfTime, UsageError
from codegate.core.system import environment_without_git, find_program, replace_file, run_program, shell_command
from codegate.core.templating import environment
from codegate.core.text import decode, digest
from codegate.git.repository import Repository, shown
from codegate.install.undo import (
    UndoLog,
    has_block,
    in_work_tree,
    read_exactly,
    remove_empty_folders,
    with_toml_block,
    without_blocks,
)
from codegate.syntax.languages import extension_of, language_of, unparsed_language_of

EDITORS = ("vscode", "neovim", "helix")
HELIX_FILE = ".helix/languages.toml"
VSCODE_PROGRAMS = ("code", "cursor", "codium", "code-server")

_EXTENSION = "codegate.codegate"
_COMMAND_SECONDS = 300
# By extension, where ours differ.
_HELIX_NAMES = {
    "jsx": "jsx",
    "tsx": "tsx",
    "cs": "c-sharp",
    "env": "env",
    "md": "markdown",
    "fs": "fsharp",
    "tf": "hcl",
}
_NOT_IN_HELIX = ("text", "objc")


def neovim_file(repository: Repository) -> Path:
    """Neovim loads a project's own settings only if it is told to, but all of the user's `plugin` folder."""
    usual = os.environ.get("LOCALAPPDATA", "") if sys.platform == "win32" else Path.home() / ".config"
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or usual, os.environ.get("NVIM_APPNAME") or "nvim")
    return folder / "plugin" / f"codegate-{digest(str(repository.root))[:8]}.lua"


def set_up_neovim(repository: Repository) -> Path:
    path, root = neovim_file(repository), os.fsencode(repository.root.as_posix())
    quoted = re.sub(rb"[^\w ./:-]", lambda byte: b"\\%03d" % byte[0][0], root).decode()
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, (environment().get_template("editors/neovim.lua").render(root=f'"{quoted}"') + "\n").encode())
    return path


def set_up_helix(repository: Repository, undo_log: UndoLog) -> tuple[list[str], list[str]]:
    """Returns the languages that now have the server, and those that the project's file sets in its own way."""
    helix = find_program("hx") or find_program("helix")
    if helix is None:
        raise UsageError("`hx` is not on the PATH, and only it knows which language servers to keep")
    path = in_work_tree(repository, HELIX_FILE)
    text, lines = read_exactly(path), ["[language-server.codegate]", 'command = "git"', 'args = ["codegate", "lsp"]']
    own = tomllib.loads(with_toml_block(text, "", HELIX_FILE).removeprefix("\ufeff")).get("language", [])
    taken = {entry.get("name") for entry in own}
    if "[language-server.codegate]" in without_blocks(text or ""):
        lines = []
    added, languages = [], _helix_languages(repository)
    for language in (name for name in languages if name not in taken):
        # A language's list replaces Helix's own, so that is repeated.
        health = re.sub(r"\x1b\[[\d;]*m", "", _run([helix, "--health", language], repository.root))
        if "language server" in health:
            servers = re.findall(r"(?m)^  \S ([\w.-]+): ", health.partition("debug adapter")[0])
            listed = ", ".join(f'"{name}"' for name in dict.fromkeys([*servers, "codegate"]))
            lines += ["[[language]]", f'name = "{language}"', f"language-servers = [{listed}]"]
            added.append(language)
    undo_log.write(path, with_toml_block(text, "\n".join(lines), HELIX_FILE))
    lacking = [entry.get("name") for entry in own if "codegate" not in entry.get("language-servers", [])]
    return added, [name for name in languages if name in lacking]


def has_helix(repository: Repository) -> bool:
    return has_block(read_exactly(repository.root / HELIX_FILE))


def vscode_programs() -> list[str]:
    return list(filter(None, map(find_program, VSCODE_PROGRAMS)))


def extension_version(program: str) -> str | None:
    """None if the editor does not have it."""
    listed = _run([program, "--list-extensions", "--show-versions"], Path.home()).lower().split()
    return next((one.partition("@")[2] for one in listed if one.startswith(f"{_EXTENSION}@")), None)


def install_extension(programs: Sequence[str], undo_log: UndoLog) -> None:
    """npm fetches the client library and the packager."""
    from codegate import vscode  # type: ignore[attr-defined]  # Mapped into the package at install time.

    npm = find_program("npm")
    if npm is None:
        raise UsageError("building the extension needs npm, which is not on the PATH; install Node.js")
    with TemporaryDirectory(prefix="codegate-", ignore_cleanup_errors=True) as name:
        folder = Path(name, "vscode")
        shutil.copytree(Path(vscode.__file__).parent, folder, ignore=shutil.ignore_patterns("node_modules", "*.vsix"))
        _run([npm, "run", "package"], folder)
        for program in programs:
            _run([program, "--install-extension", str(folder / "codegate.vsix")], folder)
            undo_log.record.extensions = list(dict.fromkeys([*undo_log.record.extensions, Path(program).stem]))
            undo_log.save()


def take_out(repository: Repository, undo_log: UndoLog) -> list[Path]:
    """Returns the files that had something of codegate's."""
    changed = []
    if has_helix(repository):
        changed.append(in_work_tree(repository, HELIX_FILE))
        undo_log.undo(changed[0])
        remove_empty_folders(repository, changed[0])
    if neovim_file(repository).is_file():
        changed.append(neovim_file(repository))
        changed[-1].unlink()
    return changed


def remove_extension(undo_log: UndoLog) -> list[str]:
    """From the editors in which this project's `init` installed it. Returns their programs' names."""
    removed = []
    for name in [name for name in VSCODE_PROGRAMS if name in undo_log.record.extensions]:
        if (program := find_program(name)) and extension_version(program):
            _run([program, "--uninstall-extension", _EXTENSION], Path.home())
            removed.append(name)
    undo_log.record.extensions = []
    undo_log.save()
    return removed


def _helix_languages(repository: Repository) -> list[str]:
    paths = map(shown, repository.git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    found = {_HELIX_NAMES.get(extension_of(path)) or language_of(path) or unparsed_language_of(path) for path in paths}
    found.add("yaml")  # For the config.
    return sorted(name.lower() for name in found if name and name not in _NOT_IN_HELIX)


def _run(command: list[str], folder: Path) -> str:
    try:
        ran = run_program(command, cwd=folder, env=environment_without_git(), deadline=Deadline(_COMMAND_SECONDS))
    except OutOfTime:
        raise UsageError(f"`{shell_command(command)}` did not finish within {_COMMAND_SECONDS} s") from None
    if ran.returncode:
        said = " ".join(decode(ran.stderr or ran.stdout).split())[-500:]
        raise UsageError(f"`{shell_command(command)}` failed: {said or ran.returncode}")
    return decode(ran.stdout)
