"""Turning the secrets on a file's added lines into findings."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator

from codegate.checks.secrets.files import is_key_store, is_sample
from codegate.checks.secrets.hits import SecretHit, SecretKind
from codegate.core.change import FileChange
from codegate.core.finding import Finding, Severity
from codegate.core.phrase import Phrase

_Placed = tuple[SecretHit, list[int]]  # With the added lines that it is on.

_MOST_PER_FILE = 50  # Each costs a slow hash. The rest share one finding.
_IF_REAL = Phrase("If it is real, do not commit it. Read it from the environment or a secret store.")
_WORDING: dict[SecretKind, tuple[Severity, str, str]] = {  # Worst first.
    "credential": (
        "critical",
        Phrase("Credential in the code ({kind})"),
        Phrase("Read it from the environment or a secret store. If it was ever pushed or shared, revoke it."),
    ),
    "possible": ("medium", Phrase("Possible secret in the code ({kind})"), _IF_REAL),
    "public": (
        "medium",
        Phrase("Public key or id in the code ({kind})"),
        Phrase("It is meant to be seen. Check that it is restricted."),
    ),
    "weak": ("low", Phrase("Password in the code ({kind})"), _IF_REAL),
    "example": (
        "low",
        Phrase("Example credential ({kind})"),
        Phrase("It looks like a placeholder. Check that it is one."),
    ),
}


def report(file: FileChange, hits: list[SecretHit], masked_lines: list[str], brief: bool) -> list[Finding]:
    text = file.new_text
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    added = {number for edit in file.edits for number in range(edit.new_start + 1, edit.new_end + 1)}
    placed = []
    for hit in _one_per_place([hit for hit in hits if hit.kind != "suspect"]):
        if hit.kind in ("weak", "example") and is_sample(file.path):
            continue  # Every test of a login makes up a password.
        rows = range(bisect_right(starts, hit.start), bisect_right(starts, hit.end - 1) + 1)
        lines = [number for number in rows if number in added]
        if lines:
            placed.append((hit, lines))
    placed.sort(key=lambda each: (not each[0].by_pattern, _rank(each[0])))
    warnings: dict[str, list[_Placed]] = {}
    singly = []
    for each in placed:
        if brief and each[0].kind != "credential":
            warnings.setdefault(each[0].rule, []).append(each)
        else:
            singly.append(each)
    groups = [[each] for each in singly[:_MOST_PER_FILE]] + list(warnings.values())
    if len(singly) > _MOST_PER_FILE:
        groups.append(sorted(singly[_MOST_PER_FILE:], key=lambda each: _rank(each[0])))
    findings = []
    for group in groups:
        hit, lines = group[0]
        severity, title, detail = _WORDING[hit.kind]
        title = title.format(kind=hit.rule.replace("-", " "))
        if len(group) > 1:
            title = Phrase("{title}, and {n} more in this file", title=title, n=len(group) - 1)
        hashed = _slow_hash("\n".join(text[start:end] for each, _ in group for start, end in each.spans))
        findings.append(
            Finding(
                id=hashed,
                value_hash=hashed,
                path=file.path,
                line=lines[0],
                end_line=lines[-1],
                severity=severity,
                source="secret",
                rule=f"secret/{hit.rule}",
                lens="security",
                title=str(title),
                detail=str(detail),
                quote=masked_lines[lines[0] - 1],
            )
        )
    return sorted(findings, key=lambda finding: finding.line)


def report_key_store(file: FileChange) -> list[Finding]:
    """A binary file has no text to scan, so its name must tell."""
    if file.status not in ("added", "modified") or file.skipped != "a binary file" or not is_key_store(file.path):
        return []
    severity, title, detail = _WORDING["possible" if is_sample(file.path) else "credential"]
    finding = Finding(
        path=file.path,
        line=1,
        end_line=1,
        severity=severity,
        source="secret",
        rule="secret/key-store",
        lens="security",
        title=title.format(kind="key store"),
        detail=str(detail),
    )
    return [finding]


def _rank(hit: SecretHit) -> int:
    return list(_WORDING).index(hit.kind)


def _one_per_place(hits: list[SecretHit]) -> Iterator[SecretHit]:
    """Of hits that overlap, the worst, under the most specific rule."""
    group: list[SecretHit] = []
    end = 0
    for hit in hits:
        if group and hit.start >= end:
            yield _best(group)
            group = []
        group.append(hit)
        end = max(end, hit.end)
    if group:
        yield _best(group)


def _best(group: list[SecretHit]) -> SecretHit:
    best = min(group, key=lambda hit: (not hit.by_pattern, hit.rule == "generic", _rank(hit)))
    if best.rule == "generic" or best.kind not in ("public", "example"):  # A vendor's rule knows better than a name.
        best = best._replace(kind=min(group, key=_rank).kind)
    # kingfisher has second rules for some formats, with names that run the words together.
    readable = [hit.rule for hit in group if hit.by_pattern and "-" in hit.rule and hit.spans == best.spans]
    return best._replace(rule=readable[0]) if readable and "-" not in best.rule else best


def _slow_hash(value: str) -> str:
    """Ids are committed with dismissals, so testing a guess against one must be costly. The same on every machine."""
    data = value.encode("utf-8", "surrogatepass")
    return hashlib.scrypt(data, salt=b"codegate secret 1", n=2**12, r=8, p=1, dklen=16).hex()
