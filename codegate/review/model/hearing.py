"""Putting claims to the model with the code that they name, and reading what each ruling rests on."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from codegate.core.change import FileChange, Line
from codegate.core.errors import ContextOverflow, MalformedReply
from codegate.core.finding import Finding
from codegate.core.open_finding import Judgement, TokenRun
from codegate.core.phrase import Phrase
from codegate.core.review import ToolUse
from codegate.core.tokens import count_tokens
from codegate.providers.base import Request
from codegate.review.gate.identity import version_of
from codegate.review.model.client import input_tokens
from codegate.review.model.forms import MOST_CLAIMS, with_shared_start
from codegate.review.model.place import Locator, Place
from codegate.review.model.replies import Ruling
from codegate.review.model.reviewer import TEMPLATE_TOKENS, Reviewer
from codegate.review.model.rulings import Statement, ask_for_rulings, rulings_request
from codegate.review.plan.excerpts import Excerpt
from codegate.review.plan.listing import Listing
from codegate.rules.rule import INSTRUCTION_RULE
from codegate.syntax.tokens import code_at

T = TypeVar("T")
_FULL_NAMED_TOKENS, _LEAN_NAMED_TOKENS = 600, 300


def hold_hearings(claims: Sequence[T], reviewer: Reviewer, rule_on: Callable[[Sequence[T]], list[T]]) -> None:
    """Until each claim has a ruling. `rule_on` asks about some, and returns those that got one."""
    left, most = list(claims), MOST_CLAIMS
    while due := left[:most]:
        reviewer.client.check_available()
        try:
            ruled = rule_on(due)
        except ContextOverflow:
            if len(due) == 1:
                raise
            most = len(due) // 2
            continue
        left = [claim for claim in left if claim not in ruled]
        if not ruled and len(due) == 1:
            raise MalformedReply(Phrase("the model gave no ruling; run again, or choose a stronger model"))
        most = most if ruled else 1


def statement(finding: Finding, reviewer: Reviewer, note: str = "") -> Statement:
    sentences = [finding.title, finding.detail and f"When: {finding.detail}"]
    rule = reviewer.policy.rules.get(finding.rule)
    if rule and rule.team:
        sentences.append(f"(This breaks the team's rule: {rule.title})")
    if finding.rule == INSTRUCTION_RULE:
        sentences.append("(Confirm it only if the code breaks the instruction quoted.)")
    if finding.removed:
        sentences.append("(The quoted code was removed.)")
    sentences += [f"(The other end was {end.path}: {end.quote.strip()})" for end in finding.other_ends if end.quote]
    return Statement(finding.path, finding.line, finding.quote, " ".join(filter(None, [*sentences, note])))


class Hearing:
    def __init__(
        self,
        findings: Sequence[Finding],
        statements: Sequence[Statement],
        excerpt: Excerpt,
        reviewer: Reviewer,
        *,
        again: bool = False,
        dismissals: bool = False,
    ) -> None:
        """With `again`, the findings were confirmed before, and their code need not be part of the change."""
        self.statements, self._findings, self._excerpt, self._reviewer = statements, findings, excerpt, reviewer
        self._again, self._dismissals = again, dismissals
        self._tools = reviewer.rules_with_tools

    @property
    def more_code(self) -> str:
        """What the claims are about or name, and the excerpt lacks."""
        return f"\n{self._named[0]}" if self._named[0] else ""

    def ask(self) -> tuple[dict[int, Ruling], list[ToolUse]]:
        if self._free < 0 and len(self._findings) > 1:
            raise ContextOverflow("too many claims for one request")
        request = self._request(self.more_code)
        room = max(100, request.max_tokens + min(self._free, 0))
        usual = not (self._again or self._dismissals)
        request = with_shared_start(replace(request, max_tokens=room), self._excerpt, self._reviewer, usual_reply=usual)
        return ask_for_rulings(self._reviewer.client, request, len(self._findings), tools=self._tools)

    def judgement(self, ruling: Ruling, finding: Finding, tool_uses: list[ToolUse]) -> Judgement:
        """A refutation that cites no real line is only doubt."""
        reader = self._reviewer.evidence
        file = FileChange(path=finding.path, status="modified", new_text=reader.text(finding.path))
        evidence = reader.of(finding, file)
        judgement = Judgement(
            verdict=ruling.verdict,  # type: ignore[arg-type]  # `Ruling` has checked it.
            severity=finding.severity,
            reason=" ".join((ruling.reason or "").split()),
            version=version_of(finding, file),
            evidence=evidence.digest,
            paths=evidence.paths,
            changes=[] if self._reviewer.whole_files else [reader.change],
            tool_uses=tool_uses,
        )
        witnesses = [self._code(path, line) for path, line in self._reviewer.linked_lines(finding)]
        if ruling.verdict == "refuted":
            cited = self.cited(ruling, finding, bool(tool_uses))
            judgement.verdict, judgement.cited = "refuted" if cited else "unsure", (ruling.quote or "").strip()
            # With its function, or the same line in another would stand in for it. A removed line needs no watching.
            lines = [row.new for row in cited.rows if row.sign != "-"] if cited else []
            witnesses += [self._code(cited.path, line, whole_function=True) for line in lines if cited]
        judgement.witnesses = [code for code in dict.fromkeys(witnesses) if code.length]
        return judgement

    def cited(self, ruling: Ruling, finding: Finding, used_tools: bool) -> Place | None:
        quote = ruling.quote or ""
        for place in self._locator.places(quote, finding.path, finding.line)[:1]:
            return place
        line = max(quote.split("\n"), key=len).strip()
        if used_tools and count_tokens(line) > 1:
            for match in self._reviewer.snapshot.grep(line, limit=1):
                return Place(match.path, [Line(" ", 0, match.line, match.text)])
        return None

    def _code(self, path: str, line: int, *, whole_function: bool = False) -> TokenRun:
        excerpts = self._reviewer.excerpts
        functions = excerpts.function_at(path, line) if whole_function else []
        return code_at(path, excerpts.text(path), functions[0].lines if functions else range(line, line + 1))

    def _request(self, more_code: str) -> Request:
        reviewer, fast = self._reviewer, self._reviewer.budget.fast
        paths = [unit.file.path for unit in self._excerpt.basis] or [finding.path for finding in self._findings]
        return rulings_request(
            reviewer.system_prompt(paths, reviewer.budget),
            self._excerpt.text + more_code,
            self.statements,
            reviewer.policy.config,
            fast=fast,
            tools=self._tools,
            whole_files=reviewer.whole_files,
            again=self._again,
            dismissals=self._dismissals,
        )

    @cached_property
    def _free(self) -> int:
        bare = self._request("")
        return self._reviewer.budget.context_tokens - input_tokens(bare) - bare.max_tokens - TEMPLATE_TOKENS

    @cached_property
    def _named(self) -> tuple[str, Listing]:
        room = min(self._free * 3 // 4, _FULL_NAMED_TOKENS if self._reviewer.budget.fast else _LEAN_NAMED_TOKENS)
        return self._reviewer.excerpts.for_claims(self._findings, self._excerpt, room, functions=self._again)

    @cached_property
    def _locator(self) -> Locator:
        shown: dict[str, list[Line]] = {}
        for listing in (self._excerpt.listing, self._named[1]):
            for path in listing.paths:
                shown.setdefault(path, []).extend(listing.rows(path))
        return Locator(shown)
