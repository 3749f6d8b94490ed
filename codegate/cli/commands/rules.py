"""`codegate rules`: list the rules, explain one, or export them as an Agent Skill."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from textwrap import indent

import msgspec

from codegate.cli.messages import program
from codegate.core.errors import UsageError
from codegate.core.finding import LENSES
from codegate.core.text import printable
from codegate.git.scratch import list_work_tree
from codegate.report.formats.json import dump
from codegate.report.terminal.screen import write
from codegate.rules.catalogue import RuleEntry, catalogue, describe_override, look_up
from codegate.rules.skill import export_skill
from codegate.session import Options, Session


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="a rule to explain")
    parser.add_argument("--all", action="store_true", help="list the rules that are off too")
    parser.add_argument("--path", type=Path, metavar="FILE", help="show the rules as they apply to this file")
    parser.add_argument(
        "--lens", action="append", choices=LENSES, metavar="NAME", help="use this lens, not the config's; repeatable"
    )
    parser.add_argument("--format", choices=["text", "json"], default="text", help="default: text")
    parser.add_argument("--config", type=Path, metavar="FILE", help="read this in place of the project's config")
    parser.add_argument(
        "--export-skill", type=Path, metavar="DIR", help="write the rules that are on as an Agent Skill"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.export_skill and (arguments.id or arguments.all or arguments.path or arguments.format != "text"):
        raise UsageError("--export-skill writes every rule that is on; give it no id, --all, --path or --format")
    options = Options(no_model=True, lenses=arguments.lens or (), config_file=arguments.config)
    with Session.open(Path(), options) as session:
        if arguments.export_skill:
            own, _ = list_work_tree(session.repository, session.root)
            paths = [path for path in own if not session.policy.selection.left_out(path)]
            _show([str(export_skill(session.rules, session.settings.config, arguments.export_skill, paths))])
            return 0
        entries = catalogue(session.rules, arguments.path and _in_project(arguments.path, session.root))
    if arguments.id:
        shown = [look_up(entries, arguments.id)]
    else:
        shown = [entry for entry in entries if entry.enabled or arguments.all]
    if arguments.format == "json":
        write(sys.stdout, dump({"version": 1, "rules": msgspec.to_builtins(shown)}))
    else:
        _show(list(_explanation(shown[0]) if arguments.id else _listing(shown, len(entries))))
    return 0


def _in_project(path: Path, root: Path) -> str:
    relative = Path(os.path.relpath(path.parent.resolve() / path.name, root.resolve()))
    if ".." in relative.parts or path.is_dir():
        raise UsageError(f"{path} is not a file of the project in {root}; give --path a file's name")
    return relative.as_posix()


def _show(lines: list[str]) -> None:
    write(sys.stdout, printable("\n".join(lines)) + "\n")


def _listing(entries: list[RuleEntry], total: int) -> Iterator[str]:
    width = max((len(entry.id) for entry in entries), default=0)
    for lens, group in groupby(entries, key=lambda entry: entry.lens):
        yield lens
        for entry in group:
            severity = entry.severity if entry.enabled else "off"
            yield f"  {entry.id:{width}}  {severity:8}  {entry.kind:10}  {entry.title}"
        yield ""
    yield f"{sum(entry.enabled for entry in entries)} of {total} rules are on. To explain one: {program()} rules ID"


def _explanation(entry: RuleEntry) -> Iterator[str]:
    yield f"{entry.id}: {entry.title}"
    yield ""
    checked_by = "its pattern, with no model" if entry.kind == "structural" else "the model"
    facts = {
        "State": "on" if entry.enabled else "off",
        "Origin": entry.origin,
        "Lens": entry.lens,
        "Preset": entry.preset,
        "Severity": entry.severity,
        "In tests": entry.in_tests,
        "Overrides": "; ".join(map(describe_override, entry.overrides)),
        "Languages": ", ".join(entry.languages) or "any",
        "Paths": ", ".join(entry.paths),
        "Checked by": checked_by,
        "Fix": "a rewrite, with no model" if entry.rewrites else None,
    }
    yield from (f"  {name:10}  {value}" for name, value in facts.items() if value)
    if entry.why:
        yield f"\n{entry.why}"
    for label, code in (("Bad", entry.bad), ("Good", entry.good)):
        if code:
            yield f"\n{label}:\n{indent(code, '    ')}"
