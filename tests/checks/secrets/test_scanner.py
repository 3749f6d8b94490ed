import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegate.checks.secrets import SecretScanner, is_secret_file
from codegate.checks.secrets.masks import Masks
from codegate.core.change import Edit, FileChange
from codegate.core.memo import Transient
from codegate.core.text import PLACEHOLDER
from tests.support.fake_secrets import random_text, stripe_key
from tests.support.secret_formats import credentials, private_key

SEEDS = st.integers(0, 10**6)
PREFIXED = ["GITHUB_TOKEN", "OPENAI_API_KEY", "STRIPE_SECRET_KEY", "NPM_TOKEN", "GROQ_API_KEY", "SENDGRID_API_KEY"]
TOKENS = st.builds(lambda seed, name: credentials(seed)[name], SEEDS, st.sampled_from(PREFIXED))
SECRETS = TOKENS | st.builds(lambda seed, size: "\n".join(private_key(seed, size)), SEEDS, st.integers(48, 400))
NOISE = st.text(st.characters(exclude_characters="=:"), max_size=30)


@given(parts=st.lists(st.tuples(NOISE, st.sampled_from("\"'` \n"), SECRETS), min_size=1, max_size=4), end=NOISE)
def test_masking_hides_each_secret_and_changes_nothing_else(scanner, parts, end):
    text = "".join(f"{noise}{quote}{secret}{quote}" for noise, quote, secret in parts) + end
    rows = [row for _, _, secret in parts for row in secret.split("\n") if not row.startswith("-----")]
    masked = scanner.mask("a.txt", text)
    expected = re.sub("|".join(map(re.escape, sorted(rows, key=len, reverse=True))), "MASK", text)
    assert PLACEHOLDER.sub("MASK", masked) == expected
    assert scanner.mask("a.txt", masked) == masked


def test_only_added_lines_are_reported(scanner):
    text = f'old = "{stripe_key(1)}"\nx = 1\nnew = "{stripe_key(2)}"\n'
    [finding] = scanner.findings(FileChange(path="a.py", status="modified", new_text=text, edits=[Edit(1, 1, 1, 3)]))
    assert (finding.line, finding.end_line, finding.source) == (3, 3, "secret")
    assert finding.quote == scanner.mask("a.py", text).split("\n")[2]


def test_a_change_in_the_middle_of_a_private_key_is_reported(scanner):
    file = FileChange(path="a.txt", status="modified", new_text="\n".join(private_key()), edits=[Edit(9, 10, 9, 10)])
    [finding] = scanner.findings(file)
    assert (finding.line, finding.severity) == (10, "critical")
    assert PLACEHOLDER.fullmatch(finding.quote)


def test_an_id_follows_the_value_and_not_the_line(add):
    ids = [add("a.py", f'{above}x = "{stripe_key(seed)}"')[0][0].id for above, seed in [("", 1), ("\n", 1), ("", 2)]]
    assert ids[0] == ids[1] != ids[2]


def test_a_file_full_of_secrets_hides_all_and_lists_the_rest_as_one(add, scanner):
    keys = [stripe_key(seed) for seed in range(300)] + [f"ghp_{random_text(36, seed=seed)}" for seed in range(100)]
    findings, masked = add("a.txt", "\n".join(keys))
    assert len(findings) == 51
    assert findings[-1].title.endswith("and 349 more in this file")
    assert len(set(masked.split("\n"))) == len(PLACEHOLDER.findall(masked)) == 400
    assert keys[-1] not in scanner.scrub(f"rejected:\\n{keys[-1]}!")


def test_masks_last_between_runs_and_cannot_be_recomputed_elsewhere(scanner):
    key = stripe_key()
    mask = scanner.mask("a.py", key)
    assert SecretScanner(Transient()).mask("b.py", key) == mask != scanner.mask("a.py", stripe_key(1))
    assert Masks(os.urandom(32)).apply(key, [(0, len(key))]) != mask


def test_a_value_recognised_in_one_place_is_hidden_everywhere(scanner):
    value = credentials(0)["DATADOG_API_KEY"]
    assert value in scanner.scrub(value)
    scanner.prepare([("b.py", f"send('{value}')"), ("a.py", f"DATADOG_API_KEY = '{value}'")])
    assert value not in scanner.mask("b.py", f"send('{value}')") + scanner.scrub(f"401 for x{value}y")


def test_the_memo_holds_no_secret_and_gives_the_same_result():
    memo, text = Transient(), f'x = "{stripe_key()}"\n'
    first = SecretScanner(memo).mask("a.py", text)
    assert memo
    assert stripe_key()[8:16] not in repr(memo)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] not in repr(memo)
    again = SecretScanner(memo)
    assert again.mask("a.py", text) == first
    assert again.scrub(text) == first
    assert SecretScanner(Transient(dict.fromkeys(memo, b"[damaged"))).mask("a.py", text) == first


def test_threads_share_a_scanner(scanner):
    texts = [f'x = "{stripe_key(seed)}"' for seed in range(200)]
    with ThreadPoolExecutor(8) as pool:
        masked = list(pool.map(lambda text: scanner.mask("a.py", text), texts))
    assert {PLACEHOLDER.sub("", text) for text in masked} == {'x = ""'}


@pytest.mark.parametrize("path", [".env", "a/.env.local", "prod.ENV", "tls/server.key", "id_ed25519", ".npmrc"])
def test_secret_files(path):
    assert is_secret_file(path)


@pytest.mark.parametrize("path", ["env.py", ".env/lib.py", "id_rsa.pub", "keys.py", "monkey"])
def test_other_files(path):
    assert not is_secret_file(path)


def test_a_secret_file_shows_names_and_no_values(add):
    text = 'export PIN=12\n# was 34\nNOTE="two\nlines"\nQUJDRA==\n\nEMPTY_NAME=\nA=b # codegate: ignore[secret]\n'
    findings, masked = add(".env", text)
    assert not findings
    assert (
        PLACEHOLDER.sub("*", masked) == "export PIN=*\n*\nNOTE=*\n*\n*\n\nEMPTY_NAME=\nA=* # codegate: ignore[secret]\n"
    )
