"""`codegate watch`."""

import argparse
import signal
import sys
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from codegate.cli.messages import program
from codegate.cli.options import add_model_flags, options_from
from codegate.core.errors import CodegateError, UsageError
from codegate.core.review import Review
from codegate.core.system import note_signals
from codegate.core.text import one_line
from codegate.git.repository import Repository, open_repository
from codegate.report import wording
from codegate.report.i18n import translator
from codegate.report.terminal.screen import write
from codegate.watch.repository import WatchedRepository
from codegate.watch.results import ResultsWriter
from codegate.watch.service import LoginService
from codegate.watch.watcher import Watcher

_REVIEW_FLAGS = ("base", "provider", "model", "lens", "lang", "agent", "no_model", "config")
_MOST_LISTED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("repositories", nargs="*", type=Path, metavar="REPO", help="the repositories to watch (default: this one)")
    add("--base", metavar="REF", help="watch everything since this commit, not only what is uncommitted")
    add("--keep-going", action="store_true", help="start even if a repository is missing, taken or misconfigured")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--install-service", action="store_true", help="watch these repositories too from each login on")
    add("--uninstall-service", action="store_true", help="take the named ones out of the service, or remove it")
    add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.no_cache:
        raise UsageError("watch cannot take --no-cache: each save would send the whole change again")
    if arguments.install_service or arguments.uninstall_service:
        return _manage_service(arguments)
    received = note_signals()
    with ExitStack() as stack:
        projects = _open_projects(stack, arguments)
        for project, results in projects.items():
            _say(f"Watching {project.repository.root}; results are in {results.path}")
        _say(f"For the live page: {program()} report --serve")
        Watcher(list(projects), stopping=lambda: bool(received)).run()
    if signal.SIGINT in received:
        raise KeyboardInterrupt
    return 0


def _open_projects(stack: ExitStack, arguments: argparse.Namespace) -> dict[WatchedRepository, ResultsWriter]:
    options, printer = options_from(arguments), _NewsPrinter()
    projects: dict[WatchedRepository, ResultsWriter] = {}
    for path in arguments.repositories or [Path.cwd()]:
        try:
            repository = open_repository(path)
            if all(repository.root != project.repository.root for project in projects):
                results = ResultsWriter(repository, partial(printer.troubled, repository))
                project = WatchedRepository(repository, options, arguments.base or "HEAD", printer, results)
                projects[project] = stack.enter_context(closing(results))
                project.check()
        except (CodegateError, OSError) as error:
            problem = f"{path}: {error}" if len(arguments.repositories) > 1 else str(error)
            if not arguments.keep_going:
                raise CodegateError(problem) from None
            write(sys.stderr, f"codegate: {one_line(problem)}\n")
    return projects


class _NewsPrinter:
    """Prints only what is news, which also keeps a log inside the work tree from starting reviews for ever."""

    def __init__(self) -> None:
        self._last: dict[Repository, object] = {}
        self._problems: dict[Repository, str] = {}

    def reviewed(self, repository: Repository, review: Review) -> None:
        t = translator(review.language)
        causes = wording.why_incomplete(review, t)
        news = (review.verdict, causes, [finding.id for finding in review.findings], len(review.files))
        if self._last.get(repository) == news:
            return
        self._last[repository] = news
        _say(f"{time.strftime('%X')} {repository.root.name}: {wording.verdict_line(review, t, with_tokens=True)}")
        new = [f"{wording.place(f)} {t.phrase(f.title)} (id {f.id})" for f in review.findings if f.state == "new"]
        for line in (causes + new)[:_MOST_LISTED]:
            _say(f"  {line}")

    def troubled(self, repository: Repository, problem: str) -> None:
        if self._problems.get(repository) != problem:
            self._problems[repository] = problem
            write(sys.stderr, one_line(f"codegate: {repository.root}: {problem}") + "\n")


def _manage_service(arguments: argparse.Namespace) -> int:
    for name in _REVIEW_FLAGS:
        if getattr(arguments, name):
            flag = "--" + name.replace("_", "-")
            raise UsageError(f"the service takes its settings from each repository's config; leave out {flag}")
    service = LoginService()
    if arguments.install_service:
        roots = [str(open_repository(path).root) for path in arguments.repositories or [Path.cwd()]]
        wanted = list(dict.fromkeys([*service.repositories(), *roots]))
    else:
        wanted = service.repositories() if arguments.repositories else []
        for path in dict.fromkeys(str(path.resolve()) for path in arguments.repositories):
            if path not in wanted:
                raise UsageError(f"the service does not watch {path}; it watches {', '.join(wanted) or 'nothing'}")
            wanted.remove(path)
    if not wanted:
        _say("Removed the service." if service.remove() else "No service is installed.")
        return 0
    service.watch(wanted)
    definition = service.definition()
    _say(f"The service ({definition.path}) is started, and starts at each login. It watches:")
    for root in wanted:
        _say(f"  {root}")
    _say("It does not see this shell's variables: keep the provider in a config file, and its key there or in .env.")
    if definition.log:
        _say(f"Its output: {definition.log}")
    return 0


def _say(line: str) -> None:
    write(sys.stdout, one_line(line) + "\n")
