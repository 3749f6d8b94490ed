"""The record of what was reviewed: what a model said of each unit, and with what evidence before it."""

import os
from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from codegate.core.memo import Memo
from codegate.core.open_finding import TokenRun
from codegate.core.review import ToolUse
from codegate.core.text import digest
from codegate.review.model.place import PlacedClaim
from codegate.review.model.replies import Claim
from codegate.review.plan.excerpts import Excerpt, Excerpts
from codegate.review.plan.units import Unit
from codegate.syntax.tokens import code_at, occurrences

# One unit can be reviewed beside several versions of the code that it uses, such as the staged and the saved one.
_VERSIONS_KEPT = 4


class Answer(Struct, eq=False):
    units: list[Unit]
    placed: list[PlacedClaim] = []
    unplaced: list[tuple[Unit, Claim]] = []
    tool_uses: list[ToolUse] = []
    failures: dict[Unit, str] = {}  # Why a unit's answer is missing, or not complete.
    excused: bool = False  # It may lack a serious claim, and counts only because the model cannot block.
    lean: bool = False
    lessons: list[str] = []  # The dismissals that the model was told of.
    excerpt: Excerpt | None = None  # What was sent. None for an answer from the cache.


class _StoredClaim(Struct):
    claim: Claim
    removed: bool
    code: TokenRun
    offset: int  # From the unit's first changed line.


class _Stored(Struct, omit_defaults=True):
    placed: list[_StoredClaim] = []
    unplaced: list[Claim] = []
    fast: bool = False
    pieces: int = 0  # How many pieces of related code were looked for.
    evidence: str = ""
    contents: list[str] = []  # Whole changes in which the evidence is known to be that, which spares looking again.
    request: str = ""
    linked: list[str] = []  # The other units that it was shown with.
    whole_change: str = ""  # A hash of all the change's units, if they were all asked about at one time.
    tool_uses: list[ToolUse] = []
    excused: bool = False
    lean: bool = False
    lessons: list[str] = []
    split: bool = False


class Answers:
    """An answer holds while the unit, the question and the unit's evidence stay the same."""

    def __init__(
        self,
        memo: Memo,
        question: Callable[[str], str],
        excerpts: Excerpts,
        usable: Callable[[Answer], bool],
        content: str,
    ) -> None:
        """`question` names the model and what it is asked about a path. `content` names the whole change, if it can."""
        self._memo, self.question, self._excerpts = memo, question, excerpts
        self._usable, self._content = usable, content
        self._found: dict[Unit, list[tuple[_Stored, Answer]]] = {}
        self._whole = ""
        self._together = False

    def key(self, unit: Unit) -> str:
        return digest("answer 4", self.question(unit.file.path), unit.name)

    def was_split(self, unit: Unit) -> bool:
        return any(stored.split for stored in self._read(unit))

    def has_answer(self, unit: Unit) -> bool:
        return bool(self._holding(unit))

    def require_company(self, units: Sequence[Unit], *, together: bool) -> None:
        """From now on an answer counts only if its unit was shown with those it is linked to, or with all of them."""
        self._whole, self._together = digest(*sorted(unit.name for unit in units))[:16], together and len(units) > 1
        self._excerpts.link(units)

    def look_again(self, units: Iterable[Unit]) -> None:
        """Another process may have answered them."""
        for unit in units:
            self._found.pop(unit, None)

    def recall(self, units: list[Unit]) -> Answer:
        """One answer for units that `has_answer` has accepted."""
        joined = Answer(units)
        for _, answer in (self._holding(unit)[0] for unit in units):
            joined.placed += answer.placed
            joined.unplaced += answer.unplaced
            joined.tool_uses += [use for use in answer.tool_uses if use not in joined.tool_uses]
        return joined

    def remember(self, answer: Answer, excerpt: Excerpt, *, with_all: bool) -> None:
        request = os.urandom(4).hex()
        for unit in answer.units:
            if unit in answer.failures:
                continue
            stored = _Stored(
                placed=[self._stored_claim(placed) for placed in answer.placed if placed.unit is unit],
                unplaced=[claim for owner, claim in answer.unplaced if owner is unit],
                fast=excerpt.fast,
                pieces=excerpt.pieces[unit],
                evidence=self._excerpts.evidence(unit, excerpt.fast, excerpt.pieces[unit]),
                contents=[self._content],
                request=request,
                linked=[_short(link.unit) for link in self._excerpts.links.get(unit, [])],
                whole_change=self._whole if with_all or self._together else "",
                tool_uses=answer.tool_uses,
                excused=answer.excused,
                lean=answer.lean,
                lessons=answer.lessons,
            )
            self._write(unit, [stored, *self._read(unit)])

    def remember_split(self, unit: Unit) -> None:
        self._write(unit, [_Stored(split=True)])

    def _holding(self, unit: Unit) -> list[tuple[_Stored, Answer]]:
        return [found for found in self._with_same_evidence(unit) if self._had_company(unit, found[0])]

    def _had_company(self, unit: Unit, stored: _Stored) -> bool:
        if self._together:
            return stored.whole_change == self._whole
        for other, _ in self._excerpts.links.get(unit, []):
            # If neither was shown the other, it is enough to ask about one of them again.
            if _short(other) not in stored.linked and other.name < unit.name:
                theirs = [one for one, _ in self._found.get(other, [])]
                if theirs and not any(one.request == stored.request or _short(unit) in one.linked for one in theirs):
                    return False
        return True

    def _with_same_evidence(self, unit: Unit) -> list[tuple[_Stored, Answer]]:
        if unit not in self._found:
            answers = ((stored, self._answer(unit, stored)) for stored in self._read(unit) if not stored.split)
            self._found[unit] = found = [(stored, answer) for stored, answer in answers if answer]
            if self._content and (checked := {one.request for one, _ in found if self._content not in one.contents}):
                versions = self._read(unit)  # Again, since another process may have added one meanwhile.
                for stored in (stored for stored in versions if stored.request in checked):
                    stored.contents = [self._content, *stored.contents][:_VERSIONS_KEPT]
                self._write(unit, versions)
        return self._found[unit]

    def _answer(self, unit: Unit, stored: _Stored) -> Answer | None:
        seen_here = self._content and self._content in stored.contents
        if not seen_here and self._excerpts.evidence(unit, stored.fast, stored.pieces) != stored.evidence:
            return None
        placed = [self._placed_again(claim, unit) for claim in stored.placed]
        unplaced = [(unit, claim) for claim in stored.unplaced]
        answer = Answer([unit], list(filter(None, placed)), unplaced, stored.tool_uses)
        answer.excused, answer.lean, answer.lessons = stored.excused, stored.lean, stored.lessons
        return answer if None not in placed and self._usable(answer) else None

    def _stored_claim(self, placed: PlacedClaim) -> _StoredClaim:
        text, origin = self._side(placed.unit, placed.path, placed.removed)
        code = code_at(placed.path, text, placed.lines)
        return _StoredClaim(placed.claim, placed.removed, replace(code, symbol=""), placed.lines.start - origin)

    def _placed_again(self, stored: _StoredClaim, unit: Unit) -> PlacedClaim | None:
        path = stored.code.path
        text, origin = self._side(unit, path, stored.removed)
        places = occurrences(stored.code, path, text)
        if stored.removed:
            places = [lines for lines in places if unit.file.removes(lines.start)]
        lines = min(places, key=lambda lines: abs(lines.start - origin - stored.offset), default=None)
        return PlacedClaim(stored.claim, unit, path, lines, stored.removed) if lines else None

    def _side(self, unit: Unit, path: str, removed: bool) -> tuple[str, int]:
        """The text that a claim is in, and the number there of the unit's first changed line."""
        if path != unit.file.path:
            return self._excerpts.text(path), 0
        first = unit.changed[0]
        return (unit.file.old_text, first.old) if removed else (unit.file.new_text, first.new)

    def _read(self, unit: Unit) -> list[_Stored]:
        return msgspec.json.decode(self._memo.get(self.key(unit)) or b"[]", type=list[_Stored])

    def _write(self, unit: Unit, versions: list[_Stored]) -> None:
        self._memo.put(self.key(unit), msgspec.json.encode(versions[:_VERSIONS_KEPT]))


def _short(unit: Unit) -> str:
    return unit.name[:12]
