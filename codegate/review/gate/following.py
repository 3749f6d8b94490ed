"""Following open findings into a change: where each one's code is now, and whether its last ruling still holds.

Nothing here reads a flag that says "fixed". A ruling belongs to a version of the code, so a stash, a revert and
another branch each get the answer for the code that they have.
"""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from codegate.checks.secrets import SecretScanner, is_secret_file
from codegate.core.change import Change, FileChange
from codegate.core.finding import Finding, Severity
from codegate.core.open_finding import Judgement, OpenFinding, TokenRun, branch_key
from codegate.core.text import PLACEHOLDER
from codegate.review.gate.evidence import Evidence, EvidenceReader
from codegate.review.gate.identity import count_in
from codegate.review.policy import Policy, grave_enough
from codegate.rules.rule import INSTRUCTION_RULE
from codegate.syntax.equivalence import meaningful_edits
from codegate.syntax.languages import language_of
from codegate.syntax.symbols import enclosing
from codegate.syntax.tokens import Tokens, definitions, locate, meaning, occurrences

_SIMILAR = 0.6  # The share of its tokens that a line elsewhere must have, to be taken for an edited finding's.
_ADDED_BONUS = 0.2
_MOST_TOKENS = 200


class Followed(Struct, eq=False):
    record: OpenFinding
    finding: Finding | None = None  # Where it is now. None if its code is gone.
    file: FileChange | None = None
    exact: bool = False  # Its tokens are as they were. Otherwise the place is a guess.
    inherited: bool = True  # The change comes from code that had it. Otherwise it only looks like such code.
    block: bool = False  # It was confirmed, and is grave enough under the present policy. The rest is for those.
    version: str = ""
    evidence: Evidence | None = None
    judgement: Judgement | None = None  # The one that holds for this code and evidence.
    due: bool = False  # The model should rule on it.
    unanswered: bool = False  # The model was asked, and gave no ruling.


class _Place(NamedTuple):
    file: FileChange
    lines: range
    exact: bool
    likeness: float = 1.0
    removed_here: bool = False


class Follower:
    def __init__(
        self,
        change: Change,
        files: dict[str, FileChange],
        policy: Policy,
        scanner: SecretScanner,
        evidence: EvidenceReader,
        own_branch: str | None = None,
    ) -> None:
        """`files` are the change's, masked. `own_branch` is for findings that a pull request has kept itself."""
        self._change, self._files, self._policy, self._scanner = change, files, policy, scanner
        self._evidence, self._own_branch = evidence, own_branch
        self._renamed = {file.old_path: file.path for file in files.values() if file.old_path}
        self._without_layout: dict[str, FileChange] = {}

    @cached_property
    def branches(self) -> list[str]:
        return [self._own_branch] if self._own_branch else list(map(branch_key, self._change.past.branches))

    def follow(self, record: OpenFinding, *, thoroughly: bool = False) -> Followed | None:
        """None if the finding has nothing to do with this code. `thoroughly` looks in unchanged files too."""
        outside = not (thoroughly or any(one.path in self._files or one.path in self._renamed for one in record.codes))
        block = self._is_block(record)
        if outside and not (block or self._own_branch or (self._is_open(record) and not record.at_rest)):
            return None
        if outside and not self._own_branch and self._is_untouched(record):
            return Followed(record, replace(record.finding, in_change=False), exact=True, block=block)
        place = self._exact_place(record) or self._moved_place(record)
        if place and not block and not (self._is_home(record, place) or self._descends(record, None)):
            return None
        if block:
            followed = self._follow_block(record, place or self._likeliest_place(record))
            return followed and replace(followed, block=True)
        if place:
            silent = (one for one in record.judgements if one.version == self._version(record, place.file))
            return replace(self._placed(record, place), judgement=next(silent, None))
        return Followed(record) if self._is_open(record) and self._descends(record, None) else None

    def _descends(self, record: OpenFinding, place: _Place | None) -> bool | None:
        """Whether the change comes from code that had the defect. False if it was mended since; None if unknown."""
        judged = {one.version: False for one in record.judgements if one.verdict == "refuted"}
        judged |= {one.version: True for one in record.judgements if one.verdict == "confirmed"}
        if place and (now := judged.get(self._version(record, place.file))) is not None:
            return now
        if self._is_open(record) and (self._own_branch or self._change.past.is_latest):
            aside = () if self._own_branch else self._change.past.set_aside(record.finding.path)
            if not any(self.holds(record, self._masked(record.finding.path, text)) for text in aside):
                return True
        had_it = None
        paths = dict.fromkeys([*([place.file.old_path or place.file.path] if place else []), record.finding.path])
        for _, name, text in (version for path in paths for version in self._change.past.versions(path)):
            file = self._masked(name, text)
            if (then := judged.get(self._version(record, file))) is not None:
                return then
            had_it = had_it or self.holds(record, file) or None
        return had_it

    def _version(self, record: OpenFinding, file: FileChange) -> str:
        """A hash of the finding's function in some version of its file, or of the file if it has no such function."""
        scopes = (scope for code in record.codes for scope in definitions(file.path, file.new_text, code.symbol))
        return meaning(file.path, file.new_text, next(scopes, range(1, len(file.new_lines) + 1)))

    def _follow_block(self, record: OpenFinding, place: _Place | None) -> Followed | None:
        if place is None:
            return Followed(record) if self._is_open(record) and self._descends(record, None) else None
        followed = self._placed(record, place)
        finding = followed.finding
        assert finding
        severity = self._severity_now(finding)
        if severity is None:
            return None
        finding.severity, followed.evidence = severity, self._evidence.of(finding, place.file)
        holding = (one for one in record.judgements if self._evidence.holds(one, followed.evidence))
        followed.judgement = judgement = next(holding, None)
        followed.version = self._version(record, place.file)
        if judgement:
            followed.inherited = judgement.verdict != "unsure"
            # Any edit may be the fix, even where no name links it to the finding.
            stands = judgement.verdict == "confirmed" and finding.in_change and not self._change.whole_files
            followed.due = stands and self._evidence.change not in judgement.changes
            return followed
        descends = self._descends(record, place)
        at_home = self._is_home(record, place)
        if not descends and not (at_home and (place.exact or (descends is None and place.likeness >= _SIMILAR))):
            return Followed(record) if descends is False and self._is_open(record) else None
        followed.inherited = bool(descends) or (descends is None and place.exact)
        followed.due = finding.in_change or followed.inherited
        return followed

    def _placed(self, record: OpenFinding, place: _Place) -> Followed:
        file, lines, was = place.file, place.lines, record.finding
        if place.exact and was.source == "rule":  # Its code goes on beyond the lines that it quotes.
            lines = lines[: was.end_line - was.line + 1]
        scopes = enclosing(file.path, file.new_text, lines[0]) if file.new_text else []
        finding = replace(was, path=file.path, line=lines[0], end_line=lines[-1], blocking=False, state="existing")
        finding.symbol = scopes[-1].qualified if scopes else ""
        if was.removed:
            finding.in_change = place.removed_here or not place.exact
        else:
            finding.quote = "\n".join(file.new_lines[lines.start - 1 : lines.stop - 1])
            finding.in_change = self._meaningful(file).brings(lines[0], lines[-1])
            if not place.exact:  # It may be on any of the changed lines.
                finding.in_change |= place.likeness < _SIMILAR or self.holds(record, _old_side(file))
        if finding.quote != was.quote:
            finding.suggestion = ""
        return Followed(record, finding, file, place.exact)

    def _exact_place(self, record: OpenFinding) -> _Place | None:
        places = []
        for code in record.codes:
            file = self._file(self._renamed.get(code.path, code.path))
            if record.finding.removed:
                return self._place_of_removal(record, code, file)
            if lines := locate(code, file.path, file.new_text):
                places.append(_Place(file, lines, True))
        return max(places, key=lambda place: place.file.brings(place.lines[0], place.lines[-1]), default=None)

    def _place_of_removal(self, record: OpenFinding, code: TokenRun, file: FileChange) -> _Place | None:
        """It stands until the code is put back. A twin that was never removed does not count."""
        if record.finding.source == "secret" or count_in(code, file) > code.twins:
            return None
        scopes = definitions(file.path, file.new_text, code.symbol) if file.new_text else []
        for lines in occurrences(code, file.old_path or file.path, file.old_text):
            if file.removes(lines[0]) and (not scopes or file.beside(lines[0]) - 1 in _widened(scopes[0])):
                return _Place(file, range(file.beside(lines[0]), file.beside(lines[0]) + 1), True, removed_here=True)
        if not scopes or (self._is_block(record) and self._edits(file, scopes[0])):
            return None
        line = min(max(record.finding.line, scopes[0][0]), scopes[0][-1], len(file.new_lines))
        return _Place(file, range(line, line + 1), True)

    def _moved_place(self, record: OpenFinding) -> _Place | None:
        """The same tokens on added lines, in another function or file."""
        code = record.codes[0]
        if record.finding.removed or not (record.confirmed or self._is_open(record)):
            return None
        own = self._file(self._renamed.get(code.path, code.path))
        homes = definitions(own.path, own.new_text, code.symbol) if own.new_text else []
        edited = [home for home in homes if self._edits(own, home)]
        if edited and (code.symbol or self._most_alike(record, own, edited)):
            return None  # It was edited where it stood, and the same tokens elsewhere are only a twin.
        for file in sorted(self._akin(code), key=lambda file: not definitions(file.path, file.new_text, code.symbol)):
            added = [lines for lines in occurrences(code, file.path, file.new_text) if file.adds(lines[0], lines[-1])]
            if added:
                return _Place(file, min(added, key=lambda lines: abs(lines[0] - record.finding.line)), True)
        return None

    def _likeliest_place(self, record: OpenFinding) -> _Place | None:
        """Where an edit may have left the defect. None if no edit can have: then its code is gone."""
        code = record.codes[0]
        own = self._file(self._renamed.get(code.path, code.path))
        homes = definitions(own.path, own.new_text, code.symbol) if own.new_text else []
        if edited := [home for home in homes if self._edits(own, home)]:
            return self._best_line(record, own, (line for home in edited for line in home))
        places = []
        for file in self._akin(code):
            added = (line for edit in file.edits for line in range(edit.new_start + 1, edit.new_end + 1))
            place = self._best_line(record, file, added)
            has_its_name = code.symbol and definitions(file.path, file.new_text, code.symbol)
            if place and (place.likeness >= _SIMILAR or (not homes and (file is own or has_its_name))):
                places.append(place)
        return max(places, key=lambda place: place.likeness, default=None)

    def _most_alike(self, record: OpenFinding, file: FileChange, scopes: Sequence[range]) -> bool:
        place = self._best_line(record, file, (line for scope in scopes for line in scope))
        return place is not None and place.likeness >= _SIMILAR

    def _best_line(self, record: OpenFinding, file: FileChange, numbers: Iterable[int]) -> _Place | None:
        quote = record.finding.quote
        height = 1 if record.finding.removed else quote.count("\n") + 1
        wanted = Tokens(file.path, quote, range(1, quote.count("\n") + 2)).words[:_MOST_TOKENS]
        matcher, best, highest = SequenceMatcher(b=wanted, autojunk=False), None, -1.0
        for number in sorted(numbers, key=lambda number: abs(number - record.finding.line)):
            lines = range(number, min(number + height, len(file.new_lines) + 1))
            words = Tokens(file.path, file.new_text, lines).words[:_MOST_TOKENS]
            bonus = _ADDED_BONUS if file.adds(number) else 0.0
            matcher.set_seq1(words)
            if words and matcher.quick_ratio() + bonus > highest and matcher.ratio() + bonus > highest:
                best, highest = _Place(file, lines, False, matcher.ratio()), matcher.ratio() + bonus
        return best

    def _akin(self, code: TokenRun) -> Iterator[FileChange]:
        """The changed files that its code could have gone to."""
        for file in self._files.values():
            if file.added and (language_of(file.path) == language_of(code.path) or file.old_path == code.path):
                yield file

    def _is_untouched(self, record: OpenFinding) -> bool:
        """A quick look, which spares parsing the file of every open finding at every commit."""
        evidence = (one.paths + [code.path for code in one.witnesses] for one in record.judgements[:1])
        if any(path in self._files or path in self._renamed for paths in evidence for path in paths):
            return False
        text = self._change.snapshot.read(record.finding.path)
        parts = [] if record.finding.removed else PLACEHOLDER.split(record.finding.quote)
        return text is not None and all(part in text for part in parts)

    def _is_block(self, record: OpenFinding) -> bool:
        gate, was = self._policy.config.gate, record.finding
        severity = self._policy.rules.severity(was.rule, was.path, was.severity) or was.severity
        return record.confirmed and gate.model_blocks != "never" and grave_enough(severity, gate)

    def _is_open(self, record: OpenFinding) -> bool:
        return any(record.branches.get(branch) for branch in self.branches)

    def _is_home(self, record: OpenFinding, place: _Place) -> bool:
        """Whether the place is in a function of the name that the finding's had."""
        homes = (definitions(place.file.path, place.file.new_text, code.symbol) for code in record.codes if code.symbol)
        in_own_file = any(place.file.path == self._renamed.get(code.path, code.path) for code in record.codes)
        return any(place.lines[0] in home for found in homes for home in found) or (
            in_own_file and not record.finding.symbol
        )

    def holds(self, record: OpenFinding, file: FileChange) -> bool:
        if record.finding.removed:
            return False
        return bool(file.new_text) and any(locate(code, file.path, file.new_text) for code in record.codes)

    def _edits(self, file: FileChange, scope: range) -> bool:
        return self._meaningful(file).brings(scope[0], scope[-1]) if file.edits else False

    def _meaningful(self, file: FileChange) -> FileChange:
        if file.path not in self._without_layout:
            self._without_layout[file.path] = replace(file, edits=meaningful_edits(file))
        return self._without_layout[file.path]

    def _severity_now(self, finding: Finding) -> Severity | None:
        """None if the model no longer reviews that file, or not under that rule."""
        rules = self._policy.rules
        rule = next((rule for rule in rules.for_file(finding.path) if rule.id == finding.rule), None)
        hidden = finding.path in self._change.kept_local or is_secret_file(finding.path)
        if hidden or self._policy.selection.left_out(finding.path) or not (rule or finding.rule == INSTRUCTION_RULE):
            return None
        return rule.severity if rule and rule.team else rules.severity(finding.rule, finding.path, finding.severity)

    def _file(self, path: str) -> FileChange:
        return self._files.get(path) or self._masked(path, self._change.snapshot.read(path) or "")

    def _masked(self, path: str, text: str) -> FileChange:
        return FileChange(path=path, status="modified", new_text=self._scanner.mask(path, text))


def _old_side(file: FileChange) -> FileChange:
    return FileChange(path=file.old_path or file.path, status="modified", new_text=file.old_text)


def _widened(scope: range) -> range:
    return range(scope.start - 1, scope.stop)
