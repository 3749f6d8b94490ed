"""The code elsewhere that helps to judge some edits."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Literal, NamedTuple

from codegate.context.by_name import MAX_CANDIDATE_LINES, definitions_named
from codegate.context.callers import Use, uses, written_name
from codegate.context.mentions import Mentions
from codegate.context.project import Project
from codegate.context.resolver import Definition, DefinitionKey, Resolver
from codegate.core.change import Edit, FileChange, Match, Snapshot
from codegate.core.deadline import Deadline
from codegate.core.paths import is_test
from codegate.core.text import posix_literal, split_lines
from codegate.syntax.expressions import Step
from codegate.syntax.import_statements import EVERYTHING, Import
from codegate.syntax.inclusions import inclusions
from codegate.syntax.prose import is_prose
from codegate.syntax.source import SourceFile
from codegate.syntax.symbols import CALLABLE, VALUES, Symbol, has_symbols
from codegate.syntax.uses import Reference

MAX_CALLERS = 3
MAX_BROKEN_USES = 6
SMALL_CLASS_LINES = 30
_MAX_OVERLOADS = 3
_SHORT_FILE_LINES = 100
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{3,200}+")
_MOST_STALE_LINES, _MOST_MENTIONS = 10, 4  # For one group of edits.
_MAX_NAMES = 8  # Whose uses are looked for, for one group of edits or one claim.
_MAX_REFERENCES = 150
_MAX_READ_LINES = 600
_BRIEF_VALUE_LINES = 5
_MOST_WORK = 10_000_000  # Each edit searches its file, which thousands of edits in a huge file cannot afford.
_IDENTIFIER = re.compile(r"(`?)([$@]?[A-Za-z_]\w*(?:(?:\.|::|->|#)\$?[A-Za-z_]\w*)*)(\(?)")


class Piece(NamedTuple):
    """Whole lines of one file, on the new side, that help to judge an edit. Lines count from 1."""

    path: str
    lines: range  # The whole import statement, definition (with decorators and the comment above) or calling function.
    brief: range  # What to show if the whole is too long: the signature; for a caller, the statement with the call.
    # The last three have a word that the edit removes, have one that it adds, or list a new file's neighbours.
    role: Literal["import", "definition", "caller", "file", "stale", "mention", "list"]
    name: str  # The qualified name of what is defined, imported or called.


class RelatedCode:
    """One for each review: it keeps what it has read. Safe to share between threads."""

    def __init__(
        self, snapshot: Snapshot, changed: Sequence[FileChange] = (), deadline: Deadline | None = None
    ) -> None:
        self._project = Project(snapshot, deadline)
        self._changed = [file for file in changed if not _is_too_much(file)]
        self._mentions = Mentions(self._project, self._changed)
        self._project.expect_words(self.words_to_find)
        self._lock = threading.Lock()

    def pieces(self, file: FileChange, edits: Sequence[Edit], *, essential: bool = False) -> Iterator[Piece]:
        """For some neighbouring edits of one file, most useful first. Nothing is read until it is asked for.

        The `essential` ones are cheaper to find: the uses that the edits may break, and what the added lines use.
        """
        if _is_too_much(file):
            return iter(())
        stale, others = (self._with_words(file, edits, removed=removed) for removed in (True, False))
        if not has_symbols(file.path) or not file.edits:
            return self._served(chain(stale, others))
        return self._served(_Edits(self._project, file, edits).pieces(essential, stale, others))

    def words_to_find(self) -> Iterator[str]:
        """All that the related code of the changed files is likely to need, so that one search finds it."""
        yield from self._mentions.words_to_find()
        for file in (file for file in self._changed if has_symbols(file.path) and file.new_text):
            yield from filter(str.isidentifier, _changed_functions(SourceFile(file.path, file.new_text), file.edits))

    def facts(self, file: FileChange, edits: Sequence[Edit]) -> list[tuple[str, str]]:
        """Which of the edits' words occur nowhere else."""
        with self._lock:
            return [] if _is_too_much(file) else list(self._mentions.facts(file, edits))

    def _with_words(self, file: FileChange, edits: Sequence[Edit], *, removed: bool) -> Iterator[Piece]:
        for word, path, line in self._mentions.lists_without(file, edits) if removed else ():
            yield Piece(path, self._around(path, line, 2), range(line, line + 1), "list", word.text)
        most = _MOST_STALE_LINES if removed else _MOST_MENTIONS
        for word, path, line in islice(self._mentions.of(file, edits, removed=removed), most):
            around = self._around(path, line, 1 if removed else 0)
            yield Piece(path, around, range(line, line + 1), "stale" if removed else "mention", word.text)

    def _around(self, path: str, line: int, margin: int) -> range:
        last = len(split_lines(self._project.read(path) or ""))
        return range(max(1, line - margin), max(line, min(line + margin, last)) + 1)

    def named(self, text: str, path: str, line: int) -> Iterator[Piece]:
        """The definitions of the identifiers in a claim about `path:line`, and then a few of their callers."""
        return self._served(_Claim(self._project, text, path, line).pieces())

    def lines(self, path: str) -> list[str]:
        with self._lock:
            source = self._project.source(path)
            return source.lines if source else split_lines(self._project.read(path) or "")

    def _served(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        seen = set()
        with self._lock:
            self._project.forget_old_trees()
        while True:
            with self._lock:
                piece = next(pieces, None)
            if piece is None:
                return
            if (piece.path, piece.lines) not in seen:
                seen.add((piece.path, piece.lines))
                yield piece


def _changed_functions(source: SourceFile, edits: Sequence[Edit]) -> list[str]:
    spans = [range(edit.new_start + 1, max(edit.new_end, edit.new_start + 1) + 1) for edit in edits]
    functions = (Definition(source, one) for one in _touched(source, spans) if one.kind in CALLABLE)
    return list(dict.fromkeys(map(written_name, functions)))[: 4 * _MAX_NAMES]


class _Edits:
    def __init__(self, project: Project, file: FileChange, edits: Sequence[Edit]) -> None:
        self._project, self._file, self._all_edits = project, file, edits
        self._resolver = Resolver(project)

    def pieces(self, essential: bool, stale: Iterator[Piece], mentions: Iterator[Piece]) -> Iterator[Piece]:
        if not self._edits:
            yield from stale if self._file.old_path else ()
            return
        added = _references(self._new, self._added_lines)
        stages = chain(self._broken_uses(), stale, self._definitions(added), mentions)
        if essential:
            self._project.expect(self._unbound_names(added))
        else:
            stages = chain(self._imports(added), stages, self._callers())
        yield from (piece for piece in stages if not self._is_the_edit(piece))

    @cached_property
    def _edits(self) -> list[Edit]:
        return [edit for edit in self._all_edits if not is_prose(self._file, edit)]

    @cached_property
    def _new(self) -> SourceFile:
        if self._file.status == "deleted":
            return SourceFile(self._file.path, "")
        return self._project.with_text(self._file.path, self._file.new_text)

    @cached_property
    def _old(self) -> SourceFile:
        return self._project.former(self._file.path, self._file.old_text)

    @cached_property
    def _added_lines(self) -> list[range]:
        return [range(edit.new_start + 1, edit.new_end + 1) for edit in self._edits]

    @cached_property
    def _removed_lines(self) -> list[range]:
        return [range(edit.old_start + 1, edit.old_end + 1) for edit in self._edits]

    @cached_property
    def _changed(self) -> list[Symbol]:
        """The innermost definitions, on the new side, that the edits are in."""
        found = _touched(self._new, self._added_lines)
        for edit in self._edits:
            if edit.new_start == edit.new_end:  # Removed lines were inside what holds the lines on both sides.
                found += [one for one in self._new.holding(edit.new_start) if one.end_line > edit.new_start][-1:]
        for old in _touched(self._old, self._removed_lines):
            if all(one.qualified != old.qualified for one in found):
                found += _counterparts(self._new, old)
        return list(dict.fromkeys(found))

    @cached_property
    def _functions(self) -> list[Symbol]:
        return [symbol for symbol in self._changed if symbol.kind in CALLABLE]

    @cached_property
    def _function_lines(self) -> list[range]:
        """Of the changed functions that also have unchanged lines."""
        spans = [_near(one.lines, self._edits[0].new_start) for one in self._functions]
        return [span for span in spans if span and not self._is_added(span)]

    def _unbound_names(self, references: list[Reference]) -> Iterator[str]:
        """Those that a search may be needed for."""
        queries = self._new.queries
        for one in _distinct(self._new, references):
            is_bare = len(one.chain) == 1
            if is_bare and self._resolver.variables(self._new, one.chain[0], one.offset):
                continue
            if (is_bare or queries.open_types) and one.name not in queries.built_in:
                yield one.name

    def _is_added(self, lines: range) -> bool:
        return any(lines[0] in added and lines[-1] in added for added in self._added_lines)

    def _is_the_edit(self, piece: Piece) -> bool:
        if piece.path != self._file.path:
            return False
        inside = (piece.brief[0] in one.lines and piece.brief[-1] in one.lines for one in self._functions)
        return self._is_added(piece.brief if piece.role == "caller" else piece.lines) or any(inside)

    def _imports(self, added: list[Reference]) -> Iterator[Piece]:
        source = self._new
        if source.top_level(EVERYTHING):
            others = _references(source, self._function_lines)
        else:  # Looking for each imported name is quicker than reading every line.
            mentions = (source.mentions(one.name, span) for one in source.imports for span in self._function_lines)
            others = [use for found in mentions for use in islice((one for one in found if len(one.chain) == 1), 1)]
        self._project.expect(self._unbound_names(added + others))
        found: set[Import] = set()
        heads = [one for one in added + others if len(one.chain) == 1 or source.queries.modules == "php"]
        for reference in _distinct(source, heads):
            found.update(self._resolver.imports_of(source, reference.chain[0], reference.offset))
        # Neither says which names it brings, so any of them may be what the code uses.
        if source.queries.modules == "global":
            found.update(Import(EVERYTHING, one.target, "", one.lines) for one in inclusions(source))
        found.update(one for one in source.imports if one.name == EVERYTHING and one.member)
        for one in sorted(found, key=lambda one: (one.lines.start, one.name)):
            name = ".".join(filter(None, (one.module, one.member)))
            yield Piece(self._file.path, one.lines, one.lines, "import", name)

    def _broken_uses(self) -> Iterator[Piece]:
        """The remaining uses of what the edits removed, renamed or gave another signature."""
        if not self._file.old_text:
            return
        yield from self._uses_of_dropped_imports()
        removed, altered = [], []
        for old in _touched(self._old, self._removed_lines, headers=True):
            new = _counterparts(self._new, old)
            if not new:
                removed.append(old)
            elif _header(self._old, old) not in [_header(self._new, one) for one in new]:
                altered.append(Definition(self._new, new[0]))
        for symbol in _touched(self._new, self._added_lines, headers=True):
            headers = [_header(self._old, one) for one in _counterparts(self._old, symbol)]
            is_new = len(headers) < len(_counterparts(self._new, symbol))  # Perhaps only a further overload.
            if not is_new and _header(self._new, symbol) not in headers:
                altered.append(Definition(self._new, symbol))
        # The uses of a removed class stand for those of its members.
        lost = [Definition(self._old, one) for one in removed if one.parent not in removed]
        targets = list({one.key: one for one in lost + altered}.values())[:_MAX_NAMES]
        resolver = Resolver(self._project, self._old)
        for target in targets:
            found = uses(self._project, resolver, target, [*map(written_name, targets), *self._changed_names])
            yield from self._some((use for use in found if target in lost or use.way != "import"), MAX_BROKEN_USES)

    def _uses_of_dropped_imports(self) -> Iterator[Piece]:
        is_outside_functions = (
            not any(one.kind in CALLABLE for one in self._old.holding(removed.start))
            for removed in self._removed_lines
            if removed
        )
        for one in self._old.imports if any(is_outside_functions) else []:
            was_edited = any(line in removed for removed in self._removed_lines for line in one.lines)
            if was_edited and one.name.isidentifier() and not self._new.top_level(one.name):
                bare = (use for use in self._new.mentions(one.name) if len(use.chain) == 1)
                unbound = (use for use in bare if not self._resolver.knows(self._new, use.chain[0], use.offset))
                for use in islice(unbound, MAX_CALLERS):
                    yield _caller(self._new, use.line, use.statement, one.name)

    @cached_property
    def _changed_names(self) -> list[str]:
        """So that one search finds the callers of all."""
        return _changed_functions(self._new, self._edits)

    def _definitions(self, references: list[Reference]) -> Iterator[Piece]:
        """What is called comes first, then values, then the types that are only named."""
        source = self._new
        later: list[Definition] = []
        for reference in sorted(_distinct(source, references), key=lambda one: not one.called):
            for one in self._resolver.definitions(source, reference.chain, reference.offset)[:_MAX_OVERLOADS]:
                if reference.called or one.symbol.kind in (*VALUES, *CALLABLE):
                    yield from _defined(self._resolver, one, is_called=reference.called)
                elif one.symbol.kind != "module" and one.symbol not in source.around(reference.offset):
                    later.append(one)
        yield from map(_definition, later)

    def _callers(self) -> Iterator[Piece]:
        changed = [Definition(self._new, symbol) for symbol in self._functions[:_MAX_NAMES]]
        for function in changed:
            if not self._new.is_constructor(function.symbol):
                yield from map(_definition, self._resolver.overridden(function)[:_MAX_OVERLOADS])
            is_new_test = is_test(self._file.path) and not _counterparts(self._old, function.symbol)
            if not is_new_test:
                found = uses(self._project, self._resolver, function, self._changed_names)
                yield from self._some((use for use in found if use.way == "reference"), MAX_CALLERS)

    def _some(self, found: Iterable[Use], most: int) -> Iterator[Piece]:
        return islice((piece for piece in _calling(found) if not self._is_the_edit(piece)), most)


def _touched(source: SourceFile, spans: list[range], *, headers: bool = False) -> list[Symbol]:
    """The innermost definition of each line or, with `headers`, every one whose signature is among the lines."""
    found: list[Symbol] = []
    for line in islice(chain(*spans), 10 * _MAX_READ_LINES):
        holding = source.holding(line)
        found += [one for one in holding if line <= one.signature_end_line] if headers else holding[-1:]
    return list(dict.fromkeys(found))


def _counterparts(side: SourceFile, symbol: Symbol) -> list[Symbol]:
    """What one side of a change has for a definition."""
    return [one for one in side.defined(symbol.qualified) if (one.kind in CALLABLE) == (symbol.kind in CALLABLE)]


def _header(source: SourceFile, symbol: Symbol) -> str:
    """A function's signature, or all of a value, whose signature may be cut short."""
    return source.text[slice(*symbol.span)] if symbol.kind in VALUES else symbol.signature


def _near(lines: range, line: int) -> range:
    """Of a very long function, only the part around a line is read."""
    return range(max(lines.start, line - _MAX_READ_LINES // 2, 1), min(lines.stop, line + _MAX_READ_LINES // 2))


def _references(source: SourceFile, spans: list[range]) -> list[Reference]:
    found: list[Reference] = []
    left = _MAX_READ_LINES
    for span in spans:
        found += source.references(span[:left])
        left = max(0, left - len(span))
    return found


def _distinct(source: SourceFile, references: list[Reference]) -> list[Reference]:
    """The first of those that are spelt alike in one definition."""
    first: dict[object, Reference] = {}
    for reference in references:
        first.setdefault((reference.chain, *source.around(reference.offset)[:1]), reference)
    return list(first.values())[:_MAX_REFERENCES]


def _defined(resolver: Resolver, found: Definition, *, is_called: bool) -> Iterator[Piece]:
    piece = _definition(found)
    if found.symbol.kind == "class" and is_called:
        for constructor in map(_definition, resolver.constructors(found)[:_MAX_OVERLOADS]):
            if constructor.path != piece.path or constructor.lines[-1] not in piece.lines:
                yield constructor
    yield piece


def _definition(found: Definition) -> Piece:
    source, symbol = found
    lines = source.with_comment(symbol)
    brief = range(symbol.first_line, symbol.signature_end_line + 1)
    if symbol.kind in (*VALUES, "type"):
        brief = brief[:_BRIEF_VALUE_LINES]
    elif symbol.kind not in CALLABLE and len(symbol.lines) > SMALL_CLASS_LINES:
        # Its header, and the fields above its first method.
        members = source.children(symbol)
        first_other = next((one for one in members if one.kind not in VALUES), None)
        if first_other:
            fields = members[: members.index(first_other)]
            lines = range(lines.start, max([brief[-1], *(one.end_line for one in fields)]) + 1)
    return Piece(source.path, lines, brief, "definition", symbol.qualified)


def _caller(source: SourceFile, line: int, statement: range, name: str) -> Piece:
    functions = [one for one in source.holding(line) if one.kind in CALLABLE]
    lines = functions[-1].lines if functions else statement
    brief = range(max(statement.start, lines.start), min(statement.stop, lines.stop))
    return Piece(source.path, lines, brief, "caller", name)


def _calling(found: Iterable[Use]) -> Iterator[Piece]:
    """One for each function with a use."""
    seen = set()
    for use in found:
        piece = _caller(use.source, use.line, use.statement, use.meant.symbol.qualified)
        if (piece.path, piece.lines) not in seen:
            seen.add((piece.path, piece.lines))
            yield piece


class _Claim:
    """A reviewer's sentence about a line."""

    def __init__(self, project: Project, text: str, path: str, line: int) -> None:
        self._project, self._text, self._path, self._line = project, text, path, line
        self._resolver = Resolver(project)
        self._searches_left = _MAX_NAMES // 2

    def pieces(self) -> Iterator[Piece]:
        yield from self._named_files()
        source = self._project.source(self._path)
        if source is None:
            return
        self._project.allow_searches(_MAX_NAMES)
        in_code = self._references_near(source)
        identifiers = _identifiers(self._text, {reference.name for reference in in_code if reference.called})
        self._project.expect(name for names in identifiers for name in names)
        functions: dict[DefinitionKey, Definition] = {}
        for names in identifiers[: 2 * _MAX_NAMES]:
            for found in self._meanings(source, in_code, names)[:_MAX_OVERLOADS]:
                if found.symbol.kind in CALLABLE:
                    functions.setdefault(found.key, found)
                yield from _defined(self._resolver, found, is_called=True)
        wanted = list(functions.values())[:_MAX_NAMES]
        for function in wanted:
            calls = uses(self._project, self._resolver, function, [written_name(one) for one in wanted])
            yield from islice(_calling(use for use in calls if use.way == "reference"), MAX_CALLERS)

    def _named_files(self) -> Iterator[Piece]:
        """That a short file lacks something can only be seen from all of it."""
        words = (
            word.rstrip(".") for word in _FILE_NAME.findall(self._text) if "." in word[:-1] or word.endswith("file")
        )
        for path in islice((one for one in dict.fromkeys(words) if one != self._path), _MAX_NAMES):
            lines = range(1, len(split_lines(self._project.read(path) or "")) + 1)
            if 0 < len(lines) <= _SHORT_FILE_LINES:
                yield Piece(path, lines, lines, "file", path)

    def _references_near(self, source: SourceFile) -> list[Reference]:
        line = self._line
        holding = source.holding(line)
        around = holding[-1].lines if holding else range(line - 10, line + 11)
        found = source.references(_near(around, line))
        return sorted(found, key=lambda reference: abs(reference.line - line))

    def _meanings(self, source: SourceFile, in_code: list[Reference], names: tuple[str, ...]) -> list[Definition]:
        chain, offset = tuple(map(Step, names)), source.offset_of(self._line + 1) - 2
        for reference in in_code:
            if tuple(step.name for step in reference.chain[-len(names) :]) == names:
                chain, offset = reference.chain, reference.offset
                break
        found = self._resolver.definitions(source, chain, offset)
        is_local = len(chain) == 1 and self._resolver.knows(source, chain[0], offset)
        if found or is_local or self._resolver.is_foreign(source, chain, offset):
            return found
        return self._unique(source, names)

    def _unique(self, source: SourceFile, names: tuple[str, ...]) -> list[Definition]:
        def grep(pattern: str, regex: bool) -> list[Match]:
            pattern = pattern if regex else posix_literal(pattern)
            return self._project.grep(pattern, self._project.globs(source), MAX_CANDIDATE_LINES, word=not regex)

        is_acronym = names[-1].isupper() and names[-1].isalpha()
        if is_acronym or not self._searches_left:
            return []
        self._searches_left -= 1
        ending = "." + ".".join(names)
        everywhere = definitions_named(self._project, grep, names)
        found = [one for one in everywhere if f".{one.symbol.qualified}".endswith(ending)]
        return found if len({one.key for one in found}) == 1 else []


def _identifiers(text: str, called: set[str]) -> list[tuple[str, ...]]:
    """The words of a sentence that are written as code, or that the code calls; each split at its dots."""
    found = []
    for quote, word, bracket in _IDENTIFIER.findall(text):
        is_plain_word = word.isalpha() and word[1:] == word[1:].lower()
        if quote or bracket or word in called or not is_plain_word:
            found.append(tuple(re.split(r"\.|::|->|#", word)))
    return list(dict.fromkeys(found))


def _is_too_much(file: FileChange) -> bool:
    return len(file.edits) * len(file.new_lines) > _MOST_WORK
