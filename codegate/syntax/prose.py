"""Telling comments and docstrings from code."""

from typing import TYPE_CHECKING, NamedTuple

from codegate.core.change import Edit, FileChange
from codegate.syntax.query import Queries, queries_for, select_one
from codegate.syntax.tree import children_within, lines_of, parse_code

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_COMMENT_LINES = 15


class _Prose(NamedTuple):
    """Lines without code, and whether a comment runs on across their upper and lower edge."""

    open_above: bool
    open_below: bool


def is_prose(file: FileChange, edit: Edit) -> bool:
    """Whether an edit touches only comments, docstrings and blank lines."""
    new = _prose(file.path, file.new_text, file.new_lines, edit.new_start, edit.new_end)
    if new is None:
        return False
    # Half of a block comment switches other code off or on, so the two sides must have the same edges.
    return new == _prose(file.old_path or file.path, file.old_text, file.old_lines, edit.old_start, edit.old_end)


def comment_start(root: "SgNode", queries: Queries, lines: list[str], line: int) -> int:
    """The first line of the comments and attributes just above a line, counted from 1. A long comment is left out."""
    first = line
    while first > 1 and line - first < _MAX_COMMENT_LINES:
        above = _comments(root, queries, first - 2, first - 1, queries.comments | queries.attributes)
        if not above or _without(above, lines, first - 2).strip():
            break
        start = lines_of(above[0]).start
        if line - start > _MAX_COMMENT_LINES or _without(above, lines, start - 1).strip():
            break
        first = start
    return first


def _prose(path: str, text: str, lines: list[str], start: int, end: int) -> _Prose | None:
    queries = queries_for(path)
    root = parse_code(path, text) if queries else None
    if queries is None or root is None:
        return None
    # Most edits are code, and their first line shows it.
    for stop in (min(start + 1, end), end):
        comments = _comments(root, queries, start, stop, queries.comments)
        if comments is None or any(_without(comments, lines, index).strip() for index in range(start, stop)):
            return None
    spans = [lines_of(comment) for comment in comments or []]
    return _Prose(*(any(edge in span and edge + 1 in span for span in spans) for edge in (start, end)))


def _comments(root: "SgNode", queries: Queries, start: int, end: int, kinds: frozenset[str]) -> "list[SgNode] | None":
    """Those that touch the lines from `start` up to `end`, counted from 0. None if a string does: its blanks count."""
    found = []
    docstrings = set()
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.kind()
        if kind in kinds or node in docstrings:
            if lines_of(node).stop > start + 1:
                found.append(node)
        elif "string" in kind or "heredoc" in kind:
            return None
        else:
            if kind in queries.docstrings and _is_near_its_top(node, queries, start):
                docstrings.add(select_one(node, queries.docstrings[kind]))
            pending += reversed(children_within(node, start, end))
    return found


def _is_near_its_top(body: "SgNode", queries: Queries, line: int) -> bool:
    """Only there can a docstring be. Looking for it lists the whole body, which thousands of edits cannot afford."""
    return all(one.kind() in queries.comments for one in children_within(body, 0, line)[:-1])


def _without(comments: "list[SgNode]", lines: list[str], index: int) -> str:
    line = lines[index]
    for comment in reversed(comments):
        span = comment.range()
        if span.start.line <= index <= span.end.line:
            before = line[: span.start.column] if span.start.line == index else ""
            line = before + (line[span.end.column :] if span.end.line == index else "")
    return line
