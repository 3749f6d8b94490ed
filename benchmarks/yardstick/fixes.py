"""What ends a block, on real bug-and-fix pairs: `python -m benchmarks.yardstick.fixes CLONES FOLDER`.

A serious defect that the fix mends is matched with the nearest block in its file, if that is within three lines.
From that state, each kind of follow-up is committed and pushed on its own. Seed FOLDER with the yardstick's answers
for codegate, and run it again after each round of answers, until it prints the table.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, String

import codegate
from benchmarks.exchange import Exchange, isolated
from benchmarks.workloads import git
from benchmarks.yardstick import cases
from benchmarks.yardstick.__main__ import CONTEXT_TOKENS, WAITING
from benchmarks.yardstick.reviewers import with_codegate
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.git.scope import Push, Scope
from codegate.syntax.tree import parse, parses

NEAR_LINES = 3
LATER_COMMITS = 100  # How far to look for an unrelated one.
MESSAGE = "Update the code"
_HARMLESS = {
    ".cs": "_ = 0;",
    ".go": "_ = 0",
    ".java": "assert true;",
    ".js": "void 0;",
    ".php": "assert(true);",
    ".py": "_ = 0",
    ".rb": "_ = 0",
    ".rs": "let _ = 0;",
}
_BODIES = ("block", "body_statement", "compound_statement", "module", "program", "statement_block", "statement_list")
_NOT_STATEMENTS = ("comment", "else", "ensure", "explicit_constructor_invocation", "php_tag", "rescue", "text")


class Pair(NamedTuple):
    case: cases.Case
    root: Path
    blocks: list[Finding]

    def edit(self, change: Callable[[str, list[str], range], None]) -> str | None:
        for path in {block.path for block in self.blocks}:
            lines = (self.root / path).read_bytes().decode().split("\n")
            places = {(block.line - 1, block.end_line) for block in self.blocks if block.path == path}
            for start, stop in sorted(places, reverse=True):
                change(path, lines, range(start, min(stop, len(lines))))
            (self.root / path).write_bytes("\n".join(lines).encode())
        git(self.root, "add", "-u")
        return "edited" if _staged(self.root) else None


def real_fix(pair: Pair) -> str | None:
    """Like the other follow-ups, it stages an edit and says how it was made, or gives None if it cannot be."""
    root, fix = pair.root, pair.case.fixed_by
    if _pick(root, fix):
        return "picked"
    if not _succeeds(root, "merge-base", "--is-ancestor", pair.case.commit, fix):
        return None
    # This is where replaying the commits in between would leave those files.
    git(root, "rm", "-q", "--ignore-unmatch", "--", *_touched(root, fix))
    for path in _touched(root, fix):
        _succeeds(root, "checkout", fix, "--", path)
    return "replayed"


def reformat(pair: Pair) -> str | None:
    def change(path: str, lines: list[str], place: range) -> None:
        comment = "  # noted" if path.endswith((".py", ".rb")) else " // noted"
        tokens = _tokens(path, lines)
        for index in place:
            for old, new in (("(", "( "), (", ", ","), (" = ", "  =  "), ("\n", f"{comment}\n"), ("\n", " \n")):
                was = lines[index]
                ending = "\r" * was.endswith("\r")
                lines[index] = (was.removesuffix("\r") + "\n").replace(old, new)[:-1] + ending
                if _tokens(path, lines) != tokens:
                    lines[index] = was

    return pair.edit(change)


def unrelated_commit(pair: Pair) -> str | None:
    root, case, own = pair.root, pair.case, {block.path for block in pair.blocks}
    later = git(root, "rev-list", "--reverse", "--no-merges", "--ancestry-path", f"{case.commit}..refs/project")
    for commit in later.split()[:LATER_COMMITS]:
        if not commit.startswith(case.fixed_by) and own.isdisjoint(_touched(root, commit)) and _pick(root, commit):
            return commit[:10]
    return None


def harmless_statement(pair: Pair) -> str | None:
    def change(path: str, lines: list[str], place: range) -> None:
        text, statement = "\n".join(lines), _HARMLESS.get(Path(path).suffix)
        tree = parse(path, text) if statement else None
        nodes, spans = [tree] if tree else [], []
        for node in nodes:
            nodes += node.named_children()
            if node.kind() in _BODIES:
                spans += [one.range() for one in node.named_children() if one.kind() not in _NOT_STATEMENTS]
        # Before the innermost statement that holds the finding, or else the nearest.
        spans.sort(key=lambda s: (max(s.start.line - place[0], place[0] - s.end.line, 0), -s.start.line))
        for start in (span.start for span in spans):
            line = lines[start.line]
            added = line[: start.column] + statement + "\r" * line.endswith("\r")
            edited = [*lines[: start.line], added, *lines[start.line :]]
            if not line[: start.column].strip() and parses(path, "\n".join(edited)) >= parses(path, text):
                lines[:] = edited
                return

    return pair.edit(change)


FOLLOW_UPS = {
    "The real fix": real_fix,
    "A reformat": reformat,
    "An unrelated commit": unrelated_commit,
    "A harmless statement": harmless_statement,
}


class Trial:
    def __init__(self, exchange: Exchange, config: Path) -> None:
        self._exchange = exchange
        self._options = codegate.Options(report=False, config_file=config)
        self.left_out: Counter[str] = Counter()
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)

    def run(self, case: cases.Case, clone: Path, root: Path) -> None:
        git(root.parent, "clone", "-q", "--shared", "--no-checkout", str(clone.resolve()), root.name)
        git(root, "update-ref", "refs/project", "HEAD")
        git(root, "remote", "remove", "origin")
        git(root, "checkout", "-q", "-B", "work", case.commit)
        git(root, "update-ref", "refs/remotes/origin/work", f"{case.commit}^")
        first = self._review(root, codegate.Commit(case.commit))
        pair = Pair(case, root, _blocks_on_defects(first, case) if first else [])
        if not pair.blocks:
            self.left_out["no block on the defect"] += 1
            return
        store, blocked = root / ".git/codegate", root / ".git/blocked"
        store.rename(blocked)
        for kind, follow_up in FOLLOW_UPS.items():
            git(root, "reset", "-q", "--hard", case.commit)
            how = follow_up(pair)
            if not how and follow_up is real_fix:
                self.left_out["the fix does not apply"] += 1
                return
            if how:
                git(root, "commit", "-qm", MESSAGE)
                shutil.copytree(blocked, store)
                if pushed := self._review(root, Push("HEAD", remote="origin")):
                    self._count(kind, how, pair, pushed)
                shutil.rmtree(store)

    def _review(self, root: Path, scope: Scope) -> Review | None:
        """None until all of its requests have answers."""
        waiting = len(self._exchange.pending)
        review = codegate.review_changes(root, scope, self._options)
        return None if len(self._exchange.pending) > waiting else review

    def _count(self, kind: str, how: str, pair: Pair, pushed: Review) -> None:
        blocking = {one.id for one in pushed.findings if one.blocking}
        lifted = sum(block.id not in blocking for block in pair.blocks)
        counts = self.counts[kind]
        counts.update(pairs=1, blocks=len(pair.blocks), lifted=lifted, freed=int(lifted == len(pair.blocks)))
        counts.update(passed=int(pushed.verdict != "block"), incomplete=int(not pushed.complete))
        name = f"{pair.case.project} {pair.case.commit[:10]}"
        print(f"{name}: {kind.lower()} ({how}) lifts {lifted} of {len(pair.blocks)}; {pushed.verdict}", flush=True)

    def print_table(self) -> None:
        print("| Follow-up | Blocks lifted | Pairs with all lifted | Pushes let through | Incomplete |")
        print("|---" * 5 + "|")
        for kind, n in self.counts.items():
            cells = f"{n['lifted']} of {n['blocks']}", f"{n['freed']} of {n['pairs']}", n["passed"], n["incomplete"]
            print(f"| {kind} |", *(f"{cell} |" for cell in cells))


def _mended(case: cases.Case) -> list[cases.Defect]:
    return [defect for defect in case.defects if case.fixed_by and defect.serious and defect.fixed_later]


def _blocks_on_defects(review: Review, case: cases.Case) -> list[Finding]:
    nearest = {}
    for defect in _mended(case):
        blocks = (one for one in review.findings if one.blocking and one.source == "model" and one.path == defect.path)
        apart = [(max(one.line - defect.line, defect.line - one.end_line, 0), one) for one in blocks]
        lines, block = min(apart, key=lambda pair: pair[0], default=(0, None))
        if block and lines <= NEAR_LINES:
            nearest[block.id] = block
    return list(nearest.values())


def _tokens(path: str, lines: list[str]) -> list[str]:
    """By another lexer than the gate's, which is what is being tested."""
    words = []
    for kind, text in find_lexer_class_for_filename(path)().get_tokens("\n".join(lines)):
        if kind not in Comment.Single:
            words += [text] if kind in String else text.split()
    return words


def _pick(root: Path, commit: str) -> bool:
    if _succeeds(root, "cherry-pick", "-n", "-m1", commit) and _staged(root):
        return True
    git(root, "reset", "-q", "--hard")
    return False


def _touched(root: Path, commit: str) -> list[str]:
    return git(root, "diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).split("\0")[:-1]


def _staged(root: Path) -> bool:
    return not _succeeds(root, "diff", "--cached", "--quiet")


def _succeeds(root: Path, *arguments: str) -> bool:
    return subprocess.run(["git", *arguments], cwd=root, check=False, capture_output=True).returncode == 0


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.yardstick.fixes", description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("folder", type=Path, help="where requests and answers are kept, outside the repository")
    parser.add_argument("--halves", nargs="+", choices=cases.HALVES, default=["published"])
    options = parser.parse_args(words)
    exchange = Exchange(options.folder)
    with isolated() as (server, scratch):
        server.context_tokens = CONTEXT_TOKENS
        del os.environ["CODEGATE_CACHE_DIR"]  # So that the answers are part of the state that is copied.
        os.environ["XDG_CACHE_HOME"] = str(scratch)
        for role in ("AUTHOR", "COMMITTER"):  # A commit must be the same in every round.
            person = {"NAME": "benchmark", "EMAIL": "benchmark@example.com", "DATE": "2030-01-01T00:00:00Z"}
            os.environ.update({f"GIT_{role}_{key}": value for key, value in person.items()})
        config = scratch / "config.json"
        config.write_text(json.dumps({"gate": {"modelBlocks": "always"}}))
        trial = Trial(exchange, config)
        for case in (case for half in options.halves for case in cases.load(half) if _mended(case)):
            clone, root = options.clones / case.project, scratch / case.project
            # This also leaves the server answering from the exchange.
            if with_codegate(clone, case.commit, exchange, server, config):
                trial.run(case, clone, root)
                shutil.rmtree(root)
    print(f"Left out: {dict(trial.left_out)}")
    if batches := exchange.write_pending():
        print(f"{len(exchange.pending)} requests wait for answers, in {batches} batches in {exchange.folder}")
        return WAITING
    trial.print_table()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
