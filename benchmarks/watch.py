"""The watcher: how soon it starts, what it costs at rest, and whether its memory grows. Reads /proc, so Linux only."""

import os
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import synthetic
from benchmarks.bench import Bench, InvalidRun
from tests.support.model import ScriptedModel
from tests.watch.watching import Watching

FILES, LINES, EDITED_FILES = 2000, 200, 5
IDLE_SECONDS = 30
EDITS = 1000


class _Desk:
    def __init__(self, root: Path, server: ScriptedModel, watcher: Watching) -> None:
        self.root, self.server, self.watcher = root, server, watcher
        self._edits = 0

    def edit(self) -> tuple[float, float]:
        """Save new code and wait for its review. Gives the seconds to the review's start, and to its end."""
        self._edits += 1
        number, line = self._edits % EDITED_FILES, f"EDITED = step_0({self._edits})\n"
        self.server.requests.clear()
        self.watcher.lines.clear()
        (self.root / synthetic.module_path(number)).write_text(synthetic.module_text(number, LINES) + line)
        saved = time.monotonic()
        ended = self._time_of("finished")
        if not any(line.strip() in asked.last for asked in self.server.requests):
            raise InvalidRun(f"the edit did not reach the model:\n{self.watcher.output}")
        return self._time_of("started") - saved, ended - saved

    def _time_of(self, word: str) -> float:
        return self.watcher.until(lambda: [at for at, line in self.watcher.lines[:] if line.endswith(f" {word}\n")])[0]


def cpu_seconds(pid: int) -> float:
    """Its own, and that of the git processes that it has run."""
    return sum(map(int, _stat(pid)[11:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(_stat(pid)[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _stat(pid: int) -> list[str]:
    if not Path("/proc/self/stat").exists():
        raise InvalidRun("these rows read /proc")
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


@contextmanager
def _desk(bench: Bench) -> Iterator[_Desk]:
    root = synthetic.repository(bench.fresh("watched"), max(EDITED_FILES, bench.scaled(FILES)), LINES)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("node_modules/\n")
    (root / "node_modules").mkdir()
    with ScriptedModel() as server:
        watcher = Watching(root, env=server.environment())
        try:
            watcher.catch_up()
            desk = _Desk(root, server, watcher)
            desk.edit()  # The first scan compiles the scanner's rules.
            yield desk
        finally:
            watcher.stop()


def pace(bench: Bench) -> None:
    with _desk(bench) as desk:
        starts, ends = zip(*(desk.edit() for _ in range(3 * bench.options.runs)), strict=True)
        note = f"the slowest of {len(starts)}; median {statistics.median(starts):.2f} s"
        bench.row("Watch: last save to the review's start", max(starts), "s", at_most=1.0, note=note)
        bench.row("Watch: last save to results.md, with an instant model", statistics.median(ends), "s")
        seconds = IDLE_SECONDS * bench.options.scale
        for name, busy in (("idle", False), ("while files pour into an ignored folder", True)):
            before, start, written = cpu_seconds(desk.watcher.process.pid), time.monotonic(), 0
            while time.monotonic() < start + seconds:
                if busy:
                    written += 1
                    (desk.root / "node_modules" / f"{written}.js").write_text("x")
                time.sleep(0.01)
            share = 100 * (cpu_seconds(desk.watcher.process.pid) - before) / (time.monotonic() - start)
            note = f"over {seconds:g} s" + f", {written} files" * busy
            bench.row(f"Watch: CPU {name}", share, "%", at_most=1.0, note=note)


def memory(bench: Bench) -> None:
    with _desk(bench) as desk:
        sizes = []
        for _ in range(max(10, bench.scaled(EDITS))):
            desk.edit()
            sizes.append(megabytes(desk.watcher.process.pid))
    growth_row(bench, "Watch", sizes)


def growth_row(bench: Bench, name: str, sizes: list[float]) -> None:
    # In the first tenth, the bounded caches of syntax trees are still filling.
    tenth = len(sizes) // 10
    early, late = statistics.median(sizes[tenth : 2 * tenth]), statistics.median(sizes[-tenth:])
    note = f"{sizes[0]:.0f} MB at first, {early:.0f} MB in the second tenth, {late:.0f} MB in the last"
    bench.row(f"{name}: memory growth over {len(sizes):,} reviewed edits", late / early, "x", at_most=1.05, note=note)
