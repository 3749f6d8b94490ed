"""Findings that the team has dismissed, or ignored with a comment."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from codegate.checks.secrets import SecretScanner
from codegate.core.change import Change, FileChange, unfetched
from codegate.core.finding import Finding, OtherEnd
from codegate.core.review import Silenced
from codegate.review.gate.dismissals import Dismissal
from codegate.review.gate.identity import code_for, is_quoted_from, lines_of, version_of
from codegate.review.gate.sameness import closeness, same_problem
from codegate.review.policy import Policy
from codegate.syntax.tokens import code_at, definitions, locate

IGNORE_COMMENT = re.compile(r"codegate:\s*ignore\[([\w\s,/@.:-]+)\]", re.IGNORECASE)
ONLY_A_COMMENT = re.compile(r"\s*(#|//|/\*|\*|--|<!--|;|\{/\*|\{#|%)")


class Silencer:
    def __init__(self, policy: Policy, change: Change, scanner: SecretScanner) -> None:
        self._rules, self._change, self._scanner = policy.rules, change, scanner
        self._raw = {file.path: file for file in change.files}
        self._by_path: dict[str, list[Dismissal]] = {}
        self._by_symbol: dict[str, list[Dismissal]] = {}
        for dismissal in policy.dismissals:
            self._by_path.setdefault(dismissal.path, []).append(dismissal)
            if dismissal.place:
                self._by_symbol.setdefault(dismissal.symbol, []).append(dismissal)
        self.used: list[Dismissal] = []

    def silence(self, finding: Finding, file: FileChange, rivals: Sequence[Finding] = ()) -> Silenced | None:
        """`rivals` are the other findings of its review. A dismissal goes to the one that is most like it."""
        for dismissal, covers in self._dismissals_of(finding, file, rivals):
            if covers:
                return self.by(dismissal, finding)
        for line in ignoring_lines(finding, file):
            is_unmerged = self._change.base and (file.adds(line) or is_new_code(finding, file))
            if not is_unmerged and (file.path, line) not in self._change.own_comments:
                return Silenced(finding=finding, by="comment")
        if finding.other_ends and all(self._is_ignored_at(end, finding) for end in finding.other_ends):
            return Silenced(finding=finding, by="comment")
        return None

    def _is_ignored_at(self, end: OtherEnd, finding: Finding) -> bool:
        file = self._raw.get(end.path)
        is_unmerged = self._change.base and file and file.adds(end.line)
        return _ignores(end.quote, finding) and not (is_unmerged or (end.path, end.line) in self._change.own_comments)

    def doubt(self, finding: Finding, file: FileChange, rivals: Sequence[Finding]) -> Dismissal | None:
        """A dismissal of the same code, which may be of this problem in other words."""
        return next((one for one, covers in self._dismissals_of(finding, file, rivals) if covers is None), None)

    def by(self, dismissal: Dismissal, finding: Finding) -> Silenced:
        self.used.append(dismissal)
        return Silenced(finding=finding, by="dismissal", reason=dismissal.reason)

    def _dismissals_of(
        self, finding: Finding, file: FileChange, rivals: Sequence[Finding]
    ) -> Iterator[tuple[Dismissal, bool | None]]:
        elsewhere = (one for one in self._by_symbol.get(finding.symbol, []) if one.path != finding.path)
        for written in (*self._by_path.get(finding.path, []), *self._by_path.get("", []), *elsewhere):
            entry: Dismissal | None = written
            if not written.place:
                from codegate.review.gate.older_dismissals import upgraded

                raw = self._raw.get(file.path, file)
                entry = upgraded(written, finding, file, raw, self._rules, bool(self._change.base))
            covers = _covers(entry, finding, file, rivals) if entry else False
            if entry and covers is not False and (entry.path == finding.path or self._has_moved(entry, finding, file)):
                yield written, covers

    def _has_moved(self, dismissal: Dismissal, finding: Finding, file: FileChange) -> bool:
        """A copy is new code, and so is a line that only happens to read the same."""
        text = self._change.snapshot.read(dismissal.path)
        if text and locate(dismissal.tokens, dismissal.path, self._scanner.mask(dismissal.path, text)):
            return False
        if text is None and any(unfetched(self._change.snapshot, dismissal.path)):  # It may well be there still.
            return False
        if dismissal.path == file.old_path or dismissal.version == version_of(finding, file):
            return True
        return any(path == dismissal.path for _, path, _ in self._change.past.versions(file.old_path or file.path))


def _covers(dismissal: Dismissal, finding: Finding, file: FileChange, rivals: Sequence[Finding]) -> bool | None:
    # A credential's value is not among the tokens, so only its own dismissal is sure to be of that value.
    was_merged = finding.source != "model" and finding.rule in dismissal.also and finding.severity != "critical"
    same_source = bool(dismissal.problem) if finding.source == "model" else dismissal.rule == finding.rule
    lines = _lines_of_code(dismissal, finding, file) if was_merged or same_source else None
    if not lines or (finding.source != "model" and not was_merged and finding.line not in lines):
        return False
    dismissed = replace(finding, line=lines[0], end_line=lines[-1], title=dismissal.problem)
    if finding.source != "model":
        return same_problem(dismissed if was_merged else replace(dismissed, value_hash=dismissal.value_hash), finding)
    dismissed.rule = dismissal.rule
    near = closeness(dismissal.problem, finding.title)
    if any(closeness(other, finding.title) > near for other in dismissal.besides):
        return False
    if any(same_problem(dismissed, one) and closeness(dismissal.problem, one.title) > near for one in rivals):
        return False
    return same_problem(dismissed, finding)


def _lines_of_code(dismissal: Dismissal, finding: Finding, file: FileChange) -> range | None:
    """Where the dismissed code is, if its tokens are as they were."""
    code = dismissal.tokens
    if dismissal.removed != finding.removed:
        return None
    if not is_quoted_from(finding, file) or not code.length:
        own = code_for(finding, file)
        return (
            lines_of(finding) if (own.digest, own.symbol, own.twins) == (code.digest, code.symbol, code.twins) else None
        )
    lines = locate(code, file.path, file.new_text)
    if lines is None:
        return None
    now = code_at(file.path, file.new_text, lines)
    named = code.symbol and len(definitions(file.path, file.new_text, code.symbol)) == 1
    # If its lines hold more than they did, or it is under other lines, only a reformat leaves it the same code.
    in_place = now.digest == code.digest and (named or now.under == code.under)
    return lines if in_place or dismissal.version == version_of(finding, file) else None


def ignoring_lines(finding: Finding, file: FileChange) -> Iterator[int]:
    """The finding's own lines, and a comment just above them, where they name its rule or the rule's family."""
    if finding.removed and finding.source == "secret":  # It is in an earlier commit, which has other lines.
        return
    for line in range(max(1, finding.line - 1), min(finding.end_line, len(file.new_lines)) + 1):
        text = file.new_lines[line - 1]
        if (line >= finding.line or ONLY_A_COMMENT.match(text)) and _ignores(text, finding):
            yield line


def _ignores(text: str, finding: Finding) -> bool:
    listed = re.split(r"[\s,]+", ",".join(IGNORE_COMMENT.findall(text)).lower())
    return finding.rule.lower() in listed or finding.rule.partition("/")[0].lower() in listed


def is_new_code(finding: Finding, file: FileChange) -> bool:
    """A comment is for the code that the team saw. A rule's long match is quoted by one line, so all of it counts."""
    if finding.source != "rule" or finding.end_line > finding.line:
        return file.touches(finding.line, finding.end_line)
    called = locate(code_for(finding, file), file.path, file.new_text) or lines_of(finding)
    return file.touches(finding.line, called[-1])
