"""The entry point: picks the command, and is the one place where errors become exit codes."""

import _thread
import argparse
import importlib
import os
import signal
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from codegate import __version__
from codegate.core.errors import CodegateError, UsageError

COULD_NOT_RUN = 2

# Each is a module in commands/.
COMMANDS = {
    "init": "install the hook and write a short config",
    "uninstall": "remove the hook and restore what was there",
    "hook": "review what is being committed or pushed, or an agent's turn; git and agents call this",
    "review": "review staged changes, a commit, a range, a branch or a pull request",
    "status": "list the commits that are not reviewed yet, or have open findings",
    "audit": "review whole files in a repository, folder or zip",
    "watch": "review changes as they are saved",
    "explain": "show the evidence for a finding, or ask the model about it",
    "fix": "propose fixes and prove them with the tests",
    "report": "open the latest report, or serve reports live",
    "dismiss": "silence a finding for the whole team",
    "rules": "list and explain the rules",
    "doctor": "check the hook, config, server and model",
    "eval": "score a model on labelled cases",
    "trust": "approve what this project's config asks for",
    "mcp": "serve reviews to coding agents over stdio",
    "lsp": "serve findings to an editor over stdio",
}
INTERRUPTED = 130
_CLEAN_UP_SECONDS = 2


def build_parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    """Only the `wanted` commands are imported and get their arguments."""
    parser = argparse.ArgumentParser(prog="codegate", description="Review a change before it is committed.")
    parser.add_argument("--version", action="version", version=f"codegate {__version__}")
    verbose = "log each step to stderr, with secrets masked"
    parser.add_argument("--verbose", action="store_true", help=verbose)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in wanted:
            module = importlib.import_module(f"codegate.cli.commands.{name}")
            command.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=verbose)
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def main(words: Sequence[str]) -> int:
    try:
        arguments = _parse(words)
        if arguments.verbose:
            _log_to_stderr()
        code: int = arguments.run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (CodegateError, OSError) as error:
        return _fail(words, _explained(error))
    except Exception as error:
        import logging

        logging.getLogger("codegate").debug("unexpected error", exc_info=True)
        bug = f"this is a bug in codegate ({type(error).__name__}); run again with --verbose for the details"
        return _fail(words, bug)
    return code


def _parse(words: Sequence[str]) -> argparse.Namespace:
    if not words or words[0] == "help":
        return _parse([*words[1:2], "--help"])
    wanted = [word for word in words if not word.startswith("-")][:1]
    if words[0] in wanted and words[0] not in COMMANDS:
        from codegate.core.choices import advice

        raise UsageError(f"there is no command {words[0]!r}; {advice(words[0], COMMANDS)}")
    return build_parser(wanted).parse_args(words)


def run() -> NoReturn:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
    if sys.argv[1:2] in (["hook"], ["review"]):  # The others may need longer to clean up.
        _insist_on_interrupts()
        # httpcore loads trio wherever it is installed, which takes longer than httpx itself and is not used here.
        sys.modules.setdefault("trio", None)  # type: ignore[arg-type]
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105
            stream.flush()
        except OSError:  # The reader has gone, which does not change the verdict.
            pass
    # Everything is closed by now. Skipping the interpreter's teardown saves time and never waits for a thread.
    os._exit(code)


def _explained(error: Exception) -> str:
    try:
        os.getcwd()  # noqa: PTH109
    except FileNotFoundError:
        if isinstance(error, FileNotFoundError):
            return "the current folder has been deleted; change to one that exists"
    return str(error)


def _fail(words: Sequence[str], message: str) -> int:
    from codegate.cli.messages import complain

    if "hook" in words[:1]:  # Its first line and its last are the verdict.
        message = "NOT REVIEWED: " + " ".join(line.strip() for line in message.splitlines())
    complain(message)
    return COULD_NOT_RUN


def _log_to_stderr() -> None:
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(relativeCreated)6d ms %(name)s: %(message)s"))
    logging.getLogger("codegate").addHandler(handler)
    logging.getLogger("codegate").setLevel(logging.DEBUG)


def _insist_on_interrupts() -> None:
    """Make sure that Ctrl-C ends the process.

    Python drops a KeyboardInterrupt that arrives in a finaliser. Every import runs one, which then keeps the import
    lock, so a review would go on with its other threads stuck until the deadline.
    """
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(*_: object) -> NoReturn:
    _thread.start_new_thread(_exit_soon, ())  # `threading` takes locks that the interrupted code may hold.
    raise KeyboardInterrupt


def _exit_soon() -> NoReturn:
    time.sleep(_CLEAN_UP_SECONDS)
    os._exit(INTERRUPTED)
