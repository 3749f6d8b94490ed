"""The stage that needs no model: secrets, structural rules and outside analysers. All that leaves it is masked."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks import structural
from codegate.checks.masking import mask_file
from codegate.checks.secrets import SecretScanner
from codegate.config.schema import Analyser
from codegate.core.change import Change, FileChange
from codegate.core.deadline import Deadline
from codegate.core.finding import Finding
from codegate.core.phrase import Phrase
from codegate.core.review import AnalyserRun, FileResult
from codegate.review.gate.identity import identify
from codegate.review.policy import Policy
from codegate.review.select import as_seen_here
from codegate.rules.rule import Rule

_LEAST_SECONDS = 2  # A limit that is meant to skip the model must not skip the checks of a small change.
_MOST_LISTED = 100  # Secrets in a review. Each costs a slow hash, so later files list their warnings as one.

log = logging.getLogger(__name__)


class Checked(Struct):
    files: dict[str, FileChange] = {}  # Masked.
    findings: list[Finding] = []
    analysers: list[AnalyserRun] = []
    notices: list[str] = []
    late: set[str] = set()  # The files that there was no time to check.
    gaps: list[str] = []
    only_in_commits: list[FileResult] = []  # Files with a secret, which a range's diff lacks.


def scan(change: Change, scanner: SecretScanner, seconds: float | None, cancel: Deadline) -> tuple[int, float]:
    """Find every secret before any file is masked. Returns how many files there was time for, and the time left."""
    paths = [path for file in change.files for path in (file.path, file.old_path) if path]
    # This loads the scanner's rules, which the first time takes longer than a short limit allows.
    if paths or change.has_commits:
        names = "\n".join([*paths, change.branch or "", change.label])
        # Patterns end a key at a space, and not at the dot of an extension.
        scanner.prepare([("names", names.replace("/", " ") + "\n" + names.replace("/", " ").replace(".", " "))])
    deadline = Deadline(seconds and max(seconds, _LEAST_SECONDS))
    for done, file in enumerate(change.files):
        cancel.check()
        if not deadline.remaining():
            return done, 0
        scanner.prepare([(file.old_path or file.path, file.old_text), (file.path, file.new_text)])
    return len(change.files), deadline.remaining()


def check(
    change: Change,
    policy: Policy,
    scanner: SecretScanner,
    root: Path,
    analysers: Sequence[str],
    scanned: int,
    seconds: float,
    cancel: Deadline,
    before_each_file: Callable[[Checked], None],
) -> Checked:
    """`scanned` and `seconds` come from `scan`. Analysers have time limits of their own."""
    checked = Checked(late={file.path for file in change.files[scanned:]})
    # Before anything is masked, because an analyser may recognise a secret that the scanner did not.
    outside, checked.analysers = _analyse(change, policy, scanner, root, analysers if seconds else [], cancel)
    deadline, listed, blocked = Deadline(seconds), 0, False
    for file in change.files[:scanned]:
        cancel.check()
        before_each_file(checked)
        late = not deadline.remaining()
        if late:
            checked.late.add(file.path)
            if blocked or not scanner.holds_credential(file):  # One that the scan has already seen still blocks.
                continue
        masked = mask_file(file, scanner)
        secrets = secrets_in(file, masked, policy, scanner, brief=listed >= _MOST_LISTED)
        listed += len(secrets)
        blocked = blocked or any(finding.severity == "critical" for finding in secrets)
        unread: set[str] = set()
        seen = as_seen_here(masked, policy.selection.not_authored)
        found = [] if late else structural.find(seen, structural_rules(file, policy), unread.add, change.merging)
        for finding in _overridden(outside.get(file.path, []), policy):
            finding.quote = "\n".join(masked.new_lines[finding.line - 1 : finding.end_line])
            finding.title, finding.detail = scanner.scrub(finding.title), scanner.scrub(finding.detail)
            found.append(finding)
        for finding in found:
            identify(finding, masked)
        if change.whole_files:
            masked.forget_lines()
        checked.files[file.path] = masked
        checked.findings += secrets + found
        checked.notices += map(_partly_read, unread)
    checked.gaps += _missing_analysers(checked.analysers, analysers, policy)
    log.info("checks: %d files, %d findings", len(checked.files), len(checked.findings))
    return checked


def secrets_in(
    file: FileChange, masked: FileChange, policy: Policy, scanner: SecretScanner, *, brief: bool
) -> list[Finding]:
    found = _overridden(scanner.findings(file, brief=brief), policy)
    if not found:
        return []
    for finding in found:
        identify(finding, masked)
    dismissed = {one.id for one in policy.dismissals if one.path == file.path and one.rule.startswith("secret/")}
    if brief and dismissed.difference(finding.id for finding in found):  # Those need their findings one by one.
        return secrets_in(file, masked, policy, scanner, brief=False)
    return found


def structural_rules(file: FileChange, policy: Policy) -> list[Rule]:
    """Code that the team did not write is checked only for what no file should hold, such as conflict markers."""
    if not file.new_text or policy.selection.other_language(file.path):
        return []
    rules = policy.rules.structural_for(file.path, file.new_text)
    if policy.selection.not_authored(file.path):
        return [rule for rule in rules if not rule.languages]
    return rules


def _missing_analysers(runs: list[AnalyserRun], asked: Sequence[str], policy: Policy) -> list[str]:
    """An audit tries them all, and needs only those that the config names."""
    needed = policy.config.analysers if set(asked) == set(get_args(Analyser)) else asked
    missing = [run for run in runs if not run.ran and run.name in needed]
    return [Phrase("{name} did not run: {reason}", name=run.name, reason=run.reason) for run in missing]


def _partly_read(path: str) -> str:
    return Phrase(
        "The rules could not read all of {path}: it is too long or too deeply nested, or has a very long line.",
        path=path,
    )


def _analyse(
    change: Change, policy: Policy, scanner: SecretScanner, root: Path, names: Sequence[str], cancel: Deadline
) -> tuple[dict[str, list[Finding]], list[AnalyserRun]]:
    if not names:
        return {}, []
    from codegate.checks.analysers.run import run_analysers

    selection = policy.selection
    files = [file for file in change.files if not selection.other_language(file.path)]
    findings, runs = run_analysers(
        replace(change, files=files),
        names,
        root=root,
        trusted=policy.settings.trusted,
        deadline=cancel,
        hide=scanner.hide,
    )
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        about_dependencies = finding.rule.startswith("npm-audit")  # Reported on the lock file.
        wanted = finding.lens in policy.rules.lenses_at(finding.path)
        if wanted and (about_dependencies or not selection.not_authored(finding.path)):
            by_path.setdefault(finding.path, []).append(finding)
    return by_path, runs


def _overridden(findings: list[Finding], policy: Policy) -> list[Finding]:
    kept = []
    for finding in findings:
        severity = policy.rules.severity(finding.rule, finding.path, finding.severity)
        if severity:
            finding.severity = severity
            kept.append(finding)
    return kept
