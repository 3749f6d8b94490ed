"""A branch gets no use of the base's suppressions for new code, and none of its own analyser settings."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from codegate.config.names import DISMISSALS_FILE
from codegate.git.scope import Range
from tests.support.fake_secrets import stripe_key
from tests.support.reviewing import review

CALL = 'import os\nos.system(\n    "ping " + request.args["{}"]\n)\n'
IGNORE = "# codegate: " + "ignore[secret]\n"


def on_branch(repo, files):
    base = repo.git("rev-parse", "HEAD")
    repo.commit(files)
    return review(repo, Range(base, "HEAD"), no_model=True)


def dismissal(repo, text, *, with_hash=True):
    """Without its hashes, it is as a person would write it."""
    repo.stage({"a.py": text})
    (finding,) = review(repo, no_model=True).findings
    assert repo.codegate("dismiss", finding.id, "--reason", "Internal.").returncode == 0
    lines = (repo.root / DISMISSALS_FILE).read_text().splitlines(keepends=True)
    return {DISMISSALS_FILE: "".join(line for line in lines if with_hash or "place:" not in line)}


@pytest.mark.parametrize("with_hash", [True, False])
@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (CALL.format("other"), "block"),
        (CALL.format("other").replace("(\n", "( \n"), "block"),
        (CALL.format("host").replace("    ", "\t"), "pass"),
    ],
)
def test_a_dismissal_is_for_every_line_of_the_call(repo, with_hash, text, verdict):
    repo.commit(dismissal(repo, CALL.format("host"), with_hash=with_hash))
    assert on_branch(repo, {"a.py": text}).verdict == verdict


def test_a_dismissal_may_land_before_its_code(repo):
    repo.commit({"a.py": CALL.format("host")})
    repo.commit({**dismissal(repo, CALL.format("other")), "a.py": CALL.format("host")})
    assert on_branch(repo, {"a.py": CALL.format("other")}).verdict == "pass"


def test_an_old_comment_does_not_cover_a_new_token(repo):
    repo.commit({"a.py": f'{IGNORE}KEY = "example"\n'})
    repo.stage({"a.py": f'{IGNORE}KEY = "{stripe_key()}"\n'})
    assert [item.path for item in review(repo, no_model=True).suppressions] == ["a.py:1"]
    assert on_branch(repo, None).verdict == "block"


@pytest.mark.parametrize(
    "files",
    [
        {"ruff.toml": 'lint.ignore = ["F701"]\n'},
        {"app/.ruff.toml": 'exclude = ["*"]\n'},
        {"pyproject.toml": "[tool.ruff]\nlint.select = []\n"},
        {"app/a.py": "break  # no" + "qa: F701\n"},
        {"app/a.py": "# ruff: no" + "qa\nbreak\n"},
    ],
)
def test_a_branch_cannot_switch_an_analysers_rule_off(repo, monkeypatch, files):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    repo.commit({".codegate.yaml": "analysers: ruff\n", "pyproject.toml": '[tool.ruff]\nlint.select = ["F"]\n'})
    assert [found.rule for found in on_branch(repo, {"app/a.py": "break\n", **files}).findings] == ["ruff/F701"]


@pytest.mark.skipif(sys.platform == "win32", reason="links git")
def test_a_missing_analyser_leaves_the_review_incomplete(repo, tmp_path, monkeypatch):
    repo.commit({".codegate.yaml": "analysers: ruff\n"})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    result = on_branch(repo, {"a.py": "x = 1\n"})
    assert (result.verdict, result.gaps) == ("incomplete", ["ruff did not run: ruff is not installed"])
