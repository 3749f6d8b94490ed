"""What the nodes of each grammar mean, as queries/<language>.yaml says.

A selector leads from a node to others. Its steps are joined by `/`:

    body     the children in that field         *      every named child
    :block   the children of that kind          0, -1  a named child, by position
    =block   this node, if it is of that kind   only   the named child, if there is just one
    .  ..    this node; its parent              rest   every named child but the first
    ~this    this node, if that is its text

`a | b` is the first that finds anything, and `a + b` is both.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from codegate.syntax.languages import language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# An "extension" adds members to a type that is defined elsewhere. A "module" is a namespace.
Kind = Literal["function", "method", "class", "type", "extension", "module", "constant", "variable", "field"]
Selectors = dict[str, str]  # By the kind of the node that they start from.
Names = frozenset[str]

_OWN_FILE = "python javascript typescript php go rust java kotlin swift c cpp ruby csharp bash"
QUERY_FILES = {language: language for language in _OWN_FILE.split()} | {"vue": "typescript", "svelte": "typescript"}


class DefinitionQuery(Struct, forbid_unknown_fields=True):
    kind: Kind
    name: str = ""  # Needed only where it is not in one of the usual fields.
    type: str = ""  # Of a value, or of what a function returns.
    value: str = ""
    bases: str = ""
    only_if: str = ""  # Unless it holds a function, the node defines nothing if this finds nothing,
    only_with: str = ""  # or if this text is not at its start.
    extended: str = ""  # The type that an extension method is called on.
    is_property: bool = False  # Of some object, so that its bare name means nothing.
    header_ends_at_brace: bool = False


class BindingQuery(Struct, forbid_unknown_fields=True):
    name: str
    type: str = ""
    value: str = ""
    each: str = ""  # What a loop runs over.
    field_if: str = ""  # The parameter is also a field if this finds anything.


class PairQuery(Struct, forbid_unknown_fields=True):
    of: str
    name: str


class Queries(Struct, forbid_unknown_fields=True):
    definitions: dict[str, DefinitionQuery]
    # How an import or a bare name leads to other files: see context/modules.py.
    modules: Literal["python", "javascript", "go", "rust", "c", "shell", "php", "csharp", "namespace", "global"]
    decorations: Names = frozenset()  # Parents that belong to a definition's text: decorators, `export`, `const`.
    function_values: Names = frozenset()
    local_places: Names = frozenset()  # A variable below one of these is a local, even outside any named function.
    bodies: Names = frozenset()  # For grammars without a `body` field.
    declarators: Selectors = {}  # C's wrappers around a declared name.
    constructors: Names = frozenset()  # Besides a method that is named after its class.
    field_macros: Names = frozenset()
    base_macros: Names = frozenset()
    comments: Names = frozenset(["comment"])
    strings: Names = frozenset()
    docstrings: Selectors = {}
    attributes: Names = frozenset()  # Stand above a definition without being a part of its node.
    blocks: Names = frozenset()  # Their children are statements.
    imports: Names = frozenset()
    namespace: str = ""  # From the root.

    scopes: Names = frozenset()
    prototypes: Names = frozenset()
    hoists: bool = False  # A local hides an outer name in all of its scope, and not only from where it is bound.
    redeclares: bool = False  # Binding a name again makes a new variable.
    bindings: dict[str, BindingQuery] = {}
    patterns: Selectors = {}  # Take a value apart into several names.
    unwrapping: Names = frozenset()  # Patterns such as `Some(x)`, whose one part stands for the whole.
    outer_names: Selectors = {}
    assignments: Selectors = {}

    names: Names = frozenset()
    own: Names = frozenset()  # Names for the object or class that the code is in,
    base: Names = frozenset()  # and for its base class.
    rebinds_own: Names = frozenset()  # Scopes in which those names mean some other object.
    own_fields: Names = frozenset()
    implicit_self: bool = False  # A bare name may be a member.
    calls_skip_variables: bool = False  # A variable does not hide a function.
    members: dict[str, PairQuery] = {}
    calls: Selectors = {}
    creations: Selectors = {}
    creating_method: str = ""
    labels: Selectors = {}  # Look like names, and refer to nothing.
    flat_tokens: Names = frozenset()  # Code that the grammar leaves unparsed.
    indexes: Selectors = {}
    casts: Selectors = {}
    same_as: Selectors = {}  # Have the members of the node inside.
    passes_on: Names = frozenset()  # Methods whose result has the members of their object.
    nothing: Names = frozenset()  # Null values.

    doc_types: bool = False
    type_names: Names = frozenset()
    type_same_as: Selectors = {}
    unions: Selectors = {}
    arrays: Selectors = {}
    generics: dict[str, PairQuery] = {}  # A type, and its first argument.
    wrappers: Names = frozenset()  # Generic types that stand for their argument,
    collections: Names = frozenset()  # and those that hold many of it.

    open_types: bool = False  # Other files can add members to a type.
    built_in: Names = frozenset()  # Not worth a search.
    # POSIX regexes that pick the files worth parsing for a definition of one of NAMES. Anchors make them slow.
    declared_by: str = ""
    capitalised_declared_by: str = ""  # Where that differs for types and constants.


def queries_for(path: str) -> Queries | None:
    name = QUERY_FILES.get(language_of(path) or "")
    return _queries(name) if name else None


@cache
def _queries(name: str) -> Queries:
    return msgspec.convert(_document(name), Queries)


def _document(name: str) -> dict[str, Any]:
    import yaml

    text = (Path(__file__).parent / "queries" / f"{name}.yaml").read_text("utf-8")
    own = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    merged = _document(own.pop("extends")) if "extends" in own else {}
    for key, value in own.items():
        if isinstance(value, dict):
            # A null takes an entry out.
            value = {kind: query for kind, query in (merged.get(key, {}) | value).items() if query is not None}
        elif isinstance(value, list):
            value = merged.get(key, []) + value
        merged[key] = value
    return merged


def select(node: "SgNode", selector: str) -> "list[SgNode]":
    for paths in _parsed(selector):
        found = []
        for steps in paths:
            nodes = [node]
            for step in steps:
                nodes = [reached for one in nodes for reached in _step(one, step)]
            found += nodes
        if found:
            return found
    return []


def select_one(node: "SgNode", selector: str) -> "SgNode | None":
    found = select(node, selector)
    return found[0] if found else None


@cache
def _parsed(selector: str) -> list[list[list[str]]]:
    choices = selector.split(" | ") if selector else []
    return [[path.split("/") for path in choice.split(" + ")] for choice in choices]


def _step(node: "SgNode", step: str) -> "list[SgNode]":
    mark, word = step[0], step[1:]
    if mark.isalpha() and step not in ("only", "rest"):
        return [child for child in node.field_children(step) if child.kind() != ","]
    if mark == ":":
        return [child for child in node.children() if child.kind() == word]
    if mark in "=~":
        return [node] if word == (node.kind() if mark == "=" else node.text()) else []
    if mark == ".":
        reached = node.parent() if word else node
        return [reached] if reached else []
    children = [child for child in node.named_children() if not child.kind().endswith("comment")]
    if step == "*":
        return children
    if step == "only":
        return children if len(children) == 1 else []
    if step == "rest":
        return children[1:]
    return children[int(step) :][:1]
