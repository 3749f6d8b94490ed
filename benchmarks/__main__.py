"""Print each speed target beside its measured figure, as a Markdown table. Runs on Linux and macOS."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import background, editor, hooks, interfaces, look_ups, prompts, real_model, scale, slots, watch
from benchmarks.bench import Bench, InvalidRun, line
from scripts.installs import SetupError
from scripts.model_servers import SIZES

DEFAULT = {
    "prompts": (prompts.characters, "prompt characters on S, M and L"),
    "peers": (prompts.against_peers, "the same for Open Code Review, Gito and the prose baseline"),
    "reuse": (prompts.reuse, "the same commit again, and a one-line edit"),
    "hook": (hooks.git_hook, "the whole git hook, in Y"),
    "pre-commit": (hooks.framework, "the same through the pre-commit framework"),
    "api": (hooks.python_api, "the same through the Python API"),
    "interfaces": (interfaces.interfaces, "every command, MCP tool and API call, on a small and a large change"),
    "big-repository": (scale.big_repository, "a small commit among 100,000 files"),
    "rename": (scale.renamed_function, "following a renamed function among 20,000 and 200,000 files"),
    "big-change": (scale.big_change, "5,000 files and 500,000 added lines, with no model"),
    "slots": (slots.slots, "16 server slots against one"),
    "look-ups": (look_ups.look_ups, "the agent's look-ups in 50,000 files, against git grep"),
    "audit": (scale.audit, "an audit of a million lines, with no model"),
    "watch": (watch.pace, "the watcher's delay after a save, and its CPU at rest"),
    "editor": (editor.typing, "the language server's delay after a keystroke, and its CPU at rest"),
    "turns": (editor.turns, "a coding agent's two hooks"),
    "waits": (background.pointless_waits, "commits and a push whose outcome the model cannot change"),
    "staging": (background.staging, "what the staging hook adds to git add and git status"),
}
OPT_IN = {
    "watch-memory": (watch.memory, "the watcher's memory over 1,000 edits, which takes ten minutes"),
    "editor-memory": (editor.memory, "the language server's memory over 1,000 saves, which takes ten minutes"),
    "kills": (background.kills, "100 random kills of the worker, the server or the terminal; ten minutes"),
    "model-S": (real_model.on_s, "the wait on a real model against the prose baseline, on S"),
    "model-small": (real_model.on_small, "the same on five small real changes; with model-S, their geometric mean"),
    "model-M": (real_model.on_m, "the same on M"),
}
GROUPS = DEFAULT | OPT_IN


def parse() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<16}{summary}" for name, (_, summary) in GROUPS.items())
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=f"rows:\n{listing}\n\nThe exit code is 1 if a target was missed, and 2 if a row could not be measured.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help="default: all but *-memory, kills and model-*, which are slow"
    )
    parser.add_argument("--runs", type=int, default=7, help="timed runs behind each median (default: 7)")
    parser.add_argument("--scale", type=float, default=1, help="shrink the large inputs, as with 0.1, for a quick look")
    parser.add_argument("--url", help="a running Ollama for the model-* rows (default: install and start one)")
    parser.add_argument("--model", default="smollm2:1.7b", help="the model at --url (default: smollm2:1.7b)")
    parser.add_argument("--size", choices=SIZES, default="1.7B", help="the SmolLM2 to start without --url")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in GROUPS]:
        parser.error(f"no row is called {unknown[0]}; choose from {', '.join(GROUPS)}")
    if options.runs < 1 or options.scale <= 0:
        parser.error("--runs and --scale must be above zero")
    if options.model != parser.get_default("model") and not options.url:
        parser.error("--model needs --url")
    return options


def main() -> int:
    options = parse()
    failed = False
    with tempfile.TemporaryDirectory(prefix="codegate-benchmarks-") as folder:
        bench = Bench(Path(folder), options)
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
        print(f"{machine}, Python {platform.python_version()}; medians of {options.runs}, scale {options.scale:g}\n")
        line("Measure", "Target", "Measured", "Result", "Detail")
        line("-" * 62, "-" * 10, "-" * 8 + ":", "-" * 6, "---")
        bench.row("Y: importing httpx, jinja2, yaml and pathspec", bench.medians(bench.y)[0] * 1000, "ms")
        for name in options.rows or DEFAULT:
            try:
                GROUPS[name][0](bench)
            except (InvalidRun, SetupError) as error:
                failed = True
                line(name, "", "", "FAILED", "not measured: see stderr")
                print(f"{name}: {error}", file=sys.stderr)
    return 2 if failed else min(bench.missed, 1)


if __name__ == "__main__":
    sys.exit(main())
