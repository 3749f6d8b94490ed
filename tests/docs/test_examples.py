"""Every fenced example in the manual is run or loaded here, or is listed with the test that does it."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from codegate.cli.main import build_parser, main
from codegate.config.load import parse_config
from tests.docs.pages import ROOT, examples
from tests.support.fake_secrets import stripe_key
from tests.support.repo import Repo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")

INSTALLS = "end_to_end/test_installs.py::"
# By a block's page and a piece of its text.
BLOCKS_ELSEWHERE = {
    ("README.md", "$ "): "docs/test_readme.py::test_",
    ("ci.md", "/tmp/codegate"): "forges/test_posting.py::test_gitea_by_its_recipe",
    ("ci.md", "merge_group:"): "report/test_ci.py::test_the_action_and_the_documented_workflow_pass_actionlint",
    ("ci.md", "upload-sarif"): "report/test_ci.py::test_the_action_and_the_documented_workflow_pass_actionlint",
    ("ci.md", "before_script:"): "report/test_ci.py::test_gitlab_reviews_the_range_with_the_key",
    ("ci.md", "for request in"): "report/test_ci.py::test_gitlabs_branch_job_reviews",
    ("outputs.md", "codegate: BLOCKED"): "cli/commands/test_hook.py::test_with_no_terminal_the_first_and_last_lines",
    ("background.md", "The checks found nothing"): "background/test_pointless_waits.py::test_a_commit_of_documents",
    ("references.md", "is moved to"): "checks/references/test_files.py::test_a_bare_rename_names_both_ends",
    ("configuration.md", "hgih"): "config/test_document.py::test_the_manuals_examples",
    ("install.md", "repos:"): INSTALLS + "test_pre_commit_installs_the_hook_and_it_blocks_a_commit",
    ("editors.md", "vim.lsp.enable"): "editors/test_neovim.py::test_the_settings_for_all_projects",
    ("editors.md", "[[language]]"): "editors/test_helix.py::test_the_settings_for_all_projects",
    ("extending.md", "acme"): "providers/test_plugin.py::test_the_plugin_in_the_manual_works_and_is_held_to_local_only",
}
# By the start of a shell line. If it calls codegate, its arguments are still parsed here.
LINES_ELSEWHERE = {
    "uv tool install": INSTALLS + "test_an_install_from_a_git_url_reviews_a_commit",
    "scripts/demo": "end_to_end/test_demo.py::test_it_starts_ollama_when_no_server_answers",
    "scripts/test": None,  # This suite.
    "ollama pull": None,  # A download of some gigabytes.
    "reviewdog": "report/formats/test_rdjson.py::test_snapshot",  # Only its input: it posts to a pull request.
    "claude mcp add": "mcp_server/test_tools.py::test_list_rules",  # Only the server that it names.
    "claude plugin": "coding_agents/test_real_agents.py::test_the_repository_is_a_plugin_for_claude_code",
    "codegate init --for vscode": "editors/test_vscode.py::test_",  # It would use the real editor.
    "codegate review --pr 42 --post": "forges/test_posting.py::test_gitea_by_its_recipe",
    'codegate explain 3fa9 "': "cli/commands/test_explain.py::test_a_question_about_code_that_is_gone_says_so",
    "codegate report --serve": "cli/commands/test_report.py::test_serving_shows_a_review_while_it_runs",
    "codegate watch --install-service": "watch/test_service.py::test_repositories_are_added_and_taken_out",
    "codegate watch --uninstall-service": "watch/test_service.py::test_repositories_are_added_and_taken_out",
}
SAMPLE_ID = "3fa9c1d2"
UNSAFE = "import yaml\n\n\ndef load(text):\n    return yaml.load(text)\n"


@pytest.fixture
def cli(model, monkeypatch, capfd, repo):
    """Run a command in this process, see that it reached a verdict, and return its output."""
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run(*words):
        code = main(words)
        output = capfd.readouterr()
        assert code in (0, 1), f"codegate {shlex.join(words)}: {output.out}{output.err}"
        return output.out

    return run


def reviewed(cli, repo, files):
    repo.stage(files)
    return json.loads(cli("review", "--format", "json"))


def furnish(repo, home):
    """The branches, remote and files that the shell examples name."""
    tests = {"test_shop.py": "def test_shop():\n    assert 1 + 1 == 2\n", ".codegate.yaml": "gate: {blockOn: high}\n"}
    repo.commit({"src/app.py": "def last(a):\n    return a[len(a)]\n", "src/api/a.py": "a = 1\n", **tests})
    repo.commit({"src/app.py": "def last(a):\n    return a[len(a) - 1]\n"}, "Fix the crash in last")
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/db.py": UNSAFE})
    repo.git("init", "-q", "--bare", home / "origin")
    repo.git("remote", "add", "origin", home / "origin")
    repo.git("push", "-q", "origin", "main", "topic:refs/pull/12/head", "topic:refs/pull/42/head")
    repo.stage({"src/shop/orders.py": UNSAFE})
    [cases] = [example.text for example in examples() if "\ncases:" in example.text]
    repo.write({"cases.yaml": cases})
    (home / "Downloads").mkdir()
    with zipfile.ZipFile(home / "Downloads/app.zip", "w") as archive:
        archive.writestr("app.py", UNSAFE)


def shell(example, cli, repo, home):
    furnish(repo, home)
    for line in example.text.splitlines():
        line = line.replace(" REF ", " main ")
        if SAMPLE_ID in line:
            line = line.replace(SAMPLE_ID, json.loads(cli("review", "--format", "json"))["findings"][0]["id"])
        shell_line(line, cli, repo, home)


def shell_line(line, cli, repo, home):
    words = [os.path.expanduser(word) for word in shlex.split(line, comments=True)]  # noqa: PTH111
    if line.startswith(tuple(LINES_ELSEWHERE)):
        if words[0] == "codegate":
            build_parser(words[1:2]).parse_args(words[1:])
    elif words[:2] == ["codegate", "watch"]:
        watch(words, home)
    elif words == ["git", "commit"]:
        result = repo.run(*words)
        assert result.returncode == 1
        assert "BLOCKED" in result.stderr
    elif "|" in words:
        repo.git("checkout", "--", ".")
        assert repo.run("sh", "-c", line).returncode == 0, line
    elif words[:2] == ["codegate", "eval"]:
        cli(*words[1:], "--limit", "2")  # All the cases take minutes.
    elif words[0] == "codegate":
        cli(*words[1 : words.index("||") if "||" in words else None])
    elif words[0] not in ("cd", "exit", "unset"):
        assert words[0] == "git", f"nothing runs `{line}`"
        repo.git(*words[1:])


def watch(words, home):
    for folder in (Path(word) for word in words if word.startswith(str(home))):
        Repo.create(folder).commit()
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as watcher:
        first = watcher.stdout.readline()
        watcher.terminate()
    assert first.startswith("Watching ")


def console(example, *_):
    command, address = example.text.splitlines()
    assert command.removeprefix("$ ") in LINES_ELSEWHERE
    assert address == f"http://127.0.0.1:{parse_config('', 'a.yaml').ui.port}/KEY/"


def config(example, *_):
    if schema := re.search(r"\$schema=<.*>/(\S+)", example.text):
        assert (ROOT / schema[1]).is_file()
    else:
        assert parse_config(example.text, ".codegate.yaml") != parse_config("", ".codegate.yaml")


def cases(example, cli, repo, _):
    repo.write({"cases.yaml": example.text})
    assert re.search(r"id: (\S+)", example.text)[1] in cli("eval", "--cases", "cases.yaml", "--format", "json")


def injection(example, cli, repo, _):
    [finding] = reviewed(cli, repo, {".github/workflows/greet.yml": example.text})["findings"]
    assert finding["blocking"]
    assert finding["quote"].endswith("# Blocks.")


def rule(example, cli, repo, _):
    repo.commit({".codegate/rules/logger.md": example.text})
    bad, good = re.findall(r"```python\n(.*?)```", example.text, re.DOTALL)
    [finding] = reviewed(cli, repo, {"src/bad.py": bad, "src/good.py": good})["findings"]
    assert (finding["path"], finding["suggestion"].strip()) == ("src/bad.py", good.strip())


def python(example, cli, repo, _):
    repo.stage({"a.py": UNSAFE})
    result = repo.run(sys.executable, "-c", example.text)
    assert result.returncode == 0, result.stderr
    assert "block" in result.stdout.lower()


def suppression(example, cli, repo, _):
    files = {"marked.py": example.text, "bare.py": example.text.partition("#")[0] + "\n"}
    found = reviewed(cli, repo, files)["findings"]
    assert [finding["path"] for finding in found if finding["rule"] == "python-eval"] == ["bare.py"]


def client_settings(example, *_):
    [servers] = (tomllib if example.language == "toml" else json).loads(example.text).values()
    assert servers["codegate"]["command"] == "codegate"
    assert build_parser(["mcp"]).parse_args(servers["codegate"]["args"]).command == "mcp"


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in (f"{path}.{name}", *keys(item, f"{path}.{name}"))}
    return set()


def json_output(example, cli, repo, _):
    real = reviewed(cli, repo, {"a.py": UNSAFE})
    if '"runs"' in example.text:
        real = json.loads(cli("report", "--format", "json"))
    assert keys(json.loads(example.text)) - keys(real) == set()


def masked_diff(example, cli, repo, _):
    unmasked = re.sub(r"REDACTED_\w+", lambda mask: stripe_key(mask.start()), example.text)
    old, new = (line[1:] for line in unmasked.splitlines(keepends=True))
    repo.commit({"a.py": old})
    repo.stage({"a.py": new})
    digits = re.compile(r"(?<=REDACTED_)[0-9a-f]{8}\b")
    sent = re.sub(r"(?m)^[\d ]+(?=[-+])", "", cli("review", "--dry-run"))
    assert digits.sub("", example.text) in digits.sub("", sent)


# The first whose language fits and whose text is in the block.
CHECKS = [
    ("sh", "", shell),
    ("console", "report --serve", console),
    ("yaml", "\ncases:", cases),
    ("yaml", "# Blocks.", injection),
    ("yaml", "", config),
    ("markdown", "match:", rule),
    ("python", "codegate: ignore", suppression),
    ("python", "import codegate", python),
    ("toml", "mcp_servers", client_settings),
    ("json", '"command"', client_settings),
    ("json", '"version"', json_output),
    ("diff", "REDACTED_", masked_diff),
]


def listed(example):
    return {(page, piece) for page, piece in BLOCKS_ELSEWHERE if page == example.page and piece in example.text}


@pytest.mark.parametrize("example", [example for example in examples() if not listed(example)], ids=str)
def test_an_example_works(example, cli, repo, home):
    fitting = [check for language, piece, check in CHECKS if language == example.language and piece in example.text]
    assert fitting, "nothing checks this example: add to CHECKS, or name its test in BLOCKS_ELSEWHERE"
    fitting[0](example, cli, repo, home)


def test_what_is_left_to_other_tests_exists_and_so_do_they():
    assert {key for example in examples() for key in listed(example)} == set(BLOCKS_ELSEWHERE)
    lines = [line for example in examples() for line in example.text.splitlines()]
    assert [start for start in LINES_ELSEWHERE if not any(line.startswith(start) for line in lines)] == []
    for test in filter(None, [*BLOCKS_ELSEWHERE.values(), *LINES_ELSEWHERE.values()]):
        file, name = test.split("::")
        assert f"def {name}" in (ROOT / "tests" / file).read_text(encoding="utf-8"), test
