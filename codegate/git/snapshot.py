"""A read-only view of an index or a commit."""

import codecs
import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import IO, NamedTuple, TypeVar

from codegate.core.change import Match
from codegate.core.deadline import Deadline
from codegate.core.errors import GitError, OutOfTime, UsageError
from codegate.core.text import decode, decode_file, holds, posix_literal
from codegate.git.formats import has_few_controls, is_binary_format
from codegate.git.partial import fetch_objects, missing_objects, without_fetching
from codegate.git.repository import NOT_FETCHED, Git, shown
from codegate.syntax.encodings import DISGUISES, declared_encoding
from codegate.syntax.languages import is_notebook, language_of

MAX_FILE_MEGABYTES = 20
MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 2**20
SNIFFED_BYTES = 8000  # As far as git looks for a NUL.

_MATCH = re.compile(rb"([^\0]*)\0(\d+)\0(.*)\n", re.DOTALL)
_LONGEST_LINK = 4096
_MOST_PATHSPECS = 100  # git tries each on every file, so with more it is quicker to list them all.
_FILES_A_LOOK = 5000
_LONGEST_ERROR = 4096
_MAX_NOTEBOOK_BYTES = 10 * MAX_FILE_BYTES  # Most of a large one is images.
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_JUDGED_BYTES = 2**20
_WORDS_A_PASS = 600  # They must fit on a command line, which on Windows takes 32,000 characters.

T = TypeVar("T")


class Blob(NamedTuple):
    data: bytes  # Only the start, if the blob is too large.
    too_large: bool = False

    @property
    def binary(self) -> bool:
        first = self.data.find(b"\0")
        if first < 0:
            return False
        # A stray NUL further on leaves text readable, but UTF-16 that was appended to it does not.
        return first < SNIFFED_BYTES or bool(re.search(rb"(?:\0[ -~]){16}", self.data))

    def is_text(self, path: str) -> bool:
        """Also UTF-16, or text with a stray NUL. True binaries are padded with NULs, or full of other controls."""
        if self.data.startswith(_WIDE_MARKS):
            return True
        if not self.binary:
            return not is_binary_format(path, self.data)
        rest = self.data[:_JUDGED_BYTES].replace(b"\0", b"")
        padded = b"\0" * 8 in self.data
        has_lines = b"\n" in rest or b"=" in rest or bool(language_of(path))
        return has_lines and has_few_controls(rest) and not padded and not self.data.startswith(b"%PDF-")


class Contents(NamedTuple):
    """A text file, as a review reads it. FileChange explains the fields."""

    text: str
    encoding: str = "utf_8"
    true_lines: list[int] = []
    outputs: str | None = None  # Of a notebook.


def read_source(path: str, data: bytes, git: Git | None = None) -> tuple[str, str]:
    """A file's text and its encoding. Give `git` for a blob, which git may have converted to UTF-8 already."""
    declared = declared_encoding(path, data)
    if declared and git and declared not in DISGUISES and not data.isascii() and _is_converted(git, path):
        declared = None
    return decode_file(data, declared=declared)


def _is_converted(git: Git, path: str) -> bool:
    answer = without_fetching(git).records("check-attr", "-z", "working-tree-encoding", "--", path)
    return answer[-1].lower() not in (b"unspecified", b"unset", b"set", b"utf-8", b"utf8")


def read_contents(path: str, data: bytes, git: Git) -> Contents:
    text, encoding = read_source(path, data, git)
    if is_notebook(path) and text.lstrip().startswith("{"):
        from codegate.git.notebooks import read_notebook

        notebook = read_notebook(text)
        return Contents(notebook.code, encoding, notebook.true_lines, notebook.rest)
    return Contents(text, encoding)


def size_limit(path: str) -> int:
    return _MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES


class BlobReader:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str, limit: int = MAX_FILE_BYTES) -> Blob | None:
        """The blob with this id or `revision:path` name, if there is one."""
        with self._lock:
            self._process = self._process or self._git.start("cat-file", "--batch", errors=subprocess.DEVNULL)
            questions, answers = self._process.stdin, self._process.stdout
            assert questions is not None
            assert answers is not None
            questions.write(name.encode("utf-8", "replace") + b"\n")
            questions.flush()
            header = answers.readline().split()
            if header and not header[-1].isdigit():
                return None
            size = int(header[-1]) if header else 0
            wanted = SNIFFED_BYTES if size > limit else size
            data = answers.read(wanted + 1)
            if len(data) <= wanted:
                self.close()
                if self._git.partial_clone:
                    raise GitError(NOT_FETCHED)
                raise GitError(f"git could not read {name}; `git fsck` shows whether the repository is damaged")
            if wanted < size:
                self.close()
            return Blob(data[:-1], wanted < size) if header[-2] == b"blob" else None

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with contextlib.suppress(BrokenPipeError), process:
                    process.kill()


def is_plain_path(path: str) -> bool:
    """Whether a path stays below the project's root and can be named to git on one line."""
    return not re.search(r"[\0\n\r]", path) and not {"", ".", "..", ".git"} & set(path.lower().split("/"))


def _runs(word: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\w+", word))


def _distinct_lines(output: IO[bytes]) -> Iterator[bytes]:
    """A common word is printed each time that it occurs."""
    return (line.removesuffix(b"\n") for line in set(output) if b"\0" in line)


class GitSnapshot:
    """In a partial clone it sees only the files that are here. What a review needs must be fetched first."""

    def __init__(self, git: Git, commit: str | None = None) -> None:
        """Without a commit, the view is of the index."""
        self.git, self.commit = git, commit
        self.blobs = BlobReader(git)  # This one fetches, so it is only for the change itself.
        self.texts: dict[str, str | None] = {}
        self.searched_in_part = False
        self._holders: dict[str, list[str]] = {}  # By word.
        self._search_lock = threading.Lock()

    @cached_property
    def local_git(self) -> Git:
        return without_fetching(self.git)

    @cached_property
    def local_blobs(self) -> BlobReader:
        return BlobReader(self.local_git) if self.git.partial_clone else self.blobs

    def close(self) -> None:
        self.blobs.close()
        vars(self).get("local_blobs", self.blobs).close()

    def unfetched(self, place: str = "") -> Iterator[str]:
        if not self.git.partial_clone or (place and not is_plain_path(place)):
            return
        files = iter(self._blob_ids([place] if place else []).items())
        while some := dict(islice(files, _FILES_A_LOOK)):
            missing = missing_objects(self.local_git, some.values())
            yield from (path for path, blob_id in some.items() if blob_id in missing)

    def fetch(self, paths: Sequence[str]) -> None:
        wanted = [path for path in paths if is_plain_path(path)] if self.git.partial_clone else []
        ids = self._blob_ids(wanted if len(wanted) <= _MOST_PATHSPECS else []) if wanted else {}
        self.fetch_blobs(ids[path] for path in wanted if path in ids)

    def fetch_blobs(self, ids: Iterable[str]) -> None:
        if self.git.partial_clone and fetch_objects(self.git, self.local_git, ids):
            self._holders = {}
            self.texts = {path: text for path, text in self.texts.items() if text is not None}

    def paths(self, folder: str = "") -> list[str]:
        folder = folder.rstrip("/")
        if folder and not is_plain_path(folder):
            return []
        return [path for path in self._regular_files(folder) if path != folder]

    def read(self, path: str) -> str | None:
        texts = self.texts  # `fetch_blobs` may replace it meanwhile.
        if path not in texts:
            texts[path] = self._load(path) if is_plain_path(path) else None
        return texts[path]

    def file_count(self) -> int:
        """From the header of the index, which is a fair guess for a commit too."""
        index = self.git.root / (
            self.git.env.get("GIT_INDEX_FILE") or self.git.text("rev-parse", "--git-path", "index")
        )
        try:
            with index.open("rb") as file:
                return int.from_bytes(file.read(12)[8:], "big")
        except OSError:
            return 0

    def entries(self, places: Sequence[str]) -> list[str]:
        listing = ["ls-tree", "-r", "--name-only", "-z", self.commit] if self.commit else ["ls-files", "-z"]
        few = len(places) <= _MOST_PATHSPECS and all(map(is_plain_path, places))
        pathspecs = [f":(literal){place}" for place in places] if few else []
        return [shown(record) for record in self.git.records(*listing, "--", *pathspecs)]

    def link_target(self, path: str) -> str | None:
        blob = self._blob(path) if is_plain_path(path) and self.read(path) is None else None
        return decode(blob.data) if blob and not (blob.binary or blob.too_large) else None

    def holds(self, path: str) -> bool:
        return is_plain_path(path) and (self._blob(path) is not None or path in self.unfetched(path))

    def grep(
        self,
        pattern: str,
        *,
        regex: bool = False,
        word: bool = False,
        globs: Sequence[str] = (),
        limit: int = 200,
        seconds: float = 10,
    ) -> list[Match]:
        if "\0" in pattern + "".join(globs):
            raise UsageError("a search cannot hold a NUL character")
        options = ["-n", *(["-w"] if word else []), "-E" if regex else "-F", "-e", pattern]
        return self._search(options, globs, seconds, self._matches, max(limit, 0))

    def files_with(self, words: Collection[str], seconds: float) -> dict[str, list[str]]:
        deadline = Deadline(seconds)
        with self._search_lock:
            unknown = sorted({word for word in words if word not in self._holders})
            for start in range(0, len(unknown), _WORDS_A_PASS):
                self._holders |= self._find_words(unknown[start : start + _WORDS_A_PASS], deadline.remaining())
            return {word: self._holders[word] for word in words}

    def _find_words(self, words: list[str], seconds: float) -> dict[str, list[str]]:
        # Git tries each pattern in turn, so one with many branches is far quicker. Of a pattern's branches it takes the
        # longest that matches, and only then asks if that is a whole word. So `a.b.c` could hide `a.b` in `a.b.cd`.
        plain = [word for word in words if len(_runs(word)) == 1]
        joined = {word for word in words if len(_runs(word)) > 1}
        shortest = sorted(word for word in joined if joined.isdisjoint(word[: run.end()] for run in _runs(word)[:-1]))
        patterns = [
            part for group in (plain, shortest) if group for part in ("-e", "|".join(map(posix_literal, group)))
        ]
        found: dict[str, set[str]] = {}
        for record in self._search(["-o", "-w", "-E", *patterns], (), seconds, _distinct_lines, None):
            path, _, match = record.rpartition(b"\0")
            found.setdefault(decode(match), set()).add(self._path_of(path))
        # A word that overlaps a match is not printed again, so the files with such a match are read.
        by_run: dict[str, set[str]] = {}
        for other in joined & found.keys():
            for run in _runs(other):
                by_run.setdefault(run[0], set()).update(found[other])
        holders = {}
        for word in words:
            sure = found.get(word, set())
            likely = {path for run in _runs(word) for path in by_run.get(run[0], ())} - sure
            holders[word] = sorted(sure | {path for path in likely if holds(self.read(path) or "", word)})
        return holders

    def _search(
        self,
        options: list[str],
        globs: Sequence[str],
        seconds: float,
        parse: Callable[[IO[bytes]], Iterable[T]],
        limit: int | None,
    ) -> list[T]:
        # --text, because a -diff attribute would hide source from -I.
        plain = ["-z", "--text", "--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules"]
        plain += ["--no-line-number", *options, self.commit or "--cached", "--", *globs]
        # Git compares bytes, and the files' are UTF-8 whatever the locale is.
        plain = [os.fsdecode(word.encode(errors="surrogateescape")) for word in plain]
        with self.local_git.start("grep", *plain) as process:
            assert process.stdout is not None
            # Read meanwhile, since a line for each file that was never fetched would fill the pipe.
            complaints: list[bytes] = []
            listener = threading.Thread(target=complaints.extend, args=[process.stderr])
            listener.start()
            timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), process.kill)
            timer.start()
            try:
                matches = list(islice(parse(process.stdout), limit))
                if len(matches) == limit:
                    return matches
                process.wait()
            finally:
                timed_out = timer.finished.is_set()
                timer.cancel()
                process.kill()
                listener.join()
        errors = b"".join(complaints)[:_LONGEST_ERROR]
        lacking = bool(self.git.partial_clone) and b"unable to read" in errors
        self.searched_in_part |= lacking
        if process.returncode in (0, 1) or (lacking and process.returncode > 0):
            return matches
        if timed_out or process.returncode < 0:
            raise OutOfTime(f"the search took longer than {seconds:g} s")
        raise UsageError(" ".join(decode(errors).split()))

    def _path_of(self, printed: bytes) -> str:
        return shown(printed).removeprefix(f"{self.commit}:" if self.commit else "")

    def _matches(self, output: IO[bytes]) -> Iterator[Match]:
        record = b""
        for line in output:
            record += line  # A file name may hold a newline.
            if found := _MATCH.fullmatch(record):
                record = b""
                if b"\0" not in found[3]:
                    yield Match(self._path_of(found[1]), int(found[2]), decode(found[3]).removesuffix("\r"))

    def _blob(self, path: str) -> Blob | None:
        return self.local_blobs.read(f"{self.commit or ':0'}:{path}", size_limit(path))

    def _load(self, path: str) -> str | None:
        blob = self._blob(path)
        if blob is None or blob.too_large or not blob.is_text(path):
            return None
        # cat-file does not say whether this is a link. Asking costs a process, so ask only if it looks like a path.
        could_be_link = 0 < len(blob.data) <= _LONGEST_LINK and b"\n" not in blob.data
        if could_be_link and path not in self._regular_files(path):
            return None
        return read_contents(path, blob.data, self.git).text

    def _regular_files(self, path: str) -> list[str]:
        records = self._listing([path] if path else [])
        return list(dict.fromkeys(shown(record.partition(b"\t")[2]) for record in records if record[:3] == b"100"))

    def _blob_ids(self, places: Sequence[str]) -> dict[str, str]:
        rows = (record.partition(b"\t") for record in self._listing(places) if not record.startswith(b"160"))
        return {shown(path): facts.split()[2 if self.commit else 1].decode() for facts, _, path in rows}

    def _listing(self, places: Sequence[str]) -> list[bytes]:
        command = ["ls-tree", "-r", "-z", self.commit] if self.commit else ["ls-files", "--stage", "-z"]
        return self.git.records(*command, "--", *(f":(literal){place}" for place in places))
