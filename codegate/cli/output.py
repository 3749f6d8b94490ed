"""What a command that reviews puts out: progress, the review in its format, and the exit code."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from codegate.cli.messages import complain
from codegate.config.schema import Config
from codegate.core.errors import CodegateError, UsageError
from codegate.core.review import Review, Run, Verdict
from codegate.core.system import open_terminal
from codegate.core.wait import Wait
from codegate.git.project_files import refuse_supplied_link
from codegate.git.scope import Scope
from codegate.report import formats
from codegate.report.terminal.progress import ProgressDisplay
from codegate.report.terminal.review import show
from codegate.report.terminal.screen import write
from codegate.session import Session

if TYPE_CHECKING:
    from codegate.forges.posting import Posting

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "block": 1, "incomplete": 3}


def run_review(session: Session, scope: Scope, arguments: argparse.Namespace, posting: "Posting | None" = None) -> int:
    """For a command that has the output flags."""
    output: Path | None = arguments.output
    check_output(output)
    with showing_progress(session) as listener, session.opened(scope) as opened:
        if arguments.dry_run:
            from codegate.report.formats.dry_run import describe_plan

            emit(describe_plan(*opened.rehearse(), as_json=arguments.format == "json"), output)
            return 0
        decision = posting.review(opened, listener) if posting else opened.run(Wait(), listener)
        review = opened.keep(decision.review)
    if posting:
        review = posting.post(replace(decision, review=review))
    present(session, opened.task.policy.config, review, arguments.format, output)
    return EXIT_CODES[review.verdict]


@contextmanager
def showing_progress(session: Session, *, in_pipes: bool = True) -> Iterator[ProgressDisplay]:
    with ExitStack() as stack:
        # pre-commit holds output back until the hook has ended.
        held_back = "PRE_COMMIT" in os.environ
        own = sys.stderr if in_pipes or person_is_reading() else None
        stream = open_terminal("w") if held_back else own
        if held_back and stream:
            stack.enter_context(stream)
        yield stack.enter_context(ProgressDisplay(stream, _language(session)))


def present(
    session: Session,
    config: Config,
    review: Review,
    format: str,
    output: Path | None = None,
    *,
    allowed_incomplete: bool = False,
    with_remarks: bool = True,
) -> None:
    if output or format != "text":
        with _reporting_write_errors():
            emit(formats.render(review, format, _runs(session) if format == "html" else ()), output)
    if output or format == "text":
        stream = sys.stderr if output else sys.stdout
        with _reporting_write_errors():
            show(
                review,
                stream,
                interactive=person_is_reading(),
                allowed_incomplete=allowed_incomplete,
                with_remarks=with_remarks,
            )
    if review.report_path and config.ui.open_browser:
        from codegate.report.browser import open_in_browser

        open_in_browser(Path(review.report_path))


@contextmanager
def _reporting_write_errors() -> Iterator[None]:
    """Output that cannot be written must not change the exit code."""
    try:
        yield
    except OSError as error:
        complain(f"the output was not written: {error}")


def person_is_reading() -> bool:
    """Hook managers give their hooks a pseudo-terminal that nobody sees, so `isatty` is not enough."""
    terminal = open_terminal("w") if sys.stderr.isatty() else None
    if terminal is None:
        return False
    terminal.close()
    return True


def check_output(output: Path | None) -> None:
    """Call it before any model time is spent."""
    if output and (output.is_dir() or not output.absolute().parent.is_dir()):
        raise UsageError(f"--output {output} must name a file in a folder that exists")
    if output:
        refuse_supplied_link(output)


def emit(text: str, output: Path | None) -> None:
    if output:
        output.write_bytes(text.encode("utf-8", "backslashreplace"))
    else:
        if hasattr(sys.stdout, "reconfigure"):  # Formats are UTF-8, whatever the console.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        write(sys.stdout, text)


def _language(session: Session) -> str:
    try:
        return session.settings.config.language
    except CodegateError:  # A range does not use the work tree's config; any other scope meets the error again.
        return "en"


def _runs(session: Session) -> list[Run]:
    try:
        return session.runs()
    except CodegateError:  # The review already carries a notice of it.
        return []
