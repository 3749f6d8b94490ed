import json
import os

import pytest

from codegate import __version__
from codegate.coding_agents.contracts import AGENTS
from scripts.bootstrap import ROOT
from tests.coding_agents.turns import DEBUGGER

ALL = [word for name in AGENTS for word in ("--for", name)]
THEIRS = {"type": "command", "command": "./format.sh"}
OWN_SETTINGS = {
    ".claude/settings.json": json.dumps({"model": "é", "hooks": {"Stop": [{"hooks": [THEIRS]}]}}, indent="\t"),
    ".gemini/settings.json": '\ufeff{\r\n  // Mine.\r\n  "theme": "dark" // Easier.\r\n}\r\n',
    ".mcp.json": '{"mcpServers": {"other": {"command": "other"}}}',
    ".codex/config.toml": 'model = "mine"',
}


def files_of(repo):
    listed = (path for path in repo.root.rglob("*") if ".git" not in path.parts)
    return {path.relative_to(repo.root).as_posix(): path.is_file() and path.read_bytes() for path in listed}


def init(repo, *arguments):
    return repo.codegate("init", "--no-model", *arguments)


def test_init_keeps_the_users_settings_doctor_checks_them_and_uninstall_restores_them(project):
    project.write(OWN_SETTINGS)
    before = files_of(project)
    mentioned = init(project).stdout
    assert [name for name in AGENTS if f"init --for {name}`" in mentioned] == ["claude", "codex", "gemini"]
    assert init(project, *ALL).returncode == 0
    written = files_of(project)
    assert b'// Mine.\r\n  "theme": "dark", // Easier.\r\n  "hooks": {\r\n' in written[".gemini/settings.json"]
    assert json.loads(written[".claude/settings.json"])["hooks"]["Stop"][0] == {"hooks": [THEIRS]}
    assert not [name for name, content in written.items() if content and os.fsencode(project.root.parent) in content]
    init(project, *ALL)
    assert files_of(project) == written

    doctor = project.codegate("doctor", "--no-model")
    problems = [line for line in doctor.stdout.splitlines() if line.startswith("problem")]
    assert (doctor.returncode, ["Codex" in line for line in problems]) == (1, [True, False])
    assert doctor.stdout.count("has the MCP server") == len(AGENTS)
    assert project.codegate("uninstall").returncode == 0
    assert files_of(project) == before


def test_uninstall_leaves_what_was_added_since(project):
    init(project, "--for", "claude", "--for", "cursor")
    path = project.root / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    path.write_text(json.dumps(settings | {"model": "mine"}))
    project.write({".cursor/hooks.json": (project.root / ".cursor/hooks.json").read_text() + "\n"})
    project.codegate("uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}, "model": "mine"}
    assert not (project.root / ".cursor").exists()


def test_uninstall_keeps_a_command_and_a_table_that_are_partly_the_users(project):
    chained = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "npm test && codegate hook --stop claude"}]}]}})
    init(project, "--for", "codex")
    table, path = '[mcp_servers.later]\ncommand = "later"\n', project.root / ".codex/config.toml"
    path.write_text(path.read_text().replace("# codegate: end", f"{table}# codegate: end"))
    project.write({".claude/settings.json": chained})
    assert "remove them yourself" in project.codegate("uninstall").stdout
    assert (path.read_text(), (project.root / ".claude/settings.json").read_text()) == (table, chained)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1,\n}', "settings.json:3: not valid JSON"), ('{"hooks": []}', "`hooks` is not a JSON object")],
)
def test_settings_that_cannot_be_read_are_named_and_left(project, text, cause):
    project.write({".claude/settings.json": text})
    result = init(project, "--for", "claude")
    assert (result.returncode, cause in result.stderr) == (2, True)
    assert (project.root / ".claude/settings.json").read_text() == text
    assert not (project.root / ".mcp.json").exists()


def test_the_command_works_with_a_bare_path_and_never_refuses_a_prompt_without_codegate(project):
    init(project, "--for", "cursor")
    hooks = json.loads((project.root / ".cursor/hooks.json").read_text())["hooks"]
    start, stop = (hooks[event][0]["command"] for event in ("beforeSubmitPrompt", "stop"))
    given = json.dumps({"conversation_id": "c", "workspace_roots": [str(project.root)], "status": "completed"})
    bare = {"env": {"PATH": os.defpath, "CODEGATE_NO_MODEL": "1"}, "stdin": given}
    assert project.run("sh", "-c", start, **bare).returncode == 0
    project.write({"b.py": DEBUGGER})
    assert "b.py:1" in json.loads(project.run("sh", "-c", stop, **bare).stdout)["followup_message"]
    project.git("config", "--unset", "alias.codegate")
    missing = project.run("sh", "-c", start, **bare)
    assert (missing.returncode, "codegate is not installed" in missing.stderr) == (1, True)


@pytest.mark.parametrize("manifest", [".claude-plugin/plugin.json", "editors/vscode/package.json"])
def test_the_plugin_and_the_extension_have_the_packages_version(manifest):
    assert json.loads((ROOT / manifest).read_text())["version"] == __version__
