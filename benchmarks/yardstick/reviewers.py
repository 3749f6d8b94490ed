"""The two reviewers that are compared. Each gets its model's answers from an exchange folder."""

import json
from pathlib import Path
from typing import NamedTuple

import codegate
from benchmarks.exchange import Exchange
from benchmarks.prompts import count
from benchmarks.workloads import git
from codegate.git.scope import Scope
from tests.support.model import Http, ScriptedModel, Turn

BASELINE_PROMPT = (
    "Review this code change and report every real defect that it brings in. Reply with JSON: "
    '{"findings":[{"file":"...","quote":"...","severity":"high|medium|low","problem":"..."}]}'
)
_LEFT_OUT = ["*.lock", "*-lock.json", "*-lock.yaml", "go.sum", "dist/*", "*/dist/*"]


class Remark(NamedTuple):
    path: str
    quote: str
    problem: str
    severity: str
    blocks: bool


class Result(NamedTuple):
    remarks: list[Remark]
    review_requests: int
    characters: int  # Less each request's start, as far as it is the previous request's from the first byte.
    all_characters: int
    rejected: list[Remark] = []  # Claimed, but not shown as findings.


def plain_baseline(clone: Path, commit: str, exchange: Exchange) -> Result | None:
    """None until its request has an answer."""
    left_out = [f":(exclude){pattern}" for pattern in _LEFT_OUT]
    diff = git(clone, "diff", "--no-color", "-U10", f"{commit}^", commit, "--", ".", *left_out)
    answer = exchange.answer([{"role": "system", "content": BASELINE_PROMPT}, {"role": "user", "content": diff}])
    if answer is None:
        return None
    remarks = [
        Remark(item["file"], item["quote"], item["problem"], item["severity"], item["severity"] == "high")
        for item in json.loads(answer)["findings"]
    ]
    size = len(BASELINE_PROMPT) + len(diff)
    return Result(remarks, 1, size, size)


def replayed(
    clone: Path, scope: Scope, exchange: Exchange, server: ScriptedModel, config: Path
) -> codegate.Review | None:
    """None until all of its requests have answers. They are left in `server.requests`."""
    unanswered = []

    def replay(asked):
        answer = exchange.answer(asked.body["messages"], asked.body["tools"] if asked.may_call else None)
        if answer is None:
            unanswered.append(asked)
            return Http(403, {"error": {"message": "not answered yet"}})
        calls = json.loads(answer).get("tool_calls")
        return Turn(calls=[(call["name"], call["arguments"]) for call in calls]) if calls else answer

    server.requests.clear()
    server.review = server.verify = replay
    options = codegate.Options(no_cache=True, record=False, report=False, config_file=config)
    review = codegate.review_changes(clone, scope, options)
    return None if unanswered else review


def characters(server: ScriptedModel) -> tuple[int, int]:
    """Of the requests that it got: `Result.characters` and `Result.all_characters`."""
    sent = count(asked.body for asked in server.requests)
    return sent.new, sent.characters


def with_codegate(clone: Path, commit: str, exchange: Exchange, server: ScriptedModel, config: Path) -> Result | None:
    """None until all of its requests have answers."""
    review = replayed(clone, codegate.Commit(commit), exchange, server, config)
    if review is None:
        return None
    if not review.complete:
        reasons = [file.reason for file in review.files_that_are("unreviewed")] + review.gaps
        print(f"{clone.name} {commit[:10]} is incomplete: {reasons[0]}")
    remarks = [
        Remark(found.path, found.quote, f"{found.title} {found.detail}".strip(), found.severity, found.blocking)
        for found in review.findings
    ]
    rejected = [Remark(claim.path, claim.quote, claim.title, claim.severity, False) for claim in review.rejected]
    return Result(remarks, len(server.asked("review")), *characters(server), rejected)
