"""Ruling again on open blocks whose code or evidence has changed. Only a refutation that cites a line ends one."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from codegate.core.errors import MalformedReply, ModelError, NoReply, OutOfTime
from codegate.core.finding import Finding
from codegate.core.open_finding import Judgement
from codegate.core.review import ToolUse
from codegate.core.text import clip, digest, one_line
from codegate.review.gate.following import Followed
from codegate.review.gate.identity import lines_of
from codegate.review.model.client import reason_for
from codegate.review.model.hearing import Hearing, hold_hearings, statement
from codegate.review.model.outcomes import Outcome
from codegate.review.model.place import Place
from codegate.review.model.replies import Ruling
from codegate.review.model.reviewer import Reviewer
from codegate.review.plan.excerpts import Excerpt
from codegate.syntax.tokens import definition_at, definitions

_LONGEST_QUOTE = 300
_MOST_CHANGES = 20


def still_due(blocks: Sequence[Followed], reviewer: Reviewer) -> list[Followed]:
    """Takes in the rulings that another process has had meanwhile."""
    for one in blocks:
        if one.due and (stored := reviewer.memo.get(recheck_key(one, reviewer))):
            one.judgement, one.due = msgspec.json.decode(stored, type=Judgement), False
    return [one for one in blocks if one.due]


def hearing_for(blocks: Sequence[Followed], excerpt: Excerpt, reviewer: Reviewer) -> Hearing:
    statements = [statement(_finding(one), reviewer, _note(one)) for one in blocks]
    # These words were stored, perhaps by a release that knew fewer kinds of secret.
    statements = [one._replace(quote=reviewer.mask(one.quote), text=reviewer.mask(one.text)) for one in statements]
    return Hearing([_finding(one) for one in blocks], statements, excerpt, reviewer, again=True)


def recheck(blocks: Sequence[Followed], reviewer: Reviewer) -> Iterator[Outcome]:
    """In a request of their own, for those that no review's request has settled."""

    def rule_on(some: Sequence[Followed]) -> list[Followed]:
        hearing = hearing_for(some, reviewer.excerpt_around([_finding(one) for one in some]), reviewer)
        return take_rulings(some, *hearing.ask(), hearing, reviewer, final=True)

    if not still_due(blocks, reviewer):
        return
    try:
        reviewer.client.check_available()
        with reviewer.runner.turn([recheck_key(one, reviewer) for one in blocks]):
            due = still_due(blocks, reviewer)
            if due and reviewer.right_to_block.granted():
                hold_hearings(due, reviewer, rule_on)
    except (ModelError, OutOfTime) as error:
        for one in blocks:
            one.unanswered = isinstance(error, MalformedReply) and not isinstance(error, NoReply)
        yield Outcome([], unconfirmed_because=reason_for(error))


def take_rulings(
    blocks: Sequence[Followed],
    rulings: dict[int, Ruling],
    tool_uses: list[ToolUse],
    hearing: Hearing,
    reviewer: Reviewer,
    *,
    final: bool,
) -> list[Followed]:
    """Returns those that are settled. Doubt settles one only if it is `final`, and then keeps the block."""
    settled = []
    for index, ruling in rulings.items():
        one, finding = blocks[index], _finding(blocks[index])
        if ruling.claim != index + 1 and ruling.verdict == "refuted":
            continue
        judgement = hearing.judgement(ruling, finding, tool_uses)
        if one.judgement and one.judgement.verdict == "confirmed":
            # Its evidence is as it was, so only an edit elsewhere can have mended it.
            cited = hearing.cited(ruling, finding, bool(tool_uses)) if judgement.verdict == "refuted" else None
            if not (cited and _is_edit_elsewhere(cited, finding, reviewer)):
                judgement = replace(one.judgement, changes=[*judgement.changes, *one.judgement.changes][:_MOST_CHANGES])
        elif judgement.verdict not in ("confirmed", "refuted"):
            if not final:
                continue
            judgement.verdict, judgement.keeps_block = "unsure", one.inherited
        if judgement.verdict == "refuted":  # Its function may be gone, and a later change must know this version.
            judgement.version = one.version
        reviewer.memo.put(recheck_key(one, reviewer), msgspec.json.encode(judgement))
        one.judgement, one.due = judgement, False
        settled.append(one)
    return settled


def _is_edit_elsewhere(cited: Place, finding: Finding, reviewer: Reviewer) -> bool:
    file = reviewer.files.get(cited.path)
    own = definition_at(finding.path, reviewer.excerpts.text(finding.path), lines_of(finding))[1]
    edited = [row for row in cited.rows if row.sign != " " or (file and file.adds(row.new))]
    if cited.path != finding.path or not file:
        return bool(edited)
    # A line that was removed just above or below a function stands beside one of its lines.
    was_own = definitions(file.old_path or file.path, file.old_text, finding.symbol)
    return any(not any(row.old in one for one in was_own) if row.sign == "-" else row.new not in own for row in edited)


def _note(one: Followed) -> str:
    was = one.record.finding
    return (
        ""
        if was.quote == _finding(one).quote
        else f"(It was confirmed when the code read `{one_line(clip(was.quote.strip(), _LONGEST_QUOTE))}`.)"
    )


def recheck_key(one: Followed, reviewer: Reviewer) -> str:
    assert one.evidence
    finding, reader = one.record.finding, reviewer.evidence
    about = (finding.id, finding.title, one.evidence.digest, one.version)
    return digest("recheck 1", reviewer.client.info.identity, *about, reader.change, reviewer.content)


def _finding(one: Followed) -> Finding:
    assert one.finding
    return one.finding
