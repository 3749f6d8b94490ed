"""Keeping what a tool returns small, and its errors useful."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from codegate.core.text import clip

MAX_RESULT_CHARACTERS = 3000
MAX_LINE_CHARACTERS = 240
MAX_LINES = 100
_ROOM_FOR_NOTES = 400


def clip_line(line: str, around: int = 0) -> str:
    """A long line, cut down to the part near a column."""
    start = max(0, min(around - MAX_LINE_CHARACTERS // 3, len(line) - MAX_LINE_CHARACTERS))
    shown = clip(line[start:], MAX_LINE_CHARACTERS)
    return f"…{shown}" if start else shown


def page(lines: Sequence[str], first: int = 1, count: int = MAX_LINES) -> str:
    """Lines from the `first`, counted from 1, for as long as they fit; then how to get the next ones."""
    if first > len(lines):
        return f"There are only {len(lines)} lines."
    taken = _fitting(lines[first - 1 : first - 1 + min(count, MAX_LINES)])
    after = first + len(taken)
    more = [f"[{len(lines) - after + 1} more lines: continue with start_line={after}]"] if after <= len(lines) else []
    return "\n".join(taken + more)


def listing(lines: Sequence[str], advice: str, *, incomplete: bool = False) -> str:
    taken = _fitting(lines[:MAX_LINES])
    if incomplete or len(taken) < len(lines):
        taken.append(f"[There are more: {advice}]")
    return "\n".join(taken)


def _fitting(lines: Iterable[str]) -> list[str]:
    taken: list[str] = []
    left = MAX_RESULT_CHARACTERS - _ROOM_FOR_NOTES
    for line in lines:
        left -= len(line) + 1
        if left < 0 and taken:
            break
        taken.append(line)
    return taken


def suggestion(wrong: str, known: Iterable[str]) -> str:
    return did_you_mean(get_close_matches(wrong[:200], sorted(set(known)), n=3))


def did_you_mean(near: Sequence[str]) -> str:
    return f" Did you mean: {', '.join(near)}?" if near else ""
