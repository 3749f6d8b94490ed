"""Units of one change that share a rare name or string. No definition joins them, but they may have to agree."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from codegate.review.plan.units import Unit
from codegate.syntax.languages import language_of

# A string that is one word, a name of several words, or a field.
_TELLING = re.compile(
    r"""["']([\w./:-]{4,60})["']|\b(?=\w{0,60}(?:[a-zA-Z0-9]_[a-zA-Z0-9]|[a-z][A-Z]))(\w+)|\.([a-z]{5,60})\b(?!\()"""
)
_MOST_SHARERS = 4  # A word in more units is the project's vocabulary.
_MOST_LINKS = 3  # For one unit,
_MOST_LINES = 4  # and of each that it is linked to.
_LONGEST_LINE = 300


class Link(NamedTuple):
    unit: Unit
    lines: list[int]  # Its added lines that have a shared word.


def find_links(units: Sequence[Unit]) -> dict[Unit, list[Link]]:
    """Each link goes both ways. The rarest words are served first."""
    sharers: dict[str, dict[Unit, int]] = {}
    for unit in units:
        for row in unit.changed if language_of(unit.file.path) != "text" else ():
            for found in _TELLING.findall(row.text[:_LONGEST_LINE]) if row.sign == "+" else ():
                sharers.setdefault("".join(found), {}).setdefault(unit, row.new)
    links: dict[Unit, list[Link]] = {}
    shared = [lines for _, lines in sorted(sharers.items()) if 1 < len(lines) <= _MOST_SHARERS]
    for lines in sorted(shared, key=len):
        for one, other in combinations(lines, 2):
            ones, others = links.setdefault(one, []), links.setdefault(other, [])
            if max(len(ones), len(others)) < _MOST_LINKS and all(link.unit is not other for link in ones):
                ones.append(Link(other, []))
                others.append(Link(one, []))
            for link in (*ones, *others):
                if link.unit in (one, other) and lines[link.unit] not in link.lines and len(link.lines) < _MOST_LINES:
                    link.lines.append(lines[link.unit])
    return links
