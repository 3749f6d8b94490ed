"""The real programs, each against a scripted model, with what `init --for` wrote."""

import shlex
import shutil

import pytest

from scripts.bootstrap import ROOT
from tests.support.agents import AGENTS
from tests.support.isolation import isolated
from tests.support.reviewing import BUGGY, GOOD, finds_the_bug

pytestmark = [pytest.mark.tools, pytest.mark.thorough]
MENDED = GOOD.replace("-1", "len(items) - 1")


def writing(text):
    return f"printf %s {shlex.quote(text)} > a.py"


@pytest.fixture(params=AGENTS)
def agent(request, project, model):
    model.review = finds_the_bug
    return AGENTS[request.param](project)


@pytest.fixture
def claude_code(project, model):
    model.review = finds_the_bug
    return AGENTS["claude"](project)


def set_up(agent, *more):
    assert agent.repo.codegate("init", "--no-model", "--for", agent.name, *more).returncode == 0
    agent.trust()
    if agent.name == "codex":
        assert "until you approve them" in agent.repo.codegate("doctor", "--no-model").stdout
        agent.approve_hooks()
    doctor = agent.repo.codegate("doctor", "--no-model")
    assert doctor.returncode == 0, doctor.stdout


@isolated
def test_an_agent_writes_a_bug_is_sent_back_mends_it_and_stops(agent, project, model):
    set_up(agent)
    project.write({"mine.py": "breakpoint()\n"})
    run = agent.turn(writing(BUGGY), writing(MENDED))
    assert run.returncode == 0, run.output
    (reason,) = run.sent_back
    assert ("a.py:2" in reason, "mine.py" in reason) == (True, False)
    assert (project.root / "a.py").read_text() == MENDED
    assert any("review_changes" in tool for tool in run.tools)


@isolated
def test_an_agent_that_never_mends_it_stops_too(agent):
    set_up(agent)
    run = agent.turn(*(writing(f"{BUGGY}tries = {attempt}\n") for attempt in range(8)))
    assert (run.returncode, len(run.sent_back)) == (0, 3)
    assert agent.name == "codex" or "[high, blocking] a.py:2" in run.output  # `codex exec` prints no hook's message.
    assert len(agent.turn("echo 'breakpoint()' > b.py", None, None).sent_back) == 1


@isolated
def test_the_repository_is_a_plugin_for_claude_code(claude_code, tmp_path):
    source = shutil.copytree(ROOT / ".claude-plugin", tmp_path / "source/.claude-plugin").parent  # Without .venv.
    for path in (ROOT, ROOT / ".claude-plugin/plugin.json"):
        validated = claude_code.run("plugin", "validate", str(path))
        assert validated.returncode == 0, validated.stdout
    for words in (["marketplace", "add", str(source)], ["install", "codegate@codegate"]):
        assert claude_code.run("plugin", *words).returncode == 0
    run = claude_code.turn(writing(BUGGY), writing(MENDED))
    assert len(run.sent_back) == 1
    assert any("review_changes" in tool for tool in run.tools)
    set_up(claude_code)
    both = claude_code.turn(*(f"echo 'breakpoint()  # {attempt}' > b.py" for attempt in range(8)))
    assert [reason.count("b.py:1") for reason in both.sent_back] == [run.sent_back[0].count("a.py:2")] * 3


@pytest.mark.parametrize("agent", ["copilot"], indirect=True)
@isolated
def test_copilot_is_sent_back_once_though_it_runs_claudes_hooks_too(agent):
    set_up(agent, "--for", "claude")
    (reason,) = agent.turn(writing(BUGGY), writing(MENDED)).sent_back
    assert reason.count("a.py:2") == 1
