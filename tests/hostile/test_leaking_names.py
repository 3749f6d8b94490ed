"""A secret in a commit's message or a branch's name is neither stored nor shown."""

import json
import sqlite3
import sys
from contextlib import closing

import msgspec
import pytest

from codegate.checks.masking import OWN_WORDS, scrubbed
from codegate.checks.secrets import SecretScanner
from codegate.core.finding import OtherEnd
from codegate.core.memo import Transient
from codegate.core.open_finding import branch_key
from codegate.core.review import Review
from codegate.core.text import PLACEHOLDER
from codegate.store.commits import CommitStore
from tests.released.test_commits import STORED
from tests.report.samples import blocked
from tests.support.background import at_rest, commit, install
from tests.support.fake_secrets import random_text, stripe_key

RANDOM, MADE_UP = random_text(20, seed=7), f"Winter{random_text(4, '123456789')}!"


def stored(repo, home):
    files = [*(repo.root / ".git/codegate").rglob("*"), *repo.root.glob(".review-logs/**/*"), *home.rglob("*")]
    return {path: path.read_bytes() for path in files if path.is_file()}


@pytest.mark.skipif(sys.platform != "linux", reason="the worker is found through /proc")
@pytest.mark.parametrize("secret", [RANDOM, MADE_UP, stripe_key()], ids=["random", "made up", "token"])
@pytest.mark.parametrize("hooked", [True, pytest.param(False, marks=pytest.mark.thorough)], ids=["hook", "no-verify"])
def test_in_a_message_or_a_branch(repo, model, home, secret, hooked):
    install(repo, gate={"wait": "never"})
    repo.git("checkout", "-qb", f"fix/{secret}")
    repo.stage({"a.py": "x = 1\n" if secret == stripe_key() else f'db_password = "{secret}"\n'})
    shown = commit(repo, f"rotate to {secret}", *([] if hooked else ["--no-verify"]))
    at_rest()
    repo.stage({"b.py": "y = 2\n"})
    shown += commit(repo, f"rotate to {secret}, as said")
    at_rest()
    for command in (["review", "--pending"], ["status", "--all"], ["status", "--format", "json"], ["review", "HEAD"]):
        result = repo.codegate(*command)
        shown += result.stdout + result.stderr
    shown += json.dumps([repo.review("HEAD"), repo.review(f"main..fix/{secret}", "--no-cache")])
    assert "rotate to REDACTED" in shown
    assert secret not in shown + "".join(asked.text for asked in model.requests)
    assert [path.name for path, data in stored(repo, home).items() if secret.encode() in data] == []


def test_any_field_of_a_review_is_masked():
    scanner, review = SecretScanner(Transient()), blocked()
    scanner.hide(RANDOM)
    review.summary, review.notices, review.findings[0].ruling = RANDOM, [RANDOM], RANDOM
    review.files[0].reason = review.next_command = RANDOM
    assert RANDOM.encode() not in msgspec.json.encode(scrubbed(review, scanner), enc_hook=str)


def test_other_ends_are_masked():
    scanner, review = SecretScanner(Transient()), blocked()
    scanner.hide(RANDOM)
    review.findings[0].other_ends = [OtherEnd(f"keys/{RANDOM}.py", 3, f"log_in('{RANDOM}')")]
    [end] = scrubbed(review, scanner).findings[0].other_ends
    assert [PLACEHOLDER.sub("*", text) for text in (end.path, end.quote)] == ["keys/*.py", "log_in('*')"]


def test_no_password_can_spoil_a_field_with_fixed_values():
    def fixed(kind):
        for field in getattr(kind, "fields", ()):
            if isinstance(field.type, msgspec.inspect.LiteralType) and isinstance(field.type.values[0], str):
                yield field.name
            yield from fixed(field.type)
        for inner in (*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])):
            yield from fixed(inner)

    assert {"lens", "role"} <= set(fixed(msgspec.inspect.type_info(Review))) <= OWN_WORDS


def test_the_names_that_a_release_stored_are_forgotten(tmp_path):
    path = tmp_path / "codegate/commits.sqlite"
    path.parent.mkdir()
    path.write_bytes((STORED / "commits.sqlite").read_bytes())
    with closing(sqlite3.connect(path)) as database, database:
        named = f"""CAST(replace(CAST(entry AS TEXT), '"branch":"main"', '"branch":"{RANDOM}"') AS BLOB)"""
        database.execute("PRAGMA secure_delete = ON")
        database.execute(f"UPDATE changes SET entry = {named}")
    assert RANDOM.encode() in path.read_bytes()
    with CommitStore(tmp_path).reading() as tables:
        assert {entry.branch_key for entry in tables.all()} == {branch_key(RANDOM)}
    assert RANDOM.encode() not in path.read_bytes()


def test_a_key_between_other_words_of_a_name_is_masked():
    key = "AKIA" + random_text(16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")
    masked = SecretScanner(Transient()).mask_words(f"fix-{key}_old after 1a2b3c4d5e for X509v3CRLReader")
    assert PLACEHOLDER.sub("*", masked) == "fix-*_old after 1a2b3c4d5e for X509v3CRLReader"


def test_a_token_in_the_address_of_a_push_is_not_stored(repo, home):
    repo.commit({"a.py": "x = 1\n"})
    address, refs = (
        f"http://user:{RANDOM}@127.0.0.1/a.git",
        f"refs/heads/main {repo.commit()} refs/heads/main {'0' * 40}\n",
    )
    result = repo.codegate("hook", "--pre-push", address, address, stdin=refs, env={"CODEGATE_NO_MODEL": "1"})
    assert result.returncode == 0
    assert not any(RANDOM.encode() in data for data in stored(repo, home).values())
