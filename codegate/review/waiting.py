"""Whether a hook has any reason to wait for the model. What it does not wait for is reviewed afterwards."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from codegate.config.schema import Config, Gate
from codegate.config.sources import in_ci
from codegate.core.change import FileChange
from codegate.core.paths import is_document
from codegate.core.review import Review
from codegate.review.policy import Policy, grave_enough
from codegate.rules.rule import INSTRUCTION_RULE

if TYPE_CHECKING:
    from codegate.review.model.reviewer import Reviewer

# Beside the code, as tokens read: the claim and the question about it, and two replies, which are slower to write.
_RULING_AND_REPLIES = 650


def checks_block(review: Review) -> bool:
    """A model's own block does not count, since a ruling may lift it."""
    by_checks = any(finding.blocking and finding.source != "model" for finding in review.findings)
    return by_checks or any(suppression.blocking for suppression in review.suppressions)


def only_documents(files: Sequence[FileChange], policy: Policy) -> bool:
    """A model's finding on one is low, unless one of the team's rules says otherwise."""
    paths = {path for file in files for path in (file.path, file.old_path) if path}
    return all(map(is_document, paths)) and not any(_has_a_blocking_rule(path, policy) for path in paths)


def cannot_block(gate: Gate, role: str | None) -> bool:
    """`role` is the model's, where that is known."""
    return role == "advisory" or "never" in (gate.model_blocks, gate.block_on)


def waits_in_full(config: Config) -> bool:
    gate = config.gate
    asked_for = gate.wait == "always" or gate.confirm or gate.on_incomplete == "block"
    return asked_for or in_ci() or not config.background.enabled


def is_out_of_reach(reviewer: "Reviewer") -> bool:
    """Whether not even the first request and its ruling could finish by the deadline, at the measured speed."""
    plan, speed = reviewer.plan, reviewer.reading_speed
    if not (plan.parts and speed):
        return False
    if any(reviewer.is_grave(one.claim, one.unit) for one in reviewer.answers.recall(plan.known).placed):
        return False  # Its ruling comes first, and is quicker.
    seconds = (reviewer.excerpts.tokens(plan.parts[0], reviewer.budget) + _RULING_AND_REPLIES) / speed
    head_start = reviewer.runner.seconds_in_flight([*map(reviewer.answers.key, plan.parts[0])])
    return seconds - head_start > reviewer.client.deadline.remaining()


def _has_a_blocking_rule(path: str, policy: Policy) -> bool:
    rules = policy.rules
    severities = [rules.severity(INSTRUCTION_RULE, path, "low")]
    for rule in rules.for_file(path):
        if not rule.structural:
            severities.append(rule.severity if rule.team else rules.severity(rule.id, path, "low"))
    return any(severity and grave_enough(severity, policy.config.gate) for severity in severities)
