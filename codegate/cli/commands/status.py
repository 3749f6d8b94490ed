"""`codegate status`."""

import argparse
import sys
from pathlib import Path

import msgspec

from codegate.background.findings import StandingFinding, standing_findings
from codegate.background.listing import Listed, listed_commits, unfinished_pushes
from codegate.cli.messages import program
from codegate.core.finding import Finding
from codegate.git.repository import open_repository
from codegate.report import wording
from codegate.report.formats.json import dump
from codegate.report.i18n import Translator, translator
from codegate.report.terminal.commits import draw_commit, draw_findings
from codegate.report.terminal.screen import Screen, write
from codegate.report.usage import by_day, draw_usage, total
from codegate.review.gate.merge import gravest_first
from codegate.review.model.trial import role_of
from codegate.session import Options, Session

_MOST_SHOWN = 50


def configure(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--usage", action="store_true", help="requests, tokens and their cost, by day and model")
    either.add_argument("--all", action="store_true", help="also the reviewed commits with no open finding")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json always has all of them")


def run(arguments: argparse.Namespace) -> int:
    repository = open_repository(Path.cwd())
    with Session(repository.root, repository, Options(no_model=True, program=program())) as session:
        if arguments.usage:
            return _show_usage(session, arguments.format)
        commits, adviser = listed_commits(repository), _advisory_model(session)
        pushes = unfinished_pushes(repository)
        session.migrate()
        standing = standing_findings(session, repository, session.findings.all(), {one.commit for one in commits})
        language = session.settings.config.language
    findings: dict[str, list[Finding]] = {}
    for one in sorted(standing, key=lambda one: gravest_first(one.finding)):
        findings.setdefault(one.commit, []).append(one.finding)
    if arguments.format == "json":
        rows = [_as_json(listed, findings.get(listed.commit, [])) for listed in commits]
        write(sys.stdout, dump({"version": 1, "commits": rows, "findings": msgspec.to_builtins(findings.get("", []))}))
    else:
        screen = Screen.of(sys.stdout)
        t = translator(language, sys.stdout.encoding)
        _draw_unlisted(screen, [one for one in standing if not one.commit], t)
        _draw(screen, commits, pushes, findings, t, arguments.all)
        if adviser and commits:
            screen.say((wording.advisory(adviser, t), "dim"))
        write(sys.stdout, screen.text())
    return 0


def _show_usage(session: Session, format: str) -> int:
    config = session.settings.config
    days = by_day(session.ledger.lines(), config.prices)
    if format == "json":
        write(sys.stdout, dump(msgspec.to_builtins({"version": 1, "usage": days, "total": total(days)})))
    else:
        screen = Screen.of(sys.stdout)
        draw_usage(screen, days, translator(config.language, sys.stdout.encoding))
        write(sys.stdout, screen.text())
    return 0


def _advisory_model(session: Session) -> str | None:
    info = session.last_model()
    return info.name if info and role_of(info, session.settings.config, session.memory) == "advisory" else None


def _as_json(listed: Listed, findings: list[Finding]) -> dict[str, object]:
    return {
        "commit": listed.commit,
        "subject": listed.subject,
        "state": listed.state,
        "reason": listed.reason or None,
        "findings": msgspec.to_builtins(findings),
    }


def _draw_unlisted(screen: Screen, blocks: list[StandingFinding], t: Translator) -> None:
    for branch in dict.fromkeys(one.branch for one in blocks):
        screen.say((t("Blocking on {branch}, in commits that are not on the list:", branch=branch or "HEAD"), "bold"))
        draw_findings(screen, [one.finding for one in blocks if one.branch == branch], t)


def _draw(
    screen: Screen,
    commits: list[Listed],
    pushes: list[Listed],
    findings: dict[str, list[Finding]],
    t: Translator,
    all: bool,
) -> None:
    wanted = [listed for listed in commits if all or listed.state != "reviewed" or findings.get(listed.commit)]
    shown = wanted if all else wanted[:_MOST_SHOWN]
    for push in pushes:
        draw_commit(screen, push.commit, t("a push, up to this commit"), push.state, t)
    for listed in shown:
        draw_commit(screen, listed.commit, listed.subject, listed.state, t)
        if listed.reason:
            screen.say((listed.reason, "dim"), indent=2)
        draw_findings(screen, findings.get(listed.commit, []), t)
    if len(shown) < len(wanted):
        screen.say((t("For the rest:"), "dim"), command=f"{program()} status --all")
    if any(listed.state in ("unreviewed", "skipped") for listed in (*commits, *pushes)):
        screen.say((t("To review what is left:"), ""), command=f"{program()} review --pending")
    elif not (commits or pushes):
        screen.say((t("No commit has been made here since the hook was installed."), ""))
    elif not (wanted or findings or pushes):
        screen.say((t("Every commit made here since the hook was installed is reviewed, and no finding is open."), ""))
