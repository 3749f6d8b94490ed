"""The model's part of a review: what the records answer, and then a request for each part of the rest."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from codegate.core.deadline import POLL_SECONDS, Deadline
from codegate.core.phrase import Phrase
from codegate.providers.base import Request
from codegate.review.gate.following import Followed
from codegate.review.gate.verdict import Decider, ModelReview
from codegate.review.model.ask import ask, review_request
from codegate.review.model.client import reason_for
from codegate.review.model.confirm import confirm
from codegate.review.model.forms import MOST_CLAIMS
from codegate.review.model.outcomes import Outcome, Tally
from codegate.review.model.recheck import hearing_for, recheck, recheck_key, still_due
from codegate.review.model.reviewer import Reviewer
from codegate.review.model.workers import run_jobs
from codegate.review.plan.units import Unit


def work_through(reviewer: Reviewer, decider: Decider, tally: Tally, for_worker: Deadline | None) -> Iterator[None]:
    """Fills the tally, and yields whenever there may be progress to show."""
    plan, client = reviewer.plan, reviewer.client
    blocks = still_due(decider.open_blocks, reviewer)
    jobs = [
        _review_part(units, reviewer, decider, _blocks_to_send(reviewer, decider), for_worker) for units in plan.parts
    ]
    if plan.known:
        recalled = confirm(reviewer.answers.recall(plan.known), reviewer, decider)
        tally.add(next(recalled))  # Here and now, so that no deadline can lose a known block.
        jobs.insert(0, recalled)
    yield
    # A block that the change does not carry cannot alter the verdict, so it is no reason to start asking.
    blocks = [one for one in blocks if plan.parts or (one.finding and one.finding.in_change)]
    wanted = [*map(reviewer.answers.key, plan.units), *(recheck_key(one, reviewer) for one in blocks)]
    with ExitStack() as stack:
        if (tally.progress[1] or blocks) and not client.stopped_by:
            stack.enter_context(reviewer.runner.wanting(wanted))
        for phase in ([*jobs, tally.summarise()], [recheck(blocks, reviewer)] if blocks else []):
            for outcome in run_jobs(phase, client.info.slots, client.deadline):
                if outcome:
                    tally.add(outcome)
                yield


def first_requests(reviewer: Reviewer, decider: Decider) -> tuple[ModelReview, list[Request]]:
    """What the records answer, and the requests that would be made for the rest."""
    plan, budget, tally, requests = reviewer.plan, reviewer.budget, Tally(reviewer), []
    if plan.known:
        tally.add(next(confirm(reviewer.answers.recall(plan.known), reviewer, decider)))
    for units in plan.parts:
        excerpt, blocks = reviewer.excerpt(units, budget), _blocks_to_send(reviewer, decider)
        hearing = hearing_for(blocks, excerpt, reviewer) if blocks else None
        requests.append(review_request(units, excerpt, reviewer, budget, hearing=hearing))
    problem = reviewer.client.stopped_by
    result = tally.result(reason_for(problem) if problem else Phrase("would be sent"))
    result.notices += reviewer.guidance.in_force(list(reviewer.files), budget)
    return result, [*requests, *filter(None, [tally.summary_request])]


def _blocks_to_send(reviewer: Reviewer, decider: Decider) -> list[Followed]:
    """The open blocks that go with the review's request. With several requests, the fix may be in any of them."""
    possible = len(reviewer.plan.parts) == 1 and reviewer.right_to_block.role == "blocking"
    return [one for one in decider.open_blocks if one.due][:MOST_CLAIMS] if possible else []


def _review_part(
    units: list[Unit], reviewer: Reviewer, decider: Decider, blocks: Sequence[Followed], for_worker: Deadline | None
) -> Iterator[Outcome]:
    """Claims are confirmed straight after their review, while the server's cache still holds its code."""
    answers = reviewer.answers

    def unanswered() -> list[Unit]:
        answers.look_again(units)
        return [unit for unit in units if not answers.has_answer(unit)]

    while for_worker and for_worker.remaining() and unanswered():
        time.sleep(min(POLL_SECONDS / 2, for_worker.remaining()))
    with ExitStack() as stack:
        if not reviewer.client.stopped_by:
            stack.enter_context(reviewer.runner.turn(list(map(answers.key, units))))
        rest = unanswered()
        if len(rest) < len(units):
            yield from confirm(answers.recall([unit for unit in units if unit not in rest]), reviewer, decider)
        with_all = not reviewer.plan.known and len(rest) == len(units)
        for answer in ask(rest, reviewer, reviewer.budget, still_due(blocks, reviewer), with_all) if rest else ():
            yield from confirm(answer, reviewer, decider)
