"""Putting a case through the one pipeline, with no history or report written."""

from functools import cached_property

from msgspec.structs import replace

from codegate.config.schema import Config
from codegate.config.settings import Settings
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.evaluation.case import Case, LineRange
from codegate.evaluation.outcome import CaseOutcome, FoundBy, ScoredFinding, judge
from codegate.git.opening import open_change
from codegate.git.scope import Range, Texts
from codegate.review.policy import Policy
from codegate.session import Session

# What a project says of its own code, which would only distort a score on code that is not its own.
_ABOUT_THE_PROJECT = ("include", "exclude", "file_types", "lenses", "presets", "checks", "rules", "analysers", "prompt")


class _NoFiles:
    def read(self, path: str) -> str | None:
        return None

    def paths(self, folder: str) -> list[str]:
        return []

    def holds(self, path: str) -> bool:
        return False

    def read_inherited(self, path: str) -> str | None:
        return None

    def folder_configs(self) -> list[str]:
        return []

    def came_with_project(self, path: str) -> bool:
        return False


class CaseSession(Session):
    """The user's session, with the case's lens and presets added to its settings."""

    def __init__(self, user: Session, case: Case) -> None:
        super().__init__(user.root, user.repository, replace(user.options, record=False, report=False))
        self.case, self._user = case, user
        self.cache, self.memory = user.cache, user.memory

    @cached_property
    def settings(self) -> Settings:
        config, case = self._user.settings.config, self.case
        if case.origin == "built-in":
            config = replace(config, **{key: getattr(Config(), key) for key in _ABOUT_THE_PROJECT})
        lenses = list(dict.fromkeys([*config.lenses, case.lens]))
        presets = list(dict.fromkeys([*config.presets, *case.presets]))
        return replace(self._user.settings, config=replace(config, lenses=lenses, presets=presets, review_mode="files"))

    @cached_property
    def policy(self) -> Policy:
        return self._load_policy(self.settings, _NoFiles() if self.case.origin == "built-in" else self.project)

    def review_case(self) -> Review:
        case = self.case
        if case.commits is None:
            return self.review(Texts(case.new, case.old))
        with open_change(Range(*case.commits), self.repository, self.root) as change:
            # With no base, today's config applies rather than that commit's. Its message would give the answer away.
            files = [file for file in change.files if file.path in case.new]
            return self.review(replace(change, files=files, base=None, intent="", partial=True))


def run_case(user: Session, case: Case) -> CaseOutcome:
    with CaseSession(user, case) as session:
        review = session.review_case()
        judged = {rule.id for rule in session.rules.all() if not rule.structural}
    outcome = judge(case, [_remark(finding, judged) for finding in review.findings])
    outcome.unreviewed = _why_unreviewed(review)
    outcome.cached = any(file.cached for file in review.files)
    outcome.usage = review.usage
    return outcome


def _remark(finding: Finding, judged_rules: set[str]) -> ScoredFinding:
    """A merged finding is credited to every layer that made it."""
    own: FoundBy = "model" if finding.source == "model" else "checks"
    others: list[FoundBy] = ["model" if rule in judged_rules else "checks" for rule in finding.also_found_by]
    return ScoredFinding(
        places=[LineRange(finding.path, finding.line, finding.end_line)],
        rule=finding.rule,
        title=finding.title,
        layers=sorted({own, *others}),
        blocked_by=own if finding.blocking else None,
    )


def _why_unreviewed(review: Review) -> str | None:
    missed = review.files_that_are("unreviewed")
    if not review.checks_only and not review.files_that_are("reviewed"):
        missed = missed or review.files  # Skipped on purpose, but then the case tests nothing.
    reasons = [*(file.reason or "not reviewed" for file in missed), *review.gaps]
    return "; ".join(dict.fromkeys(map(str, reasons))) or None
