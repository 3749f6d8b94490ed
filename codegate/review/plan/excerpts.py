"""Choosing the code that one request shows: the changed lines, their functions, and the code that they relate to."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec import Struct

from codegate.checks.references import Fact
from codegate.context.related import Piece, RelatedCode
from codegate.context.words import Word, followed, renewed_names
from codegate.core.change import Edit, FileChange, Snapshot
from codegate.core.deadline import Deadline
from codegate.core.finding import Finding
from codegate.core.paths import is_document, is_test
from codegate.core.text import clip, digest, holds, one_line
from codegate.core.tokens import count_tokens
from codegate.review.plan.budget import Budget
from codegate.review.plan.links import Link, find_links
from codegate.review.plan.listing import Listing, as_data
from codegate.review.plan.units import NEARBY_LINES, Unit
from codegate.rules.stack import describe_stack
from codegate.syntax.prose import is_prose
from codegate.syntax.symbols import CALLABLE, enclosing
from codegate.syntax.tokens import meaning

T = TypeVar("T")


class Allowance(Struct, frozen=True):
    """How much is shown beside the changed lines."""

    nearby_lines: int  # Around an edit in a function that is too long to show.
    outside_lines: int  # Around an edit that is in no function, or in a test.
    function_lines: int  # A changed function is shown whole if it is no longer.
    piece_lines: int  # The same for related code. A longer piece is cut down to its signature or call.
    pieces: int  # For one unit.
    least_related_tokens: int
    related_share: float  # Of the tokens of the changed code.
    outline_characters: int
    intent_characters: int
    fact_characters: int


_FULL = Allowance(6, 3, 60, 20, 40, 500, 0.12, 3000, 600, 900)
# Reading is most of a slow model's time.
_LEAN = Allowance(NEARBY_LINES, NEARBY_LINES, 12, 6, 3, 100, 0.1, 300, 120, 160)
_BRIEF = Allowance(1, 1, 0, 0, 0, 0, 0, 0, 0, 0)
_PIECES_FOR_A_TEST, _LINES_OF_A_TEST = 3, 15
_LINES_OF_A_CALLER, _LINES_AROUND_AN_END = 12, 5
_LINES_FOR_A_CLAIM = 150  # A claim's own function, or one that it names, is worth more room than any other.
_LONGEST_HEADING = 200
_LABELS = {
    "import": "",
    "definition": "defines {}",
    "caller": "uses {}",
    "file": "the whole file",
    "stale": "still has {}",
    "mention": "has {}",
    "list": "names the files beside {0}, and nowhere names {0}",
}


class Passage(Struct, frozen=True):
    path: str
    lines: range


class Excerpt(Struct):
    text: str
    listing: Listing
    numbered: bool
    basis: dict[Unit, list[Passage]]  # What was shown for each unit's sake.
    fast: bool
    pieces: Counter[Unit]  # How many were looked for. An answer holds while those stay the same.


class Excerpts:
    """One for each review. Safe to share between threads."""

    def __init__(
        self,
        files: Sequence[FileChange],
        snapshot: Snapshot,
        intent: str,
        whole_files: bool,
        deadline: Deadline,
        facts: Sequence[Fact] = (),
    ) -> None:
        """The files, the snapshot and the intent must be masked already."""
        self._files = {file.path: file for file in files}
        self._snapshot, self._intent, self._whole_files, self._deadline = snapshot, intent, whole_files, deadline
        self._related = RelatedCode(snapshot, () if whole_files else files, deadline)
        self._checked_facts = facts
        self._pieces: dict[tuple[Unit, bool], tuple[list[Piece], Iterator[Piece]]] = {}
        self._meanings: dict[tuple[str, range], str] = {}
        self._lock = threading.Lock()
        self.links: dict[Unit, list[Link]] = {}

    def link(self, units: Sequence[Unit]) -> None:
        self.links = {} if self._whole_files else find_links(units)

    def text(self, path: str) -> str:
        return self._files[path].new_text if path in self._files else self._snapshot.read(path) or ""

    def evidence(self, unit: Unit, fast: bool, pieces: int) -> str:
        """A hash of the tokens that go with a unit: its functions, and its first `pieces` of related code."""
        allowance, path = _FULL if fast else _LEAN, unit.file.path
        passages = []
        for edit in unit.edits:
            functions = _functions_around(unit, edit, allowance.function_lines)
            if not functions and fast:  # Of a long one, the part that is shown.
                near, holders = _nearby(unit.file, edit, allowance.nearby_lines), self.function_at(path, edit.new_end)
                functions = [range(max(near.start, one.lines.start), min(near.stop, one.lines.stop)) for one in holders]
            passages += [(path, lines) for lines in functions]
        related = itertools.islice(self._pieces_of(unit, essential=not fast), pieces)
        passages += [(piece.path, _part_to_show(piece, allowance)) for piece in related]
        for passage in passages:
            if passage not in self._meanings:
                self._meanings[passage] = meaning(passage[0], self.text(passage[0]), passage[1])
        facts = (kind + word for kind, word in self._facts(unit))
        return digest(*sorted({self._meanings[passage] for passage in passages}), *sorted(facts))[:16]

    def is_still_named(self, file: FileChange) -> bool:
        """Whether some line refers to the old path of a file that was only renamed."""
        with self._lock:
            return any(self._related.pieces(file, file.edits))

    def lines_tied_to(self, path: str, lines: range) -> Iterator[tuple[FileChange, Word]]:
        """The change's words that some unchanged lines hold. If those lines are wrong, it may have made them so."""
        text = "\n".join(self.lines(path)[lines.start - 1 : lines.stop - 1])
        for file in self._files.values() if not self._whole_files else ():
            for word in (*followed(file), *renewed_names(file)):
                counts = word.removed or word.is_name or path not in self._files
                if counts and holds(text, word.text):
                    yield file, word

    def stale_lines(self, unit: Unit) -> list[Piece]:
        """Those that were shown for the unit because they still have what it takes away."""
        pieces = itertools.islice(self._pieces_of(unit, essential=True), _FULL.pieces // 2)
        return [piece for piece in pieces if piece.role not in ("import", "definition")]

    def lines(self, path: str) -> list[str]:
        return self._files[path].new_lines if path in self._files else self._related.lines(path)

    def tokens(self, units: Sequence[Unit], budget: Budget) -> int:
        """Of the units with their functions and their files' headers. Related code takes only the room that is left."""
        listing = self._changed_code(units, _allowances(budget)[0], budget.code_tokens)[0]
        return _with_headers(listing)

    def linked_files(self, unit: Unit, budget: Budget) -> set[str]:
        """The changed files that the unit uses, or may break: by the pieces that its request will need anyway."""
        elsewhere = (piece for piece in self._pieces_of(unit, essential=not budget.fast) if piece.role != "import")
        pieces = itertools.islice(elsewhere, _LEAN.pieces)
        sharers = {link.unit.file.path for link in self.links.get(unit, [])}
        return sharers | {piece.path for piece in pieces if piece.path in self._files}

    def build(self, units: Sequence[Unit], budget: Budget, others: Iterable[Unit]) -> Excerpt:
        """`others` are the change's other units, which are only outlined."""
        for allowance in (*_allowances(budget), None):
            listing, basis = self._changed_code(units, allowance, budget.code_tokens)
            if _with_headers(listing) <= budget.code_tokens:
                break
        reviewed = {unit.file.path for unit in units}
        notes = []
        pieces: Counter[Unit] = Counter()
        if allowance and allowance.pieces:
            self._add_links(listing, basis, budget.code_tokens)
            room = budget.code_tokens - _with_headers(listing)
            for note in (
                self._intent_note(allowance),
                self._outline(others, reviewed, allowance),
                self._facts_note(units, allowance),
            ):
                if note and count_tokens(note) < room:
                    notes.append(note)
                    room -= count_tokens(note)
            wanted = max(allowance.least_related_tokens, int(listing.tokens * allowance.related_share))
            pieces = self._add_related(listing, basis, allowance, min(wanted, room * 3 // 4))
        numbered = budget.fast or listing.has_twins()  # Numbers are a seventh of a lean request.
        text = as_data("\n".join([*notes, self._text(listing, reviewed, numbered)]))
        return Excerpt(text, listing, numbered, basis, allowance is _FULL, pieces)

    def for_claims(
        self, claims: Sequence[Finding], shown: Excerpt, tokens: int, *, functions: bool
    ) -> tuple[str, Listing]:
        """The code that claims name and `shown` lacks; with `functions`, also the code that they are in."""
        listing, most_lines = Listing(self.lines), _LINES_FOR_A_CLAIM if shown.fast else _LEAN.function_lines
        for claim in claims:
            around = range(claim.line - _FULL.nearby_lines, claim.end_line + _FULL.nearby_lines + 1)
            whole = [one.lines for one in self.function_at(claim.path, claim.line)]
            own = next((lines for lines in whole if len(lines) <= most_lines), around)
            if not shown.listing.shows(claim.path, own if functions else [claim.line]):
                listing.add(claim.path, own)
            for end in (end for end in claim.other_ends if end.line):  # As it is now: it may have been mended.
                near = range(end.line - _LINES_AROUND_AN_END, end.line + _LINES_AROUND_AN_END + 1)
                if not shown.listing.shows(end.path, near):
                    listing.add(end.path, near)
        tokens += listing.tokens
        named = (self._named_by(f"{claim.title} {claim.detail}", claim.path, claim.line) for claim in claims)
        for piece in _in_turns(list(named)):
            numbers = piece.lines if len(piece.lines) <= _LINES_FOR_A_CLAIM else piece.brief
            if not shown.listing.shows(piece.path, numbers):
                _add_if_it_fits(listing, piece, numbers, tokens)
        return as_data(self._text(listing, set(), shown.numbered)), listing

    def _named_by(self, wording: str, path: str, line: int) -> list[Piece]:
        with self._lock:
            return list(itertools.islice(self._related.named(wording, path, line), _FULL.pieces // 4))

    def function_at(self, path: str, line: int) -> list[Passage]:
        """The innermost function that holds a line, if there is one."""
        text = self.text(path)
        functions = [scope for scope in enclosing(path, text, line) if scope.kind in CALLABLE] if text else []
        return [Passage(path, range(scope.first_line, scope.end_line + 1)) for scope in functions[-1:]]

    def _changed_code(
        self, units: Sequence[Unit], allowance: Allowance | None, tokens: int
    ) -> tuple[Listing, dict[Unit, list[Passage]]]:
        listing = Listing(self.lines)
        basis: dict[Unit, list[Passage]] = {unit: [] for unit in units}
        for unit in units:
            listing.add_changed(unit.file.path, unit.changed)
        if allowance is None:
            return listing, basis
        for unit in units:
            path = unit.file.path
            most_lines = min(allowance.function_lines, _LINES_OF_A_TEST) if is_test(path) else allowance.function_lines
            for edit in unit.edits:
                if is_document(path) or is_prose(unit.file, edit):
                    listing.add(path, _nearby(unit.file, edit, NEARBY_LINES if allowance is _FULL else 0))
                    continue
                functions = _functions_around(unit, edit, min(most_lines, tokens // 30))
                basis[unit] += [Passage(path, lines) for lines in functions if Passage(path, lines) not in basis[unit]]
                for lines in functions:
                    listing.add(path, lines)
                if not functions:
                    inside = not is_test(path) and self.function_at(path, max(edit.new_end, 1))
                    count = allowance.nearby_lines if inside else allowance.outside_lines
                    listing.add(path, _nearby(unit.file, edit, count))
                elif allowance is _FULL:
                    listing.add(path, _nearby(unit.file, edit, NEARBY_LINES))
        return listing, basis

    def _add_links(self, listing: Listing, basis: dict[Unit, list[Passage]], limit: int) -> None:
        for unit in basis:
            for other, line in ((other, line) for other, lines in self.links.get(unit, []) for line in lines):
                passage = Passage(other.file.path, range(line - NEARBY_LINES, line + NEARBY_LINES + 1))
                if other not in basis and _with_headers(listing) + listing.cost(passage.path, passage.lines) <= limit:
                    listing.add(passage.path, passage.lines, "also in this change")
                    basis[unit].append(passage)

    def _add_related(
        self, listing: Listing, basis: dict[Unit, list[Passage]], allowance: Allowance, tokens: int
    ) -> Counter[Unit]:
        """The units take turns, so that each gets its most useful pieces. Returns how many each was offered."""
        limit = listing.tokens + tokens
        offered: Counter[Unit] = Counter()

        def offers(unit: Unit) -> Iterator[tuple[Unit, Piece]]:
            most = min(_PIECES_FOR_A_TEST, allowance.pieces) if is_test(unit.file.path) else allowance.pieces
            for piece in self._pieces_of(unit, essential=allowance is _LEAN):
                offered[unit] += 1
                if most < _FULL.pieces and listing.shows(piece.path, _part_to_show(piece, allowance)):
                    most += 1  # One that is shown anyway must not take another's place.
                yield unit, piece
                if offered[unit] == most:
                    return
            offered[unit] = most  # There was room for any more that may come to exist.

        for unit, piece in _in_turns([offers(unit) for unit in basis]):
            for numbers in (_part_to_show(piece, allowance), piece.brief):
                if _add_if_it_fits(listing, piece, numbers, limit):
                    basis[unit].append(Passage(piece.path, numbers))
                    break
            if listing.tokens > limit - 20 or not self._deadline.remaining():
                break
        return offered

    def _pieces_of(self, unit: Unit, *, essential: bool) -> Iterator[Piece]:
        """Looked up only as far as they are read, and only once."""
        if self._whole_files:  # Code quoted from another file would have an edit there send this file again.
            return
        with self._lock:
            if (unit, essential) not in self._pieces:
                self._pieces[unit, essential] = [], self._related.pieces(unit.file, unit.edits, essential=essential)
        known, rest = self._pieces[unit, essential]
        for index in itertools.count():
            with self._lock:
                if index == len(known):
                    known += itertools.islice(rest, 1)
            if index == len(known):
                return
            yield known[index]

    def _text(self, listing: Listing, reviewed: set[str], numbered: bool) -> str:
        sections = []
        for path in sorted(listing.paths, key=lambda path: (path not in reviewed, path)):
            header = f"## For reference: {path}"
            if path in reviewed:
                header = file_header(self._files[path], describe_stack(path, self._snapshot))
            sections += [
                one_line(header),
                listing.text(path, partial(self._name_place, listing, path), numbers=numbered),
            ]
        return "\n".join(sections)

    def _name_place(self, listing: Listing, path: str, line: int) -> str:
        """The definitions that hold a line and whose first line is not shown; the innermost with its signature."""
        text = self._files[path].new_text if path in self._files else ""
        scopes = enclosing(path, text, line) if text else []
        hidden = [scope for scope in scopes if not listing.shows(path, [scope.line])][-2:]
        names = [scope.name for scope in hidden]
        if hidden and hidden[-1].kind in CALLABLE:
            names[-1] = clip(" ".join(hidden[-1].signature.split()), _LONGEST_HEADING)
        return "in " + " > ".join(names) if names else ""

    def _intent_note(self, allowance: Allowance) -> str:
        if not self._intent:
            return ""
        lines = clip(self._intent, allowance.intent_characters).split("\n")
        return "\n".join(["## What the author says of the change", *(f"> {line}" for line in lines if line.strip())])

    def _facts(self, unit: Unit) -> list[tuple[str, str]]:
        if self._whole_files:
            return []
        added = {row.new for row in unit.changed if row.sign == "+"}
        checked = (fact for fact in self._checked_facts if fact.path == unit.file.path and fact.line in added)
        return [(fact.kind, fact.subject) for fact in checked] + self._related.facts(unit.file, unit.edits)

    def _facts_note(self, units: Sequence[Unit], allowance: Allowance) -> str:
        by_kind: dict[str, dict[str, None]] = {}
        room = allowance.fact_characters
        for kind, subject in _in_turns([self._facts(unit) for unit in units]):
            cost = 0 if subject in by_kind.get(kind, ()) else len(subject) + 2 + len(kind) * (kind not in by_kind)
            if cost <= room:
                by_kind.setdefault(kind, {})[subject] = None
                room -= cost
        lines = [one_line(f"* {kind}: {', '.join(subjects)}") for kind, subjects in sorted(by_kind.items())]
        return "\n".join(["## What a search of the whole project shows", *lines]) if lines else ""

    def _outline(self, others: Iterable[Unit], reviewed: set[str], allowance: Allowance) -> str:
        if self._whole_files:
            return ""
        by_path: dict[str, list[Unit]] = {}
        for unit in others:
            by_path.setdefault(unit.file.path, []).append(unit)
        # A bare move has no unit. A model that does not know of it would report it as forgotten.
        moved = [path for path, file in self._files.items() if file.old_path and path not in reviewed]
        by_path |= {path: [] for path in moved if path not in by_path}
        lines, room = [], allowance.outline_characters
        for index, (path, units) in enumerate(by_path.items()):
            scopes = (unit.scopes(unit.line) for unit in units[:20])
            names = ", ".join(dict.fromkeys(held[-1].qualified for held in scopes if held))
            file = self._files[path]
            status = f"was {file.old_path}" if file.old_path else file.status
            line = one_line(clip(f"* {path} ({status}) {names}".rstrip(), _LONGEST_HEADING))
            room -= len(line)
            if room < 0:
                lines.append(f"* and {len(by_path) - index} more files")
                break
            lines.append(line)
        return "\n".join(["## The rest of the change, which is reviewed apart", *lines]) if lines else ""


def _allowances(budget: Budget) -> list[Allowance]:
    """The most generous first."""
    return [_BRIEF] if budget.brief else [_FULL, _LEAN] if budget.fast else [_LEAN]


def file_header(file: FileChange, stack: str = "") -> str:
    status = {"added": "new file", "deleted": "deleted", "renamed": f"was {file.old_path}"}.get(file.status)
    facts = "; ".join(filter(None, [status, file.note, stack]))
    return one_line(f"## {file.path} ({facts})" if facts else f"## {file.path}")


def _with_headers(listing: Listing) -> int:
    """With an estimate for each file's header and `@@` lines."""
    return listing.tokens * 21 // 20 + sum(count_tokens(path) + 30 for path in listing.paths)


def _functions_around(unit: Unit, edit: Edit, most_lines: int) -> list[range]:
    """The outermost function that is short enough, at each end of an edit."""
    found = []
    for line in sorted({edit.new_start + 1, max(edit.new_end, 1)}):
        for scope in unit.scopes(line):
            if scope.kind in CALLABLE and scope.end_line - scope.first_line < most_lines:
                found.append(range(scope.first_line, scope.end_line + 1))
                break
    return found


def _nearby(file: FileChange, edit: Edit, count: int) -> range:
    start, end = max(0, edit.new_start - count), min(len(file.new_lines), edit.new_end + count)
    while start < edit.new_start and not _says_something(file.new_lines[start]):
        start += 1
    while end > edit.new_end and not _says_something(file.new_lines[end - 1]):
        end -= 1
    return range(start + 1, end + 1)


def _says_something(line: str) -> bool:
    return any(character.isalnum() for character in line)


def _part_to_show(piece: Piece, allowance: Allowance) -> range:
    if piece.role == "caller" and len(piece.lines) > _LINES_OF_A_CALLER and allowance is _FULL:
        return _around_call(piece)
    return piece.brief if len(piece.lines) > allowance.piece_lines else piece.lines


def _around_call(piece: Piece) -> range:
    margin = _LINES_OF_A_CALLER // 3
    return range(max(piece.lines.start, piece.brief.start - margin), min(piece.lines.stop, piece.brief.stop + margin))


def _add_if_it_fits(listing: Listing, piece: Piece, numbers: range, limit: int) -> bool:
    header = 0 if piece.path in listing.paths else count_tokens(piece.path) + 10
    if listing.tokens + header + listing.cost(piece.path, numbers) > limit:
        return False
    listing.add(piece.path, numbers, _LABELS[piece.role].format(piece.name))
    listing.tokens += header
    return True


def _in_turns(offers: Sequence[Iterable[T]]) -> Iterator[T]:
    """The first item of each, then the second of each, and so on."""
    remaining = [iter(offer) for offer in offers]
    while remaining:
        for offer in list(remaining):
            item = next(offer, None)
            if item is None:
                remaining.remove(offer)
            else:
                yield item
