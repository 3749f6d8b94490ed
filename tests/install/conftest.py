import os

import pytest

from tests.support.fake_secrets import stripe_key


@pytest.fixture
def blocks():
    """Whether a real commit of a credential is stopped by exactly one review."""

    def attempt(repo, **env):
        repo.stage({"pay.py": f'KEY = "{stripe_key()}"\n'})
        result = repo.run("git", "commit", "-m", "change", env={"CODEGATE_NO_MODEL": "1", **env})
        repo.git("rm", "-qf", "pay.py")
        print(result.stdout, result.stderr)
        return result.returncode != 0 and (result.stdout + result.stderr).count("pay.py:1 (id") == 1

    return attempt


@pytest.fixture
def bare_path():
    return {"PATH": os.defpath}


@pytest.fixture
def state(repo):
    """Every file that installing could touch, but for the config and the list of ignored files."""

    def take():
        skipped = (".git/objects", ".git/info", ".git/logs", ".git/refs", ".git/index", ".git/codegate/", ".git/COMMIT")
        return {
            name: path.readlink() if path.is_symlink() else (path.is_file() and path.read_bytes(), path.stat().st_mode)
            for path in repo.root.rglob("*")
            if not (name := path.relative_to(repo.root).as_posix() + "/").startswith((*skipped, ".codegate", ".review"))
        }

    return take
