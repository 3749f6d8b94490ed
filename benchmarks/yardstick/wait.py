"""The wait on a real model, against the prose baseline: `python -m benchmarks.yardstick.wait CLONES URL MODEL`.

It takes ten small commits of the yardstick. URL is an Ollama that nothing else is using.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import prose_baseline
from benchmarks.bench import CODEGATE, Bench, review, run, unreviewed
from benchmarks.workloads import git
from benchmarks.yardstick import cases

COMMITS, MOST_FILES, MOST_LINES = 10, 2, 40


def small_commits(half: str, clones: Path, count: int = COMMITS, most_lines: int = MOST_LINES) -> list[cases.Case]:
    """One from each project before a second from any."""
    small = []
    for case in cases.load(half):
        stat = git(clones / case.project, "diff", "--numstat", f"{case.commit}^", case.commit)
        rows = [row.split("\t") for row in stat.splitlines() if not row.startswith("-")]
        if len(rows) <= MOST_FILES and sum(int(added) + int(removed) for added, removed, _ in rows) <= most_lines:
            small.append((sum(other.project == case.project for _, other in small), case))
    return [case for _, case in sorted(small, key=lambda pair: pair[0])][:count]


def staged(case: cases.Case, clones: Path, bench: Bench) -> Path:
    root = bench.fresh(case.project)
    git(root, "clone", "-q", "--shared", "--no-checkout", str(clones.resolve() / case.project), ".")
    git(root, "checkout", "-q", "--detach", case.commit)
    git(root, "reset", "-q", "--soft", "HEAD^")
    return root


def measure(bench: Bench, options: argparse.Namespace) -> None:
    env = {"CODEGATE_PROVIDER": "ollama", "CODEGATE_BASE_URL": options.url, "CODEGATE_MODEL": options.model}
    chosen = small_commits(options.half, options.clones, options.skip + COMMITS)[options.skip :]
    roots = [staged(case, options.clones, bench) for case in chosen]
    run([*CODEGATE, "doctor"], roots[0], env, ok=(0, 1, 2, 3))  # It holds the model's trial.
    # Each side starts with the model loaded and its system prompt in the server's cache.
    warm_up = bench.fresh("warm-up")
    git(warm_up, "init", "-q")
    (warm_up / "notes.txt").write_text("x = 1\n")
    git(warm_up, "add", "notes.txt")
    review(warm_up, "review", env=env, complete=False)
    ours, gaps = [], 0
    for case, root in zip(chosen, roots, strict=True):
        ran, result = review(root, "review", env=env, complete=False)
        usage = result["usage"]
        note = f"{usage['requests']} requests, {usage['inputTokens']:,} tokens in, {usage['outputTokens']:,} out"
        bench.row(f"codegate: {case.project} {case.commit[:10]}", ran.seconds, "s", note=note)
        ours.append(ran.seconds)
        gaps += len(unreviewed(result) + result["gaps"])
    bench.row("Left unreviewed", gaps, at_most=0)
    if options.no_baseline:
        return
    prose_baseline.review_diff(options.url, options.model, "+x = 1", max_tokens=1)
    theirs = []
    for case, root in zip(chosen, roots, strict=True):
        started = time.perf_counter()
        replies = prose_baseline.review_staged(options.url, options.model, root).values()
        theirs.append(time.perf_counter() - started)
        read, written = sum(one.input_tokens for one in replies), sum(one.output_tokens for one in replies)
        note = f"{read:,} tokens in, {written:,} out"
        bench.row(f"Prose baseline: {case.project} {case.commit[:10]}", theirs[-1], "s", note=note)
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    bench.row("Wait / prose baseline, all ten", sum(ours) / sum(theirs), "x", at_most=0.25)
    bench.row("Wait / prose baseline, geometric mean", statistics.geometric_mean(ratios), "x", at_most=0.25)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.yardstick.wait", description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--half", choices=cases.HALVES, default="published")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="take the ten after the first N")
    parser.add_argument("--no-baseline", action="store_true", help="time codegate alone")
    options = parser.parse_args(words)
    with tempfile.TemporaryDirectory(prefix="codegate-wait-") as folder:
        bench = Bench(Path(folder), options)
        measure(bench, options)
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
