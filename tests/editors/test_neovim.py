import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.editors import sample
from tests.editors.sample import BADGE_BUG, BADGE_LINE, FILE, GOOD, PAGES, PAGES_BUG, PAGES_LINE, succeeds, until
from tests.support import tools
from tests.support.fake_secrets import stripe_key

pytestmark = pytest.mark.tools
ERROR = 1


class Neovim:
    """A headless one, which a second `nvim` types into and asks."""

    def __init__(self, file, folder):
        self._folder = folder
        command = ["nvim", "--headless", "-n", "--listen", "./nvim.sock", file]
        self._process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL)

    def __enter__(self):
        until((self._folder / "nvim.sock").exists)
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(30)

    def keys(self, keys):
        self._remote("--remote-send", keys)

    def lua(self, expression):
        return json.loads(self._remote("--remote-expr", f"luaeval('vim.json.encode({expression})')"))

    def diagnostics(self):
        return sorted(self.lua("vim.diagnostic.get(0)"), key=lambda one: one["lnum"])

    def shows(self, status, lines):
        def state():
            return self.lua("vim.g.codegate_status"), [one["lnum"] + 1 for one in self.diagnostics()]

        until(lambda: state() == (status, lines), lambda: (state(), self.diagnostics()))
        return self.diagnostics()

    def answer(self, prompt, text):
        until(lambda: prompt in self.lua("vim.fn.getcmdprompt()"), lambda: self.lua("vim.fn.getcmdprompt()"))
        self.keys(f"{text}<CR>")

    def _remote(self, *arguments):
        command = ["nvim", "--clean", "--headless", "--server", "./nvim.sock", *arguments]
        return subprocess.check_output(command, cwd=self._folder, stdin=subprocess.DEVNULL, timeout=60)


@pytest.fixture(autouse=True)
def _neovim_on_the_path(project, monkeypatch):
    monkeypatch.setenv("PATH", str(tools.conda("nvim=0.12", "nvim").parent), prepend=os.pathsep)


@pytest.mark.parametrize("ending", ["\n", pytest.param("\r\n", marks=pytest.mark.thorough)], ids=["lf", "crlf"])
def test_from_a_typed_secret_to_a_commit(project, model, tmp_path, ending):
    project.commit({FILE: GOOD.replace("\n", ending)})
    succeeds(project, "init", "--for", "neovim", "--no-model")
    with Neovim(project.root / FILE, tmp_path) as nvim:
        nvim.shows("reviewed", [])
        line = f'KEYS = {{"🔑": "{stripe_key()}"}}'
        nvim.keys(f"Go{line}<Esc>")
        (secret,) = nvim.shows("not reviewed", [BADGE_LINE + 1])
        assert (secret["severity"], secret["code"][:7], secret["end_col"]) == (ERROR, "secret/", len(line.encode()))
        assert not model.requests

        release = threading.Event()
        model.review = lambda asked: release.wait(60) and sample.finds_the_bugs(asked)
        nvim.keys(f"dd{PAGES_LINE}G0C{PAGES_BUG}<Esc>{BADGE_LINE}G0C{BADGE_BUG}<Esc>:w<CR>")
        nvim.shows("reviewing", [])
        release.set()
        found = [(one["severity"], one["message"]) for one in nvim.shows("reviewed", [PAGES_LINE, BADGE_LINE])]
        assert found == [(ERROR, sample.PAGES_PROBLEM), (ERROR, sample.BADGE_PROBLEM)]

        nvim.keys("gra")
        nvim.answer("Type number", "1")
        until(lambda: nvim.lua("vim.bo.modified"))
        nvim.keys(":w<CR>")
        nvim.shows("reviewed", [PAGES_LINE])
        assert (project.root / FILE).read_bytes().decode() == GOOD.replace(PAGES, PAGES_BUG).replace("\n", ending)

        nvim.keys(f"{PAGES_LINE}Ggra")
        nvim.answer("Type number", "2")
        nvim.answer("Why can the team live with this?", sample.REASON)
        nvim.shows("reviewed", [])
        assert sample.REASON in (project.root / ".codegate/dismissed.yaml").read_text()
        sample.commit_asks_nothing(project, model)


@pytest.mark.thorough
def test_the_settings_for_all_projects(project, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (home / ".config/nvim").mkdir(parents=True)
    (home / ".config/nvim/init.lua").write_text(sample.from_the_manual("lua"))
    with Neovim(project.root / FILE, tmp_path) as nvim:
        nvim.keys(f"{PAGES_LINE}G0C{PAGES_BUG}<Esc>")
        until(lambda: nvim.lua("#vim.lsp.get_clients({ bufnr = 0 })"))
        nvim.keys(":w<CR>")
        assert nvim.shows(None, [PAGES_LINE])[0]["message"] == sample.PAGES_PROBLEM
        nvim.keys("gra")
        nvim.answer("Type number", "2")
        nvim.answer("Type number", "1")
        nvim.shows(None, [])
        assert "This is intended" in (project.root / ".codegate/dismissed.yaml").read_text()

    succeeds(project, "init", "--for", "neovim", "--no-model")  # With both, there is one server, and it has a status.
    with Neovim(project.root / FILE, tmp_path) as nvim:
        nvim.shows("reviewed", [])
        assert nvim.lua("#vim.lsp.get_clients({ _uninitialized = true })") == 1


@pytest.mark.thorough
def test_init_is_for_one_project_and_uninstall_undoes_it(project, repo, home, tmp_path):
    def servers(folder):
        with Neovim(folder / FILE, tmp_path) as nvim:
            until(lambda: nvim.lua("vim.v.vim_did_enter"))
            return nvim.lua("#vim.lsp.get_clients({ _uninitialized = true })")

    succeeds(project, "init", "--for", "neovim", "--no-model")
    assert "Neovim starts codegate for this project" in succeeds(project, "doctor", "--no-model")
    (tmp_path / "link").symlink_to(project.root)
    assert [servers(folder) for folder in (project.root, tmp_path / "link", repo.root)] == [1, 1, 0]
    succeeds(project, "uninstall")
    assert not list(home.rglob("*.lua"))
    assert "Neovim" not in project.codegate("doctor", "--no-model").stdout
    assert servers(project.root) == 0
