"""Running the check for broken references, and making masked findings of what it reports."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from codegate.checks.references import Break, Survey, examine
from codegate.checks.secrets import SecretScanner
from codegate.core.change import Change, Snapshot
from codegate.core.deadline import Deadline
from codegate.core.errors import OutOfTime
from codegate.core.finding import MOST_OTHER_ENDS, Finding, OtherEnd
from codegate.core.paths import is_test, is_test_or_example
from codegate.core.phrase import Phrase
from codegate.core.text import split_lines
from codegate.review.check import Checked
from codegate.review.gate.identity import identify
from codegate.review.policy import Policy

_UNKNOWN = Phrase(
    "time ran out before the whole project was searched, so whether this change breaks its users is unknown"
)
_LEAST_SECONDS = 1


def check_references(
    change: Change,
    checked: Checked,
    policy: Policy,
    scanner: SecretScanner,
    visible: Snapshot,
    cancel: Deadline,
    more_words: Callable[[], Iterable[str]],
) -> None:
    """Adds to `checked`. What was found before time ran out still counts.

    Other ends are quoted from `visible`, which is what a model may see, since a finding can be sent to one.
    """
    if whole := change.unabridged:
        change = replace(change, snapshot=whole.snapshot, leftovers=whole.leftovers)
    if change.leftovers is None or checked.late:
        return
    deadline = Deadline(max(checked.seconds, _LEAST_SECONDS), within=cancel)
    reported = set()
    try:
        for result in examine(Survey(change, change.leftovers, policy.selection, deadline), more_words):
            if not isinstance(result, Break):
                checked.facts.append(result._replace(subject=scanner.scrub(result.subject)))
            elif (key := (result.file.path, result.subject, result.removed)) not in reported:
                reported.add(key)
                checked.findings += filter(None, [_finding(result, checked, policy, visible)])
        checked.references_read = True
    except OutOfTime:
        cancel.check()
        checked.gaps.append(_UNKNOWN)


def _finding(found: Break, checked: Checked, policy: Policy, visible: Snapshot) -> Finding | None:
    file = checked.files[found.file.path]
    rule = next((rule for rule in policy.rules.for_file(file.path) if rule.id == found.rule), None)
    users = [end.path for end in found.other_ends if end.line] or [file.path]
    severities = [policy.rules.severity(found.rule, path, rule.severity) for path in users] if rule else []
    if rule is None or not any(severities) or policy.selection.other_language(file.path):
        return None
    # An example that no longer runs is worth a word, and breaks neither the product nor its tests.
    is_aside = all(
        (is_test_or_example(path) and not is_test(path)) or path.startswith(("doc/", "docs/")) for path in users
    )
    lines = file.old_lines if found.removed else file.new_lines
    line = file.beside(found.line) if found.removed else max(1, min(found.line, len(lines)))
    finding = Finding(
        id=found.subject,
        path=file.path,
        line=line,
        end_line=line,
        severity=policy.rules.severity(rule.id, file.path, "medium") or "medium" if is_aside else rule.severity,
        source="rule",
        rule=rule.id,
        lens=rule.lens,
        title=found.title,
        detail=found.advice or rule.why,
        quote="".join(lines[(found.line if found.removed else line) - 1 :][:1]),
        removed=found.removed,
        other_ends=[
            OtherEnd.quoting(end.path, end.line, split_lines(visible.read(end.path) or ""))
            for end in found.other_ends[:MOST_OTHER_ENDS]
        ],
    )
    identify(finding, file)
    return finding
