"""What git says of a commit, read without codegate's own parser, and where a review disagrees with it."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from codegate.core.text import PLACEHOLDER, decode, printable
from codegate.review.plan.listing import BREAK


class Hunk(NamedTuple):
    start: int  # The first added line, or the line that follows a deletion.
    removed: list[str]
    added: list[str]


def git(root: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=root, check=True, stdout=subprocess.PIPE).stdout


def state(root: Path, *, index_bytes: bool) -> dict[str, object]:
    index = (root / ".git/index").read_bytes() if index_bytes else git(root, "ls-files", "--stage")
    found: dict[str, object] = {"": index}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".review-logs")]
        for name in names:
            facts = os.lstat(path := f"{folder}/{name}")
            found[path] = (facts.st_ctime_ns, facts.st_size, facts.st_mode)
    return found


def changed_lines(prompt: str) -> Iterator[tuple[str, str]]:
    """The added and removed lines of a request, each with its path and its sign."""
    path = ""
    for line in prompt.split("\n"):
        if header := re.fullmatch(r"## (.*?)(?: \(.*\))?", line):
            path = header[1]
        elif changed := re.fullmatch(r"(?:\d+ (?=\+)| +(?=-))(.*)", line):
            yield path, changed[1]


def is_masked_form(shown: str, real: str) -> bool:
    pattern = ".*".join(map(re.escape, PLACEHOLDER.split(shown)))
    return shown == real or re.fullmatch(pattern, real, re.DOTALL) is not None


class Comparison:
    def __init__(self, root: Path, parent: str, commit: str) -> None:
        self.root = root
        self.sides: dict[str, list[str]] = {}  # The old and new blob ids by path; empty for an absent side.
        self.cosmetic: list[tuple[str, Hunk]] = []
        fields = iter(git(root, "diff", "--raw", "-z", "--no-abbrev", "-M", parent, commit).split(b"\0")[:-1])
        for field in fields:
            _, _, *ids, status = field.decode().split()
            names = [next(fields) for _ in range(1 + status.startswith("R"))]
            self.sides[names[-1].decode(errors="backslashreplace")] = [id if id.strip("0") else "" for id in ids]

    def faults(self, review: dict[str, Any], prompts: list[str], cited: int) -> Iterator[str]:
        listed = Counter(file["path"] for file in review["files"])
        if listed != Counter(list(self.sides)):
            yield f"the review lists {sorted(listed.elements())}, and git {sorted(self.sides)}"
            return
        sent: dict[str, Counter[str]] = {path: Counter() for path in listed}
        for path, line in (pair for prompt in prompts for pair in changed_lines(prompt)):
            sent[path][line.replace(BREAK, "")] += 1
        for file in review["files"]:
            found = [finding for finding in review["findings"] if finding["path"] == file["path"]]
            claims_all = file["status"] == "reviewed" or file["reason"] == "only the formatting changed"
            hunks = self._hunks(file["path"]) if found or claims_all else []
            if claims_all:
                yield from self._unsent(file, hunks, sent[file["path"]])
            yield from (f"git disagrees with {one}" for one in found if not self._agrees(one, hunks))
        by_model = sum(finding["source"] == "model" for finding in review["findings"])
        if review["droppedClaims"] or by_model > cited or (cited and not review["findings"]):
            yield f"{cited} lines were cited, {by_model} became findings and {review['droppedClaims']} were dropped"

    def _lines(self, blob_id: str) -> list[str]:
        text = decode(git(self.root, "cat-file", "blob", blob_id)) if blob_id else ""
        return text.removesuffix("\n").split("\n") if text else []

    def _hunks(self, path: str) -> list[Hunk]:
        old, new = self.sides[path]
        if not (old and new):
            return [Hunk(1, self._lines(old), self._lines(new))]
        hunks: list[Hunk] = []
        for line in decode(git(self.root, "diff", "-U0", "--text", "--ignore-cr-at-eol", old, new)).split("\n"):
            if header := re.match(r"@@ \S+ \+(\d+)(,0 )?", line):
                hunks.append(Hunk(int(header[1]) + bool(header[2]), [], []))
            elif hunks and line.startswith(("+", "-")):
                (hunks[-1].added if line[0] == "+" else hunks[-1].removed).append(line[1:].removeprefix("\ufeff"))
        return hunks

    def _unsent(self, file: dict[str, Any], hunks: list[Hunk], sent: Counter[str]) -> Iterator[str]:
        counts = sum(len(hunk.added) for hunk in hunks), sum(len(hunk.removed) for hunk in hunks)
        if counts != (file["added"], file["removed"]):
            yield f"{file['path']} has {counts} lines added and removed, not {file['added'], file['removed']}"
        masked = [line for line in sent if PLACEHOLDER.search(line)]
        # Hunks that must be sent take their lines first, since a blank line or a brace could be anyone's.
        for hunk in sorted(hunks, key=_looks_cosmetic):
            missing = []
            for line in map(printable, [*(f"-{old}" for old in hunk.removed), *(f"+{new}" for new in hunk.added)]):
                form = line if sent[line] else next((m for m in masked if sent[m] and is_masked_form(m, line)), None)
                if form is None:
                    missing.append(line)
                else:
                    sent[form] -= 1
            if missing and _looks_cosmetic(hunk):
                self.cosmetic.append((file["path"], hunk))
            elif missing:
                yield f"{file['path']}:{hunk.start} was not sent: {missing[:3]}"

    def _agrees(self, finding: dict[str, Any], hunks: list[Hunk]) -> bool:
        line, end, quote = finding["line"], finding["endLine"], finding["quote"].split("\n")
        lines = self._lines(self.sides[finding["path"]][1])
        if finding["removed"]:
            beside = (hunk for hunk in hunks if line == max(1, min(hunk.start, len(lines))))
            return any(is_masked_form(quote[0], old) for hunk in beside for old in hunk.removed)
        real = lines[line - 1 : end]
        added = any(max(hunk.start, line) <= min(hunk.start + len(hunk.added) - 1, end) for hunk in hunks)
        return added and len(quote) <= len(real) and all(map(is_masked_form, quote, real))


def _looks_cosmetic(hunk: Hunk) -> bool:
    """Needed, but not enough: the log has these hunks for a reader to judge."""
    old, new = (re.sub(r"""[\s,'"]""", "", "".join(side)) for side in (hunk.removed, hunk.added))
    return old == new
