"""The names that each part of a file binds: parameters, locals, imports and definitions."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from codegate.syntax.doc_types import doc_tags
from codegate.syntax.expressions import ELEMENT, UNKNOWN, Chain, chain_of, type_of
from codegate.syntax.import_statements import Import, read_imports
from codegate.syntax.query import BindingQuery, Queries, select, select_one
from codegate.syntax.symbols import CALLABLE, Symbol
from codegate.syntax.tree import lines_of, span_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LONG_LIST = 100


class Variable(NamedTuple):
    """One place where a local or a parameter is bound."""

    name: str
    offset: int
    visible_from: int
    lines: range
    type: Chain  # As declared.
    value: Chain  # Empty for a null.
    is_field: bool


Binding = Variable | Import | Symbol


class FileFacts(NamedTuple):
    language: str
    queries: Queries
    symbols: dict[tuple[int, int], Symbol]  # By span.


class LexicalScope:
    """The scopes inside it are read only when a position in them is asked for."""

    def __init__(self, node: "SgNode", facts: FileFacts) -> None:
        self.bindings: dict[str, list[Binding]] = {}
        self.exports: list[Import] = []
        self.outer_names: set[str] = set()  # Declared `global`.
        self.end = span_of(node)[1]
        self.rebinds_own = node.kind() in facts.queries.rebinds_own
        self._facts = facts
        tags = doc_tags(node, facts.queries) if node.kind() in facts.queries.definitions else []
        self._documented = {tag.name: tag.type for tag in tags if tag.tag == "param"}
        self._inner: list[tuple[int, int, SgNode]] = []
        self._read: dict[int, LexicalScope] = {}
        self._walk(node)

    def around(self, offset: int) -> "list[LexicalScope]":
        """The scopes that hold a position, from the innermost to this one."""
        scopes = [self]
        while inner := scopes[-1]._inner_at(offset):
            scopes.append(inner)
        return scopes[::-1]

    def _inner_at(self, offset: int) -> "LexicalScope | None":
        index = bisect_right(self._inner, offset, key=lambda inner: inner[0]) - 1
        if index < 0 or offset >= self._inner[index][1]:
            return None
        if index not in self._read:
            self._read[index] = LexicalScope(self._inner[index][2], self._facts)
        return self._read[index]

    def _walk(self, top: "SgNode") -> None:
        queries = self._facts.queries
        if top.kind() in queries.bindings:
            self._bind_variables(top, queries.bindings[top.kind()])
        pending = top.named_children()[::-1]
        while pending:
            node = pending.pop()
            kind = node.kind()
            imports = read_imports(self._facts.language, node) if kind in queries.imports else []
            for imported in imports:
                self._bind_import(imported)
            if imports and not imports[0].is_export:
                continue
            symbol = self._facts.symbols.get(span_of(node)) if kind in queries.definitions else None
            if symbol and not is_member(symbol) and not queries.definitions[kind].is_property:
                self.bindings.setdefault(symbol.name, []).append(symbol)
            if kind in queries.scopes or (symbol and kind in queries.prototypes):
                self._inner.append((*span_of(node), node))
                continue
            if kind in queries.bindings and not symbol:
                self._bind_variables(node, queries.bindings[kind])
            if kind in queries.outer_names:
                self.outer_names.update(name.text() for name in select(node, queries.outer_names[kind]))
            children = node.named_children()
            if len(children) < _LONG_LIST or _binds_anything(node, queries):
                pending += reversed(children)

    def _bind_import(self, imported: Import) -> None:
        if imported.is_export:
            self.exports.append(imported)
        else:
            self.bindings.setdefault(imported.name, []).append(imported)

    def _bind_variables(self, node: "SgNode", query: BindingQuery) -> None:
        queries = self._facts.queries
        targets, values = select(node, query.name), select(node, query.value)
        if not targets:
            return
        declared = type_of(select_one(node, query.type), queries)
        collection = select_one(node, query.each)
        unseeing = values[-1] if values else collection or targets[-1]
        visible_from = span_of(unseeing)[1]
        is_field = bool(select(node, query.field_if))
        for index, target in enumerate(targets):
            value: Chain = (UNKNOWN,)
            if index < len(values):
                value = chain_of(values[index], queries)
            elif collection and target is targets[-1]:
                value = (*(chain_of(collection, queries) or (UNKNOWN,)), ELEMENT)
            # The parts of a pattern have neither the type nor the value of the whole.
            is_whole = target.kind() not in queries.patterns or _unwraps(target, queries)
            for name in bound_names(target, queries):
                variable = Variable(
                    name=name.text(),
                    offset=span_of(name)[0],
                    visible_from=visible_from,
                    lines=lines_of(name),
                    type=self._documented.get(name.text().lstrip("$")) or (declared if is_whole else ()),
                    value=value if is_whole else (UNKNOWN,),
                    is_field=is_field,
                )
                self.bindings.setdefault(variable.name, []).append(variable)


def _unwraps(pattern: "SgNode", queries: Queries) -> bool:
    parts = pattern.named_children()
    return len(parts) == 2 and parts[0].text() in queries.unwrapping and parts[1].kind() in queries.names


def bound_names(target: "SgNode", queries: Queries) -> "Iterator[SgNode]":
    pending = [target]
    while pending:
        node = pending.pop()
        kind = node.kind()
        if kind in queries.names:
            yield node
        else:
            pending += select(node, queries.patterns.get(kind) or queries.declarators.get(kind, ""))


def is_local(symbol: Symbol) -> bool:
    return symbol.parent is not None and symbol.parent.kind in CALLABLE and not is_member(symbol)


def is_member(symbol: Symbol) -> bool:
    """Whether it belongs to a class, a module or an object, and not to the file or a function."""
    if symbol.parent and symbol.parent.kind in CALLABLE:
        return symbol.qualified != f"{symbol.parent.qualified}.{symbol.name}"
    return symbol.qualified != symbol.name


def _binds_anything(node: "SgNode", queries: Queries) -> bool:
    """The parser can tell that of a table of data far sooner than a walk."""
    kinds = {*queries.imports, *queries.definitions, *queries.scopes, *queries.bindings, *queries.outer_names}
    return node.find(any=[{"kind": kind} for kind in kinds]) is not None
