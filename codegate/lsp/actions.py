"""What the user can do about a finding, and the edits that it takes."""

import re
from collections.abc import Iterator

from lsprotocol import types
from pygls.workspace import PositionCodec

from codegate.core.finding import Finding
from codegate.core.text import clip, one_line, split_lines
from codegate.lsp.placing import Placed, plain_text
from codegate.report import wording
from codegate.report.formats.diagnostics import NEW_SUPPRESSION, can_be_applied
from codegate.report.i18n import Translator
from codegate.review.gate.silence import IGNORE_COMMENT, ONLY_A_COMMENT
from codegate.syntax.languages import comment_marks, extension_of, is_notebook, language_of, script_extension
from codegate.syntax.tree import parse_unless_minified, php_of

APPLY, IGNORE, DISMISS, REPORT = (f"codegate.{name}" for name in ("apply", "ignore", "dismiss", "report"))
_WIDEST_TITLE = 60


def offers(placed: Placed, text: str, t: Translator, *, is_in_report: bool) -> Iterator[tuple[str, str]]:
    """Each command with its title."""
    finding = placed.finding
    about = clip(one_line(wording.title(finding, t)), _WIDEST_TITLE)
    if finding.rule != NEW_SUPPRESSION:
        if can_be_applied(finding.suggestion) and not finding.removed:
            yield APPLY, t("Apply the suggestion for: {finding}", finding=about)
        yield DISMISS, t("Dismiss with a reason: {finding}", finding=about)
        if comment_marks(_named_for_language(finding.path, text)) and not is_notebook(finding.path):
            yield IGNORE, t("Add a comment to ignore {rule} here", rule=finding.rule)
    if is_in_report:
        yield REPORT, t("Open codegate's report")


def usual_reasons(t: Translator) -> list[str]:
    """For an editor that cannot ask for text."""
    return [t("This is intended"), t("That case cannot occur here"), t("This code is only for tests or local use")]


def another_reason(t: Translator) -> str:
    return t("Another reason")


def edit_for(command: str, finding: Finding, buffer: str, codec: PositionCodec) -> types.TextEdit | None:
    """None if there is no such edit that is safe."""
    text = plain_text(buffer)
    lines, found = split_lines(text), re.search(r"\r\n?|\n", buffer)
    ending, start = found[0] if found else "\n", types.Position(finding.line - 1, 0)
    if finding.end_line > len(lines):
        return None
    if command == APPLY:
        end = types.Position(finding.end_line - 1, codec.client_num_units(lines[finding.end_line - 1]))
        new = finding.suggestion.removesuffix("\n").replace("\n", ending)
        return types.TextEdit(types.Range(start, end), new) if can_be_applied(finding.suggestion) else None
    above = lines[finding.line - 2] if finding.line > 1 else ""
    if ONLY_A_COMMENT.match(above) and (earlier := IGNORE_COMMENT.search(above)):  # Only the nearest one counts.
        end = types.Position(finding.line - 2, codec.client_num_units(above[: earlier.end(1)]))
        return types.TextEdit(types.Range(end, end), f", {finding.rule}")
    comment = _ignore_comment(finding, text)
    return types.TextEdit(types.Range(start, start), comment + ending) if comment else None


def _ignore_comment(finding: Finding, text: str) -> str | None:
    """The line to put above the finding's, if the grammar takes it for a comment there: in a string it is none."""
    lines, name = split_lines(text), _named_for_language(finding.path, text)
    above, line, marks = lines[: finding.line - 1], lines[finding.line - 1], comment_marks(name)
    if not marks or "".join(above[-1:]).endswith("\\") or (not above and line.startswith(("#!", "<?"))):
        return None
    comment = f"{line.removesuffix(line.lstrip())}{marks[0]} codegate: ignore[{finding.rule}] {marks[1]}".rstrip()
    edited = "\n".join([*above, comment, *lines[finding.line - 1 :]]) + "\n"
    root = parse_unless_minified(name, php_of(edited) if language_of(name) == "php" else edited)
    nodes = root.find_all(pattern="$$NODE", regex="codegate: ignore") if root else []
    return comment if any("comment" in one.kind() and one.range().start.line == len(above) for one in nodes) else None


def _named_for_language(path: str, text: str) -> str:
    return path if extension_of(path) else f"script.{script_extension(text)}"
