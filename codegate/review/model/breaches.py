"""Whether a claim counts as a defect, or as a breach of the team's instructions."""

from typing import cast

from codegate.core.finding import Severity, at_least
from codegate.review.model.place import rule_for
from codegate.review.model.replies import Claim
from codegate.review.policy import Policy, grave_enough
from codegate.review.team.guidance import Citation
from codegate.rules.rule import INSTRUCTION_RULE, Rule


def rule_or_breach(claim: Claim, path: str, policy: Policy, citation: Citation | None) -> Rule | None:
    """A claim that is both counts as whichever of the two can block. None if it is neither."""
    gate, claimed = policy.config.gate, cast(Severity, claim.severity)
    harmful = at_least(claimed, "high") or (claimed == "medium" and grave_enough(claimed, gate))
    severity = policy.rules.severity(INSTRUCTION_RULE, path, "low") if citation else None
    title = "It breaks one of the team's instructions."
    breach = Rule(id=INSTRUCTION_RULE, lens="standards", severity=severity, title=title) if severity else None
    breach_blocks = breach is not None and grave_enough(breach.severity, gate)
    if claim.rule == INSTRUCTION_RULE and (breach_blocks or not harmful):
        return breach
    if breach_blocks and not grave_enough(claimed, gate):
        return breach
    return rule_for(claim, path, policy.rules) or breach
