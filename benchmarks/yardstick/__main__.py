"""Review quality on real changes, against the plain baseline. docs/quality.md has the method.

Run it again after each round of answers or judging, until it prints the table.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks import kinds
from benchmarks.exchange import Exchange, isolated
from benchmarks.yardstick import cases
from benchmarks.yardstick.judging import Judge
from benchmarks.yardstick.reviewers import Result, plain_baseline, with_codegate

CONTEXT_TOKENS = 200_000
WAITING = 3  # The exit code.


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.yardstick", description=__doc__)
    parser.add_argument("half", choices=cases.HALVES)
    parser.add_argument("clones", type=Path, help=f"a folder with clones named {', '.join(cases.PROJECTS)}")
    parser.add_argument("folder", type=Path, help="where requests and answers are kept, outside the repository")
    parser.add_argument("--labels", type=Path, default=cases.LABELS, help="other labels than the project's")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write each change's findings and matches as JSON")
    parser.add_argument("--without", nargs="+", choices=kinds.KINDS, default=[], help="kinds of related code")
    return parser.parse_args(words)


def tally(case: cases.Case, result: Result, judge: Judge) -> Counter[str]:
    matches = [judge.defects(case, remark) for remark in result.remarks]
    found = {index for indexes in matches for index in indexes}
    blocked = int(any(remark.blocks for remark in result.remarks))
    counts = Counter(changes=1, new=result.characters, sent=result.all_characters, findings=len(matches))
    counts["one request"] = int(result.review_requests <= 1)
    counts["true findings"] = sum(map(bool, matches))
    for labels in ("first", "pooled"):
        defects = {i: defect for i, defect in enumerate(case.defects) if labels == "pooled" or not defect.pooled}
        serious = {i for i, defect in defects.items() if defect.serious}
        kind = "serious changes" if serious else "other changes"
        counts[f"{labels} defects"], counts[f"{labels} defects found"] = len(defects), len(found & defects.keys())
        counts[f"{labels} serious"], counts[f"{labels} serious found"] = len(serious), len(found & serious)
        counts[f"{labels} {kind}"], counts[f"{labels} {kind} blocked"] = 1, blocked
    fixed = {i for i, defect in enumerate(case.defects) if defect.fixed_later}
    counts["fixed later"], counts["fixed later found"] = len(fixed), len(found & fixed)
    return counts


def print_table(totals: dict[str, Counter[str]]) -> None:
    rows = [("Defects that a later commit fixed, found", "fixed later found", "fixed later")]
    for labels in ("first", "pooled"):
        rows += [
            (f"Serious defects found ({labels} labels)", f"{labels} serious found", f"{labels} serious"),
            (f"All defects found ({labels})", f"{labels} defects found", f"{labels} defects"),
        ]
        for title, kind in (("a serious defect", "serious changes"), ("nothing serious", "other changes")):
            rows.append((f"Changes with {title} blocked ({labels})", f"{labels} {kind} blocked", f"{labels} {kind}"))
    rows += [("Findings that are real", "true findings", "findings"), ("One review request", "one request", "changes")]
    print(f"| | {' | '.join(totals)} |\n|---|{'---|' * len(totals)}")
    for title, part, whole in rows:
        print(f"| {title} |", *(f"{counts[part]} of {counts[whole]} |" for counts in totals.values()))
    for title, key in (("Prompt characters, less a repeated start", "new"), ("Prompt characters in all", "sent")):
        print(f"| {title} |", *(f"{counts[key]:,} |" for counts in totals.values()))


def main(words: list[str]) -> int:
    options = parse(words)
    labelled = cases.load(options.half, options.labels)
    ours, theirs = Exchange(options.folder / "codegate"), Exchange(options.folder / "baseline")
    results: dict[str, list[Result | None]] = {"codegate": [], "Plain baseline": []}
    with isolated() as (server, scratch), kinds.without(options.without):
        server.context_tokens = CONTEXT_TOKENS
        config = scratch / "config.json"
        config.write_text(json.dumps({"gate": {"modelBlocks": "always"}}))
        for case in labelled:
            clone = options.clones / case.project
            results["codegate"].append(with_codegate(clone, case.commit, ours, server, config))
            results["Plain baseline"].append(plain_baseline(clone, case.commit, theirs))
    for exchange in (ours, theirs):
        if batches := exchange.write_pending():
            print(f"{len(exchange.pending)} requests wait for answers, in {batches} batches in {exchange.folder}")
    if ours.pending or theirs.pending:
        return WAITING

    return score(labelled, results, Judge(options.folder / "judging"), options.details)


def score(labelled: list[cases.Case], results: dict[str, list[Result]], judge: Judge, details_file: Path | None) -> int:
    totals: dict[str, Counter[str]] = {name: Counter() for name in results}
    details = []
    for name, reviewed in results.items():
        for case, result in zip(labelled, reviewed, strict=True):
            totals[name].update(tally(case, result, judge))
            for shown, remarks in ((True, result.remarks), (False, result.rejected)):
                for remark in remarks:
                    about = {"by": name, "commit": case.commit, "shown": shown, "defects": judge.defects(case, remark)}
                    details.append(about | remark._asdict())
    judge.write_pending()
    if details_file:
        details_file.write_text(json.dumps(details, indent=1), "utf-8")
    if judge.pending:
        print(f"Findings on {len(judge.pending)} changes wait to be judged, in {judge.folder}")
        return WAITING
    print_table(totals)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
