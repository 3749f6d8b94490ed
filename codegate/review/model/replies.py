"""The forms in which a model answers. Reading is lenient, except where that could turn a failure into a pass."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from codegate.core.finding import SEVERITIES
from codegate.core.text import printable
from codegate.providers.base import JsonSchema
from codegate.providers.schemas import object_schema
from codegate.rules.rule import INSTRUCTION_RULE

_VERDICTS = ("confirmed", "refuted", "unsure")

# The longest sentence and the longest code in a reply. A weak model fills whatever room it is given.
_FULL_LENGTHS, _LEAN_LENGTHS = (500, 1500), (120, 300)
_LONGEST_PICK, _MOST_PICKS = 80, 200
CUT_SHORT_AT = (_FULL_LENGTHS[1], _LEAN_LENGTHS[1])


class Claim(Struct, kw_only=True, omit_defaults=True):
    """A finding as the model words it, before it has a place."""

    file: str | None = ""
    line: int | str | None = None
    quote: str
    problem: str | None = ""
    when: str | None = ""
    severity: str
    rule: str | None = ""
    fix: str | None = ""
    instruction: str | None = ""  # The words of the team's that the code breaks.

    def __post_init__(self) -> None:
        self.severity = _one_of(SEVERITIES, self.severity)

    @property
    def number(self) -> int | None:
        """The first line named, also of "12-14" or "L12"."""
        digits = re.search(r"\d{1,9}", str(self.line))
        return int(digits[0]) if digits else None


class Claims(Struct, forbid_unknown_fields=True):
    """Any other field, such as "error", may be the model's way to say that it did not review the code."""

    findings: list[Claim]
    rulings: Any = None  # On open blocks that went with the request. A faulty one must not spoil the review.

    @property
    def is_all_clear(self) -> bool:
        return not self.findings

    def usable_rulings(self) -> list["Ruling"]:
        usable = []
        for item in self.rulings if isinstance(self.rulings, list) else []:
            with suppress(msgspec.ValidationError):
                usable.append(msgspec.convert(item, Ruling, strict=False))
        return usable


class Ruling(Struct, kw_only=True):
    claim: int | None = None
    reason: str | None = ""
    quote: str | None = ""
    verdict: str
    severity: str | None = None

    def __post_init__(self) -> None:
        self.verdict = _one_of((*_VERDICTS, "dismissed"), self.verdict)
        # A refuted claim has no severity, and models write "none" or "n/a". Without one, the claim's own stands.
        severity = (self.severity or "").strip().lower()
        self.severity = severity if severity in SEVERITIES else None


class Rulings(Struct):
    rulings: list[Ruling] = []
    # Asked about one claim, a model may leave the list out.
    reason: str | None = ""
    quote: str | None = ""
    verdict: str | None = None
    severity: str | None = None

    def __post_init__(self) -> None:
        if self.verdict and not self.rulings:
            self.rulings = [Ruling(reason=self.reason, quote=self.quote, verdict=self.verdict, severity=self.severity)]


class Summary(Struct):
    summary: str


def claims_schema(
    paths: Sequence[str], rule_ids: Sequence[str], most: int, *, fast: bool, numbered: bool = True, cites: bool = False
) -> JsonSchema:
    """A server that enforces this cannot invent a path, or run on for ever. A slow model writes only what is needed."""
    sentence, code = _FULL_LENGTHS if fast else _LEAN_LENGTHS
    place = {}
    if fast or len(paths) > 1:
        place["file"] = _choice(paths)
    if numbered:
        place["line"] = {"type": "integer"}
    cited = {"instruction": _text(sentence)} if cites else {}
    claim = object_schema(
        **place,
        quote=_text(code),
        problem=_text(sentence),
        when=_text(sentence if fast else sentence // 2),
        severity=_choice(SEVERITIES),
        rule=_choice([*rule_ids, INSTRUCTION_RULE] if cites else rule_ids),
        **cited,
        fix=_text(code),
    )
    return object_schema(findings={"type": "array", "items": claim, "maxItems": most})


def remarks_schema(
    paths: Sequence[str], lines: Sequence[str], rule_ids: Sequence[str], most: int, *, numbered: bool
) -> JsonSchema:
    """For a model that failed the trial. It often misquotes, which costs a second request, so it picks a line."""
    quotes = list(dict.fromkeys(printable(line)[:_LONGEST_PICK] for line in lines if re.search(r"\w", line)))
    remark = {"file": _choice(paths)} if len(paths) > 1 else {}
    remark |= {"line": {"type": "integer"}} if numbered else {}
    remark["quote"] = _choice(quotes) if 0 < len(quotes) <= _MOST_PICKS else _text(_LONGEST_PICK)
    remark |= {"problem": _text(_LEAN_LENGTHS[0]), "severity": _choice(SEVERITIES)}
    remark |= {"rule": _choice(rule_ids)} if rule_ids else {}
    return object_schema(findings={"type": "array", "items": object_schema(**remark), "maxItems": most})


def rulings_schema(count: int, *, fast: bool, again: bool = False, dismissals: bool = False) -> JsonSchema:
    """The reason comes before the verdict, since a model writes in the schema's order."""
    sentence, code = _FULL_LENGTHS if fast else _LEAN_LENGTHS
    ruling = object_schema(
        claim={"type": "integer"},
        reason=_text(2 * sentence),
        quote=_text(code),
        verdict=_choice([*_VERDICTS, "dismissed"] if dismissals else _VERDICTS),
        **({} if again else {"severity": _choice(SEVERITIES)}),
    )
    return object_schema(rulings={"type": "array", "items": ruling, "maxItems": count})


def with_rulings(claims: JsonSchema, rulings: JsonSchema) -> JsonSchema:
    return object_schema(**claims["properties"], **rulings["properties"])


def summary_schema() -> JsonSchema:
    return object_schema(summary=_text(1000))


def _one_of(choices: Sequence[str], written: str) -> str:
    word = written.strip().lower()
    if word not in choices:
        raise ValueError(f"{written[:40]!r} is not one of {', '.join(choices)}")
    return word


def _choice(values: Sequence[str]) -> JsonSchema:
    return {"type": "string", "enum": list(values)}


def _text(longest: int) -> JsonSchema:
    return {"type": "string", "maxLength": longest}
