import sqlite3
from contextlib import closing

import pytest

from codegate.core.finding import Finding
from codegate.core.open_finding import OpenFinding, TokenRun
from codegate.store.database import StoreError
from codegate.store.findings import FindingStore
from tests.support.fake_secrets import stripe_key
from tests.support.reviewing import review

PLACE = {"path": "a", "line": 1, "end_line": 1}
FINDING = Finding(id="abc123", severity="low", source="rule", rule="r", lens="api", title="t", **PLACE)
RECORD = OpenFinding(finding=FINDING, codes=[TokenRun("a", "", 1, 1, "0")], branches={"main": True})


def test_a_damaged_store_is_kept(tmp_path):
    (tmp_path / "findings.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="it is kept as"):
        FindingStore(tmp_path).all()
    assert [file.read_bytes() for file in tmp_path.glob("findings-damaged-*.sqlite")] == [b"not a database" * 100]
    FindingStore(tmp_path).save([RECORD])
    assert FindingStore(tmp_path).one("abc") == RECORD


def test_a_review_that_cannot_read_the_open_findings_is_incomplete(repo):
    repo.stage({"a.py": "x = 1\n"})
    repo.write({".git/codegate/findings.sqlite": "not a database" * 100})
    assert [review(repo, no_model=True).verdict for _ in range(2)] == ["incomplete", "pass"]


def test_a_bad_question_is_not_damage(tmp_path):
    store = FindingStore(tmp_path)
    store.save([RECORD])
    with pytest.raises(StoreError):
        store.one("\udcff")
    assert store.one("abc") == RECORD


def test_a_newer_store_is_left_alone(tmp_path):
    FindingStore(tmp_path).save([RECORD])
    with closing(sqlite3.connect(tmp_path / "findings.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer codegate"):
        FindingStore(tmp_path).all()
    assert (tmp_path / "findings.sqlite").exists()


def test_a_secret_in_a_branchs_name_is_not_stored_and_branches_are_still_told_apart(repo):
    def review_on(branch, text):
        repo.git("checkout", "-qB", branch)
        repo.stage({"a.py": text})
        return review(repo, no_model=True)

    repo.commit({"a.py": "x = 1\n"})
    one, other, bad = f"fix/{stripe_key(1)}", f"fix/{stripe_key(2)}", f'KEY = "{stripe_key(3)}"\n'
    [found] = review_on(one, bad).findings
    assert review_on(other, "x = 2\n").resolved == []
    assert [finding.id for finding in review_on(one, "x = 2\n").resolved] == [found.id]
    repo.commit({"a.py": bad})
    assert repo.review("--branch", one, "--base", other, "--no-model")["findings"]
    stored = b"".join(file.read_bytes() for file in (repo.root / ".git/codegate").glob("[hf]*.sqlite*"))
    assert found.id.encode() in stored
    assert not any(stripe_key(seed).encode() in stored for seed in (1, 2))
