"""Random histories with real git and a deterministic model. tests/support/histories.py says what must hold."""

import argparse
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.exchange import isolated
from codegate.checks.secrets.rule_cache import scanner_folder
from tests.support.histories import History

_IDENTITY = {f"GIT_{who}_{what}": "test@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
_BATCH = 50


def live_through(seeds: range, steps: int) -> tuple[Counter[str], list[str]]:
    counts, failures, scanner = Counter(), [], scanner_folder()  # Its rules take seconds to compile.
    with isolated() as (server, scratch):
        os.environ.update(_IDENTITY, KF_RULE_CACHE_DIR=str(scanner), XDG_CACHE_HOME=str(scratch))
        for seed in seeds:
            try:
                counts += History(scratch / str(seed), server, seed).live(steps)
                counts["histories passed"] += 1
            except AssertionError as error:
                failures.append(str(error))
            shutil.rmtree(scratch / str(seed))
            # What is known of the model lasts, but answers do not: the seeds share much of their code.
            (scratch / "cache" / "cache.sqlite").unlink(missing_ok=True)
    return counts, failures


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.histories", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--steps", type=int, default=8, help="in each history, between its first bug and its last push")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args(words)
    seeds = range(options.first, options.first + options.count)
    batches = [seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH)]
    totals = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for counts, failures in pool.map(live_through, batches, [options.steps] * len(batches)):
            totals += counts
            print(*(f"FAILED {failure}\n" for failure in failures), f"{totals['histories passed']} passed", flush=True)
    print(*(f"{name}: {count:,}" for name, count in sorted(totals.items())), sep="\n")
    return int(totals["histories passed"] < len(seeds))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
