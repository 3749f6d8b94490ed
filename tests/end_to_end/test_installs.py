"""codegate as users get it: from a wheel, from a git URL and through pre-commit, all outside the checkout."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import tests.support.tools  # noqa: F401 - keeps pip's settings in reach
from scripts.bootstrap import BIN
from scripts.tree_copy import copy_checkout
from tests.support.fake_secrets import stripe_key
from tests.support.model import claim, findings
from tests.support.repo import Repo

pytestmark = pytest.mark.tools

MEAN = "def mean(values):\n    return sum(values) / (len(values) - 1)\n"


@pytest.fixture
def source(home, tmp_path):
    copy_checkout(tmp_path / "source")
    return Repo(tmp_path / "source")


def succeeds(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def reviews_a_commit(programs, repo, model):
    codegate = shutil.which("codegate", path=programs)
    succeeds(repo.run(codegate, "init", "-y", "-m", "git"))
    assert "codegate" in (repo.root / ".git" / "hooks" / "pre-commit").read_text()
    repo.write({".codegate.yaml": "gate: {modelBlocks: never, wait: always}\n"})
    model.review = findings(claim("stats.py", "return sum(values) / (len(values) - 1)", problem="Divides by too few."))
    repo.stage({"stats.py": MEAN})

    result = succeeds(repo.run("git", "commit", "-m", "Add the mean"))

    assert "Divides by too few." in result.stdout + result.stderr
    review = json.loads((repo.root / ".review-logs" / "latest.json").read_bytes())
    assert [(file["path"], file["status"]) for file in review["files"]] == [("stats.py", "reviewed")]
    [report] = [page for page in (repo.root / ".review-logs").glob("*.html") if page.name != "index.html"]
    assert "Divides by too few." in report.read_text(encoding="utf-8")


def test_a_built_wheel_holds_every_file_and_reviews_a_commit(source, repo, model, tmp_path):
    succeeds(source.run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist"))
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    tracked = source.git("ls-files", "codegate", "templates", "editors/vscode").split("\n")
    assert packed == {"codegate/" + name.removeprefix("codegate/").removeprefix("editors/") for name in tracked}

    venv = tmp_path / "venv"
    succeeds(repo.run(sys.executable, "-m", "venv", "--without-pip", venv))
    succeeds(repo.run(sys.executable, "-m", "pip", "--python", venv, "install", "-q", "--no-compile", wheel))
    shutil.move(source.root, tmp_path / "gone")
    reviews_a_commit(venv / BIN, repo, model)


def test_an_install_from_a_git_url_reviews_a_commit(source, repo, model, tmp_path):
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    install = ["tool", "install", "--no-python-downloads", "--python", sys.executable, f"git+{source.root.as_uri()}"]
    succeeds(repo.run(sys.executable, "-m", "uv", *install, env=places))
    shutil.move(source.root, tmp_path / "gone")
    reviews_a_commit(Path(places["UV_TOOL_BIN_DIR"]), repo, model)


def test_pre_commit_installs_the_hook_and_it_blocks_a_commit(source, repo, model):
    hooks = {"repo": str(source.root), "rev": source.git("rev-parse", "HEAD"), "hooks": [{"id": "codegate"}]}
    first = repo.commit({".pre-commit-config.yaml": json.dumps({"repos": [hooks]})})
    succeeds(repo.run(sys.executable, "-m", "pre_commit", "install", "--install-hooks"))
    key = stripe_key()
    repo.stage({"pay.py": f'KEY = "{key}"\n'})

    blocked = repo.run("git", "commit", "-m", "Add a key")

    said = blocked.stdout + blocked.stderr
    assert (blocked.returncode, repo.git("rev-parse", "HEAD")) == (1, first), said
    assert "exit code: 1" in said
    assert "pay.py:1" in said
    assert key not in said + "".join(request.text for request in model.requests)

    repo.stage({"pay.py": 'import os\n\nKEY = os.environ["KEY"]\n'})
    succeeds(repo.run("git", "commit", "-m", "Read the key"))
    assert 'os.environ["KEY"]' in model.asked("review")[-1].last

    idle = succeeds(repo.run(sys.executable, "-m", "pre_commit", "run", "--all-files"))
    assert "nothing" in idle.stdout.lower()
