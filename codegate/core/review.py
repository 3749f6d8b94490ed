"""The one result type that every output renders. Its JSON form is `--format json`."""

from typing import Literal

from msgspec import Struct, field

from codegate.core.change import FileChange
from codegate.core.finding import Finding, Lens, Severity
from codegate.core.phrase import Phrase

Verdict = Literal["pass", "block", "incomplete"]
RejectionKind = Literal["refuted", "unplaced", "off"]

CHECKS_ONLY = Phrase("checks only, no model")  # Why a file that the checks read was not sent.
OUT_OF_TIME = Phrase("the time ran out; run again to continue, or raise `limits.maxSeconds`")
CONTINUES = Phrase("the review continues in the background")


class Record(Struct, kw_only=True, rename="camel"):
    """Anything stored or printed as JSON."""


class FileResult(Record, kw_only=True):
    path: str
    status: Literal["reviewed", "skipped", "unreviewed"]
    reason: str | None = None
    cached: bool = False
    added: int = 0
    removed: int = 0


class Usage(Record, kw_only=True):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    def plus(self, other: "Usage") -> "Usage":
        return Usage(
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            seconds=round(self.seconds + other.seconds, 2),
        )


class ModelUsed(Record, kw_only=True):
    provider: str
    name: str
    remote_host: str | None = None
    role: Literal["blocking", "advisory", "untried"] = "untried"
    depth: Literal["full", "lean"] = "full"  # A lean review shows the model less.


class RuleResult(Record, kw_only=True):
    """A row of the scorecard."""

    rule: str
    lens: Lens
    severity: Severity
    title: str
    status: Literal["passed", "failed", "not run"]


class AnalyserRun(Record, kw_only=True):
    name: str
    ran: bool
    reason: str | None = None


class ToolUse(Record, kw_only=True):
    """A tool call that the model made."""

    tool: str
    arguments: dict[str, object]
    digest: str  # Of the result, so that a cached answer can tell when it is stale.


class RejectedClaim(Record, kw_only=True):
    """Something that the model reported, and that is not among the findings."""

    kind: RejectionKind
    reason: str
    path: str
    line: int | None = None  # Only for a claim that was refuted.
    severity: Severity
    title: str
    quote: str
    contradicted_by: str = ""  # The line that a refutation cites.


class Silenced(Record, kw_only=True):
    finding: Finding
    by: Literal["dismissal", "comment"]
    reason: str = ""


class Suppression(Record, kw_only=True):
    """An ignore comment, dismissal or looser setting that the change itself brings."""

    path: str
    description: str
    blocking: bool = False
    in_change: bool = True  # False for a dismissal that was used, but is only in the work tree.

    @property
    def place(self) -> tuple[str, int]:
        """Its file and line. The line is 0 for a whole file."""
        file, _, line = self.path.rpartition(":")
        return (file, int(line)) if file and line.isdecimal() else (self.path, 0)


class Run(Record, kw_only=True):
    """What the history keeps of a review."""

    id: str
    started: str
    kind: Literal["change", "audit"]
    scope: str
    branch: str | None
    verdict: Verdict
    score: int
    counts: dict[Severity, int]
    files: int
    unreviewed: int
    lines: int
    model: str | None
    usage: Usage
    commit: str | None = None
    subject: str = ""
    project: str = ""
    gaps: int = 0
    looked_at: bool = True  # False if no file was reviewed.
    density: float | None = None  # Audits only. Version 0.1.0 did not store it.

    @property
    def complete(self) -> bool:
        return not (self.verdict == "incomplete" or self.unreviewed or self.gaps)

    @property
    def scored(self) -> bool:
        """The counts of files speak for the runs of version 0.1.0, which have no `looked_at`."""
        return self.looked_at and self.files > self.unreviewed


class Review(Record, kw_only=True):
    version: Literal[1] = 1
    verdict: Verdict
    score: int = 100
    files: list[FileResult] = []
    findings: list[Finding] = []  # Blocking first, then by severity.
    usage: Usage = field(default_factory=Usage)

    id: str = ""  # Sorts by time and is safe as a file name.
    started: str = ""  # ISO 8601, with the offset.
    kind: Literal["change", "audit"] = "change"
    scope: str = ""
    branch: str | None = None
    commit: str | None = None  # The full id, for a review of one commit. The hook's review gets it afterwards.
    subject: str = ""  # That commit's, masked.
    project: str = ""  # The name of the repository's folder.
    language: str = "en"
    running: bool = False  # A view of a review that has not finished.
    continues: bool = False  # The background worker is finishing it.
    checks_only: bool = False  # The user asked for no model.
    model: ModelUsed | None = None
    summary: str = ""  # The model's account of the change, in Markdown.
    gaps: list[str] = []  # What else, beside unreviewed files, leaves the review incomplete.
    notices: list[str] = []
    dropped_claims: int = 0  # Claims whose quote is not in the code.
    refuted_claims: int = 0  # Claims that a line of the code contradicts.
    rejected: list[RejectedClaim] = []
    resolved: list[Finding] = []
    silenced: list[Silenced] = []
    suppressions: list[Suppression] = []
    scorecard: list[RuleResult] = []
    lens_scores: dict[Lens, int] = {}
    analysers: list[AnalyserRun] = []
    looks: list[ToolUse] = []
    findings_per_thousand_lines: float | None = None  # Audits only.
    audited_lines: int = 0
    density: float | None = None  # An audit's findings per 1,000 lines, weighted by severity.
    previous_density: float | None = None  # Of the last complete audit of the same scope.
    previous_score: int | None = None
    previous_findings: int | None = None
    program: str = "codegate"  # How to start codegate from the user's shell; suggested commands begin with it.
    next_command: str | None = None  # What finishes an incomplete review.
    report_path: str | None = None
    diffs: list[FileChange] = []  # Masked, for outputs that show code. Not part of the JSON.

    def files_that_are(self, status: Literal["reviewed", "skipped", "unreviewed"]) -> list[FileResult]:
        return [file for file in self.files if file.status == status]

    @property
    def is_advised(self) -> bool:
        """Whether its model only advises."""
        return self.model is not None and self.model.role == "advisory"

    @property
    def remarks(self) -> list[Finding]:
        return list(filter(self.is_remark, self.findings))

    def is_remark(self, finding: Finding) -> bool:
        """Whether it is only the word of a model that advises."""
        return self.is_advised and finding.source == "model" and not finding.verified

    @property
    def is_left_to_worker(self) -> bool:
        return any(CONTINUES in cause for cause in self.causes)

    @property
    def causes(self) -> list[str]:
        """Of its being incomplete."""
        return [*(file.reason or "" for file in self.files_that_are("unreviewed")), *self.gaps]

    @property
    def scored(self) -> bool:
        """Whether any file was reviewed, without which a score says nothing."""
        return any(file.status == "reviewed" or file.reason == CHECKS_ONLY for file in self.files)

    @property
    def complete(self) -> bool:
        """False whenever something went unreviewed, even if a blocking finding decided the verdict."""
        return not (self.running or self.gaps or self.files_that_are("unreviewed"))
