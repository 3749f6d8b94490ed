"""Syntax trees, parsed once for all the stages that need them."""

import re
import threading
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from codegate.syntax.languages import grammar_of, language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_PARSED_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 20_000
MAX_DEPTH = 500
_WIDE, _WIDE_NODES_KEPT = 500, 4
_SHORT_CHARACTERS = 3000
_KEPT_CHARACTERS = 2_500_000
# A string or comment that is never closed takes the rest, as it does in PHP.
_PHP_CODE = re.compile(
    r"""(?is)(?P<opening><\?(?:php\b|=|(?!xml)))(?P<code>(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|/\*.*?(?:\*/|\Z)"""
    r"""|<<< ?["']?(?P<label>\w{1,80})["']?\r?(?=\n).*?(?:\n[ \t]{0,80}(?P=label)\b|\Z)"""
    r"""|(?P<comment>(?://|#(?!\[))(?:(?!\?>)[^\n])*)|(?!\?>).)*)(?P<closing>\?>)?"""
)


def parse(path: str, text: str) -> "SgNode | None":
    """The root node; None for a language with no grammar or a file too large or too deeply nested."""
    return _trees.of(grammar_of(path), text)


def parse_as(grammar: str, text: str) -> "SgNode | None":
    """Like `parse_unless_minified`, for text whose path does not give its grammar."""
    if _is_minified(text):
        return None
    return _trees.of(grammar, text)


def _parse(grammar: str, text: str) -> "SgNode | None":
    if len(text) > MAX_PARSED_CHARACTERS:
        return None
    from ast_grep_py import SgRoot

    root = SgRoot(text, grammar).root()
    return None if _is_too_deep(root) else root


def _is_too_deep(root: "SgNode") -> bool:
    """ast-grep recurses in native code, where a deep tree ends the process. A short node cannot be very deep."""
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for node in level if len(node.text()) > _SHORT_CHARACTERS for child in node.named_children()]
        if not level:
            return False
    return True


class _Trees:
    """The last used, up to a total length of text, since a tree takes many times the memory of its text."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], SgNode | None] = {}
        self._characters = 0
        self._lock = threading.Lock()

    def of(self, grammar: str | None, text: str) -> "SgNode | None":
        if grammar is None:
            return None
        key = grammar, text
        with self._lock:
            if key in self._kept:
                self._kept[key] = self._kept.pop(key)
                return self._kept[key]
            self._kept[key] = root = _parse(grammar, text)
            self._characters += len(text)
            while self._characters > _KEPT_CHARACTERS and len(self._kept) > 2:  # Both sides of one file always stay.
                oldest = next(iter(self._kept))
                del self._kept[oldest]
                self._characters -= len(oldest[1])
            return root

    def forget(self) -> None:
        with self._lock:
            self._kept, self._characters = {}, 0


_trees = _Trees()
forget_trees = _trees.forget


def parse_unless_minified(path: str, text: str) -> "SgNode | None":
    """A node's position costs a scan of its line, so walking a minified file takes quadratic time."""
    return None if _is_minified(text) else parse(path, text)


def parse_code(path: str, text: str) -> "SgNode | None":
    """The tree of a file's program. For a Vue or Svelte file that is its scripts, at their true positions."""
    if language_of(path) in ("vue", "svelte"):
        return None if _is_minified(text) else parse(*scripts_of(text))
    if language_of(path) == "csharp" and "#if" in text:
        text = _first_branches(text)
    return parse_unless_minified(path, text)


@lru_cache(maxsize=16)
def _first_branches(text: str) -> str:
    """C# with `#if` lines and `#else` branches blanked. The grammar loses the whole class over one in an expression."""
    lines = text.split("\n")
    skipping: list[bool] = []
    for index, line in enumerate(lines):
        word = line.lstrip()
        if word.startswith("#if"):
            skipping.append(False)
        elif skipping and word.startswith(("#else", "#elif")):
            skipping[-1] = True
        elif skipping and word.startswith("#endif"):
            skipping.pop()
        elif not any(skipping):
            continue
        lines[index] = " " * len(line)
    return "\n".join(lines)


@lru_cache(maxsize=16)
def scripts_of(page: str) -> tuple[str, str]:
    """A name that picks the grammar, and the page with all but its scripts blanked."""
    root = parse("page.html", page)
    name, parts, position = "script.ts", [], 0
    for element in root.find_all(kind="script_element") if root else []:
        if re.search(r"""lang=["']?[jt]sx""", element.children()[0].text()):
            name = "script.tsx"
        for code in element.find_all(kind="raw_text"):
            span = code.range()
            parts += [_blank(page[position : span.start.index]), code.text()]
            position = span.end.index
    return name, "".join(parts)


@lru_cache(maxsize=256)
def _is_minified(text: str) -> bool:
    return max(map(len, text.split("\n"))) > MAX_LINE_CHARACTERS


@lru_cache(maxsize=8)
def parses(path: str, text: str) -> bool:
    """False if the file's grammar finds an error in it. With no grammar there is nothing to object to."""
    root = parse(path, php_of(text) if grammar_of(path) == "php" else text)
    if root is None:
        return True
    # The parser patches over a missing token with an empty node, not an ERROR.
    faults = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$", "pattern": "$$NODE"}])
    return not any(node.kind() == "ERROR" or _is_missing(node) for node in faults)


def php_of(page: str, short_echo: str = "echo ") -> str:
    """A page's PHP alone, on the same lines. The grammar takes HTML for faults, and is ten times as slow on them.

    With three characters for `short_echo`, which replaces `<?=`, all keeps its position.
    """
    if "<?" not in page or (page.startswith("<?php") and "?>" not in page):
        return page
    parts, position = [], 0
    for found in _PHP_CODE.finditer(page):
        opening = short_echo if found["opening"] == "<?=" else _blank(found["opening"])
        code = found["code"]
        if found.end("comment") == found.end("code"):  # A closing tag ends a comment, and a statement.
            code = code.removesuffix(found["comment"]) + _blank(found["comment"])
        closing = ("  " if code.rstrip().endswith((":", ";", "{", "}")) else "; ") if found["closing"] else ""
        parts += [_blank(page[position : found.start()]), opening, code, closing]
        position = found.end()
    return "".join(parts)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _is_missing(node: "SgNode") -> bool:
    return node.parent() is not None and not any(word in node.kind() for word in ("content", "string", "text", "doc"))


def find_kinds(root: "SgNode", kinds: Iterable[str]) -> "list[SgNode]":
    return root.find_all(any=[{"kind": kind} for kind in kinds])


_wide_nodes: "dict[SgNode, list[SgNode]]" = {}


def _named_children(node: "SgNode") -> "list[SgNode]":
    """Listing a long file's statements again for each of its hunks would take quadratic time."""
    children = _wide_nodes.get(node) or node.named_children()
    if len(children) > _WIDE and node not in _wide_nodes:
        if len(_wide_nodes) >= _WIDE_NODES_KEPT:
            _wide_nodes.clear()
        _wide_nodes[node] = children
    return children


def children_within(node: "SgNode", start: int, end: int) -> "list[SgNode]":
    """The named children that touch the lines from `start` up to `end`, counted from 0."""
    span = node.range()
    if start <= span.start.line and span.end.line < end:
        return node.named_children()
    children = _named_children(node)
    first = bisect_left(children, start, key=lambda child: child.range().end.line)
    return children[first : bisect_left(children, end, first, key=lambda child: child.range().start.line)]


def span_of(node: "SgNode") -> tuple[int, int]:
    """Where a node starts and ends, in characters."""
    span = node.range()
    return span.start.index, span.end.index


def lines_of(node: "SgNode") -> range:
    """Counted from 1."""
    span = node.range()
    last = span.end.line + (span.end.column > 0)
    return range(span.start.line + 1, max(last, span.start.line + 1) + 1)
