"""`codegate dismiss`."""

import argparse
from pathlib import Path

from codegate.config.names import DISMISSALS_FILE
from codegate.core.errors import UsageError
from codegate.core.system import shell_command
from codegate.core.text import one_line
from codegate.git.repository import Repository
from codegate.session import Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a finding's id, or the start of one")
    parser.add_argument("--reason", required=True, help="why the team can live with it")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.reason.strip(" ."):
        raise UsageError("--reason needs a few words that say why the finding is wrong or acceptable")
    with Session.open(Path.cwd()) as session:
        records = list(map(session.finding, arguments.ids))
        session.dismiss(records, arguments.reason.strip())
        for finding in (record.finding for record in records):
            print(one_line(f"Dismissed {finding.id}: {finding.rule} at {finding.path}:{finding.line}"))
        if session.repository:
            print(f"Stage it, so that it goes with your commit: {_stage_command(session.repository)}")
    return 0


def _stage_command(repository: Repository) -> str:
    words = ["git", "add"]
    if repository.is_ignored(DISMISSALS_FILE):
        words.append("-f")
    path = DISMISSALS_FILE if Path.cwd().resolve() == repository.root else str(repository.root / DISMISSALS_FILE)
    if repository.is_sparse() and repository.git.version() >= (2, 34):
        words.append("--sparse")
    elif repository.not_checked_out(DISMISSALS_FILE):
        unmark = shell_command(["git", "update-index", "--no-skip-worktree", path])
        return f"{unmark} && {shell_command([*words, path])}"
    return shell_command([*words, path])
