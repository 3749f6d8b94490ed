"""The language server and the agents' hooks, on a real project: Python's own library. Reads /proc, so Linux only."""

import json
import shutil
import statistics
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import workloads
from benchmarks.bench import CODEGATE, Bench, InvalidRun, run
from benchmarks.watch import EDITS, IDLE_SECONDS, cpu_seconds, growth_row, megabytes
from tests.support.editor import Editor
from tests.support.model import ScriptedModel

TYPED_IN = "difflib.py"  # About 2,000 lines.


def _library(bench: Bench) -> Path:
    root, unwanted = (
        bench.fresh("library"),
        ("test", "tests", "site-packages", "__pycache__", "config-*", "lib-dynload"),
    )
    shutil.copytree(sysconfig.get_path("stdlib"), root, ignore=shutil.ignore_patterns(*unwanted), dirs_exist_ok=True)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "The library"]):
        workloads.git(root, *words)
    return root


@contextmanager
def _editing(bench: Bench) -> Iterator[tuple[Editor, ScriptedModel, str]]:
    with ScriptedModel() as server:
        editor = Editor(_library(bench), env=server.environment())
        try:
            editor.at_rest().open(TYPED_IN)
            text = editor.texts[TYPED_IN]
            editor.save(TYPED_IN, f"{text}EDITED = 0\n")  # The first scan compiles the scanner's rules.
            yield editor, server, text
        finally:
            editor.close()


def typing(bench: Bench) -> None:
    with _editing(bench) as (editor, _, text):
        lines, seconds = text.split("\n"), []
        places = [number for number, line in enumerate(lines) if line.startswith("        return ")]
        for number in places[: 5 * bench.options.runs]:
            time.sleep(0.2)
            started = time.monotonic()
            found = editor.type(TYPED_IN, "\n".join([*lines[:number], "        breakpoint()", *lines[number:]]))
            seconds.append(time.monotonic() - started)
            if [one["range"]["start"]["line"] for one in found] != [number]:
                raise InvalidRun(f"the mistake on line {number + 1} was not shown: {found}")
        note = f"{len(lines):,} lines; the slowest of {len(seconds)} took {1000 * max(seconds):.0f} ms"
        bench.row(
            "Editor: last keystroke to its diagnostic", 1000 * statistics.median(seconds), "ms", at_most=150, note=note
        )
        idle, before = IDLE_SECONDS * bench.options.scale, cpu_seconds(editor.process.pid)
        time.sleep(idle)
        share = 100 * (cpu_seconds(editor.process.pid) - before) / idle
        bench.row("Editor: CPU idle", share, "%", at_most=1.0, note=f"over {idle:g} s")


def memory(bench: Bench) -> None:
    with _editing(bench) as (editor, server, text):
        sizes = []
        for edit in range(1, max(10, bench.scaled(EDITS)) + 1):
            server.requests.clear()
            editor.received.clear()
            editor.save(TYPED_IN, f"{text}EDITED = {edit}\n")
            if not any(f"EDITED = {edit}\n" in asked.last + "\n" for asked in server.requests):
                raise InvalidRun(f"save {edit} did not reach the model: {editor.status}")
            sizes.append(megabytes(editor.process.pid))
    growth_row(bench, "Editor", sizes)


def turns(bench: Bench) -> None:
    root, edits = _library(bench), iter(range(10**6))
    text, given = (root / TYPED_IN).read_text(), json.dumps({"session_id": "benchmark"})
    with ScriptedModel() as server:

        def hook(flag: str, *, edited: bool = False) -> float:
            server.requests.clear()
            if edited:
                (root / TYPED_IN).write_text(f"{text}EDITED = {next(edits)}\n")
            ran = run([*CODEGATE, "hook", flag, "claude"], root, server.environment(), stdin=given)
            if bool(server.requests) != edited or "codegate" in ran.stdout:
                raise InvalidRun(f"{flag} made {len(server.requests)} requests, and said {ran.stdout}")
            return ran.seconds

        start, changed, unchanged = bench.medians(
            lambda: hook("--start"), lambda: hook("--stop", edited=True), lambda: hook("--stop")
        )
    bench.row("Agent: the hook at a turn's start", start, "s")
    bench.row("Agent: the stop hook, when the turn changed nothing", unchanged, "s", at_most=0.3)
    bench.row("Agent: the stop hook, for one edit and an instant model", changed, "s")
