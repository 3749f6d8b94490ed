"""Whether a hook has any reason to wait for the model. What it does not wait for is reviewed afterwards."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codegate.core.change import FileChange
from codegate.core.review import Review
from codegate.review.policy import Policy, grave_enough
from codegate.rules.rule import INSTRUCTION_RULE
from codegate.syntax.languages import extension_of, language_of

if TYPE_CHECKING:
    from codegate.review.model.reviewer import Reviewer

# A text file, or one with no extension, is as often a list of requirements or a build script.
_DOCUMENT_NAMES = r"(change_?log|changes|news|history|release[-_]?notes|readme|licen[cs]e|notice|authors|contributors)"
# Beside the code, as tokens read: the claim and the question about it, and two replies, which are slower to write.
_RULING_AND_REPLIES = 650


def checks_block(review: Review) -> bool:
    """A model's own block does not count, since a ruling may lift it."""
    by_checks = any(finding.blocking and finding.source != "model" for finding in review.findings)
    return by_checks or any(suppression.blocking for suppression in review.suppressions)


def only_documents(files: Sequence[FileChange], policy: Policy) -> bool:
    """A wrong document is a low finding, unless one of the team's rules says otherwise."""
    paths = {path for file in files for path in (file.path, file.old_path) if path}
    return all(map(_is_document, paths)) and not any(_has_a_blocking_rule(path, policy) for path in paths)


def cannot_block(reviewer: "Reviewer") -> bool:
    return reviewer.right_to_block.role == "advisory" or reviewer.policy.config.gate.block_on == "never"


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


def _is_document(path: str) -> bool:
    if extension_of(path) in ("", "txt"):
        return bool(re.fullmatch(rf"{_DOCUMENT_NAMES}(\.txt)?", path.rpartition("/")[2], re.IGNORECASE))
    return language_of(path) == "text"


def _has_a_blocking_rule(path: str, policy: Policy) -> bool:
    rules = policy.rules
    severities = [rules.severity(INSTRUCTION_RULE, path, "low")]
    for rule in rules.for_file(path):
        if not rule.structural:
            severities.append(rule.severity if rule.team else rules.severity(rule.id, path, "low"))
    return any(severity and grave_enough(severity, policy.config.gate) for severity in severities)
