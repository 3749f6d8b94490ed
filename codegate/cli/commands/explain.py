"""`codegate explain`."""

import argparse
import sys
from pathlib import Path

import msgspec

from codegate.cli.messages import program
from codegate.cli.options import max_seconds_variable, no_model_variable
from codegate.cli.output import emit
from codegate.core.errors import UsageError
from codegate.report.i18n import translator
from codegate.report.terminal.evidence import draw_answer, draw_evidence, draw_next_steps
from codegate.report.terminal.screen import Screen, write
from codegate.session import Options, Session


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="a finding's id, or the start of one")
    add("question", nargs="*", metavar="QUESTION", help="ask the model this about it; without one, nothing is sent")
    add("--provider", metavar="NAME", help="the provider to ask instead of the config's")
    add("--model", metavar="NAME", help="the model to ask instead of the config's")
    add("--config", metavar="FILE", type=Path, help="read this file instead of the project's config")
    add("--format", choices=("text", "json"), default="text", help="what goes to stdout (default: text)")


def run(arguments: argparse.Namespace) -> int:
    question = " ".join(arguments.question).strip()
    if question and no_model_variable():
        raise UsageError("a question needs a model, and CODEGATE_NO_MODEL is set; unset it, or leave the question out")
    options = Options(
        provider=arguments.provider,
        model=arguments.model,
        config_file=arguments.config,
        max_seconds=max_seconds_variable(),
        program=program(),
    )
    with Session.open(Path.cwd(), options) as session:
        finding = session.finding(arguments.id).finding
        answer = session.ask_about(finding, question) if question else None
        rule, language = session.rules.get(finding.rule), session.settings.config.language
    if arguments.format == "json":
        document = msgspec.json.encode({"version": 1, "finding": finding, "answer": answer})
        emit(msgspec.json.format(document).decode() + "\n", None)
        return 0
    screen, t = Screen.of(sys.stdout), translator(language, sys.stdout.encoding)
    if answer is None:
        draw_evidence(screen, finding, rule, t)
        draw_next_steps(screen, finding, options.program, t)
    else:
        draw_answer(screen, finding, answer, t)
    write(sys.stdout, screen.text())
    return 0
