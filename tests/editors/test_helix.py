import os
import re
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors import sample
from tests.editors.sample import BADGE_BUG, BADGE_LINE, FILE, GOOD, PAGES, PAGES_BUG, PAGES_LINE, succeeds, until
from tests.support import tools
from tests.support.fake_secrets import stripe_key

pytestmark = [pytest.mark.tools, pytest.mark.thorough]
SETTINGS = ".helix/languages.toml"
ROWS, COLUMNS = 40, 200
ESCAPE = "\x1b[27u"  # A bare escape would be read as Alt with the next key.


class Helix:
    def __init__(self, project):
        import termios

        self._terminal, device = os.openpty()
        termios.tcsetwinsize(device, (ROWS, COLUMNS))
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
        self._process = subprocess.Popen(["hx", FILE], cwd=project.root, start_new_session=True, **streams)
        self._output = b""
        os.close(device)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def keys(self, keys):
        os.write(self._terminal, keys.encode())

    def shows(self, text):
        until(lambda: text in self.screen(), self.screen)

    def screen(self):
        """Helix draws only the cells that changed, each run of them after a move of the cursor."""
        while select.select([self._terminal], [], [], 0)[0]:
            self._output += os.read(self._terminal, 65536)
        cells, text = {}, self._output.decode(errors="replace")
        for row, column, run in re.findall(r"(?s)\x1b\[(\d+);(\d+)H(.*?)(?=\x1b\[\d+;\d+H|\Z)", text):
            for offset, character in enumerate(re.sub(r"\x1b\[[ -?]*[@-~]", "", run)):
                cells[int(row) - 1, int(column) - 1 + offset] = character
        return "\n".join("".join(cells.get((y, x), " ") for x in range(COLUMNS)).rstrip() for y in range(ROWS))


@pytest.fixture(autouse=True)
def _helix_on_the_path(project, monkeypatch):
    """Not the tests' own ruff, whose actions would come before ours."""
    programs = [tools.conda("helix=25.07", "hx"), Path(shutil.which("git"))]
    monkeypatch.setenv("PATH", os.pathsep.join([*(str(program.parent) for program in programs), os.defpath]))
    monkeypatch.setenv("TERM", "xterm-256color")


def servers(project, language):
    health = re.sub(r"\x1b\[[\d;]*m", "", project.run("hx", "--health", language).stdout)
    return re.findall(r"(?m)^  \S ([\w-]+):", health.partition("debug adapter")[0])


def test_from_a_typed_secret_to_a_commit(project, model):
    succeeds(project, "init", "--for", "helix", "--no-model")
    project.commit({SETTINGS: (project.root / SETTINGS).read_text()})
    with Helix(project) as helix:
        helix.shows("page_count")
        helix.keys(f"{BADGE_LINE}GoKEY = '{stripe_key()}'{ESCAPE}")
        helix.shows("secret/")
        assert not model.requests

        helix.keys("xd")
        for line, bug in ((PAGES_LINE, PAGES_BUG), (BADGE_LINE, BADGE_BUG)):
            helix.keys(f"{line}Gx_c\x1b[200~{bug.strip()}\x1b[201~{ESCAPE}")  # Pasted, so that no quote is paired.
        helix.keys(":w\rgs")
        helix.shows(sample.BADGE_PROBLEM)
        helix.keys(" a")
        helix.shows("Apply the suggestion")
        helix.keys("\r")
        helix.shows("str(len(orders))")
        helix.keys(":w\r")
        until(lambda: (project.root / FILE).read_text() == GOOD.replace(PAGES, PAGES_BUG), helix.screen)

        helix.keys(f"{PAGES_LINE}Ggs a")
        helix.shows("Dismiss with a reason")
        helix.keys("\t\r")
        # Helix cannot ask for a reason, so the server gives the command instead.
        command = until(lambda: re.search(r"dismiss (\w+) --reason", helix.screen()), helix.screen)
        assert not (project.root / ".codegate/dismissed.yaml").exists()
        helix.shows(sample.PAGES_PROBLEM)
        succeeds(project, "dismiss", command[1], "--reason", sample.REASON)
        until(lambda: sample.PAGES_PROBLEM not in helix.screen(), helix.screen)
        sample.commit_asks_nothing(project, model)


def test_the_settings_for_all_projects(project, home, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    defaults = servers(project, "python")
    (home / ".config/helix").mkdir(parents=True, exist_ok=True)
    (home / ".config/helix/languages.toml").write_text(sample.from_the_manual("toml"))
    assert servers(project, "python") == [*defaults, "codegate"]
    with Helix(project) as helix:
        helix.shows("page_count")
        helix.keys(f"{BADGE_LINE}GoKEY = '{stripe_key()}'{ESCAPE}")
        helix.shows("secret/")


@pytest.mark.parametrize(
    "own", [None, '# Ours.\r\n[[language]]\r\nname = "rust"\r\nauto-format = false'], ids=["new", "own"]
)
def test_the_default_servers_stay_and_uninstall_restores_the_file(project, own):
    project.commit(dict.fromkeys(["a.rs", "a.zig", "a.sql", "a.md", "a.vb"], "") | ({SETTINGS: own} if own else {}))
    defaults = servers(project, "python")
    assert "ruff" in defaults
    for _ in range(2):
        said = succeeds(project, "init", "--for", "helix", "--no-model")
        assert servers(project, "python") == [*defaults, "codegate"]
        assert ("has its own entry for rust" in said) == bool(own)
    assert [servers(project, language)[-1:] for language in ("zig", "sql", "markdown")] == [["codegate"]] * 3
    assert "Helix starts codegate for this project" in succeeds(project, "doctor", "--no-model")
    succeeds(project, "uninstall")
    assert project.git("status", "--porcelain") == ""
    assert (project.root / ".helix").exists() == bool(own)
    assert servers(project, "python") == defaults
