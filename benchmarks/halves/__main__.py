"""How many half commits are blocked, and how many of their whole commits.

A half commit is a real commit with one file's change left unstaged. Without FOLDER, only the checks run. With it, a
model's blind answers come through FOLDER/half and FOLDER/whole, which must have different answerers: run it again
after each round of answers, until it prints the table. No model is asked about what the checks already block.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import msgspec

import codegate
from benchmarks import kinds
from benchmarks.exchange import Exchange, isolated
from benchmarks.halves import labels
from benchmarks.halves.staging import shared_clone, stage
from benchmarks.yardstick.__main__ import CONTEXT_TOKENS, WAITING
from benchmarks.yardstick.reviewers import characters, replayed
from codegate.checks import references
from tests.support.model import ScriptedModel

CHECKS_ONLY = codegate.Options(no_model=True, no_cache=True, record=False, report=False)

# A title, the count, and what it is out of.
CHECK_ROWS = [
    ("Half commits blocked with no model", "half checks blocked", "half cases"),
    ("Half commits blocked for a reference", "half reference", "half cases"),
    ("Whole commits blocked with no model", "whole checks blocked", "whole cases"),
    ("Whole commits blocked for a reference", "whole reference", "whole cases"),
]
HALF_ROWS = [
    ("Half commits blocked in all", "half blocked", "half cases"),
    ("Half commits that took no tool call", "half no tool call", "half asked"),
    ("Left-out file named in the first request", "half named", "half asked"),
    ("Requests, half commits", "half requests", None),
    ("Prompt characters less a repeated start, half commits", "half new", None),
    ("Prompt characters in all, half commits", "half sent", None),
]
WHOLE_ROWS = [
    ("Whole commits blocked in all", "whole blocked", "whole cases"),
    ("Whole commits that took no tool call", "whole no tool call", "whole asked"),
    ("Requests, whole commits", "whole requests", None),
    ("Prompt characters less a repeated start, whole commits", "whole new", None),
    ("Prompt characters in all, whole commits", "whole sent", None),
]


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.halves", description=__doc__)
    parser.add_argument("half", choices=labels.HALVES)
    parser.add_argument("clones", type=Path, help=f"a folder with clones named {', '.join(labels.PROJECTS)}")
    parser.add_argument("folder", type=Path, nargs="?", help="for requests and answers, outside the repository")
    parser.add_argument("--only", default="", metavar="TEXT", help="a project, a kind, or the start of a commit's id")
    parser.add_argument("--no-wholes", action="store_true", help="ask no model about the whole commits")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the working clones here, for the next run")
    parser.add_argument("--cases", type=Path, default=labels.CASES, help="other cases than the project's")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write each case's blocking findings as JSON")
    parser.add_argument("--without", nargs="+", choices=kinds.KINDS, default=[], help="kinds of related code")
    return parser.parse_args(words)


def blocks(review: codegate.Review) -> list[codegate.Finding]:
    return [found for found in review.findings if found.blocking]


def cost(case: labels.Case, server: ScriptedModel) -> dict[str, int]:
    """Of the requests that the server has just had."""
    if not server.requests:
        return {}
    new, sent = characters(server)
    turns = (turn for asked in server.requests for turn in asked.body["messages"])
    return {
        "asked": 1,
        "no tool call": not any(turn.get("tool_calls") for turn in turns),
        "named": case.left_out[0] in server.requests[0].body["messages"][1]["content"],
        "requests": len(server.requests),
        "new": new,
        "sent": sent,
    }


def measure(
    case: labels.Case, root: Path, exchange: Exchange | None, server: ScriptedModel, config: Path
) -> tuple[codegate.Review, dict[str, int]]:
    """Review what is staged. While a request waits for its answer, the review is that of the checks."""
    review = codegate.review_changes(root, options=CHECKS_ONLY)
    rules = {found.rule for found in blocks(review)}
    counts = {"cases": 1, "checks blocked": bool(rules), "reference": bool(rules & set(references.RULES))}
    if exchange and not rules:
        review = replayed(root, codegate.Staged(), exchange, server, config) or review
        counts |= cost(case, server)
    return review, counts | {"blocked": bool(blocks(review))}


def print_table(rows: list[tuple[str, str, str | None]], by_kind: dict[str, Counter[str]]) -> None:
    columns = by_kind | {"All": sum(by_kind.values(), Counter())}
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for title, part, whole in rows:
        cells = (f"{counts[part]} of {counts[whole]}" if whole else f"{counts[part]:,}" for counts in columns.values())
        print(f"| {title} | {' | '.join(cells)} |")


def main(words: list[str]) -> int:
    options = parse(words)
    chosen = [case for case in labels.load(options.half, options.cases) if case.matches(options.only)]
    if not chosen:
        raise SystemExit(f"No case matches {options.only!r}")
    asked = [] if not options.folder else ["half"] if options.no_wholes else ["half", "whole"]
    exchanges = {version: Exchange(options.folder / version) for version in asked}
    by_kind = {kind: Counter[str]() for kind in labels.KINDS if any(case.kind == kind for case in chosen)}
    details = []
    with isolated() as (server, scratch), kinds.without(options.without):
        server.context_tokens = CONTEXT_TOKENS
        config = scratch / "config.json"
        config.write_text(json.dumps({"gate": {"modelBlocks": "always"}}))
        for case in chosen:
            root = shared_clone(options.clones / case.project, options.work or scratch / "work")
            details.append(msgspec.to_builtins(case))
            for version, left_out in (("half", case.left_out), ("whole", [])):
                stage(root, case.commit, left_out)
                review, counts = measure(case, root, exchanges.get(version), server, config)
                if not review.complete:
                    print(f"{case.project} {case.commit[:10]} ({version}) is incomplete: {review.causes[0]}")
                by_kind[case.kind].update({f"{version} {key}": int(number) for key, number in counts.items()})
                details[-1][version] = [
                    {"rule": found.rule, "path": found.path, "line": found.line, "title": found.title}
                    for found in blocks(review)
                ]
    for exchange in exchanges.values():
        if batches := exchange.write_pending():
            print(f"{len(exchange.pending)} requests wait for answers, in {batches} batches in {exchange.folder}")
    if any(exchange.pending for exchange in exchanges.values()):
        return WAITING

    if options.details:
        options.details.write_text(json.dumps(details, indent=1), "utf-8")
    print_table(CHECK_ROWS + (HALF_ROWS if "half" in asked else []) + (WHOLE_ROWS if "whole" in asked else []), by_kind)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
