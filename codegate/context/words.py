"""The distinctive words, strings and paths that a change takes away or brings in. No definition joins their uses."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from codegate.core.change import Edit, FileChange
from codegate.core.paths import is_test
from codegate.core.text import PLACEHOLDER, holds
from codegate.syntax.languages import is_program, language_of
from codegate.syntax.scopes import is_local
from codegate.syntax.symbols import CALLABLE, has_symbols, symbols

LONGEST_LINE = 300
_MOST_IN_A_FILE = 60  # Removed ones, and as many added ones.
_MOST_LINES = 2000  # Of a file's edits.
_VALUES = ("true", "false", "none", "null")
_NAMED_BY_FOLDER = ("__init__", "index", "mod")
_STRING = re.compile(r""""[^"\n]{0,300}+"|'[^'\n]{0,300}+'|`[^`\n]{0,300}+`""")
_TOKEN = re.compile(r"(?<![\w./:-])[./:-]{0,3}(\w[\w./:-]{2,60}+)")
_OF_SEVERAL_WORDS = re.compile(r"[^\W_][_./:-]+[^\W\d_]|[a-z][A-Z]")
_PORT = re.compile(r"(?<![\w.#-])[1-9]\d{3,4}(?![\w.-])")
_SAYS_NOTHING = re.compile(
    r"\A\s*+(?:#\s|//|/\*|\*\s|--\s|<!--|import\b|from \S+ import|use |using |require)| from ['\"]|require\("
)


class Word(NamedTuple):
    text: str
    removed: bool
    line: int  # On its own side. For the file's path, 0.
    is_name: bool = False  # Of a definition.
    is_swapped: bool = False  # Its line is still there, with another word in its place.


def is_distinctive(word: str) -> bool:
    return bool(_OF_SEVERAL_WORDS.search(word) or _PORT.fullmatch(word))


def path_word(path: str) -> str:
    """What any reference to a file must spell: its name with no extension, or else its folder's."""
    folder, _, name = path.rpartition("/")
    stem = posixpath.splitext(name)[0].removesuffix(".d")
    stem = posixpath.basename(folder) if folder and (stem in _NAMED_BY_FOLDER or name.endswith(".go")) else stem
    return max(re.findall(r"\w[\w.-]{0,80}\w|\w", stem), key=len, default="")


def words_on(line: str, *, is_code: bool) -> list[str]:
    """Of a program only its strings and port numbers count, since the resolver follows its names."""
    if len(line) > LONGEST_LINE or _SAYS_NOTHING.search(line):
        return []
    line = PLACEHOLDER.sub(" ", line)
    strings = [one[1:-1] for one in _STRING.findall(line)]
    tokens = [token.rstrip("./:-") for text in (strings if is_code else [line]) for token in _TOKEN.findall(text)]
    parts = [part for token in tokens for part in re.split("[./:]", token) if part != token]
    found = [word.strip("-") for word in (*tokens, *parts) if is_distinctive(word) and "//" not in word]
    # A plain word counts where it is not part of a sentence.
    alone = [text.strip("./") for text in strings if " " not in text]
    if not is_code and len(outside := re.findall(r"\w+", _STRING.sub(" ", line))) <= 6:
        alone += outside
    found += [word for word in alone if word.isalpha() and 4 <= len(word) <= 30 and word.lower() not in _VALUES]
    return list(dict.fromkeys(found + _PORT.findall(line)))


def followed(file: FileChange, edits: Sequence[Edit] | None = None) -> list[Word]:
    """Those of some edits, or of all. The file's own path goes with its first edit."""
    words = _followed(file.path, file.old_path, file.status, file.old_text, file.new_text, tuple(file.edits))
    if edits is None:
        return words
    starts = [(edit.old_start, edit.new_start) for edit in edits]
    is_first = not file.edits or (file.edits[0].old_start, file.edits[0].new_start) in starts
    sides = {removed: _lines_of(edits, removed=removed) for removed in (False, True)}
    return [
        word for word in words if (any(word.line in lines for lines in sides[word.removed]) if word.line else is_first)
    ]


def renewed_names(file: FileChange) -> list[Word]:
    """The functions that were there before, and whose signatures the change edits."""
    found = symbols(file.path, file.new_text) if has_symbols(file.path) and file.old_text else []
    edited = (one for one in found if one.kind in CALLABLE and file.touches(one.line, one.signature_end_line))
    return [Word(one.name, False, one.line, True) for one in edited if holds(file.old_text, one.name)]


def forget_words() -> None:
    _followed.cache_clear()


@lru_cache(maxsize=1024)
def _followed(path: str, old_path: str | None, status: str, old: str, new: str, edits: tuple[Edit, ...]) -> list[Word]:
    words = list(_of_path(path, old_path, status))
    if (language_of(path) == "text" and "requirements" not in path) or is_test(path):
        return words
    removed = _of_side(old_path or path, old, new, edits, removed=True)
    added = _of_side(path, new, old, edits, removed=False)
    old_lines, new_lines = old.split("\n"), new.split("\n")
    lost = []
    for text, word in removed.items():
        before, _, after = old_lines[word.line - 1].partition(text)
        edit = next(edit for edit in edits if edit.old_start < word.line <= edit.old_end)
        others = new_lines[edit.new_start : edit.new_end][:_MOST_IN_A_FILE]
        middles = (
            one[len(before) : len(one) - len(after)] for one in others if one.startswith(before) and one.endswith(after)
        )
        is_swapped = any(re.fullmatch(r"[\w./:-]+", middle) for middle in middles)
        # One that the file still has elsewhere may be a rename that is half done.
        if text not in added and (word.is_name or is_swapped or not holds(new, text)):
            lost.append(word._replace(is_swapped=is_swapped))
    gained = [word for text, word in added.items() if not holds(old, text) and (is_distinctive(text) or word.is_name)]
    for some in (lost, gained):
        words += sorted(some, key=lambda word: (not word.is_name, not is_distinctive(word.text)))[:_MOST_IN_A_FILE]
    return words


def _of_path(path: str, old_path: str | None, status: str) -> Iterator[Word]:
    if status == "modified" or path.endswith(".go") or (status == "added" and is_test(path)):
        return
    was, name = old_path or path, posixpath.basename(old_path or path).lstrip(".")
    if status == "renamed" and posixpath.basename(was) == posixpath.basename(path):  # Only its folder tells them apart.
        stem = posixpath.splitext(was)[0] if is_program(was) else was
        tail = "/".join(stem.split("/")[-2:]).lstrip(".")
        spellings = [tail, tail.replace("/", ".")] if "/" in tail else [name]
    else:
        spellings = [path_word(was)] if is_distinctive(path_word(was)) or is_program(was) else [name]
    yield from (Word(one, status != "added", 0) for one in spellings if re.fullmatch(r"\w.{0,200}\w", one))


def _lines_of(edits: Sequence[Edit], *, removed: bool) -> list[range]:
    if removed:
        return [range(edit.old_start + 1, edit.old_end + 1) for edit in edits]
    return [range(edit.new_start + 1, edit.new_end + 1) for edit in edits]


def _of_side(path: str, text: str, other_side: str, edits: Sequence[Edit], *, removed: bool) -> dict[str, Word]:
    numbers = [number for lines in _lines_of(edits, removed=removed) for number in lines][:_MOST_LINES]
    lines, found = text.split("\n"), {}
    wanted = set(numbers)
    defined = symbols(path, text) if numbers and has_symbols(path) else ()
    for symbol in (one for one in defined if one.line in wanted):
        # A new function that nothing calls is no news. A new field may need a column, a label or a setting.
        is_telling = removed or symbol.kind == "field" or holds(other_side, symbol.name)
        if is_telling and not is_local(symbol) and re.fullmatch(r"\w{3,60}", symbol.name):
            found[symbol.name] = Word(symbol.name, removed, symbol.line, True)
    for number in numbers:
        for word in words_on(lines[number - 1], is_code=is_program(path) and language_of(path) != "bash"):
            found.setdefault(word, Word(word, removed, number))
    return found
