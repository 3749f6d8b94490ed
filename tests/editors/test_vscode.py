import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from codegate.core.text import digest
from scripts import installs
from tests.editors import sample
from tests.editors.sample import BADGE_BUG, BADGE_LINE, FILE, GOOD, PAGES, PAGES_BUG, PAGES_LINE, succeeds, until
from tests.support import tools
from tests.support.fake_secrets import stripe_key
from tests.support.isolation import isolated, require_isolation

pytestmark = [pytest.mark.tools, pytest.mark.browser, pytest.mark.thorough]
MANIFEST = Path(__file__).parents[2] / "editors/vscode/package.json"
WAIT = {"timeout": 60_000}
SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.quickSuggestions": {"other": "off"},
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


@pytest.fixture(autouse=True)
def _programs(project, home, monkeypatch):
    """code-server on the PATH, and in npm's cache all that `init` needs to build the extension with no network."""

    def fill(folder):
        folder.mkdir()
        shutil.copy(MANIFEST, folder)
        path = {"PATH": f"{tools.node().parent}{os.pathsep}{os.environ['PATH']}"}
        options = ["--prefix", folder, "--cache", folder / "cache", "--ignore-scripts", "--include=dev", "--no-audit"]
        installs.run("npm", "install", *options, env=path)
        shutil.rmtree(folder / "node_modules")

    packages = installs.once(f"npm cache for vscode {digest(MANIFEST.read_text())[:12]}", fill)
    monkeypatch.setenv("npm_config_cache", str(packages / "cache"))
    monkeypatch.setenv("npm_config_offline", "true")
    tools.chromium()

    # conda-forge's own launcher splits arguments at spaces, and keeps every user's extensions in its prefix.
    prefix, launcher = tools.conda("code-server=4.114", "code-server").parents[1], home / "bin/code-server"
    launcher.parent.mkdir()
    command = shlex.join([str(prefix / "bin/node"), str(prefix / "share/code-server")])
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", f"{launcher.parent}{os.pathsep}{tools.node().parent}", prepend=os.pathsep)
    (home / ".local/share/code-server/User").mkdir(parents=True)
    (home / ".local/share/code-server/User/settings.json").write_text(json.dumps(SETTINGS))


class Window:
    def __init__(self, page):
        self.page, self.keyboard = page, page.keyboard
        self.status = page.locator('[id="codegate.codegate.codegate.status"]')
        self.errors = page.locator(".squiggly-error")

    def command(self, name):
        self._pick(f">{name}", name)

    def open(self, file):
        self._pick(file, file)
        self.page.locator(".view-line").first.wait_for()

    def trust(self):
        self.page.locator(".statusbar-item", has_text="Restricted Mode").click()
        self.page.get_by_role("button", name="Trust", exact=True).click()
        expect(self.status).to_be_visible(**WAIT)
        self.keyboard.press("Escape")

    def go_to(self, line):
        self._pick(f":{line}:5", f"line {line}")

    def retype(self, line, text):
        self.go_to(line)
        self.keyboard.press("Shift+End")
        self.keyboard.insert_text(text.strip())

    def act(self, line, title):
        self.go_to(line)
        self.keyboard.press("Control+.")
        row = self.page.locator(".action-widget .monaco-list-row", has_text=title)
        row.hover(force=True)  # A cover takes the pointer until it moves.
        row.click()

    def hover(self):
        self.command("Show or Focus Hover")
        return self.page.locator(".monaco-hover:visible")

    def shows(self, status, errors):
        expect(self.status).to_have_text(f"codegate: {status}", **WAIT)
        expect(self.errors).to_have_count(errors, **WAIT)

    def _pick(self, typed, offered):
        self.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(typed)
        self.page.locator(".quick-input-list .monaco-list-row.focused", has_text=offered).wait_for()
        self.keyboard.press("Enter")


@contextmanager
def code_server(project, folder):
    require_isolation()
    log = folder / "code-server.log"
    options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with log.open("w") as output:
        server = subprocess.Popen(["code-server", *options], stdout=output, stderr=output, start_new_session=True)
    try:
        address = until(lambda: re.search(r"listening on (http\S+)", log.read_text()), log.read_text)[1]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=tools.chromium())
            page = browser.new_page(viewport={"width": 1100, "height": 560})
            page.goto(f"{address}?folder={quote(str(project.root))}")
            try:
                page.get_by_role("treeitem", name=FILE).wait_for(**WAIT)
                yield Window(page)
            finally:
                page.screenshot(path=folder / "window.png")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@isolated
def test_from_a_typed_secret_to_a_commit_and_uninstall(project, model, tmp_path):
    require_isolation()
    project.commit({FILE: GOOD.replace("\n", "\r\n")})
    assert "the extension is installed in code-server" in succeeds(project, "init", "--for", "vscode", "-y")
    assert "code-server has the extension" in succeeds(project, "doctor", "--no-model")
    project.commit({".codegate.yaml": (project.root / ".codegate.yaml").read_text()})
    model.requests.clear()
    with code_server(project, tmp_path) as window:
        window.trust()
        window.open(FILE)
        window.shows("reviewed", 0)
        window.retype(BADGE_LINE, f'return {{"🔑": "{stripe_key()}"}}')
        window.shows("not reviewed (1)", 1)
        expect(window.hover()).to_contain_text("secret/")
        assert not model.requests

        release = threading.Event()
        model.review = lambda asked: release.wait(60) and sample.finds_the_bugs(asked)
        window.retype(PAGES_LINE, PAGES_BUG)
        window.retype(BADGE_LINE, BADGE_BUG)
        window.keyboard.press("Control+s")
        window.shows("reviewing", 0)
        release.set()
        window.shows("reviewed (2)", 2)

        window.act(BADGE_LINE, "Apply the suggestion")
        expect(window.page.locator(".view-lines")).to_contain_text("str(len(orders))")
        window.keyboard.press("Control+s")
        window.shows("reviewed (1)", 1)
        assert (project.root / FILE).read_bytes().decode() == GOOD.replace(PAGES, PAGES_BUG).replace("\n", "\r\n")

        window.act(PAGES_LINE, "Dismiss with a reason")
        window.page.locator(".quick-input-message", has_text="Why can the team live with this?").wait_for()
        window.keyboard.type(f"{sample.REASON}\n")
        window.shows("reviewed", 0)
        assert sample.REASON in (project.root / ".codegate/dismissed.yaml").read_text()
        sample.commit_asks_nothing(project, model)

    assert "removed the extension from code-server" in succeeds(project, "uninstall")
    assert "codegate" not in project.run("code-server", "--list-extensions").stdout


@isolated
def test_nothing_starts_before_trust_and_then_a_hover_explains(project, model, tmp_path):
    """docs/editor.png is the editor.png that this leaves."""
    require_isolation()
    project.commit({FILE: GOOD.partition("\n\ndef badge")[0]})  # Few machines that run tests have a font for emoji.
    succeeds(project, "init", "--for", "vscode", "-y", "--no-model")
    started = tmp_path / "started"
    alias = project.git("config", "alias.codegate")
    project.git("config", "alias.codegate", f"!touch {shlex.quote(str(started))}; {alias[1:]}")
    with code_server(project, tmp_path) as window:
        window.open(FILE)
        window.retype(PAGES_LINE, PAGES_BUG)
        window.keyboard.press("Control+s")
        until(lambda: PAGES_BUG in (project.root / FILE).read_text())
        window.page.wait_for_timeout(5000)
        assert (started.exists(), window.status.count(), model.requests) == (False, 0, [])

        window.trust()
        assert started.exists()
        window.open(FILE)
        window.keyboard.press("Control+s")
        window.shows("reviewed (1)", 1)
        window.command("View: Toggle Primary Side Bar Visibility")
        window.go_to(PAGES_LINE)
        for _ in range(2):
            window.keyboard.press("Control+ArrowDown")
        hover = window.hover()
        expect(hover).to_contain_text(f"Fails when: {sample.PAGES_CASE}")
        expect(hover).to_contain_text(f"Ruling: {sample.RULING}")
        window.page.screenshot(path=tmp_path / "editor.png")

        started.unlink()
        window.command("codegate: Restart the server")
        until(started.exists)
        window.shows("reviewed (1)", 1)
        window.status.click()
        expect(window.page.locator(".notifications-toasts")).to_contain_text("the report is at", **WAIT)
        window.act(PAGES_LINE, "Apply the suggestion")
        expect(window.page.locator(".view-lines")).to_contain_text(PAGES.strip())
