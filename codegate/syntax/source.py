"""One file, and all that its tree says. Each fact is worked out when it is first asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

from codegate.core.text import split_lines
from codegate.syntax.doc_types import doc_tags
from codegate.syntax.expressions import Chain, chain_of, type_of
from codegate.syntax.import_statements import Import, dotted
from codegate.syntax.languages import language_of
from codegate.syntax.prose import comment_start
from codegate.syntax.query import QUERY_FILES, Queries, queries_for, select, select_one
from codegate.syntax.scopes import Binding, FileFacts, LexicalScope, Variable
from codegate.syntax.symbols import CALLABLE, VALUES, Symbol, holding, symbols
from codegate.syntax.tree import children_within, parse_code, span_of
from codegate.syntax.uses import Reference, references

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_FIELD_MENTIONS = 60


class Declaration(NamedTuple):
    """What a definition says of its type. The names in it are to be read from `offset`."""

    offset: int
    type: Chain = ()
    values: tuple[tuple[Chain, int], ...] = ()  # Each with its own position.
    bases: tuple[Chain, ...] = ()
    extended: Chain = ()  # For an extension method, the type that it is called on.


class SourceFile:
    """For a file that `has_symbols`. Lines count from 1. Not for several threads at once."""

    def __init__(self, path: str, text: str) -> None:
        queries = queries_for(path)
        assert queries is not None
        self.path, self.text = path, text
        self.queries: Queries = queries
        self._references: dict[range, list[Reference]] = {}
        self._declarations: dict[Symbol, Declaration] = {}
        self._fields: dict[tuple[Symbol, str], Symbol | None] = {}

    @property
    def has_tree(self) -> bool:
        return "root" in vars(self)

    def forget_tree(self) -> None:
        """A tree takes many times the memory of its text. It is parsed again if it is needed."""
        for name in ("root", "_scope", "lines", "_line_starts"):
            vars(self).pop(name, None)
        self._references = {}

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols(self.path, self.text)

    def defined(self, qualified: str) -> list[Symbol]:
        # Most files that are looked in lack the word, and need no parsing.
        if "_by_qualified" not in vars(self) and qualified.rpartition(".")[2] not in self.text:
            return []
        return self._by_qualified.get(qualified, [])

    def holding(self, line: int) -> list[Symbol]:
        """The definitions that a line is a part of, outermost first."""
        return holding(self.symbols, line)

    def around(self, offset: int) -> list[Symbol]:
        """The definitions that hold a position, innermost first."""
        index = bisect_right(self.symbols, offset, key=lambda symbol: symbol.span[0])
        symbol = self.symbols[index - 1] if index else None
        found = []
        while symbol:
            if offset < symbol.span[1]:
                found.append(symbol)
            symbol = symbol.parent
        return found

    def children(self, parent: Symbol) -> list[Symbol]:
        return self._by_parent.get(parent, [])

    @cached_property
    def namespace(self) -> str:
        """The package or namespace that the file declares, with dots."""
        name = select_one(self.root, self.queries.namespace) if self.root else None
        return dotted(name.text()) if name else ""

    def scopes(self, offset: int) -> list[LexicalScope]:
        """From the innermost at a position to the file's own."""
        return self._scope.around(offset) if self._scope else []

    def top_level(self, name: str) -> list[Binding]:
        return self._scope.bindings.get(name, []) if self._scope else []

    @property
    def imports(self) -> list[Import]:
        """Those at the top level."""
        bindings = self._scope.bindings.values() if self._scope else ()
        return [one for listed in bindings for one in listed if isinstance(one, Import)]

    @property
    def exports(self) -> list[Import]:
        return self._scope.exports if self._scope else []

    def references(self, lines: range) -> list[Reference]:
        """The list is shared: do not change it."""
        if lines not in self._references:
            self._references[lines] = references(self.root, self.queries, lines) if self.root and lines else []
        return self._references[lines]

    def mentions(self, name: str, within: range | None = None) -> Iterator[Reference]:
        """The uses of anything of that name."""
        for line in self.lines_with(name, within):
            yield from (one for one in self.references(range(line, line + 1)) if one.name == name)

    def lines_with(self, word: str, within: range | None = None) -> Iterator[int]:
        starts = self._line_starts
        start, end = (self.offset_of(within.start), self.offset_of(within.stop)) if within else (0, len(self.text))
        last = 0
        for match in re.compile(re.escape(word) + r"(?!\w)").finditer(self.text, start, end):
            line = bisect_right(starts, match.start())
            if line != last and not self.text[match.start() - 1 : match.start()].isalnum():
                last = line
                yield line

    def offset_of(self, line: int) -> int:
        return self._line_starts[max(0, min(line - 1, len(self.lines)))]

    def with_comment(self, symbol: Symbol) -> range:
        """A definition's lines, with the comment just above it."""
        assert self.root is not None
        return range(comment_start(self.root, self.queries, self.lines, symbol.first_line), symbol.end_line + 1)

    def is_import(self, symbol: Symbol) -> bool:
        bindings = self.top_level(symbol.name) if symbol.kind in VALUES else []
        return any(isinstance(one, Import) and symbol.line in one.lines for one in bindings)

    def is_constructor(self, symbol: Symbol) -> bool:
        return symbol.kind == "method" and (symbol.name in self.queries.constructors or symbol.name == symbol.owner)

    def declaration(self, symbol: Symbol) -> Declaration:
        if symbol not in self._declarations:
            self._declarations[symbol] = self._declaration(symbol)
        return self._declarations[symbol]

    def implied_field(self, owner: Symbol, name: str) -> Symbol | None:
        """A field with no declaration of its own: a promoted parameter, `attr_reader :name` or `self.name = ...`."""
        if (owner, name) not in self._fields:
            self._fields[owner, name] = self._implied_field(owner, name)
        return self._fields[owner, name]

    def node_at(self, offset: int) -> "SgNode | None":
        """The innermost named node at a position."""
        line, node, inner = bisect_right(self._line_starts, offset), None, self.root
        while inner:
            node, near = inner, children_within(inner, line - 1, line)
            inner = next((one for one in near if span_of(one)[0] <= offset < span_of(one)[1]), None)
        return node

    @cached_property
    def root(self) -> "SgNode | None":
        return parse_code(self.path, self.text)

    @cached_property
    def _scope(self) -> LexicalScope | None:
        by_span = {symbol.span: symbol for symbol in self.symbols}
        facts = FileFacts(QUERY_FILES[language_of(self.path) or ""], self.queries, by_span)
        return LexicalScope(self.root, facts) if self.root else None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def _by_qualified(self) -> dict[str, list[Symbol]]:
        index: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            index.setdefault(symbol.qualified, []).append(symbol)
        return index

    @cached_property
    def _by_parent(self) -> dict[Symbol | None, list[Symbol]]:
        index: dict[Symbol | None, list[Symbol]] = {}
        for symbol in self.symbols:
            index.setdefault(symbol.parent, []).append(symbol)
        return index

    def node_of(self, symbol: Symbol) -> "SgNode | None":
        start, end = symbol.span
        node = self.root
        while node and not (node.kind() in self.queries.definitions and span_of(node) == symbol.span):
            near = children_within(node, symbol.line - 1, symbol.line)
            node = next((one for one in near if span_of(one)[0] <= start and end <= span_of(one)[1]), None)
        return node

    def _declaration(self, symbol: Symbol) -> Declaration:
        node, queries = self.node_of(symbol), self.queries
        if node is None:
            return Declaration(symbol.span[0])
        query = queries.definitions[node.kind()]
        declared, value = select_one(node, query.type), select_one(node, query.value)
        if value and symbol.kind in CALLABLE:
            declared, value = value.field("return_type"), None
        bases = self._macro_arguments(symbol, queries.base_macros)[::-1] + select(node, query.bases)
        wanted_tags = ("return",) if symbol.kind in CALLABLE else ("var", "type")
        documented = next((tag.type for tag in doc_tags(node, queries) if tag.tag in wanted_tags), ())
        declaration = Declaration(
            offset=symbol.span[0],
            type=documented or type_of(declared, queries),
            values=((chain_of(value, queries), symbol.span[0]),),
            bases=tuple(type_of(base, queries) for base in bases),
            extended=type_of(select_one(node, query.extended), queries),
        )
        is_untyped_field = symbol.kind == "field" and not declaration.type
        assigned = self._assigned_field(symbol.parent, symbol.name) if is_untyped_field and symbol.parent else None
        if assigned:
            return declaration._replace(values=declaration.values + self.declaration(assigned).values)
        return declaration

    def _macro_arguments(self, owner: Symbol, macros: frozenset[str]) -> "list[SgNode]":
        node = self.node_of(owner) if macros else None
        calls = select(node, "body/:call") if node else []
        wanted = [call for call in calls if any(method.text() in macros for method in select(call, "method"))]
        return [argument for call in wanted for argument in select(call, "arguments/*")]

    def _implied_field(self, owner: Symbol, name: str) -> Symbol | None:
        for argument in self._macro_arguments(owner, self.queries.field_macros):
            if argument.text() == f":{name}":
                line, offset = argument.range().start.line + 1, span_of(argument)[0]
                stored = self.implied_field(owner, f"@{name}")
                declaration = self.declaration(stored) if stored else Declaration(offset)
                return self._field(owner, name, range(line, line + 1), declaration)
        node = self.node_of(owner) if self.queries.doc_types else None
        for tag in doc_tags(node, self.queries) if node else []:
            if (tag.tag, tag.name) == ("property", name):
                return self._field(owner, name, range(tag.line, tag.line + 1), Declaration(owner.span[0], tag.type))
        return self._promoted_parameter(owner, name) or self._assigned_field(owner, name)

    def _promoted_parameter(self, owner: Symbol, name: str) -> Symbol | None:
        for holder in [owner, *filter(self.is_constructor, self.children(owner))]:
            bindings = self.scopes(holder.span[0])[0].bindings
            for one in bindings.get(name, []) + bindings.get(f"${name}", []):
                if isinstance(one, Variable) and one.is_field:
                    return self._field(owner, name, one.lines, Declaration(one.offset, one.type))
        return None

    def _assigned_field(self, owner: Symbol, name: str) -> Symbol | None:
        writes = []
        assigning = (line for line in self.lines_with(name, owner.lines) if "=" in self.lines[line - 1])
        lines = islice(assigning, _MAX_FIELD_MENTIONS)
        for use in (one for line in lines for one in self.references(range(line, line + 1)) if one.name == name):
            is_own = len(use.chain) == 2 and use.chain[0].name in self.queries.own
            classes = (one for one in self.around(use.offset) if one.kind == "class" or one is owner)
            if use.assignment and is_own and next(classes, None) is owner:
                writes.append((use, use.assignment))
        if not writes:
            return None
        writes.sort(key=lambda write: not any(map(self.is_constructor, self.around(write[0].offset))))
        first, assignment = writes[0]
        # `self.items[key] = value` says nothing of what `items` is.
        whole = [(use, node) for use, node in writes if chain_of(node.field("left"), self.queries) == use.chain]
        values = tuple((chain_of(node.field("right"), self.queries), use.offset) for use, node in whole)
        declared = type_of(assignment.field("type"), self.queries)
        return self._field(owner, name, first.statement, Declaration(first.offset, declared, values))

    def _field(self, owner: Symbol, name: str, lines: range, declaration: Declaration) -> Symbol:
        first, last = lines[0], lines[-1]
        span = (declaration.offset, declaration.offset)
        signature = self.lines[first - 1].strip()
        field = Symbol(name, f"{owner.qualified}.{name}", "field", first, last, signature, first, last, owner, span)
        self._declarations[field] = declaration
        return field
