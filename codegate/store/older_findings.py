"""The migrations that move findings out of the history and the list of commits, where earlier releases kept them."""

import re
import sqlite3
from pathlib import Path

import msgspec
from msgspec import Struct

from codegate.core.finding import Finding
from codegate.core.open_finding import OpenFinding, branch_key
from codegate.store.findings import FindingStore
from codegate.syntax.tokens import code_of


class _Entry(Struct):
    branch: str | None = None
    findings: list[Finding] = []
    told: list[str] = []


def from_quote(finding: Finding, branches: dict[str, bool], *, told: bool = True) -> OpenFinding:
    """Only its quote is known. A block is ruled on again when it is first met."""
    code = code_of(finding.path, finding.symbol, finding.quote)
    return OpenFinding(finding=finding, codes=[code], branches=branches, at_rest=True, told=told)


def out_of_history(database: sqlite3.Connection, shared: Path) -> None:
    records = []
    for finding, is_open, branch in database.execute("SELECT finding, open, branch FROM findings"):
        # The first release stored a branch's name, and the second its hash.
        key = branch[:16] if re.fullmatch("[0-9a-f]{64}", branch or "") else branch_key(branch)
        records.append(from_quote(msgspec.json.decode(finding, type=Finding), {key: bool(is_open)}))
    FindingStore(shared).save(records)


def out_of_commits(database: sqlite3.Connection, shared: Path) -> None:
    entries = [msgspec.json.decode(entry, type=_Entry) for (entry,) in database.execute("SELECT entry FROM changes")]
    FindingStore(shared).save(
        [
            from_quote(finding, {branch_key(entry.branch): True}, told=finding.id in entry.told)
            for entry in entries
            for finding in entry.findings
        ]
    )
