"""What is remembered of a finding, so that it can be found again in other code."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from codegate.core.finding import Finding, Severity
from codegate.core.review import ToolUse
from codegate.core.text import digest, printable

_MOST_CODES, _MOST_JUDGEMENTS = 8, 12  # Kept for one finding.


class TokenRun(Struct, frozen=True, array_like=True):
    """A run of tokens. It holds none of their text."""

    path: str
    symbol: str  # The definition that it is in, if any.
    first: int  # A checksum of the first token, to search by.
    length: int
    digest: str
    twin: int = 0  # Which of the equal runs in that definition it is,
    twins: int = 0  # and how many there are; 0 if that is not known.
    follows: str = ""  # A hash of the tokens before it, which tells twins apart.
    in_comment: bool = False
    under: str = ""  # A hash of its definition's signature, or else of the lines that it is indented under.


class Judgement(Struct, kw_only=True, omit_defaults=True):
    """A ruling, and the code that it holds for."""

    verdict: Literal["confirmed", "refuted", "unsure", "dismissed"]
    severity: Severity
    keeps_block: bool = False  # It is `unsure` of a defect that had been confirmed.
    reason: str = ""
    cited: str = ""
    version: str  # A hash of the finding's function.
    evidence: str = ""  # A hash of that function, and of the code that the finding names.
    paths: list[str] = []  # Where that code is.
    witnesses: list[TokenRun] = []  # Other code that the ruling rests on.
    changes: list[str] = []  # A hash of each change that was put to the model with this result.
    tool_uses: list[ToolUse] = []

    @property
    def blocks(self) -> bool:
        return self.verdict == "confirmed" or self.keeps_block

    def replaces(self, older: "Judgement") -> bool:
        """A refutation leaves a confirmation standing, since the edit that it cites may be taken back."""
        same_code = (self.evidence, self.version) == (older.evidence, older.version)
        return same_code and (
            older.verdict == "unsure" or (older.verdict, older.witnesses) == (self.verdict, self.witnesses)
        )


class OpenFinding(Struct, kw_only=True, omit_defaults=True):
    """It is kept after a fix, since a stash, a revert or another branch may still have its code."""

    finding: Finding  # As it was last seen.
    codes: list[TokenRun]  # Each form that its code has had, newest first.
    version: str = ""  # A hash of its function, as it was last seen.
    before: str = ""  # The same, from before the change that it was first seen in.
    judgements: list[Judgement] = []  # Newest first.
    branches: dict[str, bool] = {}  # Whether it is open, by `branch_key`, on each branch that has had it.
    at_rest: bool = False  # No change under way has it, so only an edit to its file can concern it.
    audited: bool = False  # Only audits have found it, so `status` does not list it.
    told: bool = False  # Someone has been shown it, which is not so for what only the worker has seen.

    @property
    def confirmed(self) -> bool:
        return self.finding.source == "model" and self.finding.verified

    def news(self) -> "OpenFinding":
        """The start of an update. It holds only what a review has learnt, so it cannot undo what another has."""
        return replace(self, codes=[], judgements=[], branches={})

    def updated_by(self, news: "OpenFinding") -> "OpenFinding":
        if self.confirmed and not news.confirmed:  # Only a ruling ends a block.
            return self
        older = (one for one in self.judgements if not any(new.replaces(one) for new in news.judgements))
        return replace(
            news,
            codes=list(dict.fromkeys([*news.codes, *self.codes]))[:_MOST_CODES],
            judgements=[*news.judgements, *older][:_MOST_JUDGEMENTS],
            branches=self.branches | news.branches,
            told=news.told or (self.told and self.confirmed == news.confirmed),
        )


def branch_key(name: str | None) -> str:
    """A name may hold a secret. Its mask would not do, since that depends on what each review has seen."""
    return digest(printable(name or "HEAD"))[:16]
