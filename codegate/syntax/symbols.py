"""What a file defines, and which definitions hold a line.

A finding's stored id depends on the qualified name and first line of the definition around it, so those must not move.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from codegate.syntax.languages import language_of
from codegate.syntax.query import QUERY_FILES, DefinitionQuery, Kind, Queries, queries_for, select, select_one
from codegate.syntax.tree import find_kinds, parse_code

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_SIGNATURE_CHARACTERS = 400
CALLABLE = ("function", "method")
VALUES = ("constant", "variable", "field")
_NAME_NODES = ("name", "simple_identifier", "type_identifier", "variable_declaration")
_NOT_OWNERS = ("module", "exports", "prototype", "this", "self")


class Symbol(Struct, frozen=True, eq=False, gc=False):
    """Lines count from 1."""

    name: str
    qualified: str  # "Class.method"
    kind: Kind
    line: int  # Where the name stands.
    end_line: int
    signature: str  # On one line, with decorators and without the body.
    first_line: int  # Decorators included.
    signature_end_line: int
    parent: "Symbol | None"
    span: tuple[int, int] = (0, 0)  # Of its node, in characters.

    @property
    def owner(self) -> str:
        """The name of the class, module or function that this is a member of."""
        return self.qualified.removesuffix(self.name).rstrip(".").rpartition(".")[2]

    @property
    def lines(self) -> range:
        return range(self.first_line, self.end_line + 1)


def has_symbols(path: str) -> bool:
    return language_of(path) in QUERY_FILES


@lru_cache(maxsize=2048)  # Each stage goes through both sides of every changed file.
def symbols(path: str, text: str) -> list[Symbol]:
    """Every definition except local variables, in the order of the file. The list is shared: do not change it."""
    queries = queries_for(path)
    root = parse_code(path, text) if queries else None
    if queries is None or root is None:
        return []
    found: list[Symbol] = []
    holders: list[Symbol] = []
    for node in find_kinds(root, queries.definitions):
        start = node.range().start.index
        while holders and holders[-1].span[1] <= start:
            holders.pop()
        if symbol := _symbol(node, queries, holders[-1] if holders else None, text):
            found.append(symbol)
            holders.append(symbol)
    return found


def enclosing(path: str, text: str, line: int) -> list[Symbol]:
    """The definitions that hold a line, outermost first. A value on a single line holds nothing."""
    chain = holding(symbols(path, text), line)
    return [symbol for symbol in chain if symbol.kind not in VALUES or symbol.end_line > symbol.line]


def holding(found: list[Symbol], line: int) -> list[Symbol]:
    """Those of a file's symbols that a line is a part of, outermost first."""
    index = bisect_right(found, line, key=lambda symbol: symbol.first_line)
    symbol = found[index - 1] if index else None
    chain = []
    while symbol:
        if symbol.end_line >= line:
            chain.append(symbol)
        symbol = symbol.parent
    return chain[::-1]


def _symbol(node: "SgNode", queries: Queries, parent: Symbol | None, text: str) -> Symbol | None:
    query = queries.definitions[node.kind()]
    kind, body = query.kind, None
    if kind in VALUES:
        value = node.field("value") or node.field("right")
        if value and value.kind() in queries.function_values:
            kind, body = "function", value.field("body")
        elif (parent and parent.kind in CALLABLE) or not _qualifies(node, query) or _is_local(node, queries):
            return None
        elif any(one.kind() == "function_declarator" for one in _declarators(node, queries)):
            kind = "function"
    elif _qualifies(node, query):
        body = node.field("body") or next((one for one in node.named_children() if one.kind() in queries.bodies), None)
    else:
        return None
    named = name_node(node, queries)
    *owners, name = _name_parts(node, named) if named else [""]
    if not named or not name:
        return None
    own, whole = node.range(), _decorated(node, queries).range()
    header = text[whole.start.index : _header_end(text, whole.start.index, whole.end.index, body, query)].rstrip()
    signature = _one_line(header)
    is_member = bool(owners or (parent and parent.kind not in (*CALLABLE, "module")))
    return Symbol(
        name=name,
        qualified=".".join([*([parent.qualified] if parent else []), *owners, name]),
        kind=_refined(kind, name, signature, is_member),
        line=named.range().start.line + 1,
        end_line=whole.end.line + (whole.end.column > 0),
        signature=signature,
        first_line=whole.start.line + 1,
        signature_end_line=whole.start.line + 1 + header.count("\n"),
        parent=parent,
        span=(own.start.index, own.end.index),
    )


def _qualifies(node: "SgNode", query: DefinitionQuery) -> bool:
    if query.only_with and query.only_with not in node.text()[:16]:
        return False
    return not query.only_if or bool(select(node, query.only_if))


def _is_local(node: "SgNode", queries: Queries) -> bool:
    return any(ancestor.kind() in queries.local_places for ancestor in node.ancestors())


def _declarators(node: "SgNode", queries: Queries) -> "list[SgNode]":
    """C's layers around a declared name, from the outermost to the name itself."""
    layers = []
    layer = node.field("declarator")
    while layer:
        layers.append(layer)
        layer = select_one(layer, queries.declarators.get(layer.kind(), "declarator"))
    return layers


def name_node(node: "SgNode", queries: Queries) -> "SgNode | None":
    """The name in a definition."""
    if selector := queries.definitions[node.kind()].name:
        return select_one(node, selector)
    if layers := _declarators(node, queries):
        return layers[-1]
    named = node.field("name") or node.field("left") or node.field("key") or node.field("property")
    is_unnamed_field = node.kind() == "field_declaration" and node.field("type") is not None
    if named is None and not is_unnamed_field:
        named = next((child for child in node.named_children() if child.kind() in _NAME_NODES), None)
    return None if named is None or named.kind().endswith("_pattern") else named


def _name_parts(node: "SgNode", named: "SgNode") -> list[str]:
    """The name, after those of any owners that are written with it: `Type::method`, or Go's receiver."""
    written = named.text()
    if not written.isidentifier():
        # Type arguments, a type after a colon, `&`, `$` and quotes are no part of the name.
        written = re.sub(r"(?s)(?<!operator)<.{0,1000}>|(?<!:):(?!:).*|&(mut )?|^\$|['\"`]", "", written)
        if "[" in written and "operator" not in written:
            return [""]
    *owners, name = (part.strip() for part in written.replace("::", ".").split("."))
    owners = [owner for owner in owners if owner not in _NOT_OWNERS]
    if receiver := node.field("receiver"):
        owners[:0] = re.findall(r"\w+", re.split(r"[\[<]", receiver.text())[0])[-1:]
    return [*owners, name]


def _decorated(node: "SgNode", queries: Queries) -> "SgNode":
    while (parent := node.parent()) and parent.kind() in queries.decorations:
        node = parent
    return node


def _header_end(text: str, start: int, end: int, body: "SgNode | None", query: DefinitionQuery) -> int:
    """Where the text before the body ends. If the grammar marks no body, as for a value, all of it is the header."""
    if body is not None:
        before = body.prev()
        while before and "comment" in before.kind():
            before = before.prev()
        return before.range().end.index if before else body.range().start.index
    brace = text.find("{", start, end) if query.header_ends_at_brace else -1
    return brace if brace > 0 else end


def _one_line(header: str) -> str:
    joined = header[: 4 * MAX_SIGNATURE_CHARACTERS]
    if "\n" in joined:
        joined = " ".join(joined.split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return joined if len(joined) <= MAX_SIGNATURE_CHARACTERS else joined[: MAX_SIGNATURE_CHARACTERS - 3] + "..."


def _refined(kind: Kind, name: str, signature: str, is_member: bool) -> Kind:
    if signature.startswith("extension "):
        return "extension"
    if kind == "function" and "(" not in signature and re.search(r"\b(class|struct) ", signature):
        return "class"  # C++'s grammar takes `class EXPORT Name {` for a function.
    if kind == "function" and is_member:
        return "method"
    if kind != "variable":
        return kind
    if name.isupper() or {"const", "constexpr"} & set(signature.partition(name)[0].split()):
        return "constant"
    return "field" if is_member else kind
