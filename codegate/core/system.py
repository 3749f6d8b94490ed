"""Terminals, files, locks, signals and child processes: all that differs between operating systems."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, TextIO

from codegate.core.deadline import Deadline

_POLL_SECONDS = 0.05
_USUAL_PATHEXT = ".COM;.EXE;.BAT;.CMD"
# For a child on Windows: npm's programs are batch files that start a bare `node`.
NOT_IN_CURRENT_FOLDER = {"NoDefaultCurrentDirectoryInExePath": "1"}
RUN_BY_CODEGATE = "CODEGATE_IS_CALLER"  # Set for an agent program that serves as the model, so that its hooks stay out.


def open_terminal(mode: Literal["r", "w"]) -> TextIO | None:
    """The user's terminal, even when a hook manager has redirected the standard streams; None if there is none."""
    name = {"r": "CONIN$", "w": "CONOUT$"}[mode] if sys.platform == "win32" else "/dev/tty"
    try:
        return Path(name).open(mode, errors="replace")
    except OSError:
        return None


def shell_command(words: Sequence[str]) -> str:
    """A command as the user would type it."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def try_lock(file: IO[bytes]) -> bool:
    """Lock an open file until it is closed or the process dies, unless someone else holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def is_locked(path: Path) -> bool:
    """Whether a process holds the file's lock. Another that is only looking holds it too, but briefly."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return not wait_for_lock(file, 0.005)
    return False


def wait_for_lock(file: IO[bytes], seconds: float) -> bool:
    """`try_lock` until it succeeds, or false after `seconds`."""
    give_up = time.monotonic() + seconds
    while not try_lock(file):
        if time.monotonic() > give_up:
            return False
        time.sleep(0.01)
    return True


@contextlib.contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that child processes and temporary files are cleaned up."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def note_signals() -> list[int]:
    """A list to which each stop signal is added as it arrives. A second one ends the process at once.

    Raising from the handler would not do: Python drops an exception that is raised inside a finalizer.
    """
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is None:
            continue
        under_nohup = name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, note)
    return received


def environment_without_git() -> dict[str, str]:
    """For other programs: git's variables in a hook would aim their git commands at the user's index.

    They do not get the forge's token or the cache's secret either, since they read a pull request's files.
    """
    withheld = ("GIT_", "CODEGATE_FORGE_TOKEN", "CODEGATE_CACHE_SECRET")
    return {name: value for name, value in os.environ.items() if not name.startswith(withheld)}


def find_program(name: str, folders: Iterable[str | Path] | None = None) -> str | None:
    """The program's full path in `folders`, which default to the PATH. Every program that we start is found here.

    Never one in the current folder, which may be a clone with programs of its own. Windows and `shutil.which` look
    there first, and a relative entry in the PATH leads there on any system.
    """
    names = [name]
    if sys.platform == "win32":
        extensions = [part for part in (os.environ.get("PATHEXT") or _USUAL_PATHEXT).lower().split(";") if part]
        if not name.lower().endswith(tuple(extensions)):
            names = [name + extension for extension in extensions]
    for folder in os.get_exec_path() if folders is None else folders:
        for candidate in names:
            place = Path(str(folder).strip('"'), candidate)
            if place.is_absolute() and os.access(place, os.X_OK) and place.is_file():
                return str(place)
    return None


def run_program(
    command: Sequence[str] | str, *, cwd: Path, env: Mapping[str, str], deadline: Deadline, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Run a program, or a shell line, whose children end with it. Raises OutOfTime at the deadline."""
    from tempfile import TemporaryFile

    # Files, not pipes: a child that outlives the program would hold a pipe open.
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        shell = isinstance(command, str)
        if not shell:
            env = {**env, **NOT_IN_CURRENT_FOLDER}
        with subprocess.Popen(
            command, shell=shell, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True
        ) as process:
            try:
                while process.returncode is None:
                    deadline.check()
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
            finally:
                _end_process_tree(process.pid)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, process.returncode, out.read(), err.read())


def start_detached(command: Sequence[str], *, cwd: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start a program that outlives the terminal and holds none of the caller's pipes, which git would wait on."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    nothing = subprocess.DEVNULL
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=nothing,
        stdout=nothing,
        stderr=nothing,
        start_new_session=True,
        creationflags=flags,
    )


def _end_process_tree(pid: int) -> None:
    if sys.platform == "win32":
        system_folder = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32")
        taskkill = find_program("taskkill", [system_folder, *os.get_exec_path()])
        if taskkill:
            subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def link_or_copy(link: Path, target: Path) -> None:
    """Make `link` give what `target` holds. Few Windows users may make symlinks, but any may make a junction."""
    with contextlib.suppress(OSError):
        link.symlink_to(target, target_is_directory=target.is_dir())
        return
    if sys.platform == "win32" and target.is_dir():
        with contextlib.suppress(ImportError, OSError):  # A junction cannot lead to a network drive.
            import _winapi

            _winapi.CreateJunction(str(target), str(link))
            return
    if target.is_file():
        shutil.copy(target, link)
    elif target.is_dir() and not link.is_relative_to(target):
        shutil.copytree(target, link, ignore_dangling_symlinks=True)


def make_private_folder(path: Path) -> None:
    """One that other users of the machine cannot look into, even if an earlier version made it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        with contextlib.suppress(PermissionError):  # It is another user's, who shares it.
            path.chmod(0o700)


def replace_file(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write a file so that no reader, and no crash, ever sees half of it.

    Keeps a regular file's mode, unless it is to be `private`. A symlink at `path` is replaced, never followed.
    """
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data)
        if private:
            temporary.chmod(0o600)
        elif path.is_file() and not path.is_symlink():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
