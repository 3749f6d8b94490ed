"""`codegate uninstall`."""

import argparse
from pathlib import Path

from codegate.background.queue import stop_worker
from codegate.cli import clients
from codegate.cli.dialogue import Dialogue
from codegate.git.repository import open_repository
from codegate.install.hooks import HookInstaller, shown


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    repository, dialogue = open_repository(Path()), Dialogue()
    had_clients = clients.take_out(repository, dialogue)
    restored, left = HookInstaller(repository).uninstall()
    for path in dict.fromkeys(restored):
        dialogue.report("ok", "hook", f"removed from {shown(path, repository)}")
    if stop_worker(repository):
        dialogue.report("ok", "worker", "stopped its work on this repository")
    for problem in left:
        dialogue.report("note", "hook", problem)
    if restored or had_clients:
        dialogue.say("The config, dismissals and reports are still there.")
    elif not left:
        dialogue.say("No codegate hook is installed here.")
    return 0
