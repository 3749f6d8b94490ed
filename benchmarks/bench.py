"""What every group of rows shares: a clean environment, timed processes, Y, and the printed table."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import workloads
from scripts import installs

CODEGATE = [sys.executable, "-P", "-m", "codegate"]
Y_COMMAND = [sys.executable, "-c", "import httpx, jinja2, yaml, pathspec"]


class InvalidRun(Exception):
    """A run did not do the work, so its time means nothing."""


@dataclass
class Ran:
    seconds: float
    megabytes: float  # The peak of the largest process.
    stdout: str


class Bench:
    def __init__(self, folder: Path, options: Namespace) -> None:
        self.folder, self.options = folder, options
        self.missed = 0
        self.wait_ratios: dict[str, float | None] = {}  # By workload, for a mean over several groups of rows.
        installs.pin_installer_settings()
        home = self.fresh("home")
        (home / ".gitconfig").write_text("[user]\nname = benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n")
        for name in list(os.environ):
            ours = name.startswith(("GIT_", "CODEGATE_", "XDG_", "PRE_COMMIT", "OLLAMA_")) and name != "GIT_SSL_CAINFO"
            if ours or name in ("CI", "PYTHONDONTWRITEBYTECODE") or name.endswith("_API_KEY"):
                del os.environ[name]
        os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")

    def fresh(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    def workload(self, name: str) -> Path:
        """A new copy of a named workload, which no review has seen."""
        original = self.folder / "workloads" / name
        if not original.exists():
            workloads.build((workloads.SIZED | workloads.SMALL | workloads.UNTUNED)[name], original)
        copy = shutil.copytree(original, self.fresh(name), dirs_exist_ok=True)
        # Copying changes what the index remembers of each file, and git would read them all on every run.
        workloads.git(copy, "update-index", "-q", "--refresh")
        return copy

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.options.scale))

    def empty_cache(self) -> dict[str, str]:
        """No answer is known. The secret scanner's rules, which a user compiles once, are."""
        return {"CODEGATE_CACHE_DIR": str(self.fresh("cache"))}

    def medians(self, *trials: Callable[[], float]) -> list[float]:
        """After one round to warm up, the trials take turns, so that a change in load falls on all alike."""
        rounds = [[trial() for trial in trials] for _ in range(self.options.runs + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]

    def y(self) -> float:
        return run(Y_COMMAND, self.folder).seconds

    def row(self, measure: str, value: float, unit: str = "", *, at_most=None, at_least=None, note: str = "") -> None:
        """Print a row at once. Without a target it is there for comparison."""
        target = result = ""
        if at_most is not None or at_least is not None:
            met = value <= at_most if at_least is None else value >= at_least
            target = f"<= {_figure(at_most, unit)}" if at_least is None else f">= {_figure(at_least, unit)}"
            result = "met" if met else "MISSED"
            self.missed += not met
        line(measure, target, _figure(value, unit), result, note)


def line(measure: str, target: str, measured: str, result: str, note: str) -> None:
    print(f"| {measure:<62} | {target:<10} | {measured:>9} | {result:<6} | {note} |", flush=True)


def run(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] = {}, ok: Sequence[int] = (0,), stdin: str = ""
) -> Ran:
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        streams = {"stdin": given, "stdout": out, "stderr": err}
        started = time.perf_counter()
        # In a session of its own it has no terminal to draw progress on.
        with subprocess.Popen(command, cwd=cwd, env={**os.environ, **env}, start_new_session=True, **streams) as child:
            try:
                _, status, usage = os.wait4(child.pid, 0)
            except KeyboardInterrupt:
                child.kill()
                raise
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = out.read().decode(errors="replace"), err.read().decode(errors="replace")
    if child.returncode not in ok:
        said = f"{stdout[-800:]}\n{stderr[-800:]}"
        raise InvalidRun(f"`{' '.join(map(str, command))}` exited with {child.returncode}:\n{said}")
    return Ran(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, stdout)


def review(root: Path, *words: str | Path, env: Mapping[str, str] = {}, complete: bool = True) -> tuple[Ran, Any]:
    """Run `codegate review` or `audit`, and give its JSON too."""
    ran = run([*CODEGATE, *words, "--format", "json"], root, env, ok=(0, 1, 3))
    result = json.loads(ran.stdout)
    if complete:
        require_complete(result)
    return ran, result


def unreviewed(result: Any) -> list[str]:
    return [f"{file['path']}: {file['reason']}" for file in result["files"] if file["status"] == "unreviewed"]


def require_complete(result: Any) -> None:
    """Speed won by reviewing less does not count."""
    if gaps := unreviewed(result) + result["gaps"]:
        raise InvalidRun(f"the review was incomplete in {len(gaps)} places, such as {gaps[0]}")


def _figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}".strip() if isinstance(value, int) or value >= 100 else f"{value:.2f} {unit}".strip()
