"""The file in which a team records the findings that it has decided to live with."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from codegate.config.document import load_document
from codegate.config.names import DISMISSALS_FILE
from codegate.core.errors import ConfigError
from codegate.core.finding import Finding
from codegate.core.open_finding import OpenFinding, TokenRun
from codegate.review.gate.identity import anchor

_START = "# Findings that this team has dismissed. Delete an entry to see its finding again.\nversion: 1\ndismissed:\n"
_LONGEST_CODE = 200
_PLACE = re.compile(r"(code|comment)/(\d+)/(\d+)/(\w*)/(\d+)/(\d+)(/\w*){4}")


class Dismissal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    reason: str = ""
    rule: str = ""
    path: str = ""
    code: str = ""  # The first line, for people.
    problem: str = ""  # A model's wording.
    lines: str = ""  # Only in an entry with no `place`: see older_dismissals.py.
    symbol: str = ""
    removed: bool = False
    also: tuple[str, ...] = ()  # The rules of the findings that were merged with it.
    besides: tuple[str, ...] = ()  # Other problems on the same code, which are not dismissed.
    place: str = ""  # Hashes of its tokens, of its function and of a secret's value.

    def __post_init__(self) -> None:
        if self.place and not _PLACE.fullmatch(self.place):
            raise ValueError("`place` is not as `codegate dismiss` wrote it; delete the entry and dismiss it again")

    @property
    def tokens(self) -> TokenRun:
        kind, first, length, hashed, twin, twins, follows, under, *_ = self.place.split("/")
        numbers = int(first), int(length)
        return TokenRun(
            self.path, self.symbol, *numbers, hashed, int(twin), int(twins), follows, kind == "comment", under
        )

    @property
    def version(self) -> str:
        return self.place.split("/")[-2]

    @property
    def value_hash(self) -> str:
        return self.place.split("/")[-1]


class Dismissals(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    dismissed: list[Dismissal] = []


def parse_dismissals(text: str | None) -> list[Dismissal]:
    return load_document(_readable(text), DISMISSALS_FILE, Dismissals).dismissed if text else []


def dismissal_of(record: OpenFinding, reason: str, others: Iterable[OpenFinding] = ()) -> Dismissal:
    """`others` are findings that may be on the same code."""
    finding, code = record.finding, record.codes[0]
    problem = finding.title if finding.source == "model" else ""
    entry = Dismissal(finding.id, reason, finding.rule, code.path, first_line(finding), problem)
    if not record.version:  # It was stored by a release that kept no tokens, and has not been seen since.
        return entry
    place = (code.first, code.length, code.digest, code.twin, code.twins, code.follows, code.under, record.version)
    rivals = (other.finding for other in others if problem and other.finding.source == "model")
    return msgspec.structs.replace(
        entry,
        symbol=code.symbol,
        removed=finding.removed,
        also=tuple(finding.also_found_by),
        besides=tuple(sorted({one.title for one in rivals if _share_a_line(one, finding)} - {problem})),
        place="/".join(map(str, ("comment" if code.in_comment else "code", *place, finding.value_hash))),
    )


def with_dismissal(text: str | None, entry: Dismissal) -> str:
    """The file with one more entry, and with the team's comments still in it."""
    import yaml

    wanted = [*parse_dismissals(text), entry]
    block = yaml.safe_dump([_plain(entry)], sort_keys=False, allow_unicode=True, width=1000)
    before = text.rstrip("\n") + "\n" if text and text.strip() else _START
    for indent in ("", "  ", "    "):  # However the list has been indented since.
        appended = before + "".join(f"{indent}{line}\n" for line in block.rstrip("\n").split("\n"))
        try:
            if parse_dismissals(appended) == wanted:
                return appended
        except ConfigError:
            continue
    comments = "".join(f"{line}\n" for line in before.split("\n") if line.lstrip().startswith("#"))
    return comments + yaml.safe_dump(_plain(Dismissals(1, wanted)), sort_keys=False, allow_unicode=True)


def first_line(finding: Finding) -> str:
    # A secret's line is left out, since what surrounds a mask can look like a credential itself.
    return "" if finding.source == "secret" else _readable(anchor(finding.quote.partition("\n")[0]))[:_LONGEST_CODE]


def _share_a_line(one: Finding, other: Finding) -> bool:
    shared = set(map(anchor, one.quote.split("\n"))) & set(map(anchor, other.quote.split("\n")))
    return (one.path, one.symbol) == (other.path, other.symbol) and any(shared)


def _plain(value: Struct) -> object:
    return msgspec.json.decode(msgspec.json.encode(value))  # YAML has lists, and no tuples.


def _readable(text: str) -> str:
    """The reader refuses the character that stands for bytes which are not UTF-8, and quoted code may hold it."""
    return text.replace("\ufffd", "?")
