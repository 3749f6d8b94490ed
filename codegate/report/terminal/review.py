"""`--format text`: findings as code frames, what was left out, and last the verdict with what to do next."""

from typing import TextIO

from msgspec.structs import replace

from codegate.core.review import Review
from codegate.report import wording
from codegate.report.i18n import Translator, translator
from codegate.report.terminal.screen import Screen, Style, fit_width, say_more, write

# However large the review, the output stays short. The report and the JSON have everything.
_MOST_FRAMES = 15
_MOST_FINDINGS = 50
_MOST_ITEMS = 10
_MOST_PATHS = 5
_MOST_SUMMARY = 2000
_MOST_SUMMARY_LINES = 50
_LONGEST_CAUSE = 300
_COLOURS: dict[wording.Standing, Style] = {"pass": "bold green", "block": "bold red"}


def show(
    review: Review, stream: TextIO, *, interactive: bool, allowed_incomplete: bool, with_remarks: bool = True
) -> None:
    """`interactive`: a person is reading. `allowed_incomplete`: the hook lets an incomplete review through."""
    screen = Screen.of(stream)
    t = translator(review.language, stream.encoding)
    _draw(screen, review, t, interactive, with_remarks)
    if not (interactive or stream.isatty()):  # A program that takes the last line must get all of the verdict.
        screen.width = None
    _verdict(screen, review, t, interactive, allowed_incomplete)
    write(stream, screen.text())


def opening_line(review: Review, stream: TextIO) -> str:
    """The verdict and its first cause, for a reader who will see no other line."""
    screen, t = Screen.of(stream), translator(review.language, stream.encoding)
    blocks = [f"{wording.place(one)} {wording.title(one, t)}" for one in review.findings if one.blocking]
    blocks += [wording.suppression(one, t) for one in review.suppressions if one.blocking]
    causes = blocks or [t.own(cause) for cause in review.causes if cause]
    said = t("{verdict}: {account}.", verdict=wording.headline(review, t).upper(), account=wording.reason(review, t))
    if wording.only_continues(review):
        said, causes = wording.so_far(review, t), []
    screen.row((f"codegate: {said} {fit_width(causes[0], _LONGEST_CAUSE) if causes else ''}", ""))
    return screen.text()


def to_text(review: Review, *, with_remarks: bool = True) -> str:
    screen, t = Screen(), translator(review.language)
    _draw(screen, review, t, False, with_remarks)
    _verdict(screen, review, t, interactive=False, allowed_incomplete=False)
    return screen.text()


def _draw(screen: Screen, review: Review, t: Translator, interactive: bool, with_remarks: bool) -> None:
    """Without the remarks of an advisory model, the verdict still counts them and the report has them."""
    has_more = review.findings or review.summary or review.kind == "audit"
    only_waits = wording.only_continues(review)
    if not with_remarks or (only_waits and not review.remarks):
        review = _without_remarks(review)
    if review.findings and review.kind == "audit":
        from codegate.report.terminal.audit import draw_audit

        draw_audit(screen, review, t, interactive)
    elif review.findings:
        _findings(screen, review, t, interactive)
    _summary(screen, review, t)
    _notes(screen, review, t)
    if not only_waits:
        _omissions(screen, review, t)
    _suppressions(screen, review, t)
    if review.report_path and (has_more or not (review.complete or only_waits)):
        screen.say((t("Report:"), "dim"), command=review.report_path)


def _without_remarks(review: Review) -> Review:
    if not review.is_advised:
        return review
    findings, resolved = (
        [one for one in some if not review.is_remark(one)] for some in (review.findings, review.resolved)
    )
    return replace(review, findings=findings, resolved=resolved, model=None, dropped_claims=0)


def _verdict(screen: Screen, review: Review, t: Translator, interactive: bool, allowed_incomplete: bool) -> None:
    if wording.only_continues(review):
        said = " ".join([wording.so_far(review, t), t("To follow it:")])
        screen.say(("codegate: ", "bold"), (said, ""), command=f"{review.program} status")
        return
    advice, command = _advice(review, t, interactive, allowed_incomplete)
    headline = wording.headline(review, t).upper()
    rest = t("{verdict}: {account}.", verdict="", account=wording.account(review, t, with_tokens=True))
    screen.say(
        ("codegate: ", "bold"),
        (headline, _COLOURS.get(wording.outcome(review), "bold yellow")),
        (f"{rest} {advice}".rstrip(), ""),
        command=command,
    )


def _findings(screen: Screen, review: Review, t: Translator, interactive: bool) -> None:
    from codegate.report.terminal.frames import draw_frame, draw_line

    files = {file.path: file for file in review.diffs}
    for index, finding in enumerate(review.findings[:_MOST_FRAMES]):
        draw_frame(screen, finding, files.get(finding.path), t)
        if interactive and (finding.blocking or index == 0):
            screen.say((t("If this is wrong:"), "dim"), indent=2, command=wording.dismiss_command(review, finding))
        screen.gap()
    for finding in review.findings[_MOST_FRAMES:_MOST_FINDINGS]:
        draw_line(screen, finding, t)
    say_more(screen, len(review.findings) - _MOST_FINDINGS, t)
    screen.gap()


def _summary(screen: Screen, review: Review, t: Translator) -> None:
    if review.summary:
        screen.say((t("Summary"), "bold"))
        lines = [line for line in fit_width(review.summary, _MOST_SUMMARY).split("\n") if line.strip()]
        for line in lines[:_MOST_SUMMARY_LINES]:
            screen.say((line, ""), indent=2)
        screen.gap()
    if review.kind == "audit" and review.files:
        for line in wording.scores(review, t):
            screen.say((line, ""))
        screen.gap()


def _notes(screen: Screen, review: Review, t: Translator) -> None:
    for finding in review.resolved[:_MOST_ITEMS]:
        title = fit_width(wording.title(finding, t), 160)
        screen.say((f"[{t('resolved')}] ", "green"), (f"{wording.place(finding)} {title}", ""))
    say_more(screen, len(review.resolved) - _MOST_ITEMS, t)
    if states := wording.states(review, t):
        screen.say((states, ""))
    notes = wording.notes(review, t)
    for note in notes[: 2 * _MOST_ITEMS]:
        screen.say((note, ""))
    say_more(screen, len(notes) - 2 * _MOST_ITEMS, t)


def _omissions(screen: Screen, review: Review, t: Translator) -> None:
    in_verdict = t("checks only, no model")
    skipped = [(cause, paths) for cause, paths in wording.causes(review, t, "skipped").items() if cause != in_verdict]
    for cause, paths in skipped[:_MOST_ITEMS]:
        files = wording.listed(paths, t, _MOST_PATHS)
        screen.say((t("Skipped {files}: {cause}", files=files, cause=cause), "dim"))
    say_more(screen, sum(len(paths) for _, paths in skipped[_MOST_ITEMS:]), t)

    unreviewed = list(wording.causes(review, t, "unreviewed").items())
    label = t("Not reviewed").upper()
    for cause, paths in unreviewed[:_MOST_ITEMS]:
        files = wording.listed(paths, t, _MOST_PATHS)
        screen.say((label, "bold yellow"), (" " + t("{files}: {cause}", files=files, cause=cause), ""))
    say_more(screen, sum(len(paths) for _, paths in unreviewed[_MOST_ITEMS:]), t)
    for gap in review.gaps[:_MOST_ITEMS]:
        screen.say((label, "bold yellow"), (t("{files}: {cause}", files="", cause=gap), ""))
    say_more(screen, len(review.gaps) - _MOST_ITEMS, t)
    if review.next_command and not (review.complete or review.continues) and wording.outcome(review) == "block":
        screen.say((t("To finish the review:"), ""), command=review.next_command)


def _suppressions(screen: Screen, review: Review, t: Translator) -> None:
    for item in sorted(review.suppressions, key=lambda item: not item.blocking)[:_MOST_FINDINGS]:
        screen.say((wording.suppression(item, t), "red" if item.blocking else "yellow"), (f" ({item.path})", ""))
    say_more(screen, len(review.suppressions) - _MOST_FINDINGS, t)


def _advice(review: Review, t: Translator, interactive: bool, allowed_incomplete: bool) -> tuple[str, str | None]:
    """What to do next, and the command that does it."""
    match wording.outcome(review):
        case "block" if not any(finding.blocking for finding in review.findings):
            return t("Take the suppressions out of this change, or ask a maintainer."), None
        case "block" if interactive:
            return t("Fix what blocks, or dismiss what is wrong, then try again."), None
        case "block":  # A coding agent may be reading.
            advice = t("Fix what blocks, then try again. If a finding looks wrong, see its evidence:")
            first = next(finding for finding in review.findings if finding.blocking)
            return advice, f"{review.program} explain {first.id}"
        case "incomplete" if allowed_incomplete and review.continues:
            return t("Allowed, and the review continues. To follow it:"), f"{review.program} status"
        case "incomplete" if allowed_incomplete and review.next_command:
            return t("Allowed without a full review. To finish it:"), review.next_command
        case "incomplete" if allowed_incomplete:
            return t("Allowed without a full review."), None
        case "incomplete" if review.next_command:
            return t("To finish the review:"), review.next_command
        case "incomplete":
            return t("Fix the cause above, then try again."), None
        case "empty" if review.kind == "change":
            advice = t("To review the last commit, or with BASE..HEAD a range:")
            return advice, f"{review.program} review HEAD"
    return "", None
