"""The whole hook against a server that answers at once, report included, through each way in."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bench import CODEGATE, Bench, InvalidRun, require_complete, run
from benchmarks.workloads import git
from scripts.tree_copy import copy_checkout
from tests.support.model import ScriptedModel
from tests.support.reviewing import judges_well

TARGETS = {"nothing staged": 0.5, "S": 2.0, "L": 5.0}
HOOK = ["git", "hook", "run", "pre-commit"]
_API = [sys.executable, "-P", "-c", "import codegate; assert codegate.review_changes('.').complete"]


def install_git_hook(root: Path, server: ScriptedModel) -> None:
    server.verify = judges_well  # A model that fails the trial is not waited for.
    run([*CODEGATE, "init", "-y", "-m", "git"], root, server.environment())


def time_once(command: Sequence[str], root: Path, server: ScriptedModel, cache: dict[str, str], asks: bool) -> float:
    """The seconds of one run, once it is seen to have done the work."""
    server.requests.clear()
    latest = root / ".review-logs" / "latest.json"
    latest.unlink(missing_ok=True)
    ran = run(command, root, server.environment() | cache)
    if asks and not server.requests:
        raise InvalidRun(f"no request reached the model:\n{ran.stdout}")
    if command is not _API and git(root, "diff", "--cached", "--name-only"):
        require_complete(json.loads(latest.read_bytes()))
    return ran.seconds


def git_hook(bench: Bench) -> None:
    with ScriptedModel() as server:
        for name in TARGETS:
            root = _workload(bench, name)
            install_git_hook(root, server)
            _rows(bench, "Git hook", name, HOOK, root, server)


def python_api(bench: Bench) -> None:
    with ScriptedModel() as server:
        for name in TARGETS:
            _rows(bench, "Python API in a new process", name, _API, _workload(bench, name), server)


def framework(bench: Bench) -> None:
    source = bench.fresh("source")
    ours = {"repo": str(source), "rev": copy_checkout(source), "hooks": [{"id": "codegate"}]}
    nothing = {"id": "nothing", "name": "nothing", "entry": "true", "language": "system", "always_run": True}
    with ScriptedModel() as server:
        for name in TARGETS:
            root = _under_pre_commit(bench, name, ours)
            idle = _under_pre_commit(bench, name, {"repo": "local", "hooks": [nothing]})
            _rows(bench, "pre-commit, less its own time", name, HOOK, root, server, idle)


def _rows(
    bench: Bench, way: str, name: str, command: list[str], root: Path, server: ScriptedModel, idle: Path | None = None
) -> None:
    staged = name != "nothing staged"
    kept = bench.empty_cache()
    y, own, cold, warm = bench.medians(
        bench.y,
        lambda: run(HOOK, idle).seconds if idle else 0,
        lambda: time_once(command, root, server, bench.empty_cache(), asks=staged),
        lambda: time_once(command, root, server, kept, asks=False),
    )
    for cache, seconds in {", cold cache": cold, ", warm cache": warm}.items() if staged else [("", warm)]:
        note = f"{seconds:.3f} s, Y {y:.3f} s" + (f"; {seconds / y:.2f} Y with its own {own:.3f} s" if idle else "")
        bench.row(f"{way}: {name}{cache}", (seconds - own) / y, "Y", at_most=TARGETS[name], note=note)


def _workload(bench: Bench, name: str) -> Path:
    if name != "nothing staged":
        return bench.workload(name)
    root = bench.workload("S")
    git(root, "commit", "-q", "-m", "Leave nothing staged")
    return root


def _under_pre_commit(bench: Bench, name: str, hooks: dict[str, object]) -> Path:
    root = _workload(bench, name)
    config = ".pre-commit-config.yaml"
    (root / config).write_text(json.dumps({"repos": [hooks]}))
    git(root, "add", config)
    git(root, "commit", "-q", "-m", "Use pre-commit", "--", config)
    run([sys.executable, "-m", "pre_commit", "install", "--install-hooks"], root)
    return root
