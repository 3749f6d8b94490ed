"""Deciding what to ask: the units that have no answer yet, riskiest first, in as few requests as the budget allows."""

import logging
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from codegate.config.schema import Limits
from codegate.core.change import FileChange
from codegate.core.deadline import Deadline
from codegate.core.paths import is_test_or_example
from codegate.core.phrase import Phrase
from codegate.core.review import OUT_OF_TIME, FileResult
from codegate.review.plan.budget import Budget
from codegate.review.plan.excerpts import Excerpts
from codegate.review.plan.prompt import judged_rules
from codegate.review.plan.units import Unit, cut
from codegate.review.policy import Policy
from codegate.review.select import skipped, unreviewed
from codegate.syntax.languages import is_program, language_of
from codegate.syntax.symbols import CALLABLE

# How long the cache is still searched once nothing more can be asked, so that a known block is not lost.
_GRACE_SECONDS = 1.0
_HEADER_TOKENS = 100
_LONG_LINE = 200  # Characters. A longer line counts as several, or a limit on lines would not bound the cost.
_MOST_FILES = 25  # In one request, whatever the context: a reply has only so much room for thinking and findings.
_RISKY_WORDS = re.compile(r"auth|passw|token|secret|crypt|permi|sql|exec|eval|shell|lock|thread|delete|pay|request")

log = logging.getLogger(__name__)


class Memory(Protocol):
    def has_answer(self, unit: Unit) -> bool: ...

    def require_company(self, units: Sequence[Unit], *, together: bool) -> None: ...

    def was_split(self, unit: Unit) -> bool:
        """Whether the unit proved too much for the model, so that its halves have the answers."""


class Plan(Struct):
    units: list[Unit] = []  # All of the change's.
    known: list[Unit] = []  # Those that the cache answers.
    parts: list[list[Unit]] = []  # The rest, one list for each request.
    settled: dict[str, FileResult] = {}  # Files with nothing to review, and files that cannot be finished.


def plan(
    files: Iterable[FileChange],
    policy: Policy,
    budget: Budget,
    room: int,
    excerpts: Excerpts,
    memory: Memory,
    deadline: Deadline,
    together: bool,
) -> Plan:
    """`room` is the most code that the model's context takes, however long it then needs.

    With `together`, answers count only if they were given with all of this change in view.
    """
    planned, quota = Plan(), _Quota(policy.config.limits, room)
    to_ask: set[Unit] = set()
    grace = None
    for file in riskiest_first(files):
        if grace is None and (quota.spent or not deadline.remaining()):
            grace = Deadline(_GRACE_SECONDS)
        if deadline.cancelled or (grace and not grace.remaining()):
            planned.settled[file.path] = unreviewed(file, quota.spent or OUT_OF_TIME)
            continue
        if not judged_rules(policy.rules, [file.path]):
            planned.settled[file.path] = skipped(file, Phrase("no rule for a model applies to it"))
            continue
        units = cut(file)
        if not units and file.old_path and excerpts.is_still_named(file):
            units = cut(file, still_named=True)
        units = list(_small_enough(units, room, memory))
        if not units:
            planned.settled[file.path] = skipped(file, _why_nothing_to_send(file))
        planned.units += units
        to_ask |= _within_quota([unit for unit in units if not memory.has_answer(unit)], quota, planned)
    answered = [unit for unit in planned.units if memory.has_answer(unit)]
    memory.require_company(planned.units, together=together)
    planned.known = [unit for unit in answered if memory.has_answer(unit)]
    to_ask |= _within_quota([unit for unit in answered if not memory.has_answer(unit)], quota, planned)
    planned.parts = pack([unit for unit in planned.units if unit in to_ask], budget, excerpts, deadline)
    log.info("plan: %d units cached, %d to ask about in %d parts", len(planned.known), len(to_ask), len(planned.parts))
    return planned


def _within_quota(units: list[Unit], quota: "_Quota", planned: Plan) -> set[Unit]:
    allowed = set()
    for unit in units:
        if refusal := quota.take(unit):
            planned.settled[unit.file.path] = unreviewed(unit.file, refusal)
        else:
            allowed.add(unit)
    return allowed


class _Quota:
    """Only what is not in the cache counts towards a limit, so that the next run goes on from here."""

    def __init__(self, limits: Limits, room: int) -> None:
        self._limits, self._room = limits, room
        self._paths: set[str] = set()
        self._lines = 0
        self.spent: str | None = None

    def take(self, unit: Unit) -> str | None:
        """Why the unit cannot be asked about, if it cannot."""
        most_files, most_lines = self._limits.max_files, self._limits.max_diff_lines
        if unit.tokens + _HEADER_TOKENS > self._room:
            if self._limits.max_tokens:
                return Phrase("a changed line does not fit the model's context or `limits.maxTokens`; raise them")
            return Phrase("a changed line does not fit the model's context; raise `contextLimit`, or exclude the file")
        lines = sum(1 + len(row.text) // _LONG_LINE for row in unit.changed)
        if most_lines and lines > most_lines:
            return Phrase("one hunk alone is over `limits.maxDiffLines`; raise it")
        if most_files and unit.file.path not in self._paths and len(self._paths) >= most_files:
            self.spent = Phrase("over `limits.maxFiles`; run again to continue, or raise it")
        elif most_lines and self._lines + lines > most_lines:
            self.spent = Phrase("over `limits.maxDiffLines`; run again to continue, or raise it")
        if not self.spent:
            self._paths.add(unit.file.path)
            self._lines += lines
        return self.spent


def pack(units: list[Unit], budget: Budget, excerpts: Excerpts, deadline: Deadline) -> list[list[Unit]]:
    """One part if everything fits. Otherwise related files stay together, then files, then functions."""
    by_file = _grouped(units, lambda unit: unit.file.path)
    sizes = {group[0].file.path: excerpts.tokens(group, budget) for group in by_file}
    if sum(sizes.values()) <= budget.code_tokens and len(by_file) <= _MOST_FILES:
        return [units] if units else []
    most = budget.code_tokens * 4 // 5  # The rest is for related code and the outline.
    parts: list[list[Unit]] = []
    room = files = 0
    for family in _related_files(by_file, budget, excerpts, deadline):
        file_sizes = [sizes[group[0].file.path] for group in family]
        if sum(file_sizes) > room or files + len(family) > _MOST_FILES:
            room = 0  # A family that fits a part of its own is not cut, and a larger one is cut least.
        for group, file_size in zip(family, file_sizes, strict=True):
            files += 1
            for block, size in _file_blocks(group, file_size, most, budget, excerpts):
                if size > room or files > _MOST_FILES:
                    parts.append([])
                    room, files = most, 1
                parts[-1] += block
                room -= size
    return parts


def riskiest_first(files: Iterable[FileChange]) -> list[FileChange]:
    """Files of one kind in one folder stay together, and the riskiest of them sets the folder's turn."""
    folders: dict[tuple[int, str], list[FileChange]] = {}
    risks = {}
    for file in files:
        folders.setdefault((_patience(file), file.path.rpartition("/")[0]), []).append(file)
        start = [line for edit in file.edits[:20] for line in file.new_lines[edit.new_start : edit.new_end][:50]]
        risks[file.path] = len(set(_RISKY_WORDS.findall("\n".join([file.path, *start]).lower())))
    ordered = []
    for folder in sorted(folders, key=lambda key: (key[0], -max(risks[file.path] for file in folders[key]))):
        ordered += sorted(folders[folder], key=lambda file: -risks[file.path])
    return ordered


def _patience(file: FileChange) -> int:
    """How well a file can wait: programs go first, then data, tests, prose and deleted files."""
    if file.status == "deleted":
        return 4
    if language_of(file.path) == "text":
        return 3
    if is_test_or_example(file.path):
        return 2
    return 0 if is_program(file.path) else 1


def _small_enough(units: list[Unit], room: int, memory: Memory) -> Iterator[Unit]:
    for unit in units:
        too_large = unit.tokens + _HEADER_TOKENS > room
        halves = unit.halves() if too_large or memory.was_split(unit) else []
        if halves:
            yield from _small_enough(halves, room, memory)
        else:
            yield unit


def _why_nothing_to_send(file: FileChange) -> str:
    if file.edits:
        return Phrase("only the formatting changed")
    if file.status == "renamed":
        return Phrase("only renamed")
    return file.note or Phrase("no line changed")


def _related_files(
    by_file: list[list[Unit]], budget: Budget, excerpts: Excerpts, deadline: Deadline
) -> list[list[list[Unit]]]:
    """The files' units in families of files that use each other, each family where its riskiest file was."""
    family_of = {group[0].file.path: index for index, group in enumerate(by_file)}
    for group in by_file:
        path = group[0].file.path
        linked = {other for unit in group[:5] if deadline.remaining() for other in excerpts.linked_files(unit, budget)}
        joined = {family_of[other] for other in (path, *linked) if other in family_of}
        if len(joined) > 1:
            family_of.update({other: min(joined) for other, family in family_of.items() if family in joined})
    families: dict[int, list[list[Unit]]] = {}
    for group in by_file:
        families.setdefault(family_of[group[0].file.path], []).append(group)
    return list(families.values())


def _file_blocks(
    units: list[Unit], size: int, most: int, budget: Budget, excerpts: Excerpts
) -> Iterator[tuple[list[Unit], int]]:
    if size <= most:
        yield units, size
        return
    for function in _grouped(units, _function_of):
        size = excerpts.tokens(function, budget)
        if size <= most:
            yield function, size
        else:
            yield from (([unit], excerpts.tokens([unit], budget)) for unit in function)


def _function_of(unit: Unit) -> Hashable:
    return next((scope for scope in unit.scopes(unit.line) if scope.kind in CALLABLE), unit)


def _grouped(units: Sequence[Unit], key: Callable[[Unit], Hashable]) -> list[list[Unit]]:
    groups: dict[Hashable, list[Unit]] = {}
    for unit in units:
        groups.setdefault(key(unit), []).append(unit)
    return list(groups.values())
