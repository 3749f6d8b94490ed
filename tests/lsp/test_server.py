import os
import threading
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.lsp.sample import BAD, BUG, GOOD, MENDED, codes, finds_the_bug, lines
from tests.support.fake_secrets import stripe_key
from tests.support.model import CLEAN, Http, rulings
from tests.watch.watching import Held

ERROR, WARNING = 1, 2


@pytest.fixture
def reviewed(model, project, edit):
    """An editor in which the bug has been saved and found."""
    model.review = finds_the_bug
    editor = edit(project)
    editor.open("a.py")
    editor.save("a.py", BAD)
    return editor


def test_a_secret_and_a_broken_import_show_unsaved_and_nothing_is_asked_or_stored(model, project, edit, home):
    project.commit({"shop/__init__.py": "", "shop/prices.py": "RATE = 2\n", "b.py": "from shop.prices import RATE\n"})
    editor, key = edit(project), stripe_key()
    assert editor.open("a.py") == []
    (secret,) = editor.type("a.py", f'{GOOD}KEY = "😀{""}" + "{key}"\n')
    assert (secret["severity"], secret["code"].partition("/")[0], secret["source"]) == (ERROR, "secret", "codegate")
    assert secret["range"] == {"start": {"line": 6, "character": 0}, "end": {"line": 6, "character": 15 + len(key)}}
    assert editor.until(lambda: editor.status["state"] == "notReviewed")
    assert key not in str(editor.received) + str(editor.hover("a.py", 6))
    assert codes(editor.type("a.py", f"from shop.prices import RAET\n{GOOD}")) == ["missing-name"]
    assert editor.type("a.py", GOOD) == []
    assert editor.until(lambda: editor.status["state"] == "reviewed")
    assert not model.requests
    files = [file for folder in (project.root, home) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if key.encode() in file.read_bytes()]

    editor.open("shop/prices.py")
    (broken,) = editor.type("shop/prices.py", "FACTOR = 2\n")
    (other_end,) = broken["relatedInformation"]
    assert (other_end["location"]["uri"], other_end["message"]) == (editor.uri("b.py"), "from shop.prices import RATE")
    editor.open("b.py")
    editor.type("b.py", "from shop.prices import FACTOR\n")
    assert editor.until(lambda: not editor.diagnostics("shop/prices.py"))
    editor.notify("textDocument/didClose", textDocument={"uri": editor.uri("b.py")})
    assert editor.until(lambda: codes(editor.diagnostics("shop/prices.py")) == ["missing-name"])
    editor.type("shop/prices.py", "RATE = 2\n")
    project.write({"shop/prices.py": None})
    assert editor.until(lambda: "missing-file" in codes(editor.diagnostics("shop/prices.py")))


def test_a_saved_bug_is_found_explained_and_fixed_and_the_commit_asks_nothing(model, project, reviewed):
    (found,) = reviewed.diagnostics("a.py")
    assert (found["severity"], found["code"], lines([found])) == (ERROR, "logic-error", [1])
    assert (reviewed.status["state"], reviewed.status["blocking"]) == ("reviewed", 1)
    hover = reviewed.hover("a.py", 1)
    assert hover["kind"] == "plaintext"
    assert "Fails when: one value" in hover["value"]
    assert "Ruling: That is what the code does." in hover["value"]
    assert reviewed.hover("a.py", 4) is None

    actions = reviewed.actions("a.py", 1)
    assert list(actions) == ["Apply", "Dismiss", "Add", "Open"]
    reviewed.run(actions["Open"])
    (shown,) = reviewed.sent("window/showDocument")
    assert "The mean divides by too little." in Path(unquote(urlsplit(shown["uri"]).path)).read_text()
    reviewed.run(actions["Apply"])
    assert reviewed.texts["a.py"] == BAD.replace(BUG, MENDED)
    assert "edited since the review" in reviewed.checked("a.py")[0]["message"]
    assert reviewed.save("a.py") == []

    asked = len(model.requests)
    project.git("add", "-A")
    assert (project.codegate("hook").returncode, len(model.requests)) == (0, asked)


@pytest.mark.parametrize("ending", ["\r\n", pytest.param("\r", marks=pytest.mark.thorough)])
def test_a_finding_follows_its_code_and_is_fixed_where_it_now_is(reviewed, ending):
    above = '"""😀\x0c\u2028."""\n\n'
    assert lines(reviewed.type("a.py", (above + BAD).replace("\n", ending))) == [3]
    mean, first = BAD.split("\n\n\n")
    moved = f"{above}{first}\n\n{mean}\n".replace("\n", ending)
    (found,) = reviewed.type("a.py", moved)
    assert (lines([found]), found["message"]) == ([7], "The mean divides by too little.")
    reviewed.run(reviewed.actions("a.py", 7)["Apply"])
    assert reviewed.texts["a.py"] == moved.replace(BUG, MENDED)
    assert reviewed.type("a.py", first) == []


def test_no_edit_is_applied_to_text_that_has_changed(reviewed):
    offered = reviewed.actions("a.py", 1)
    reviewed.type("a.py", "\n" + BAD)
    reviewed.run(offered["Apply"])
    reviewed.run(offered["Add"])
    assert reviewed.texts["a.py"] == "\n" + BAD
    assert "has changed since" in reviewed.sent("window/showMessage")[-1]["message"]
    reviewed.type("a.py", BAD.replace("- 1", "- 2"))
    assert list(reviewed.actions("a.py", 1)) == ["Dismiss", "Add", "Open"]


def test_a_finding_is_dismissed_with_a_reason_or_ignored_with_a_comment(model, project, reviewed):
    dismissed = project.root / ".codegate/dismissed.yaml"
    reviewed.run(reviewed.actions("a.py", 1)["Add"])
    assert reviewed.texts["a.py"] == BAD.replace(BUG, f"    # codegate: ignore[logic-error]\n{BUG}")
    assert reviewed.checked("a.py") == []
    assert codes(reviewed.type("a.py", BAD + "breakpoint()\n")) == ["python-debugger", "logic-error"]

    reviewed.run(reviewed.actions("a.py", 6)["Dismiss"])
    reviewed.choice = -1
    reviewed.run(reviewed.actions("a.py", 6)["Dismiss"])
    assert not dismissed.exists()
    command = reviewed.sent("window/showMessage")[-1]["message"].partition(" dismiss ")[2]
    assert project.codegate("explain", command.split()[0]).returncode == 0
    reviewed.choice = 0
    reviewed.run(reviewed.actions("a.py", 6)["Dismiss"])
    reviewed.run(reviewed.actions("a.py", 1)["Dismiss"], reason="A sample's mean")
    assert "This is intended" in dismissed.read_text()
    assert "A sample's mean" in dismissed.read_text()
    assert reviewed.until(lambda: not reviewed.diagnostics("a.py"))
    assert reviewed.save("a.py") == []
    asked = len(model.requests)
    project.git("add", "-A")
    assert (project.codegate("hook").returncode, len(model.requests)) == (0, asked)


@pytest.mark.thorough
def test_an_editor_that_takes_no_edits_from_a_server_gets_them_in_the_actions(model, project, edit):
    model.review = partial(finds_the_bug, severity="medium")
    editor = edit(project, capabilities={"general": {"positionEncodings": ["utf-8"]}})
    editor.open("a.py")
    (remark,) = editor.save("a.py", BAD)
    assert remark["severity"] == WARNING
    editor.apply(editor.actions("a.py", 1)["Apply"]["edit"])
    assert MENDED in editor.texts["a.py"]
    (found,) = editor.type("a.py", 'breakpoint("😀")\n')
    assert found["range"]["end"]["character"] == len('breakpoint("😀")'.encode())
    assert not editor.sent("$/progress")


def test_reviewing_reviewed_and_not_reviewed_are_told_apart(model, project, edit):
    project.write({"a.py": BAD})
    editor = edit(project)
    (note,) = editor.open("a.py")
    assert (note["code"], editor.status["state"]) == ("not-reviewed", "notReviewed")
    assert "after a save" in note["message"]
    project.git("status")
    assert not model.connections | set(map(id, model.requests))

    release = threading.Event()
    model.review = lambda asked: release.wait(60) and finds_the_bug(asked, "medium")
    editor.save("a.py", wait=False)
    editor.until(lambda: model.requests and not editor.diagnostics("a.py"))
    assert (editor.status["state"], editor.sent("$/progress")[-1]["value"]["kind"]) == ("reviewing", "begin")
    release.set()
    assert editor.at_rest().status["state"] == "reviewed"
    assert editor.until(lambda: editor.sent("$/progress")[-1]["value"] == {"kind": "end", "message": "reviewed"})

    model.review = Http(401)
    assert codes(editor.save("a.py", f"# A note.\n{BAD}".replace("def mean", "def average"))) == [
        "logic-error",
        "not-reviewed",
    ]
    assert editor.status["state"] == "notReviewed"


@pytest.mark.thorough
def test_what_is_known_shows_at_the_next_start_and_after_the_commit(model, project, reviewed, edit):
    asked = len(model.requests)
    second = edit(project)
    assert (codes(second.diagnostics("a.py")), second.status["state"]) == (["logic-error"], "reviewed")
    project.commit({"a.py": BAD})
    assert second.until(lambda: "from an earlier commit" in str(second.diagnostics("a.py")))
    assert second.diagnostics("a.py")[0]["severity"] == ERROR
    second.open("a.py")
    assert lines(second.type("a.py", "\n\n" + BAD)) == [3]
    assert len(model.requests) == asked
    assert second.save("a.py", GOOD) == []


@pytest.mark.thorough
def test_a_block_outlasts_a_silent_model_and_ends_with_a_ruling(model, reviewed):
    model.review = CLEAN
    guarded = BAD.replace(BUG, f"    assert len(values) > 1\n{BUG}")
    assert [one["severity"] for one in reviewed.save("a.py", guarded)] == [ERROR]
    model.verify = rulings("refuted", "    assert len(values) > 2")
    assert reviewed.save("a.py", guarded.replace("> 1", "> 2")) == []


def test_a_broken_config_is_a_diagnostic_on_its_own_line(model, project, edit):
    project.write({".codegate.yaml": "language: en\ngate:\n  blockOn: hgih\n"})
    editor = edit(project)
    (fault,) = editor.diagnostics(".codegate.yaml")
    assert (fault["severity"], lines([fault])) == (ERROR, [2])
    assert "did you mean high" in fault["message"]
    assert codes(editor.open("a.py")) == ["not-reviewed"]
    editor.open(".codegate.yaml")
    assert lines(editor.type(".codegate.yaml", "\nlanguage: klingon\n")) == [1]
    unknown = "language: en\nrules:\n  - rule: python-debuger\n    severity: low\n"
    assert lines(one for one in editor.save(".codegate.yaml", unknown) if one["code"] == "config") == [2]
    assert editor.save(".codegate.yaml", "language: en\n") == []
    assert codes(editor.type("a.py", "breakpoint()\n")) == ["python-debugger"]


def test_a_remote_model_needs_a_budget_and_sees_no_untracked_file(cloud, project, edit, user_config):
    editor = edit(project, "--model", "far:latest")
    editor.open("a.py")
    assert "needs a budget" in editor.save("a.py", BAD)[0]["message"]
    assert not cloud.chats
    user_config("limits: {maxTokens: 500000}\n")
    project.write({"draft.py": "def unshared():\n    return 1\n"})
    assert editor.save("a.py", f"from draft import unshared\n{BAD}") == []
    assert "untracked" in editor.open("draft.py")[0]["message"]
    assert editor.status["state"] == "notReviewed"
    assert cloud.chats
    assert not any("def unshared" in chat for chat in cloud.chats)


def test_opening_a_folder_runs_nothing_of_the_projects(model, project, edit, tmp_path):
    ran = tmp_path / "ran"
    project.commit({".gitattributes": "*.py filter=own\n"})
    project.git("config", "filter.own.clean", f"touch '{ran}'; cat")
    project.write({"a.py": BAD})
    editor = edit(project)
    editor.open("a.py")
    assert "filter.own.clean" in editor.save("a.py", BAD + "\n")[0]["message"]
    assert not ran.exists()
    assert project.codegate("init", "--no-model").returncode == 0
    editor.save("a.py", "breakpoint()\n")
    assert editor.until(lambda: codes(editor.diagnostics("a.py")) == ["python-debugger"])


def test_ignored_files_and_other_folders_are_left_alone(model, project, edit, tmp_path):
    editor, key = edit(project), stripe_key()
    assert editor.open("keys.local", f"KEY={key}\n") == []
    assert editor.open("new file é.py", f"KEY = '{key}'\n")[0]["severity"] == ERROR
    other = type(project).create(tmp_path / "other")
    for uri in ((other.root / "b.py").as_uri(), "untitled:1", editor.uri(".git/COMMIT_EDITMSG")):
        document = {"uri": uri, "languageId": "python", "version": 1, "text": "breakpoint()\n"}
        editor.notify("textDocument/didOpen", textDocument=document)
    editor.open("a.py")
    assert {one["uri"] for one in editor.sent("textDocument/publishDiagnostics")} == set(map(editor.uri, editor.texts))
    assert not (other.root / ".git/codegate").exists()


@pytest.mark.thorough
def test_a_block_that_another_process_finds_is_shown(model, project, edit):
    model.review = finds_the_bug
    project.commit({"a.py": BAD})
    editor = edit(project)
    assert project.review("HEAD")["verdict"] == "block"
    assert editor.until(lambda: codes(editor.diagnostics("a.py")) == ["logic-error"])


def test_what_only_the_staged_version_has_is_pointed_out(model, project, edit):
    project.stage({"a.py": f"{GOOD}breakpoint()\n"})
    project.write({"a.py": GOOD})
    editor = edit(project)
    assert editor.until(lambda: editor.status["blocking"])
    assert "until you `git add` again: a.py:7" in editor.diagnostics("a.py")[0]["message"]
    project.git("add", "a.py")
    assert editor.until(lambda: not (editor.diagnostics("a.py") or editor.status["blocking"]))


def test_no_analyser_runs_before_a_save(project, edit, tmp_path):
    ran, ruff = tmp_path / "ran", tmp_path / "bin/ruff"
    ruff.parent.mkdir()
    ruff.write_text(f"#!/bin/sh\ntouch '{ran}'\necho '[]'\n")
    ruff.chmod(0o755)
    project.write({".codegate.yaml": "analysers: [ruff]\n", "a.py": BAD})
    editor = edit(project, "--no-model", env={"PATH": f"{ruff.parent}{os.pathsep}{os.environ['PATH']}"})
    assert (codes(editor.open("a.py")), ran.exists()) == (["not-reviewed"], False)
    assert (editor.save("a.py"), ran.exists()) == ([], True)


@pytest.mark.thorough
def test_a_file_that_git_sees_no_change_in_has_no_findings(model, project, edit):
    legacy, stray = "breakpoint()  # Да\n", "a = 1  # one\rb = 2\nbreakpoint()\n"
    project.commit({"legacy.py": legacy.encode("cp1251"), "stray.py": stray, "own.py": "a = 1\n"})
    project.git("update-index", "--skip-worktree", "own.py")
    project.write({"own.py": "breakpoint()\n"})
    editor = edit(project)
    assert editor.open("legacy.py", legacy) + editor.open("stray.py") + editor.open("own.py") == []
    assert editor.status["state"] == "reviewed"
    assert lines(editor.type("legacy.py", f"{legacy}eval(input())\n")) == [1]


@pytest.mark.thorough
def test_a_file_is_checked_under_each_of_its_names(model, project, edit):
    (project.root / "link.py").symlink_to("a.py")
    editor = edit(project)
    editor.open("a.py"), editor.open("link.py")
    for name in ("link.py", "a.py"):
        assert codes(editor.type(name, f"{GOOD}breakpoint()\n")) == ["python-debugger"]


@pytest.mark.thorough
def test_a_server_that_is_ended_during_a_review_leaves_no_copy_of_the_code(model, project, edit, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    editor, held = edit(project, env={"TMPDIR": str(temporary)}), Held("len(values) - 1")
    model.review = held
    editor.open("a.py")
    editor.save("a.py", BAD, wait=False)
    assert held.asked.wait(60)
    editor.process.terminate()
    assert (editor.process.wait(60), list(temporary.glob("codegate-*"))) == (0, [])
