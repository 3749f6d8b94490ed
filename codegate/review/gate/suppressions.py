"""The ways in which a change makes the gate more lenient, to be listed beside the verdict."""

from collections.abc import Iterator, Sequence

from codegate.config.names import DISMISSALS_FILE
from codegate.core.change import Change, FileChange
from codegate.core.errors import ConfigError
from codegate.core.phrase import Phrase
from codegate.core.review import Silenced, Suppression
from codegate.review.gate.config_edits import ConfigEdits
from codegate.review.gate.dismissals import Dismissal, parse_dismissals
from codegate.review.gate.silence import IGNORE_COMMENT, ignoring_lines, is_new_code
from codegate.review.policy import Policy
from codegate.review.team.instructions import is_instruction_file
from codegate.rules.book import RULES_FOLDER
from codegate.syntax.languages import language_of


def find_suppressions(
    change: Change,
    masked: dict[str, FileChange],
    silenced: Sequence[Silenced],
    used: Sequence[Dismissal],
    policy: Policy,
) -> list[Suppression]:
    if change.whole_files:
        return []
    edits = ConfigEdits(change, policy)
    added, outside = _new_dismissals(change, used)
    found = list(_comments(masked, silenced))
    found += [(DISMISSALS_FILE, _worded(entry)) for entry in added]
    found += _team_rules(change.files)
    found += _instructions(change.files, policy)
    found += edits.loosenings()
    # The change that switches the refusal off is refused too.
    refuse = "block" in (policy.config.gate.new_suppressions, edits.old_config.gate.new_suppressions)
    brought = [Suppression(path=path, description=str(description), blocking=refuse) for path, description in found]
    return brought + [
        Suppression(path=DISMISSALS_FILE, description=_worded(entry), blocking=refuse, in_change=False)
        for entry in outside
    ]


def _comments(files: dict[str, FileChange], silenced: Sequence[Silenced]) -> Iterator[tuple[str, str]]:
    new = [one.finding for one in silenced if is_new_code(one.finding, files[one.finding.path])]
    used = {(finding.path, line) for finding in new for line in ignoring_lines(finding, files[finding.path])}
    for path, line in sorted(used):  # An old comment that now covers new code.
        if not files[path].adds(line):
            comment = IGNORE_COMMENT.search(files[path].new_lines[line - 1])
            assert comment
            yield f"{path}:{line}", comment[0]
    for file in files.values():
        if not IGNORE_COMMENT.search(file.new_text):
            continue
        for edit in file.edits:
            had = IGNORE_COMMENT.findall("\n".join(file.old_lines[edit.old_start : edit.old_end]))
            for line in range(edit.new_start + 1, edit.new_end + 1):
                for comment in IGNORE_COMMENT.finditer(file.new_lines[line - 1]):
                    # Prose may only mention a comment, and an edited line may only have kept one.
                    if (file.path, line) in used or not (comment[1] in had or language_of(file.path) == "text"):
                        yield f"{file.path}:{line}", comment[0]


def _new_dismissals(change: Change, used: Sequence[Dismissal]) -> tuple[list[Dismissal], list[Dismissal]]:
    """Those that the change adds, and those that were used although neither it nor its base has them."""
    file = next((file for file in change.files if file.path == DISMISSALS_FILE), None)
    if not (file or used):
        return [], []
    if change.base:
        before = _entries(change.base.read(DISMISSALS_FILE))
    else:
        was = ("" if file.old_path else file.old_text) if file else change.snapshot.read(DISMISSALS_FILE)
        before = _entries(was)
    added = {entry.id: entry for entry in _entries(file.new_text if file else None) if entry not in before}
    known = {entry.id for entry in before} | added.keys()
    # With a base, the work tree's file is not read: any other dismissal was made on the pull request.
    outside = {entry.id: entry for entry in used if entry.id not in known and not change.base}
    return list(added.values()), list(outside.values())


def _worded(entry: Dismissal) -> str:
    return " ".join(filter(None, [entry.id, entry.rule, entry.path])) + f": {entry.reason}"


def _entries(text: str | None) -> list[Dismissal]:
    try:
        return parse_dismissals(text)
    except ConfigError:
        return []


def _instructions(files: Sequence[FileChange], policy: Policy) -> Iterator[tuple[str, str]]:
    """Any words in them, even in a new one, may tell the model to overlook something."""
    for file in files if policy.config.instructions else ():
        paths = (file.path, file.old_path or file.path)
        if any(is_instruction_file(path) or path in policy.instructions.files for path in paths):
            yield file.path, Phrase("an instruction file is changed")


def _team_rules(files: Sequence[FileChange]) -> Iterator[tuple[str, str]]:
    """Any edit to a rule may weaken it."""
    for file in files:
        was = file.old_path or file.path
        if was.startswith(f"{RULES_FOLDER}/") and was.endswith(".md") and file.status != "added":
            yield file.path, Phrase("a team rule is changed or removed")
