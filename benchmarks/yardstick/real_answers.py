"""What a real model finds in 20 small changes: `python -m benchmarks.yardstick.real_answers CLONES URL MODEL FOLDER`.

URL is an Ollama. The model is set up by `init`, with default settings. FOLDER keeps its reviews, so run it again after
the findings have been judged, as docs/quality.md says. Linux only.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.bench import CODEGATE, Bench, review, run
from benchmarks.yardstick import cases
from benchmarks.yardstick.__main__ import score
from benchmarks.yardstick.judging import Judge
from benchmarks.yardstick.reviewers import Remark, Result
from benchmarks.yardstick.wait import small_commits, staged
from tests.support.background import until, workers

CHANGES, MOST_LINES = 20, 60


def review_all(bench: Bench, options: argparse.Namespace, left: list[cases.Case]) -> None:
    env = {"CODEGATE_PROVIDER": "ollama", "CODEGATE_BASE_URL": options.url, "CODEGATE_MODEL": options.model}
    set_up = run([*CODEGATE, "init", "-y"], staged(left[0], options.clones, bench), env)
    bench.row("init", set_up.seconds, "s", at_most=10)
    until(lambda: not workers(), 3600)  # The trial.
    for case in left:
        ran, result = review(staged(case, options.clones, bench), "review", env=env, complete=False)
        note = f"{result['model']['role']}, {result['model']['depth']}, {result['usage']['requests']} requests"
        bench.row(f"{case.project} {case.commit[:10]}", ran.seconds, "s", note=f"{note}, {result['verdict']}")
        (options.folder / f"{case.commit}.json").write_text(ran.stdout, "utf-8")


def result_of(saved: Path) -> Result:
    found = json.loads(saved.read_bytes())
    remarks = [
        Remark(one["path"], one["quote"], f"{one['title']} {one['detail']}".strip(), one["severity"], one["blocking"])
        for one in found["findings"]
        if one["source"] == "model"
    ]
    return Result(remarks, found["usage"]["requests"], 0, 0)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.yardstick.real_answers", description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args(words)
    options.folder.mkdir(parents=True, exist_ok=True)
    chosen = small_commits("published", options.clones, CHANGES, MOST_LINES)
    if left := [case for case in chosen if not (options.folder / f"{case.commit}.json").exists()]:
        with tempfile.TemporaryDirectory(prefix="codegate-answers-") as folder:
            review_all(Bench(Path(folder), options), options, left)
    results = [result_of(options.folder / f"{case.commit}.json") for case in chosen]
    return score(chosen, {options.model: results}, Judge(options.folder / "judging"), None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
