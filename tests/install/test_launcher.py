import os
import shutil
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

import tests.support.tools  # noqa: F401 - keeps the installers' settings in reach
from codegate.install import launcher
from scripts.tree_copy import copy_checkout


@pytest.mark.tools
@pytest.mark.thorough
def test_a_hook_installed_through_uvx_outlives_its_cached_copy(repo, model, blocks, bare_path, tmp_path):
    copy_checkout(tmp_path / "source")
    source = f"git+{(tmp_path / 'source').as_uri()}"
    uvx = [find_uv_bin(), "tool", "run", "--no-python-downloads", "--python", sys.executable, "--from", source]
    result = repo.run(*uvx, "codegate", "init", "--no-model")
    assert result.returncode == 0, result.stderr
    copy = Path(repo.run(*uvx, "python", "-c", "import sys; print(sys.prefix)").stdout.strip())
    assert copy.is_relative_to(os.environ["UV_CACHE_DIR"])
    assert str(copy) in repo.git("config", "alias.codegate")
    shutil.rmtree(copy.resolve())
    assert blocks(repo, **bare_path, UV_PYTHON_DOWNLOADS="never")


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("git+https://git.invalid/team/codegate.git@abc123", "git+https://git.invalid/team/codegate.git"),
        ("git+https://me:word@git.invalid/codegate.git@abc123", "GIT_URL"),
        ("file:///home/me/codegate", "GIT_URL"),
    ],
)
def test_a_teammate_without_codegate_is_told_how_to_install_it(repo, monkeypatch, tmp_path, source, named):
    monkeypatch.setattr(launcher, "_source", lambda: f"codegate @ {source}")
    line, folder = launcher.hook_command("pre-commit", shared=True), tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    result = repo.run("sh", "-ec", line, env={"PATH": str(folder)})
    assert result.returncode != 0
    assert f"Run uv tool install {named} " in result.stderr
    (folder / "codegate").symlink_to(shutil.which("echo"))
    result = repo.run("sh", "-ec", line, env={"PATH": str(folder)})
    assert (result.stdout, result.stderr) == ("hook\n", "")
