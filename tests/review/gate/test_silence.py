"""Identity, dismissals, ignore comments, and that a change cannot approve itself."""

import json

import pytest

from codegate import Branch, Commit, Unstaged
from codegate.config.names import DISMISSALS_FILE
from codegate.core.finding import Finding
from codegate.review.gate.merge import merge
from tests.support.fake_secrets import stripe_key
from tests.support.model import CLEAN, Http, claim, confirms_until_edited, findings
from tests.support.reviewing import BUG, BUGGY, GOOD, configure, finds_the_bug, review

IGNORE = "# codegate: " + "ignore[{}]"


@pytest.fixture
def bug(repo, model):
    repo.commit({"a.py": GOOD, ".codegate.json": json.dumps({"gate": {"modelBlocks": "always"}})})
    repo.stage({"a.py": BUGGY})
    model.review = finds_the_bug
    return repo


def dismiss(repo, finding, reason="It is meant."):
    result = repo.codegate("dismiss", finding.id, "--reason", reason)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_finding_is_new_then_existing_then_resolved_only_once_looked_at(bug, model):
    assert [review(bug).findings[0].state for _ in range(2)] == ["new", "existing"]
    bug.stage({"a.py": BUGGY.replace("len(items)", "len(items) - 1")})
    model.review = model.verify = Http(400, "no")
    assert review(bug).resolved == review(bug, no_model=True).resolved == []
    model.review, model.verify = CLEAN, confirms_until_edited
    assert [finding.rule for finding in review(bug).resolved] == ["logic-error"]
    assert review(bug).resolved == []


def test_a_review_of_older_code_resolves_nothing(bug):
    assert review(bug).findings
    assert review(bug, Commit("HEAD")).resolved == []
    bug.write({"a.py": GOOD})
    assert len(review(bug, Unstaged()).resolved) == 1


def test_a_dismissal_holds_when_lines_move_and_the_model_rewords(bug, model):
    assert f"git add {DISMISSALS_FILE}" in dismiss(bug, review(bug).findings[0], "yes: it's # meant\non purpose")
    bug.stage({"a.py": "import os\n\n\n" + BUGGY})
    model.review = lambda asked: finds_the_bug(asked, problem="The index runs past the list's end.")
    result = review(bug, no_cache=True)
    assert (result.verdict, result.findings) == ("pass", [])
    assert result.silenced[0].reason == "yes: it's # meant\non purpose"
    assert [item.path for item in result.suppressions] == [DISMISSALS_FILE]


def test_dismissing_keeps_the_teams_comments_and_entries(bug):
    theirs = "# Ask first.\r\ndismissed:\r\n  - id: '00000000'  # old\r\n    reason: Fine.\r\n"
    bug.write({DISMISSALS_FILE: theirs})
    dismiss(bug, review(bug).findings[0])
    assert (bug.root / DISMISSALS_FILE).read_bytes().startswith(theirs.encode())
    assert review(bug).verdict == "pass"


def test_an_unknown_id_is_an_error(bug):
    result = bug.codegate("dismiss", "ffffffff", "--reason", "x")
    assert (result.returncode, "no review in this repository has found ffffffff" in result.stderr) == (2, True)


def test_dismissing_one_key_does_not_dismiss_another_in_its_place(repo, model):
    repo.stage({"a.py": f'KEY = "{stripe_key(1)}"\n'})
    dismiss(repo, review(repo).findings[0])
    assert review(repo).verdict == "pass"
    repo.stage({"a.py": f'KEY = "{stripe_key(2)}"\n'})
    assert review(repo).verdict == "block"
    assert not any(stripe_key(1) in asked.text for asked in model.requests)


def test_identical_lines_have_ids_of_their_own(repo):
    repo.stage({"a.py": "def f():\n    breakpoint()\n    breakpoint()\n\n\ndef g():\n    breakpoint()\n"})
    assert len({finding.id for finding in review(repo, no_model=True).findings}) == 3


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("a.py", 'KEY = "{key}"  ' + IGNORE.format("secret"), "pass"),
        ("a.py", IGNORE.format("other, secret") + '\nKEY = "{key}"', "pass"),
        (".env", "KEY={key} " + IGNORE.format("secret"), "pass"),
        ("a.py", 'KEY = "{key}"  ' + IGNORE.format("other"), "block"),
        ("a.py", "x = 1  " + IGNORE.format("secret") + '\nKEY = "{key}"', "block"),
    ],
)
def test_ignore_comments(repo, name, text, verdict):
    repo.stage({name: text.format(key=stripe_key()) + "\n"})
    result = review(repo, no_model=True)
    assert (result.verdict, len(result.suppressions)) == (verdict, 1)


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "x = 1  " + IGNORE.format("logic-error") + "\n"},
        {DISMISSALS_FILE: "dismissed:\n- id: abcdef12\n"},
        {".codegate.yaml": "gate: {newSuppressions: allow}\n"},
        {".codegate.yaml": None},
    ],
)
def test_new_suppressions_can_be_refused(repo, files):
    repo.commit({".codegate.yaml": "gate: {newSuppressions: block}\n"})
    repo.stage(files)
    assert review(repo, no_model=True).verdict == "block"


@pytest.mark.parametrize("trick", ["config", "local config", "broken config", "comment", "dismissal"])
def test_a_branch_cannot_approve_itself(repo, trick):
    repo.commit({"readme.txt": "hi\n"})
    repo.git("checkout", "-qb", "topic")
    line = f'KEY = "{stripe_key()}"'
    repo.commit({"a.py": line + "\n"})
    if trick == "dismissal":
        dismiss(repo, review(repo, Branch("topic"), no_model=True).findings[0])
        repo.git("add", DISMISSALS_FILE)
    repo.commit(
        {
            "config": {".codegate.yaml": "gate: {blockOn: never}\n"},
            "local config": {".codegate.local.yaml": "gate: {blockOn: never}\n"},
            "broken config": {".codegate.yaml": "gate: ["},
            "comment": {"a.py": f"{line}  {IGNORE.format('secret')}\n"},
        }.get(trick)
    )
    assert repo.review("--branch", "topic", "--no-model")["verdict"] == "block"


def test_a_branch_is_reviewed_under_the_users_own_untracked_config(repo):
    repo.commit({"readme.txt": "hi\n"})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": f'KEY = "{stripe_key()}"\n'})
    configure(repo, gate={"blockOn": "never"})
    assert review(repo, Branch("topic"), no_model=True).verdict == "pass"


def test_a_cache_that_came_with_the_repository_is_refused(repo):
    repo.commit({"cache/cache.sqlite": "forged"})
    repo.stage({"a.py": "x = 1\n"})
    result = repo.codegate("review", "--no-model", env={"CODEGATE_CACHE_DIR": "cache"})
    assert (result.returncode, "could forge" in result.stderr) == (2, True)


def test_the_scorecard_passes_only_rules_that_ran(bug):
    def status_of(result, rule):
        return next(row.status for row in result.scorecard if row.rule == rule)

    full, checks = review(bug), review(bug, no_model=True)
    assert (status_of(full, "logic-error"), status_of(full, "injection"), full.score) == ("failed", "passed", 88)
    assert (status_of(checks, "injection"), status_of(checks, "conflict-marker")) == ("not run", "passed")


@pytest.mark.parametrize(("rule", "findings_left"), [("bandit/B602", 2), ("bandit/B105", 1), ("gitleaks/stripe", 1)])
def test_only_an_analysers_remark_on_the_credential_merges_with_a_secret(rule, findings_left):
    place = {"path": "a.py", "line": 1, "end_line": 1, "lens": "security", "title": ""}
    secret = Finding(id="1", severity="critical", source="secret", rule="secret/stripe", **place)
    assert (
        len(merge([secret, Finding(id="2", severity="high", source="analyser", rule=rule, **place)])) == findings_left
    )


@pytest.mark.parametrize("paths", ['"*.{js,py}"', "[./src]", "docs/, src/"])
def test_a_rule_files_paths_are_read_like_the_configs(repo, paths):
    rule = f"---\ntitle: No print\nlanguages: [python]\npaths: {paths}\nmatch: print($A)\n---\n"
    repo.commit({".codegate/rules/no-print.md": rule})
    repo.stage({"src/a.py": "print(1)\n"})
    assert [finding.rule for finding in review(repo, no_model=True).findings] == ["no-print"]


@pytest.mark.parametrize(("rule", "verdict"), [("injection", "block"), ("data-exposure", "pass")])
def test_ignoring_a_secret_hides_no_other_problem_on_its_line(bug, model, rule, verdict):
    bug.stage({"a.py": f'db.run("{stripe_key()}", "select " + name)  # codegate: ignore[secret]\n'})
    model.review = findings(claim("a.py", '"select " + name', rule=rule))
    assert review(bug).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "problem", "verdict"),
    [
        ("untrusted-target", "Path traversal: the request picks any file to pass to yaml.load.", "block"),
        ("injection", "Path traversal: `f` may hold ../ and reach any file.", "block"),
        ("its-own-name", "Path traversal.", "block"),
        ("injection", "An attacker can read arbitrary files with ../ in f, and the code loads them.", "block"),
        ("injection", "yaml.load without a safe loader allows arbitrary code execution.", "pass"),
        ("injection", "yaml.load builds any object that the document names.", "pass"),
    ],
)
def test_ignoring_a_check_hides_a_models_finding_only_if_it_says_the_same(bug, model, rule, problem, verdict):
    line = 'yaml.load(open("/srv/" + request.args["f"]))'
    bug.stage({"a.py": f"import yaml\n{line}  {IGNORE.format('python-yaml-load')}\n"})
    model.review = findings(claim("a.py", line, rule, problem))
    result = review(bug)
    assert (result.verdict, [silenced.finding.rule for silenced in result.silenced]) == (verdict, ["python-yaml-load"])


@pytest.mark.parametrize(
    ("rule", "problem", "verdict"),
    [
        ("null-access", "The index is past the end of the list.", "pass"),
        ("injection", "One past the end.", "pass"),
        ("data-exposure", "It returns a password to any caller.", "block"),
        ("data-loss", "The item is removed for good.", "block"),
    ],
)
def test_a_dismissal_holds_under_another_rule_for_the_same_problem(bug, model, rule, problem, verdict):
    dismiss(bug, review(bug).findings[0])
    bug.git("add", DISMISSALS_FILE)
    bug.git("commit", "-qm", "Dismiss", "--", DISMISSALS_FILE)
    model.review = findings(claim("a.py", BUG, rule, problem))
    result = review(bug, no_cache=True)
    assert (result.verdict, result.suppressions) == (verdict, [])


@pytest.mark.parametrize("edit", [BUGGY + "\n\nx = 1\n", BUGGY.replace(":\n", ":\n    log()\n"), "# Note\n" + BUGGY])
def test_silence_resolves_nothing(bug, model, edit):
    assert review(bug).findings
    model.review = CLEAN
    assert review(bug, no_cache=True).resolved == []
    bug.commit()
    bug.stage({"a.py": edit})
    assert review(bug).resolved == []


@pytest.mark.parametrize("options", [["--no-model"], []])
def test_fix_does_not_clear_a_finding_that_no_review_repeats(bug, model, options):
    (finding,) = review(bug).findings
    model.review, model.other = CLEAN, {"edits": []}
    result = bug.codegate("fix", finding.id, "--no-cache", "--format", "json", *options)
    (left,) = json.loads(result.stdout)["left"]
    assert (result.returncode, left["finding"]["blocking"]) == (1, True)
    assert "no longer" not in left["reason"]
