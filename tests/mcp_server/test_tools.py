"""The SDK's own client drives `codegate mcp` over stdio."""

import json
import os
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from codegate.config.names import user_config_file
from codegate.core.system import shell_command
from codegate.mcp_server.results import MAX_RESULT_BYTES
from tests.support.fake_secrets import stripe_key
from tests.support.model import CLEAN, Http
from tests.support.repo import CODEGATE
from tests.support.reviewing import BUG, BUGGY, GOOD, configure, finds_the_bug, judges_well

EVAL = "def run(text):\n    return eval(text)\n"
MENDED = {"explanation": "Take the last.", "edits": [{"file": "a.py", "old": BUG, "new": "return items[-1]"}]}
PYTEST = shell_command([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"])


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, progress=None, **arguments):
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments, progress_callback=progress))

    def __call__(self, tool, **arguments):
        result = self.start(tool, **arguments).result(120)
        assert not result.is_error, result.content[0].text
        assert len(result.content[0].text.encode()) <= MAX_RESULT_BYTES
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.start(tool, **arguments).result(120)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(folder, *flags):
    words = [*CODEGATE[1:], "mcp", *flags]
    server = StdioServerParameters(command=CODEGATE[0], args=words, env=dict(os.environ), cwd=folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


@pytest.fixture
def agent(repo, model):
    model.review, model.verify, model.other = finds_the_bug, judges_well, MENDED
    with connected(repo.root) as agent:
        yield agent


def test_the_tools_take_little_of_an_agents_context(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 8800
    assert agent("review_changes", project=None, scope=None)["verdict"] == "empty"


def own_config(**config):
    user_config_file().parent.mkdir(parents=True, exist_ok=True)
    user_config_file().write_text(json.dumps(config))


def suite_that_leaves(marker):
    return (
        f"import pathlib\nimport a\n\n\ndef test_a():\n    pathlib.Path({str(marker)!r}).touch()\n"
        "    assert a.last([1]) == 1\n"
    )


def contents(repo):
    files = (path for path in repo.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "codegate" not in path.relative_to(repo.root).parts}


def test_a_commit_after_review_changes_makes_no_model_request(repo, model, agent):
    repo.commit({"a.py": "a = 1\n"})
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {shlex.join(CODEGATE)} hook\n", "a.py": BUGGY})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    blocked = agent("review_changes")
    assert blocked["verdict"] == "block"
    assert [(f["path"], f["line"], f["blocking"]) for f in blocked["findings"]] == [("a.py", 2, True)]

    repo.write({"a.py": GOOD, "new.py": "from a import last\n\nnewest = last([1])\n"})
    passed = agent("review_changes")
    assert (passed["verdict"], passed["modelRequests"]) == ("pass", 1)
    model.requests.clear()
    repo.git("add", ".")
    committed = repo.run("git", "commit", "-m", "change")
    assert (committed.returncode, model.requests) == (0, [])
    assert "2 from the cache" in committed.stderr


def test_every_scope(repo, model, tmp_path):
    repo.commit({"base.py": EVAL})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"first.py": EVAL})
    repo.git("update-ref", "refs/pull/7/head", "HEAD")
    repo.git("remote", "add", "origin", str(repo.root))
    repo.commit({"second.py": EVAL})
    repo.stage({"staged.py": EVAL})
    repo.write({"new.py": EVAL})
    with connected(tmp_path, "--no-model") as agent:

        def seen(**arguments):
            result = agent("review_changes", project=str(repo.root), **arguments)
            return " ".join(finding["path"].removesuffix(".py") for finding in result["findings"])

        assert seen() == "new staged"
        assert seen(base="HEAD~") == "new second staged"
        assert seen(scope="staged") == "staged"
        assert seen(scope="unstaged") == "new"
        assert seen(scope="commits") == "second"
        assert seen(scope="commits", ref="main..HEAD") == seen(scope="branch", base="main") == "first second"
        assert seen(scope="pr", ref="7", base="main") == "first"
        assert seen(paths=["base.py", str(repo.root / "new.py")]) == "base new"
        assert seen(lenses=["state"]) == ""
        assert agent("review_changes", project="repo", scope="commits", ref="HEAD..HEAD")["verdict"] == "empty"

        refusal = partial(agent.refusal, "review_changes", project="repo")
        assert "not in a git repository" in agent.refusal("review_changes")
        assert "is not a folder" in refusal(project="absent")
        assert "ref goes with scope commits" in refusal(ref="main")
        assert "outside the project" in refusal(paths=["../other.py"])
        assert "number" in refusal(scope="pr")
        assert "--output=written" in refusal(scope="commits", ref="--output=written")
    assert not (repo.root / "written").exists()
    assert model.requests == []


def test_review_code(model, agent):
    key = stripe_key()
    result = agent("review_code", filename="a.py", code=f'{BUGGY}KEY = "{key}"\n', siblings={"b.py": EVAL})
    assert (result["verdict"], [f["source"] for f in result["findings"]]) == ("block", ["secret", "model"])
    assert key not in json.dumps(result) + "".join(request.text for request in model.requests)
    assert agent("review_code", filename="a.py", code=EVAL + "x = 1\n", before=EVAL)["findings"] == []
    assert "relative file name" in agent.refusal("review_code", filename="../a.py", code=GOOD)
    assert "2,000,000 characters" in agent.refusal("review_code", filename="a.py", code="x" * 2_000_001)

    calls = [agent.start("review_code", filename="a.py", code=f"{EVAL}x = {i % 2}\n") for i in range(4)]
    assert [call.result(120).structured_content["totalFindings"] for call in calls] == [1] * 4

    model.review = Http(401)
    result = agent("review_code", filename="c.py", code=GOOD)
    assert (result["verdict"], [file["path"] for file in result["unreviewed"]]) == ("incomplete", ["c.py"])


def test_results_are_bounded_and_can_be_paged(repo, agent):
    repo.write({"a.py": "".join(f"x{i} = eval(text)  # {'長' * 1500}\n" for i in range(30))})
    first = agent("review_changes")
    assert first["omitted"] == {"findings": 30 - len(first["findings"])}
    pages = [first]
    while offset := pages[-1]["nextOffset"]:
        pages.append(agent("review_changes", offset=offset))
    assert [finding["line"] for page in pages for finding in page["findings"]] == list(range(1, 31))
    assert sum(page["modelRequests"] for page in pages[1:]) == 0


def test_list_rules(repo, agent):
    configure(repo, checks=[{"pattern": "*.py", "checks": ["Every job has an owner."]}])
    for_python = {rule["title"]: rule for rule in agent("list_rules", file="src/new.py")["rules"]}
    assert for_python["Every job has an owner."]["origin"] == "team"
    assert not any(rule["id"].startswith("js-") for rule in for_python.values())
    assert any(rule["id"].startswith("js-") for rule in agent("list_rules")["rules"])
    [explained] = agent("list_rules", ids=["python-eval"])["rules"]
    assert "eval(" in explained["bad"]
    assert "python-eval" in agent.refusal("list_rules", ids=["python-evil"])


def test_progress_arrives_and_cancelling_hangs_up_on_the_model(repo, model, agent):
    asked, told, hung_up, steps = threading.Event(), threading.Event(), threading.Event(), []

    def never_answer(handler):
        asked.set()
        handler.rfile.read(1)
        hung_up.set()

    async def progress(step, total, message):
        steps.append(step)
        if message == "review: 0 of 1":
            told.set()

    model.review = lambda _: never_answer
    repo.write({"a.py": GOOD})
    call = agent.start("review_changes", progress)
    assert asked.wait(60)
    assert told.wait(60)
    assert steps == sorted(set(steps))
    assert not hung_up.is_set()
    call.cancel()
    assert hung_up.wait(30)
    model.review = CLEAN
    assert agent("review_changes")["verdict"] == "pass"


def test_a_projects_tests_run_only_once_the_user_trusts_it(repo, agent, tmp_path):
    marker = tmp_path / "ran"
    config = json.dumps({"fix": {"testCommand": PYTEST}})
    repo.commit({"a.py": GOOD, "test_a.py": suite_that_leaves(marker), ".codegate.json": config})
    repo.write({"a.py": BUGGY})
    before = contents(repo)
    for forbidden in ({"test_command": PYTEST}, {"trust": True}, {"apply": True}):
        assert "takes only" in agent.refusal("review_and_remediate", **forbidden)
    untrusted = agent("review_and_remediate")
    assert (len(untrusted["fixed"]), untrusted["verified"], marker.exists()) == (1, False, False)

    assert repo.codegate("trust", "-y").returncode == 0
    [finding] = agent("review_changes")["findings"]
    result = agent("review_and_remediate", finding_ids=[finding["id"]])
    assert (result["verdict"], result["verified"], result["testsAfter"]["status"]) == ("pass", True, "passed")
    assert [rule["id"] for rule in result["rules"]] == result["scorecardBefore"]["failedRules"] == ["logic-error"]
    assert (result["scorecardBefore"]["score"], result["scorecardAfter"]["score"]) == (88, 100)
    assert contents(repo) == before
    assert repo.run("git", "apply", stdin=result["diff"]).returncode == 0
    assert (repo.root / "a.py").read_text() == GOOD


def test_a_finding_is_fixed_by_its_id_under_the_lens_that_found_it(repo, agent):
    repo.write({"a.js": 'function f() {\n  throw "no";\n}\n'})
    assert agent("review_changes")["findings"] == []
    [finding] = agent("review_changes", lenses=["api"])["findings"]

    result = agent("review_and_remediate", finding_ids=[finding["id"]])

    assert [fixed["finding"] for fixed in result["fixed"]] == [
        {"id": finding["id"], "path": "a.js", "line": 2, "rule": "js-throw-literal"}
    ]
    assert '+  throw new Error("no");' in result["diff"]


def test_supplied_tests_run_only_if_the_users_own_config_allows(repo, agent, tmp_path):
    marker = tmp_path / "ran"
    allowing = {"testCommand": PYTEST, "runSuppliedTests": True}
    remediate = partial(
        agent,
        "review_and_remediate",
        filename="a.py",
        code=BUGGY,
        siblings={".codegate.json": json.dumps({"fix": allowing})},
        tests={"test_a.py": suite_that_leaves(marker)},
    )
    configure(repo, fix=allowing)
    assert repo.codegate("trust", "-y").returncode == 0
    own_config(fix={"testCommand": PYTEST})
    result = remediate()
    assert (result["verified"], result["testsBefore"], marker.exists()) == (False, None, False)
    assert "+    return items[-1]" in result["diff"]

    own_config(fix=allowing)
    assert (remediate()["verified"], marker.exists()) == (True, True)
    assert "not parts of both" in agent.refusal("review_and_remediate", tests={"test_a.py": ""})


@pytest.mark.parametrize("ending", ["cancel", "disconnect"])
def test_running_tests_end_with_the_call(repo, model, ending):
    model.review, model.verify, model.other = finds_the_bug, judges_well, MENDED
    own_config(fix={"testCommand": PYTEST, "runSuppliedTests": True})
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.settimeout(60)
        hangs = f"import socket\nimport a\n\nsocket.create_connection({listening.getsockname()!r}).recv(1)\n"
        with connected(repo.root) as agent:
            call = agent.start("review_and_remediate", filename="a.py", code=BUGGY, tests={"test_a.py": hangs})
            suite, _ = listening.accept()
            suite.settimeout(30)
            if ending == "cancel":
                call.cancel()
                assert suite.recv(1) == b""
        with suite:
            assert suite.recv(1) == b""


def test_without_the_sdk_the_command_says_how_to_get_it(repo):
    start = "import sys; sys.modules['mcp'] = None; from codegate.cli.main import run; run()"
    result = subprocess.run([sys.executable, "-c", start, "mcp", "--no-model"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "mcp>=2,<3" in result.stderr
    assert "codegate[" not in result.stderr
