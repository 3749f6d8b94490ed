"""The rearranged rules against kingfisher as it ships."""

import random
import re
import shutil
import string
import warnings
from re import _parser

import pytest
from kingfisher_sdk import Rules, Scanner

from codegate.checks.secrets import SecretScanner, patterns
from codegate.checks.secrets.engine import Engine
from codegate.checks.secrets.rule_cache import scanner_folder, short_name
from codegate.core.errors import CodegateError
from codegate.core.memo import Transient
from tests.support.fake_secrets import stripe_key

CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " "
CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s", "NOT_SPACE": r"\S", "NOT_WORD": r"\W", "NOT_DIGIT": r"\D"}


def members(items):
    found = set()
    for kind, value in items:
        if kind.name == "LITERAL":
            found.add(chr(value))
        elif kind.name == "RANGE":
            found.update(map(chr, range(value[0], value[1] + 1)))
        elif kind.name == "CATEGORY":
            found.update(re.findall(CATEGORIES[value.name.removeprefix("CATEGORY_")], CHARACTERS))
    return [each for each in CHARACTERS if (each in found) != (items[0][0].name == "NEGATE")] or ["\n"]


def sample(tree, rng):
    """Random text that a parsed pattern matches."""
    text = ""
    for kind, value in tree:
        if kind.name == "LITERAL":
            text += chr(value)
        elif kind.name in ("ANY", "NOT_LITERAL"):
            text += rng.choice(string.ascii_lowercase)
        elif kind.name == "IN":
            text += rng.choice(members(value))
        elif kind.name == "BRANCH":
            text += sample(rng.choice(value[1]), rng)
        elif kind.name == "SUBPATTERN":
            text += sample(value[3], rng)
        elif kind.name.endswith("_REPEAT"):
            text += "".join(sample(value[2], rng) for _ in range(rng.randint(value[0], min(value[1], value[0] + 8))))
    return text


@pytest.fixture(scope="module")
def library(scanner_cache):
    return Rules(confidence="low", cache_dir=scanner_cache)


def test_whatever_the_library_finds_is_found_and_hidden(library, scanner):
    rng, full, engine = random.Random(0), Scanner(library), Engine(scanner_folder())
    exercised, missed, shown = set(), [], []
    for listed in library.metadata():
        pattern = library.detail(listed["id"])["detection_regex"].replace("(?i)", "").replace(r"\z", "$")
        with warnings.catch_warnings(action="ignore"):
            tree = _parser.parse(pattern)
        text = "".join(f"{sample(tree, rng)}\n" for _ in range(3))
        ours = {(each.rule, each.start, each.end) for each in engine.candidates("a.txt", text) if each.passed_filter}
        masked = scanner.mask("a.txt", text)
        for found in filter(lambda found: found.visible, full.scan(text)):
            rule, place = short_name(found.rule_id), found.location
            exercised.add(found.rule_id)
            if not any(rule == name and a <= place["start_offset"] and place["end_offset"] <= b for name, a, b in ours):
                missed.append(rule)
            # Samples of these are not credentials: their patterns accept nearly any text.
            loose = rule in patterns.WHOLE_BLOCKS or re.match("curl-|generic-|mongodb-connection", rule)
            if found.secret in masked and not loose:
                shown.append((rule, found.secret))
    assert not missed
    assert not shown
    assert len(exercised) > 0.8 * sum(listed["visible"] for listed in library.metadata())


def test_the_pieces_that_are_rewritten_are_still_the_librarys(library):
    texts = [library.detail(listed["id"])["pattern"] for listed in library.metadata()]
    for piece in (*patterns.WIDER, patterns.ASSIGNMENT):
        assert sum(piece in text for text in texts) > 100


def test_nothing_that_could_send_a_key_is_kept(scanner):
    scanner.warm_up()
    files = list(scanner_folder().glob("rules-*/*.yaml"))
    assert files
    assert not [file for file in files if re.search('"(validation|revocation)":', file.read_text())]


@pytest.mark.thorough
def test_damaged_rules_are_rebuilt(scanner, tmp_path, monkeypatch):
    scanner.warm_up()
    copy = shutil.copytree(scanner_folder(), tmp_path / "scanner")
    for file in copy.glob("rules-*/patterns.yaml"):
        file.write_bytes(file.read_bytes()[:5000])
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(copy))
    assert stripe_key() not in SecretScanner(Transient()).mask("a.py", stripe_key())


def test_a_scan_that_cannot_run_raises(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(tmp_path / "file" / "scanner"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "file"))
    with pytest.raises(CodegateError, match="the secret scan could not run"):
        SecretScanner(Transient()).mask("a.py", "x = 1")
