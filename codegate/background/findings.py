"""The open findings that committed code still has, and the commit that each belongs to."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace

from codegate.checks.masking import MaskedSnapshot, mask_file
from codegate.checks.secrets import SecretScanner
from codegate.core.change import Change, FileChange
from codegate.core.finding import Finding
from codegate.core.open_finding import OpenFinding, branch_key
from codegate.git.opening import open_change
from codegate.git.past import branch_commits, commits_of_line
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit
from codegate.git.scope import Trees
from codegate.review.gate.evidence import EvidenceReader
from codegate.review.gate.following import Followed, Follower
from codegate.review.gate.silence import Silencer
from codegate.review.gate.verdict import blocks
from codegate.review.policy import Policy
from codegate.session import Session
from codegate.syntax.languages import language_of


class StandingFinding(NamedTuple):
    finding: Finding  # Where it is now.
    record: OpenFinding
    branch: str | None  # Masked.
    commit: str  # The listed one that brought it; empty if none did.


def standing_findings(
    session: Session, repository: Repository, records: Sequence[OpenFinding], listed: Collection[str]
) -> list[StandingFinding]:
    """At HEAD, or else at the tip of a branch that has had them. A block counts even if its commit is not listed."""
    records = list(filter(_may_stand, records))
    if not records:
        return []
    git, found = repository.git, []
    tips = {repository.branch(): find_commit(git, "HEAD")}
    others = {name: commit for name, commit in branch_commits(git).items() if name not in tips}
    with ExitStack() as stack:
        reader = _TipReader(session, repository, stack)
        for record in records:
            own = {name: commit for name, commit in others.items() if branch_key(name) in record.branches}
            for branch, tip in (tips | own).items():
                if tip and (finding := reader.find(record, tip, branch)):
                    commits = commits_of_line(git, tip, finding) if listed else ()
                    commit = next((commit for commit in commits if commit in listed), "")
                    found += (
                        [StandingFinding(finding, record, branch and reader.scanner.mask_words(branch), commit)]
                        if commit or (finding.blocking and not finding.removed)
                        else []
                    )
                    break
    return found


def standing_beside(session: Session, change: Change) -> list[Finding]:
    """Those in code that the work tree's change leaves as it was committed. The rest are for its review to find."""
    session.migrate()
    records = list(filter(_may_stand, session.findings.all()))
    if not records:
        return []
    policy, scanner = session.policy, SecretScanner(session.cache)
    follower = _follower(change, {language_of(one.finding.path) for one in records}, policy, scanner)
    silencer = Silencer(policy, change, scanner)
    found: list[Finding] = []
    for one in (follower.follow(record, thoroughly=True) for record in records):
        if one and one.finding and not one.finding.in_change:
            found += filter(None, [_as_it_stands(one, silencer, policy)])
    return found


def _may_stand(record: OpenFinding) -> bool:
    return not record.audited and (record.confirmed or any(record.branches.values()))


class _TipReader:
    def __init__(self, session: Session, repository: Repository, stack: ExitStack) -> None:
        self._policy, self._repository, self._stack = session.policy, repository, stack
        self.scanner = SecretScanner(session.cache)
        self._opened: dict[tuple[str, str, str | None], tuple[Change, Follower]] = {}

    def find(self, record: OpenFinding, tip: str, branch: str | None) -> Finding | None:
        change, follower = self._since(tip, tip, branch, None)
        one = follower.follow(record, thoroughly=True)
        if not (one and one.finding) and record.branches.get(branch_key(branch)):
            # It was moved, edited or removed. The change since the last commit that had it tells which.
            for commit in self._last_to_hold(record, change, follower):
                one = self._since(commit, tip, branch, language_of(record.finding.path))[1].follow(
                    record, thoroughly=True
                )
        was = record.finding
        if (
            was.removed
            and record.branches.get(branch_key(branch))
            and (was.source == "secret" or not change.snapshot.read(was.path))
        ):
            one = Followed(
                record, was, FileChange(path=was.path, status="deleted"), exact=True
            )  # Only commits have it.
        return _as_it_stands(one, Silencer(self._policy, change, self.scanner), self._policy)

    def _last_to_hold(self, record: OpenFinding, change: Change, follower: Follower) -> Iterator[str]:
        for commit, path, text in change.past.versions(record.codes[0].path):
            if follower.holds(record, FileChange(path=path, status="modified", new_text=self.scanner.mask(path, text))):
                yield commit
                return

    def _since(self, old: str, tip: str, branch: str | None, language: str | None) -> tuple[Change, Follower]:
        if (old, tip, language) not in self._opened:
            scope = Trees([old], tip, tip, True, branch)
            change = self._stack.enter_context(open_change(scope, self._repository, self._repository.root))
            self._opened[old, tip, language] = change, _follower(change, {language}, self._policy, self.scanner)
        return self._opened[old, tip, language]


def _follower(change: Change, languages: Collection[str | None], policy: Policy, scanner: SecretScanner) -> Follower:
    akin = (file for file in change.files if language_of(file.old_path or file.path) in languages)
    files = {file.path: mask_file(file, scanner) for file in akin}
    evidence = EvidenceReader(list(files.values()), MaskedSnapshot(change.snapshot, scanner, policy.selection.visible))
    return Follower(change, files, policy, scanner, evidence)


def _as_it_stands(one: Followed | None, silencer: Silencer, policy: Policy) -> Finding | None:
    if not (one and one.finding and one.file and _stands(one)) or silencer.silence(one.finding, one.file):
        return None
    finding = replace(one.finding, in_change=one.record.finding.in_change, state=one.record.finding.state)
    return replace(finding, blocking=blocks(finding, policy.config.gate))


def _stands(one: Followed) -> bool:
    if one.judgement:
        return one.judgement.blocks
    # An earlier release never closed a commit's findings, so an edited one of those was most likely mended.
    return one.inherited and (one.exact or bool(one.record.judgements))
