"""One model, set up for one change: what asking and confirming both need."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from codegate.checks.masking import MaskedSnapshot
from codegate.checks.references import Fact
from codegate.checks.secrets import SecretScanner
from codegate.config.schema import ProviderOptions
from codegate.core.change import Change, FileChange
from codegate.core.finding import Finding
from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.core.tokens import count_tokens
from codegate.core.wait import Priority
from codegate.providers.base import THINKING_ROOM, ModelInfo
from codegate.review.gate.evidence import EvidenceReader
from codegate.review.model.answers import Answer, Answers
from codegate.review.model.breaches import rule_or_breach
from codegate.review.model.client import ModelClient, Response
from codegate.review.model.connection import Connection
from codegate.review.model.replies import Claim, Claims
from codegate.review.model.runner import Runner
from codegate.review.model.trial import RightToBlock
from codegate.review.plan.budget import Budget, budget_for, note_answer_time
from codegate.review.plan.excerpts import Excerpt, Excerpts
from codegate.review.plan.packing import Plan, plan
from codegate.review.plan.prompt import judged_rules, review_prompt
from codegate.review.plan.speed import note_reading, reading_speed
from codegate.review.plan.units import Unit
from codegate.review.policy import Policy, grave_enough
from codegate.review.team.guidance import Guidance
from codegate.rules.rule import Rule

if TYPE_CHECKING:
    from codegate.agent.tools import Toolbox

TEMPLATE_TOKENS = 50  # What a chat template adds to a request.
# Context kept free of code: for the reply, or for the claims, the code that they name and the rulings.
_FULL_RESERVE, _LEAN_RESERVE = 12_000, 2000


class Reviewer:
    def __init__(
        self,
        connection: Connection,
        info: ModelInfo,
        change: Change,
        files: Sequence[FileChange],
        policy: Policy,
        scanner: SecretScanner,
        evidence: EvidenceReader,
        cache_memo: Memo,
        priority: Priority,
        facts: Sequence[Fact] = (),
    ) -> None:
        """`files` are the masked files that the model is to review."""
        self.files = {file.path: file for file in files}
        self.policy, self.whole_files, self.memo, self.evidence = policy, change.whole_files, cache_memo, evidence
        self.snapshot = MaskedSnapshot(change.snapshot, scanner, policy.selection.visible)
        self.mask = partial(scanner.mask, "claim.txt")
        self.content = _content(change, policy)
        self._last_look, memory, deadline = change.last_look, connection.memory, connection.deadline

        @cache
        def make_toolbox() -> "Toolbox":
            from codegate.agent.tools import Toolbox

            return Toolbox(self.snapshot, list(files), deadline)

        self.runner = Runner(info, priority, deadline, cache_memo.name)
        spending = connection.spending if info.remote_host else None
        self.client = ModelClient(
            connection.provider, info, policy.config, deadline, make_toolbox, scanner.scrub, self.runner, spending
        )
        self.client.stopped_by = connection.error
        self.right_to_block = RightToBlock(self.client, memory)
        self._memory = memory
        intent = scanner.mask_words(change.intent)
        self.excerpts = Excerpts(files, self.snapshot, intent, change.whole_files, deadline, facts)
        self.guidance = Guidance(policy, files, scanner)
        self._prompts: dict[tuple[object, ...], str] = {}
        self.answers = Answers(cache_memo, cache(self._question), self.excerpts, self._usable, self.content)

        budget = budget_for(info, policy.config, memory, change.whole_files)
        system = self.system_prompt((file.path for file in files), budget)
        free = budget.context_tokens - count_tokens(system) - TEMPLATE_TOKENS
        thinks = policy.config.provider_options.get(info.provider, ProviderOptions()).thinking
        reserve = (_FULL_RESERVE if budget.fast else _LEAN_RESERVE) + (THINKING_ROOM if thinks else 0)
        self._room = free - min(free // 3, reserve)
        brief = not budget.fast and self.right_to_block.was_refused
        self.budget = replace(budget, code_tokens=min(budget.code_tokens, self._room), brief=brief)
        self.plan = Plan()

    def make_plan(self) -> Plan:
        # Reading everything again would take a slow model too long, so it is asked only where evidence has changed.
        files, together, deadline = self.files.values(), self._last_look and self.budget.fast, self.client.deadline
        self.plan = plan(files, self.policy, self.budget, self._room, self.excerpts, self.answers, deadline, together)
        return self.plan

    def note_timing(self, response: Response[Claims], excerpt: Excerpt) -> None:
        info = self.client.info
        note_answer_time(self._memory, info, response.seconds)
        # Requests that the server reads at once each seem slower than it is.
        if response.reading and (info.slots == 1 or len(self.plan.parts) == 1):
            note_reading(self._memory, info, response.reading, count_tokens(excerpt.text))

    @property
    def reading_speed(self) -> float | None:
        return reading_speed(self._memory, self.client.info)

    @property
    def may_be_too_slow(self) -> bool:
        return self.policy.config.depth == "auto" and not (self.client.info.remote_host or self.reading_speed)

    @property
    def reviews_with_tools(self) -> bool:
        return self.policy.config.agent.enabled and self.client.has_tools

    @property
    def rules_with_tools(self) -> bool:
        """A slow model has no time for them."""
        return self.reviews_with_tools or (self.client.has_tools and self.budget.fast)

    def excerpt(self, units: Sequence[Unit], budget: Budget) -> Excerpt:
        chosen = set(units)
        return self.excerpts.build(units, budget, (unit for unit in self.plan.units if unit not in chosen))

    def excerpt_around(self, findings: Sequence[Finding], owners: Sequence[Unit] = ()) -> Excerpt:
        """For a ruling with no review beside it: the findings' units, and as many of the others as fit."""
        units = list(dict.fromkeys([*owners, *(unit for finding in findings for unit in self._units_at(finding))]))
        paths, fresh = {finding.path for finding in findings}, {unit for part in self.plan.parts for unit in part}
        linked = {link.unit for unit in units for link in self.excerpts.links.get(unit, [])}
        others = [unit for unit in self.plan.units if unit not in units and (unit in fresh or not self.whole_files)]
        room = self.budget.code_tokens * 4 // 5 - self.excerpts.tokens(units, self.budget)
        for unit in sorted(
            others, key=lambda unit: (unit not in linked, unit.file.path not in paths, unit not in fresh)
        ):
            room -= self.excerpts.tokens([unit], self.budget)
            if room < 0 or (self.whole_files and unit.file.path not in paths):
                break
            units.append(unit)
        return self.excerpt(units, self.budget)

    def linked_lines(self, finding: Finding) -> list[tuple[str, int]]:
        """The changed lines elsewhere that share a rare word with the finding's unit."""
        links = (link for unit in self._units_at(finding) for link in self.excerpts.links.get(unit, []))
        return [(link.unit.file.path, line) for link in links for line in link.lines]

    def _units_at(self, finding: Finding) -> list[Unit]:
        own = (unit for unit in self.plan.units if unit.file.path == finding.path)
        return [unit for unit in own if unit.rows[0].new <= finding.end_line and finding.line <= unit.rows[-1].new]

    def system_prompt(self, paths: Iterable[str], budget: Budget) -> str:
        unique = set(paths)
        return self._general_prompt(unique, budget.fast) + self.guidance.briefing(unique, budget).text

    def rule_for(self, claim: Claim, path: str) -> Rule | None:
        return rule_or_breach(claim, path, self.policy, self.guidance.citation(claim.instruction, path))

    def _general_prompt(self, paths: Iterable[str], fast: bool) -> str:
        rules = judged_rules(self.policy.rules, set(paths))
        key = (fast, *(rule.id for rule in rules))
        if key not in self._prompts:
            self._prompts[key] = review_prompt(self.policy.config, rules, fast=fast, whole_files=self.whole_files)
        return self._prompts[key]

    def is_grave(self, claim: Claim, unit: Unit) -> bool:
        rule = self.rule_for(claim, unit.file.path)
        return rule is not None and grave_enough(rule.severity, self.policy.config.gate)

    def _question(self, path: str) -> str:
        """The same at either depth, so that a lean review can use the answers of a full one."""
        agent = repr(self.policy.config.agent) if self.reviews_with_tools else ""
        prompts = (self._general_prompt([path], fast) for fast in (True, False))
        return digest(self.client.info.identity, agent, *prompts, *self.guidance.key(path))

    def _usable(self, answer: Answer) -> bool:
        if (answer.excused and self.right_to_block.role != "advisory") or (answer.lean and self.budget.fast):
            return False
        return self.guidance.still_dismissed(answer.lessons) and self.client.still_true(answer.tool_uses)


def _content(change: Change, policy: Policy) -> str:
    """The same for two changes that show a model the same project. Empty if that cannot be told cheaply."""
    if change.whole_files or change.partial or not change.past.start:
        return ""
    texts = (part for file in change.files for part in (file.path, file.old_path or "", file.new_text))
    return digest(change.past.start, policy.what_is_shown, *sorted(change.kept_local), *texts)[:12]
