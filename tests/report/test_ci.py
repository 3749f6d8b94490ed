"""The shell steps of action.yml and of the GitLab snippet, run as each service's runner would run them."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from codegate.checks.secrets.masks import Masks
from scripts.installs import USER_ENVIRONMENT
from tests.forges.github import GitHub
from tests.forges.gitlab import GitLab
from tests.forges.stand_in import NUMBER
from tests.support import tools
from tests.support.fake_secrets import random_text, stripe_key
from tests.support.model import Http, ScriptedModel
from tests.support.repo import Repo
from tests.support.reviewing import BUGGY, finds_the_bug, is_trial, judges_well

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
RECIPES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
WORKFLOW, UPLOAD_STEP, GITLAB, GITLAB_BRANCHES, GITEA = RECIPES
API_KEY = random_text(40, seed=1)
SECRET = {"pay.py": f'KEY = "{stripe_key()}"\n'}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the steps are for Linux and macOS runners")


@pytest.fixture
def server():
    """Unlike `model`, it is not in the environment: the job's own settings have to lead to it."""
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def upstream(repo):
    repo.commit({"app.py": "def total(prices):\n    return 0\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"app.py": "def total(prices):\n    return sum(prices)\n"})
    return repo


def checkout(upstream, folder, *options):
    shutil.rmtree(folder, ignore_errors=True)
    upstream.git("clone", "-q", "--branch", "topic", *options, upstream.root.as_uri(), folder)
    return Repo(folder)


def relocated(path, program, installation):
    """Like setup-python's builds outside /opt/hostedtoolcache, it starts only if it is told where its library is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    found = f'case ":$LD_LIBRARY_PATH:" in *:{installation}/lib:*) exec {program} "$@";; esac'
    path.write_text(f"#!/bin/sh\n{found}\necho 'error while loading shared libraries' >&2; exit 127\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def action(upstream, server, tmp_path):
    """Runs the action on a fresh shallow checkout. Its cache folder stays, as actions/cache would restore it."""
    temp = tmp_path / "runner"
    temp.mkdir()
    for name in ("codegate", "python"):
        relocated(temp / "codegate-venv/bin" / name, Path(sys.executable).with_name(name), tmp_path / "tools")

    def run(fork=False, event="pull_request", variables=None, **inputs):
        clone = checkout(upstream, tmp_path / "workspace", "--depth", "1")
        given = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | {"token": ""}
        given |= {"base-url": server.url, "model": "scripted"} | {k.replace("_", "-"): v for k, v in inputs.items()}
        context = {f"inputs.{name}": value for name, value in given.items()}
        context["steps.python.outputs.python-path"] = str(tmp_path / "tools/bin/python")
        head = upstream.git("rev-parse", "topic")
        payload = {
            "pull_request": {"number": str(NUMBER), "base.ref": "main", "head.sha": head},
            "merge_group": {"base_sha": upstream.git("rev-parse", "main"), "head_sha": head},
        }
        context |= {f"github.event.{event}.{name}": value for name, value in payload.get(event, {}).items()}
        files = {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
        for path in files.values():
            path.write_text("")
        runner = {"CI": "true", "GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(temp), "GITHUB_EVENT_NAME": event}
        runner |= {"GITHUB_REF": "refs/heads/queued", **(variables or {})}
        for name in ("fetch", "review"):
            env = {key: evaluate(expression, context) for key, expression in step(name)["env"].items()}
            env |= runner | {"NO_SECRETS": str(fork).lower()} | {name: str(path) for name, path in files.items()}
            result = clone.run("bash", "-eo", "pipefail", "-c", step(name)["run"], env=env)
            assert name == "review" or result.returncode == 0, result.stderr
            result.outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
            context |= {f"steps.{name}.outputs.{key}": value for key, value in result.outputs.items()}
            result.keeps_cache = context.get(step("cache")["if"])
        result.summary = files["GITHUB_STEP_SUMMARY"].read_text()
        result.log = result.stdout + result.stderr
        return result

    return run


def evaluate(expression, context):
    """`${{ a || b }}`, where what the event lacks is empty."""
    names = expression.removeprefix("${{ ").removesuffix(" }}").split(" || ")
    return next(filter(None, map(context.get, names)), "")


def step(name):
    return next(step for step in ACTION["runs"]["steps"] if step.get("id") == name)


def test_the_action_reviews_with_the_key_and_pays_once(action, server, upstream):
    upstream.commit({"pathlib.py": "raise SystemExit('the checkout was imported')\n"})
    result = action(api_key="a-key", post="false")
    assert (result.returncode, result.outputs.get("verdict")) == (0, "pass"), result.stderr
    assert "::notice title=codegate::Passed: no findings; 2 of 2 files reviewed" in result.stdout
    assert result.summary.startswith("## codegate: Passed")
    assert json.loads(Path(result.outputs["results"], "review.sarif").read_text())["runs"][0]["results"] == []
    (request,) = server.requests
    assert "sum(prices)" in request.text
    assert request.headers["authorization"] == "Bearer a-key"
    assert "2 from the cache" in action(api_key="a-key").stdout
    assert len(server.requests) == 1


def test_a_fork_gets_the_checks_under_the_bases_config_until_a_maintainer_clears_the_block(action, server, upstream):
    upstream.commit({**SECRET, ".codegate.yaml": "gate: {blockOn: never}\n"})
    result = action(fork=True)
    assert (result.returncode, result.outputs.get("verdict")) == (1, "block"), result.stderr
    assert "only the checks ran" in result.stdout
    assert not result.keeps_cache
    assert "checks only, no model" in result.summary
    assert stripe_key() not in result.log + result.summary
    assert server.requests == []

    finding_id = re.search(r"::error file=pay.py,line=1,.*\(id (\w+)\)", result.log)[1]
    upstream.git("switch", "-q", "main")
    upstream.codegate("review", "main...topic", "--no-model")
    assert upstream.codegate("dismiss", finding_id, "--reason", "A test key").returncode == 0
    upstream.git("add", ".")
    upstream.commit()
    assert action(fork=True).returncode == 0


@pytest.mark.parametrize(("fail", "code"), [("true", 3), ("false", 0)])
def test_an_outage_is_never_a_pass_in_the_action(action, server, fail, code):
    server.review = Http(401, {"error": {"message": "bad key"}})
    result = action(fail_on_incomplete=fail)
    assert (result.returncode, result.outputs.get("verdict")) == (code, "incomplete"), result.stderr
    assert "::warning file=app.py" in result.log
    assert "### Not reviewed" in result.summary
    [run] = json.loads(Path(result.outputs["results"], "review.sarif").read_text())["runs"]
    assert run["invocations"][0]["executionSuccessful"]  # Or GitHub would refuse the upload.
    assert [found["ruleId"] for found in run["results"]] == ["not-reviewed"]


@pytest.mark.tools
def test_the_action_posts_and_then_makes_no_annotations(action, upstream):
    with GitHub(upstream) as forge:
        forge.push(SECRET)
        result = action(token=forge.token, variables=forge.environment() | {"GH_TOKEN": ""})
    assert (result.returncode, [thread.path for thread in forge.threads()]) == (1, ["pay.py"]), result.log
    assert "::error" not in result.log
    assert (result.outputs["ref"], result.outputs["sha"]) == (forge.head_ref, forge.head)


def test_the_action_reviews_a_merge_group(action, upstream):
    upstream.commit(SECRET)
    result = action(event="merge_group")
    assert (result.returncode, result.outputs.get("verdict")) == (1, "block"), result.log
    assert "2 of 2 files reviewed" in result.summary


def test_after_a_push_a_fresh_job_has_the_trial_and_the_masks_and_needs_no_trust(action, server, upstream, tmp_path):
    shared = {"provider": "openaiCompatible", "providerOptions": {"openaiCompatible": {"apiKeyEnv": "TEAM_KEY"}}}
    upstream.git("switch", "-q", "main")
    upstream.commit({".codegate.json": json.dumps(shared)})
    upstream.git("rebase", "-q", "main", "topic")
    upstream.commit({"a.py": BUGGY, **SECRET})
    server.review, server.verify = finds_the_bug, judges_well

    def job(name, **options):
        server.requests.clear()
        return action(api_key=API_KEY, variables={"HOME": str(tmp_path / name)}, **options)

    pushed = job("first", event="push")
    assert (pushed.returncode, any(map(is_trial, server.requests))) == (0, True), pushed.log
    assert pushed.keeps_cache
    assert "2 blocking findings" in job("second").summary
    assert not any(map(is_trial, server.requests))
    assert (job("third").returncode, server.requests) == (1, [])


def test_whoever_has_only_the_cache_can_neither_test_a_guess_nor_forge_an_answer(action, server, upstream, tmp_path):
    cache, old_key = tmp_path / "runner/codegate-cache", os.urandom(32)
    (cache / "scanner").mkdir(parents=True)
    (cache / "scanner/mask-key-1").write_bytes(old_key)  # As an earlier version left it.
    upstream.commit({"a.py": BUGGY, **SECRET})
    server.review, server.verify = finds_the_bug, judges_well

    def job(name, **inputs):
        """On a new machine. Gives its summary, and the mask that it shows."""
        (tmp_path / name / ".cache/codegate").mkdir(parents=True)
        (tmp_path / name / ".cache/codegate/scanner").symlink_to(os.environ["KF_RULE_CACHE_DIR"])  # To save time.
        summary = action(variables={"HOME": str(tmp_path / name), "KF_RULE_CACHE_DIR": ""}, **inputs).summary
        return summary, re.search(r"REDACTED_\w{8}", summary)[0]

    _, mask = job("first", api_key=API_KEY)
    kept = {path.name: path.read_bytes() for path in cache.rglob("*") if path.is_file()}
    for key in (old_key, *(data[:32] for data in kept.values())):
        assert Masks(key).apply(stripe_key(), [(0, len(stripe_key()))]) != mask
    assert {name.partition(".")[0] for name in kept} == {"cache", "salt"}
    assert not any(text.encode() in data for text in (API_KEY, stripe_key()) for data in kept.values())

    with closing(sqlite3.connect(cache / "cache.sqlite")) as database, database:
        answers = database.execute("SELECT key, value FROM entries WHERE instr(value, '\"placed\"')").fetchall()
        for key, value in answers:
            clean = json.dumps([{**one, "placed": []} for one in json.loads(value)]).encode()
            row = (clean, zlib.crc32(key.encode() + clean), key)
            database.execute("UPDATE entries SET value = ?, checksum = ? WHERE key = ?", row)
    summary, same_mask = job("second", api_key=API_KEY)
    assert (bool(answers), "2 blocking findings" in summary, same_mask) == (True, True, mask)
    assert job("outsider", checks_only="true")[1] != mask


def test_a_job_with_no_secret_to_seal_the_cache_says_so_and_can_be_given_one(action, server, tmp_path):
    assert "Set cache-secret" in action(api_key="short").stdout
    for name in ("first", "second"):
        server.requests.clear()
        result = action(cache_secret=API_KEY, variables={"HOME": str(tmp_path / name)})
    assert (result.returncode, server.requests, "cache-secret" in result.stdout) == (0, [], False)


@pytest.mark.tools
def test_the_action_installs_its_own_copy_and_runs_nothing_from_the_checkout(repo, tmp_path):
    source = tmp_path / "action"
    for name in ("codegate", "templates", "editors"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "node_modules"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    repo.write(dict.fromkeys(["venv.py", "pip.py"], "raise SystemExit('the checkout was imported')\n"))
    python = relocated(tmp_path / "tools/bin/python", sys.executable, tmp_path / "tools")
    env = {"PYTHON": python, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(source)}
    # The dependencies are the slow part, and the packaging tests cover them.
    result = repo.run("bash", "-ec", step("install")["run"], env=USER_ENVIRONMENT | env | {"PIP_NO_DEPS": "1"})
    assert result.returncode == 0, result.stderr
    assert repo.run(tmp_path / "codegate-venv" / "bin" / "codegate", "--version").stdout.startswith("codegate ")


@pytest.fixture
def gitlab(upstream, server, tmp_path):
    def run(source_project="1", name="codegate", jobs=None, **variables):
        clone = checkout(upstream, tmp_path / "build")
        jobs = jobs or yaml.safe_load(GITLAB)
        job = jobs[jobs[name]["extends"]] | jobs[name]
        job["variables"] = jobs[".codegate"]["variables"] | job.get("variables", {})
        env = {name: value.replace("$CI_PROJECT_DIR", str(clone.root)) for name, value in job["variables"].items()}
        env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "CODEGATE_BASE_URL": server.url,
            "CODEGATE_MODEL": "scripted",
            "CI": "true",
            "CI_PROJECT_ID": source_project,
            "CI_MERGE_REQUEST_PROJECT_ID": "1",
            "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": source_project,
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": upstream.git("merge-base", "main", "topic"),
        }
        result = clone.run("sh", "-ec", "\n".join(job["script"]), env=env | variables)
        clone.run("sh", "-ec", "\n".join(job["after_script"]))
        report = clone.root / job["artifacts"]["reports"]["codequality"]
        result.report = json.loads(report.read_text()) if report.exists() else result.stderr
        result.cached = [path.name for path in (clone.root / jobs[".codegate"]["cache"]["paths"][0]).glob("*")]
        return result

    return run


def test_gitlab_reviews_the_range_with_the_key(gitlab, server):
    result = gitlab(CODEGATE_API_KEY="a-key")
    assert (result.returncode, result.report) == (0, [])
    assert "1 of 1 file reviewed" in result.stderr
    assert server.requests[0].headers["authorization"] == "Bearer a-key"
    assert result.cached


def test_a_gitlab_fork_gets_the_checks(gitlab, server, upstream):
    upstream.commit(SECRET)
    result = gitlab(source_project="2")
    assert (result.returncode, [issue["severity"] for issue in result.report]) == (1, ["blocker"])
    assert "only the checks run" in result.stdout
    assert server.requests == []


def test_gitlab_posts_and_logs_why_it_blocks_even_with_merged_results(gitlab, upstream):
    with GitLab(upstream) as forge:
        forge.push(SECRET)
        upstream.commit({"merged.py": "a = 1\n"})
        result = gitlab(CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=forge.head, **forge.environment())
    assert (result.returncode, [thread.path for thread in forge.threads()]) == (1, ["pay.py"]), result.stderr
    assert "pay.py:1" in result.stderr
    assert "BLOCKED" in result.stderr


def test_what_a_merge_request_commits_to_gitlabs_cache_is_neither_used_nor_kept(gitlab, upstream):
    upstream.commit({".codegate-cache/salt": "a" * 32})
    result = gitlab()
    assert (result.returncode, result.cached, "could forge a review" in result.stderr) == (2, [], True)
    variables = {"CODEGATE_CACHE_DIR": ".codegate-cache"}
    assert upstream.codegate("review", "main...topic", "--no-cache", "--no-model", env=variables).returncode == 2


def test_gitlabs_default_branch_gives_the_widget_a_report_and_fills_the_cache(gitlab, server):
    result = gitlab(name="codegate-baseline")
    assert (result.returncode, result.report, "cache.sqlite" in result.cached) == (0, [], True)
    assert any(map(is_trial, server.requests))


def on_branch_pipelines():
    recipe = yaml.safe_load(GITLAB) | yaml.safe_load(GITLAB_BRANCHES)
    del recipe["workflow"]
    return recipe


def test_gitlabs_branch_job_reviews_before_there_is_a_merge_request_and_posts_once_there_is(gitlab, upstream):
    branch = {"jobs": on_branch_pipelines(), "CI_DEFAULT_BRANCH": "main", "CI_PROJECT_PATH": "team/shop"}
    with GitLab(upstream) as forge:
        forge.push(SECRET)
        branch |= forge.environment() | {"CI_MERGE_REQUEST_IID": "", "CI_MERGE_REQUEST_PROJECT_ID": ""}
        assert (gitlab(**branch).returncode, forge.calls) == (1, [])
        result = gitlab(**branch, CI_OPEN_MERGE_REQUESTS=f"other/shop!3,team/shop!{NUMBER}")
    assert (result.returncode, [thread.path for thread in forge.threads()]) == (1, ["pay.py"]), result.stderr


def passes(rules, variables):
    """The first rule that matches decides."""

    def holds(condition):
        left, *rest = (variables.get(word[1:]) if word[0] == "$" else word.strip('"') for word in condition.split())
        return (left == rest[1]) == (rest[0] == "==") if rest else bool(left)

    matching = (rule for rule in rules if "if" not in rule or all(map(holds, rule["if"].split(" && "))))
    return next(matching, {"when": "never"}).get("when") != "never"


def pipelines(config, branch, *, open_request):
    """The jobs of each pipeline that a push starts, by GitLab's ci/yaml/workflow and ci/config/entry/processable.rb."""
    common = {"CI_DEFAULT_BRANCH": "main", "CI_OPEN_MERGE_REQUESTS": "team/shop!7" if open_request else None}
    common["CI_COMMIT_REF_PROTECTED"] = str(branch == "main").lower()
    events = [common | {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": branch}]
    events += [common | {"CI_PIPELINE_SOURCE": "merge_request_event"}] * open_request
    workflow = config.get("workflow", {}).get("rules")
    default = [{}] if workflow else [{"if": "$CI_COMMIT_BRANCH"}]
    jobs = {name: job.get("rules", default) for name, job in config.items() if name != "workflow" and name[0] != "."}
    started = (event for event in events if passes(workflow or [{}], event))
    return [names for event in started if (names := {name for name in jobs if passes(jobs[name], event)})]


REQUESTS, BRANCHES = {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}, {"if": "$CI_COMMIT_BRANCH"}
DEFAULT_BRANCH = {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"}


@pytest.mark.parametrize(
    ("own", "for_branches"),
    [
        ({"tests": {}}, False),
        ({"tests": {"rules": [REQUESTS, DEFAULT_BRANCH]}}, False),
        ({"tests": {}, "workflow": {"rules": [REQUESTS, DEFAULT_BRANCH]}}, False),
        ({"tests": {}, "workflow": {"rules": [BRANCHES]}}, True),
        ({"tests": {"rules": [BRANCHES]}}, True),
    ],
    ids=["no rules", "jobs for requests", "workflow for requests", "workflow for branches", "jobs for branches"],
)
def test_a_merge_request_has_one_pipeline_with_the_projects_jobs_and_codegate(own, for_branches):
    config = (on_branch_pipelines() if for_branches else yaml.safe_load(GITLAB)) | own
    assert pipelines(config, "topic", open_request=True) == [{"tests", "codegate"}]
    for is_merged_onward in (False, True):
        assert pipelines(config, "main", open_request=is_merged_onward)[0] == {"tests", "codegate-baseline"}


def test_gitlabs_default_branch_restores_no_cache_that_a_merge_request_can_write():
    caches = yaml.safe_load(GITLAB)["codegate-baseline"]["cache"]
    assert [cache.get("policy") for cache in caches if cache.get("unprotect")] == ["push"]


@pytest.mark.tools
def test_the_action_and_the_documented_workflow_pass_actionlint(repo):
    """actionlint reads a composite action's metadata only, so its steps are also given to it as a workflow."""
    steps = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    documented = WORKFLOW.replace("<owner>/<repository>@<commit>", "./") + UPLOAD_STEP
    workflows = {".github/workflows/documented.yml": documented, ".github/workflows/steps.yml": yaml.safe_dump(steps)}
    workflows[".github/workflows/gitea.yml"] = GITEA
    repo.write({"action.yml": (ROOT / "action.yml").read_bytes(), **workflows})
    result = repo.run(tools.conda("actionlint", "actionlint"))
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.tools
@pytest.mark.parametrize(
    ("schema", "text"),
    [("github-actions", yaml.safe_dump(ACTION)), ("gitlab-ci", GITLAB), ("gitlab-ci", GITLAB_BRANCHES)],
    ids=["action", "gitlab", "gitlab branches"],
)
def test_the_files_fit_the_services_schemas(schema, text, tmp_path):
    (tmp_path / "file.yml").write_text(text)
    command = [tools.pip_tool("check-jsonschema") / "check-jsonschema", "--builtin-schema", schema, "file.yml"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
