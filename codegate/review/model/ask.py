"""Asking about some units, until nothing that the model found can have been lost."""

import logging
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from codegate.core.budget import BudgetSpent
from codegate.core.errors import ContextOverflow, MalformedReply, ModelError, OutOfTime, ReplyCutOff, RequestTimedOut
from codegate.core.phrase import Phrase
from codegate.core.tokens import count_tokens
from codegate.providers.base import Request
from codegate.providers.errors import ThoughtTooLong
from codegate.review.gate.following import Followed
from codegate.review.gate.sameness import alike, words
from codegate.review.model.answers import Answer
from codegate.review.model.client import Response, question, reason_for
from codegate.review.model.forms import most_findings, review_schema, with_shared_start
from codegate.review.model.hearing import Hearing
from codegate.review.model.place import Locator, Place, PlacedClaim, on_unit
from codegate.review.model.recheck import hearing_for, take_rulings
from codegate.review.model.replies import Claim, Claims, rulings_schema, with_rulings
from codegate.review.model.reviewer import TEMPLATE_TOKENS, Reviewer
from codegate.review.model.rulings import by_claim, listed, ruling_tokens
from codegate.review.plan.budget import LEAST_CODE_TOKENS, Budget
from codegate.review.plan.excerpts import Excerpt
from codegate.review.plan.prompt import bullets, closing, render_prompt
from codegate.review.plan.units import Unit

_MOST_ROUNDS = 8
_FULL_FINDING_TOKENS, _LEAN_FINDING_TOKENS = 300, 200
_UNPLACED = Phrase("the model twice reported a problem that it could not point to; run again or try another model")
_CROWDED = Phrase("the model filled its reply with repeats, and may have missed more; run again or try another model")
_ENDLESS = Phrase("the model kept finding more; fix what it found and run again")
UNUSABLE_REPLIES = (_UNPLACED, _CROWDED, _ENDLESS)  # The server works, and the model is weak.

log = logging.getLogger(__name__)


def ask(
    units: list[Unit], reviewer: Reviewer, budget: Budget, blocks: Sequence[Followed], with_all: bool
) -> Iterator[Answer]:
    """One answer, or several if the request proves too large and is split. The open `blocks` get their rulings.

    `with_all` says that the rest of the change is being asked about too.
    """
    excerpt = None
    try:
        reviewer.client.check_available()
        excerpt = reviewer.excerpt(units, budget)
        briefing = reviewer.guidance.briefing((unit.file.path for unit in units), budget)
        answer = Answer(units, lean=not budget.fast, lessons=list(briefing.lessons), excerpt=excerpt)
        claims = _first_reply(answer, excerpt, reviewer, budget, blocks)
    except (ModelError, OutOfTime) as error:
        if blocks and isinstance(error, MalformedReply | ContextOverflow | ReplyCutOff):
            yield from ask(units, reviewer, budget, (), with_all)
            return
        log.info("a request for %d units failed: %r", len(units), error)
        smaller = _smaller(units, excerpt, error, reviewer, budget) if excerpt else []
        if not smaller:
            yield Answer(units, failures=dict.fromkeys(units, reason_for(error)))
        for part, part_budget in smaller:
            yield from ask(part, reviewer, part_budget, (), with_all)
        return
    try:
        _follow_up(claims, answer, excerpt, reviewer, budget)
    except (ModelError, OutOfTime) as error:  # What was found before it is kept.
        answer.failures = dict.fromkeys(units, reason_for(error))
    reviewer.answers.remember(answer, excerpt, with_all=with_all)
    yield answer


def review_request(
    units: Sequence[Unit],
    excerpt: Excerpt,
    reviewer: Reviewer,
    budget: Budget,
    reminder: str = "",
    hearing: Hearing | None = None,
) -> Request:
    paths = list(dict.fromkeys(unit.file.path for unit in units))
    system = reviewer.system_prompt(paths, budget)
    text, claims = excerpt.text + reminder, len(hearing.statements) if hearing else 0
    if hearing:
        task = render_prompt("recheck", reviewer.policy.config, tools=False, with_review=True)
        text += f"{hearing.more_code}{listed(hearing.statements)}\n\n{task}"
    text += closing(tools=reviewer.reviews_with_tools)
    most = most_findings(excerpt, budget, bool(reminder))
    wanted = 50 + most * (_FULL_FINDING_TOKENS if budget.fast else _LEAN_FINDING_TOKENS)
    free = budget.context_tokens - count_tokens(system) - count_tokens(text) - TEMPLATE_TOKENS
    schema = review_schema(excerpt, reviewer, budget, bool(reminder))
    if claims:
        schema = with_rulings(schema, rulings_schema(claims, fast=budget.fast, again=True))
        wanted += ruling_tokens(claims, fast=budget.fast)
    request = question(system, text, schema, max(100, min(free, wanted)))
    return with_shared_start(request, excerpt, reviewer, usual_reply=not (claims or reminder))


def _first_reply(
    answer: Answer, excerpt: Excerpt, reviewer: Reviewer, budget: Budget, blocks: Sequence[Followed]
) -> list[Claim]:
    hearing = hearing_for(blocks, excerpt, reviewer) if blocks else None
    response = _reply(answer, excerpt, reviewer, budget, "", hearing)
    if not answer.tool_uses:
        reviewer.note_timing(response, excerpt)
    if hearing:
        rulings = by_claim(response.value.usable_rulings(), len(blocks))
        take_rulings(blocks, rulings, response.tool_uses, hearing, reviewer, final=False)
    return response.value.findings


def _reply(
    answer: Answer, excerpt: Excerpt, reviewer: Reviewer, budget: Budget, reminder: str, hearing: Hearing | None = None
) -> Response[Claims]:
    request = review_request(answer.units, excerpt, reviewer, budget, reminder, hearing)
    try:
        response = reviewer.client.ask(request, Claims, tools=reviewer.reviews_with_tools)
    except ReplyCutOff as error:
        if (len(answer.units) > 1 and not reminder) or isinstance(error, ThoughtTooLong):
            raise  # The caller halves the request. Thinking has had all the room that there is.
        free = budget.context_tokens - count_tokens(request.system + request.messages[0].text) - TEMPLATE_TOKENS
        roomier = replace(request, max_tokens=max(request.max_tokens, min(free, request.max_tokens + 2000)))
        response = reviewer.client.ask(roomier, Claims, tools=reviewer.reviews_with_tools)
    answer.tool_uses += response.tool_uses
    return response


def _follow_up(claims: list[Claim], answer: Answer, excerpt: Excerpt, reviewer: Reviewer, budget: Budget) -> None:
    """Ask again after a full reply, and once more if a serious claim has no place, or none has."""
    if not claims:
        return
    locator = Locator({path: excerpt.listing.rows(path) for path in excerpt.listing.paths})
    asked_to_place = False
    for turn in range(_MOST_ROUNDS):
        known = len(answer.placed)
        lost = _place_all(claims, answer, excerpt, locator, reviewer)
        _note_unplaced(answer, lost, answer.placed[known:] if asked_to_place else [])
        to_place = [(unit, claim) for unit, claim in lost if reviewer.is_grave(claim, unit)]
        if lost and not answer.placed:  # Nothing in the reply shows that the model read the code.
            if asked_to_place:
                answer.failures = dict.fromkeys(answer.units, _UNPLACED)
                return
            to_place = lost
        elif to_place and _excuse(answer, reviewer):
            to_place = []
        elif to_place and asked_to_place:
            answer.failures |= {unit: _UNPLACED for _, claim in to_place for unit in _may_be_about(claim, answer)}
            to_place = []
        # Only a server that enforces the schema stops at exactly the limit.
        full = len(claims) == most_findings(excerpt, budget, turn > 0)
        if budget.brief:
            full, answer.excused = False, True
        if full and turn > 0 and len(answer.placed) == known:
            answer.failures = dict.fromkeys(answer.units, _CROWDED)
            return
        if not (full or to_place):
            return
        asked_to_place |= bool(to_place)
        claims = _reply(answer, excerpt, reviewer, budget, _reminder(answer, to_place)).value.findings
    answer.failures = dict.fromkeys(answer.units, _ENDLESS)


def _excuse(answer: Answer, reviewer: Reviewer) -> bool:
    """A claim that is lost by a model that cannot block could not change the verdict."""
    answer.excused = not reviewer.right_to_block.granted()
    return answer.excused


def _note_unplaced(answer: Answer, lost: list[tuple[Unit, Claim]], given_again: list[PlacedClaim]) -> None:
    kept: dict[tuple[str | None, str], tuple[Unit, Claim]] = {}
    for unit, claim in answer.unplaced:
        if not any(alike(claim.problem or "", placed.claim.problem or "") for placed in given_again):
            kept[claim.problem, claim.quote] = unit, claim
    kept |= {(claim.problem, claim.quote): (unit, claim) for unit, claim in lost}
    answer.unplaced = list(kept.values())


def _place_all(
    claims: list[Claim], answer: Answer, excerpt: Excerpt, locator: Locator, reviewer: Reviewer
) -> list[tuple[Unit, Claim]]:
    """Adds the new claims to the answer, and returns those that fit nowhere."""
    lost = []
    known = len(answer.placed)
    for claim in claims:
        line = claim.number if excerpt.numbered else None
        places = locator.places(claim.quote, claim.file, line)
        if not places:
            lost.append((_may_be_about(claim, answer)[0], claim))
            continue
        best = places[0]
        if not (line and best.rows[0].new <= line <= best.rows[-1].new):
            # With no line to go by, the same claim twice means the next changed line that has the same text.
            signs = [row.sign for row in best.rows]
            places = [place for place in places[:50] if [row.sign for row in place.rows] == signs]
        else:
            places = [best]
        for place in places:
            placed = on_unit(claim, place, answer.units, _shown_for(place, answer, excerpt))
            if not any(_is_repeat(placed, other) for other in answer.placed):
                answer.placed.append(placed)
                break
        else:
            placed = on_unit(claim, best, answer.units, _shown_for(best, answer, excerpt))
            may_block = reviewer.right_to_block.role != "advisory" and reviewer.is_grave(claim, placed.unit)
            if may_block and _may_be_another(placed, answer.placed[:known], answer.placed[known:]):
                answer.placed.append(placed)
    return lost


def _may_be_about(claim: Claim, answer: Answer) -> list[Unit]:
    """For a claim with no place. If any of these were cached as clean, the next run could pass without it."""
    return [unit for unit in answer.units if unit.file.path == claim.file] or answer.units


def _may_be_another(placed: PlacedClaim, earlier: list[PlacedClaim], same_reply: list[PlacedClaim]) -> bool:
    """Two problems on one line may differ by one word, so in one reply only a claim with no new word is a repeat."""
    if any(_is_repeat(placed, other) for other in earlier):
        return False
    said = words(placed.claim.problem or "")
    return all(said - words(other.claim.problem or "") for other in same_reply if _is_repeat(placed, other))


def _shown_for(place: Place, answer: Answer, excerpt: Excerpt) -> Unit:
    for unit, spans in excerpt.basis.items():
        if any(span.path == place.path and place.rows[0].new in span.lines for span in spans):
            return unit
    return answer.units[0]


def _is_repeat(one: PlacedClaim, other: PlacedClaim) -> bool:
    same_place = (one.path, one.lines, one.removed) == (other.path, other.lines, other.removed)
    same_kind = (one.claim.rule, one.claim.severity) == (other.claim.rule, other.claim.severity)
    return same_place and same_kind and alike(one.claim.problem or "", other.claim.problem or "")


def _reminder(answer: Answer, lost: list[tuple[Unit, Claim]]) -> str:
    reported = dict.fromkeys(f"{placed.claim.problem} At: {placed.claim.quote}" for placed in answer.placed)
    reminder = bullets("These are already reported. Report only other defects:", list(reported))
    reminder += bullets(
        "These had a quote that is not in the code. Give each that is real again, with an exact quote:",
        [claim.problem or claim.quote for _, claim in lost],
    )
    return reminder or "\n\nQuote only lines that are shown above."


def _smaller(
    units: list[Unit], excerpt: Excerpt, error: Exception, reviewer: Reviewer, budget: Budget
) -> list[tuple[list[Unit], Budget]]:
    """What to ask in place of a request that failed; nothing if its size was not the cause."""
    tokens = count_tokens(excerpt.text)
    # Only a lack of room is a reason to show less around a unit. After a time-out each part keeps all of that.
    no_room, too_slow = isinstance(error, ContextOverflow), isinstance(error, RequestTimedOut)
    if len(units) > 1:
        cut_off = isinstance(error, ReplyCutOff) and reviewer.client.is_worth_splitting(error)
        if no_room or isinstance(error, BudgetSpent):
            budget = replace(budget, code_tokens=tokens * 2 // 3)
        elif not (cut_off or (too_slow and tokens > LEAST_CODE_TOKENS)):
            return []
        return [(units[: len(units) // 2], budget), (units[len(units) // 2 :], budget)]
    if no_room:
        budget = replace(budget, code_tokens=0)
        if reviewer.excerpt(units, budget).text != excerpt.text:
            return [(units, budget)]
    elif not (too_slow and units[0].tokens > LEAST_CODE_TOKENS):
        return []
    halves = units[0].halves()
    if halves:
        reviewer.answers.remember_split(units[0])
    return [([half], budget) for half in halves]
