import contextlib
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from codegate.background.queue import stop_worker
from codegate.cli.main import main
from codegate.config.names import user_config_file
from codegate.store.places import user_store
from tests.support.model import ScriptedModel
from tests.support.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.cloud"]


@pytest.fixture(scope="session")
def scanner_cache(tmp_path_factory):
    """The secret scanner compiles its rules once per cache folder, which takes seconds."""
    return os.environ.get("KF_RULE_CACHE_DIR") or str(tmp_path_factory.mktemp("scanner"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, scanner_cache, monkeypatch):
    """An empty home folder, and none of the developer's git, codegate, CI or key variables. No worker outlives it."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        forges = ("GITHUB_", "GH_", "GITLAB_", "CI_", "GITEA_", "FORGEJO_")
        ours = name.startswith(("GIT_", "CODEGATE_", "XDG_", "PRE_COMMIT", "OLLAMA_", *forges))
        if (ours and name != "GIT_SSL_CAINFO") or name.endswith(("_API_KEY", "_COLOR")) or name in ("CI", "COLUMNS"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("KF_RULE_CACHE_DIR", scanner_cache)
    (folder / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    queue = user_store() / "background"
    yield folder
    # A hook that is still starting up must not be able to call a worker either, so a file takes the queue's place.
    if queue.parent.is_dir():
        monkeypatch.setenv("XDG_CACHE_HOME", str(queue.parent.parent))
        stop_worker()
        shutil.rmtree(queue, ignore_errors=True)
        with contextlib.suppress(OSError):
            queue.touch()


@pytest.fixture
def model(home, monkeypatch):
    """A scripted model server on loopback, which codegate is pointed at through the environment."""
    with ScriptedModel() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def cli(repo, model, monkeypatch, capsys):
    """Run a command in `repo`, in this process, and return what it printed."""
    monkeypatch.chdir(repo.root)

    def run(*words, code=0):
        actual = main(words)
        output = "".join(capsys.readouterr())
        assert actual == code, output
        return output

    return run


@pytest.fixture
def repo(home, tmp_path):
    """An empty git repository. Use it with `model` or --no-model, so that nothing looks at a default port."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def user_config(home):
    def write(text):
        user_config_file().parent.mkdir(parents=True, exist_ok=True)
        user_config_file().write_text(text)

    return write
