"""The form of a review's reply, and what its request must share with a ruling's for a server to read the code once."""

from msgspec.structs import replace

from codegate.core.tokens import count_tokens
from codegate.providers.base import JsonSchema, Request
from codegate.review.model.client import input_tokens
from codegate.review.model.replies import claims_schema, remarks_schema, rulings_schema, with_rulings
from codegate.review.model.reviewer import TEMPLATE_TOKENS, Reviewer
from codegate.review.plan.budget import Budget
from codegate.review.plan.excerpts import Excerpt
from codegate.review.plan.prompt import judged_rules
from codegate.rules.rule import GENERAL_RULE

MOST_CLAIMS = 15  # In one request for rulings.
_FULL_FINDINGS, _LEAN_FINDINGS = 20, 8  # The most in one reply.


def most_findings(excerpt: Excerpt, budget: Budget, following_up: bool) -> int:
    """Few at first for a small change: a weak model fills whatever room it is given, and limits count that room."""
    most = _FULL_FINDINGS if budget.fast else _LEAN_FINDINGS
    changed = sum(len(unit.changed) for unit in excerpt.basis)
    if budget.brief:
        return min(most, 1 + changed // 50)
    if following_up:
        return most
    return min(most, 7 + changed // 10 if budget.fast else 3 + changed // 25)


def review_schema(excerpt: Excerpt, reviewer: Reviewer, budget: Budget, following_up: bool = False) -> JsonSchema:
    paths = list(dict.fromkeys(unit.file.path for unit in excerpt.basis))
    rules, most = judged_rules(reviewer.policy.rules, paths), most_findings(excerpt, budget, following_up)
    if budget.brief:
        lines = [row.text.strip() for unit in excerpt.basis for row in unit.changed]
        names_rule = rules[0].id != GENERAL_RULE or any(rule.team for rule in rules)
        return remarks_schema(paths, lines, [rule.id for rule in rules if names_rule], most, numbered=excerpt.numbered)
    cites = bool(reviewer.guidance.briefing(paths, budget).instructions)
    shown, rule_ids = excerpt.listing.paths, [rule.id for rule in rules]
    return claims_schema(shown, rule_ids, most, fast=budget.fast, numbered=excerpt.numbered, cites=cites)


def with_shared_start(request: Request, excerpt: Excerpt, reviewer: Reviewer, *, usual_reply: bool) -> Request:
    """A reply that is not of the usual kind keeps its own schema, which costs some services' cache."""
    request = replace(request, shared_start=len(excerpt.text))
    if reviewer.right_to_block.role == "advisory":  # No ruling will follow.
        return request
    if reviewer.rules_with_tools and not reviewer.reviews_with_tools:
        from codegate.agent.catalog import BASIC_TOOLS

        free = reviewer.budget.context_tokens - input_tokens(request) - request.max_tokens - TEMPLATE_TOKENS
        if free > count_tokens(repr(BASIC_TOOLS)):
            request = replace(request, idle_tools=BASIC_TOOLS)
    if usual_reply:
        rulings = rulings_schema(MOST_CLAIMS, fast=reviewer.budget.fast)
        request = replace(
            request, shared_schema=with_rulings(review_schema(excerpt, reviewer, reviewer.budget), rulings)
        )
    return request
