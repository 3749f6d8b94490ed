"""Code as tokens, so that it can be known again after it has been moved, laid out anew or given a comment."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from codegate.core.open_finding import TokenRun
from codegate.core.text import PLACEHOLDER, digest, split_lines
from codegate.syntax.languages import is_program, language_of
from codegate.syntax.layout import LAYOUTS
from codegate.syntax.query import queries_for
from codegate.syntax.symbols import enclosing, symbols
from codegate.syntax.tree import find_kinds, parse_code

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TOKEN = re.compile(r"""\w+|"(?:[^"\\]|\\.){0,500}+"|'(?:[^'\\]|\\.){0,500}+'|\S""")
_WORD = re.compile(r"\S+")  # In a script or a data file, a space may be meaning.
_ONE_LINE_STRING = re.compile(r"""\w*("[^"\n]*"|'[^'\n]*')""")
_SPELLED_OUT = str.maketrans(" \t'\"", "␣⇥’”")  # Within a string, each of these is meaning.
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_LONG_RUN = 1000
_TOKENS_BEFORE = 6
_LONGEST_CALL = 60  # Lines.


class Tokens:
    """Of some lines of a file."""

    def __init__(self, path: str, text: str, lines: range, comments: bool = False) -> None:
        source = _lines_of(path, text, comments)
        pattern = _TOKEN if _ignores_spaces(path) and not comments else _WORD
        language = language_of(path)
        either_quote = language in LAYOUTS and LAYOUTS[language].either_quote
        self.words: list[str] = []
        self.lines: list[int] = []
        self._runs: dict[tuple[int, int], dict[str, list[int]]] = {}
        self._contexts: dict[str, dict[str, list[int]]] = {}
        for number in range(max(1, lines.start), min(lines.stop, len(source) + 1)):
            found = pattern.findall(source[number - 1])
            if found[-1:] == ["return"] and language != "python":  # The line's end may end the statement.
                found.append(";")
            self.words += [word.replace("'", '"') for word in found] if either_quote else found
            self.lines += [number] * len(found)
        for index in reversed(_idle_commas(self.words)):
            del self.words[index], self.lines[index]

    def on(self, lines: range) -> range:
        """The indexes of the tokens on these lines."""
        return range(bisect_left(self.lines, lines.start), bisect_left(self.lines, lines.stop))

    def starts_of(self, code: TokenRun) -> list[int]:
        """Runs that begin alike are hashed together, so that thousands of findings in one file cost one pass."""
        if (code.first, code.length) not in self._runs:
            runs: dict[str, list[int]] = {}
            for start in self._starts.get(code.first, []):
                # Hashing a very long run from each word inside it would take quadratic time.
                if code.length < _LONG_RUN or not start or self.lines[start - 1] != self.lines[start]:
                    runs.setdefault(self.hash(start, start + code.length), []).append(start)
            self._runs[code.first, code.length] = runs
        return self._runs[code.first, code.length].get(code.digest, [])

    def starts_in_context(self, code: TokenRun) -> list[int]:
        """Of those, the ones that follow the same tokens as it did."""
        if code.digest not in self._contexts:
            contexts: dict[str, list[int]] = {}
            for start in self.starts_of(code):
                contexts.setdefault(self.context(start), []).append(start)
            self._contexts[code.digest] = contexts
        return self._contexts[code.digest].get(code.follows, [])

    def context(self, start: int) -> str:
        return self.hash(start - _TOKENS_BEFORE, start)[:6]

    def lines_at(self, start: int, length: int) -> range:
        return range(self.lines[start], self.lines[start + length - 1] + 1)

    def hash(self, start: int, end: int) -> str:
        return digest(" ".join(self.words[max(0, start) : end]))[:16]

    @cached_property
    def _starts(self) -> dict[int, list[int]]:
        by_word: dict[str, list[int]] = {}
        for index, word in enumerate(self.words):
            by_word.setdefault(word, []).append(index)
        return {_checksum(word): indexes for word, indexes in by_word.items()}


tokens_in = lru_cache(maxsize=32)(Tokens)


def code_at(path: str, text: str, lines: range, *, whole_calls: bool = False) -> TokenRun:
    """With `whole_calls`, it goes on past the last line until the brackets that it opens are closed."""
    symbol, scope = definition_at(path, text, lines)
    in_comment = not tokens_in(path, text, scope).on(lines)
    tokens = tokens_in(path, text, scope, in_comment)
    own = tokens.on(lines)
    if not own:
        return TokenRun(path, symbol, 0, 0, "")
    end = _end_of_calls(tokens, own) if whole_calls else own.stop
    code = TokenRun(path, symbol, _checksum(tokens.words[own.start]), end - own.start, tokens.hash(own.start, end))
    twins = tokens.starts_of(code)
    follows = tokens.context(own.start)
    twin = bisect_left(twins, own.start)
    return TokenRun(
        path,
        symbol,
        code.first,
        code.length,
        code.digest,
        twin,
        len(twins),
        follows,
        in_comment,
        surroundings(path, text, lines),
    )


def code_of(path: str, symbol: str, quote: str) -> TokenRun:
    """For code that is not in the file: it was removed, or only its quote is known."""
    code = code_at(path, quote, range(1, quote.count("\n") + 2))
    return TokenRun(path, symbol, code.first, code.length, code.digest, in_comment=code.in_comment)


def locate(code: TokenRun, path: str, text: str) -> range | None:
    """The lines that the code is on, if it is certainly there: in the same definition, and not to be confused."""
    scopes = [tokens_in(path, text, scope, code.in_comment) for scope in definitions(path, text, code.symbol)]
    # Overloads share a name, so the one that has the code must be the only one, or be told by what precedes it.
    holders = [one for one in scopes if one.starts_in_context(code)] or [one for one in scopes if one.starts_of(code)]
    if len(holders) != 1:
        return None
    tokens = holders[0]
    twins, in_context = tokens.starts_of(code), tokens.starts_in_context(code)
    if len(in_context) == 1 and len(twins) >= code.twins:
        start = in_context[0]
    elif len(twins) == (code.twins or 1) and code.twin < len(twins):
        start = twins[code.twin]
    else:
        return None
    lines = tokens.lines_at(start, code.length)
    return lines if code.symbol or not definition_at(path, text, lines)[0] else None


def occurrences(code: TokenRun, path: str, text: str, within: range | None = None) -> list[range]:
    """The lines of every run of the same tokens."""
    tokens = tokens_in(path, text, within or _all_of(text), code.in_comment)
    return [tokens.lines_at(start, code.length) for start in tokens.starts_of(code)]


def definitions(path: str, text: str, symbol: str) -> list[range]:
    """The lines of those with a qualified name. No name stands for the whole file."""
    if not symbol:
        return [_all_of(text)]
    return [one.lines for one in symbols(path, text) if one.qualified == symbol]


def definition_at(path: str, text: str, lines: range) -> tuple[str, range]:
    """The name and the lines of the innermost one that holds all these lines, or else those of the whole file."""
    holding = [scope for scope in enclosing(path, text, lines.start) if lines.stop - 1 <= scope.end_line]
    return (holding[-1].qualified, holding[-1].lines) if holding else ("", _all_of(text))


def surroundings(path: str, text: str, lines: range) -> str:
    """A hash of what places lines where no name does: an overload's signature, or the lines that they are under."""
    if holders := enclosing(path, text, lines.start):
        return digest("".join(holders[-1].signature.split()))[:6]
    source, above = _lines_of(path, text, False), []
    depth = _indent(source[lines.start - 1]) if lines.start <= len(source) else 0
    for number in range(lines.start - 1, 0, -1) if depth else ():
        if source[number - 1].strip() and _indent(source[number - 1]) < depth:
            above += Tokens(path, text, range(number, number + 1)).words
            if not (depth := _indent(source[number - 1])):
                break
    return digest(*above)[:6]


@lru_cache(maxsize=64)
def meaning(path: str, text: str, lines: range) -> str:
    """A hash of some lines that only a change to their tokens alters, or to indentation where that counts."""
    tokens, source = Tokens(path, text, lines), _lines_of(path, text, False)
    is_python = language_of(path) == "python"
    indents: dict[int, str] = {}
    if is_python or not is_program(path):
        depth = 0
        for index, (word, line) in enumerate(zip(tokens.words, tokens.lines, strict=True)):
            if (depth <= 0 or not is_python) and (index == 0 or tokens.lines[index - 1] != line):
                indents[index] = source[line - 1].removesuffix(source[line - 1].lstrip())
            depth += (word in _OPENING) - (word in _CLOSING)
    levels = sorted(set(indents.values()), key=len)
    shape = [(index, levels.index(indent) if is_python else indent) for index, indent in indents.items()]
    return digest(" ".join(tokens.words), repr(shape))[:16]


@lru_cache(maxsize=8)
def _all_of(text: str) -> range:
    return range(1, text.count("\n") + 2)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end_of_calls(tokens: Tokens, own: range) -> int:
    depth, last_line = 0, tokens.lines[own.start] + _LONGEST_CALL
    for index in range(own.start, len(tokens.words)):
        word = tokens.words[index]
        depth = max(0, depth + (word in ("(", "[")) - (word in (")", "]")))
        ends_line = tokens.lines[index + 1 : index + 2] != [tokens.lines[index]]
        if index + 1 >= own.stop and ends_line and not depth:
            return index + 1
        if tokens.lines[index] > last_line:
            break
    return own.stop


def _idle_commas(words: list[str]) -> list[int]:
    """Those before a closing bracket, which formatters add and remove. The one that makes `(a,)` a tuple stays."""
    idle: list[int] = []
    needs_comma: list[bool] = []
    for index, word in enumerate(words):
        if word in _OPENING:
            before = words[index - 1] if index else ""
            is_call = before in _CLOSING or (before.isidentifier() and before not in ("return", "in", "yield"))
            needs_comma.append(word == "(" and not is_call)
        elif word in _CLOSING and needs_comma:
            needs_comma.pop()
        elif word == ",":
            if words[index + 1 : index + 2] in ([")"], ["]"], ["}"]) and not any(needs_comma[-1:]):
                idle.append(index)
            needs_comma[-1:] = [False] * len(needs_comma[-1:])
    return idle


def _ignores_spaces(path: str) -> bool:
    language = language_of(path)
    return language != "bash" and (is_program(path) or language in ("json", "css", "html", "sql", "toml", "xml"))


@lru_cache(maxsize=64)
def _lines_of(path: str, text: str, comments: bool) -> list[str]:
    """With comments blanked, unless they are wanted, and the spaces and quotes within strings spelled out."""
    queries = None if comments else queries_for(path)
    root = parse_code(path, text) if queries else None
    lines = split_lines(text)
    if root and queries:
        for node in find_kinds(root, queries.strings):
            if not _ONE_LINE_STRING.fullmatch(node.text()) or not _ignores_spaces(path):
                _rewrite(lines, node, lambda part: part.translate(_SPELLED_OUT))
        for node in find_kinds(root, queries.comments):
            if node.range().start.index or not text.startswith("#!"):  # The interpreter line is no comment.
                _rewrite(lines, node, lambda part: " " * len(part))
    # A mask's digits differ from user to user.
    return [PLACEHOLDER.sub("REDACTED", line) for line in lines] if "REDACTED_" in text else lines


def _rewrite(lines: list[str], node: "SgNode", change: Callable[[str], str]) -> None:
    """The change must keep the length, so that other nodes stay where they are."""
    span = node.range()
    for index in range(span.start.line, min(span.end.line + 1, len(lines))):
        line = lines[index]
        start = span.start.column if index == span.start.line else 0
        end = span.end.column if index == span.end.line else len(line)
        lines[index] = line[:start] + change(line[start:end]) + line[end:]


def _checksum(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))
