import json

import pytest

from codegate.cli.main import main

CONFIG = """checks:
  - pattern: "*.py"
    checks: ["No \\e[31m colour."]
rules:
  - {rule: [python-eval], severity: off, paths: [tools/]}
"""


@pytest.fixture
def rules(repo, model, monkeypatch, capsys):
    repo.write({".codegate.yaml": CONFIG, "tools/a.py": ""})
    monkeypatch.chdir(repo.root)

    def run(*words, code=0):
        assert main(["rules", *words]) == code
        captured = capsys.readouterr()
        return captured.err if code else captured.out

    return run


def listed(rules, *words):
    document = json.loads(rules("--format", "json", *words))
    assert document["version"] == 1
    return {rule["id"]: rule for rule in document["rules"]}


def test_the_list_shows_what_is_on_and_keeps_text_as_text(rules):
    output = rules()
    assert "python-eval" in output
    assert "No \\x1b[31m colour." in output
    assert "qt-pitfall" not in output
    assert "qt-pitfall" in rules("--all")


def test_json_follows_the_lens_and_the_path(rules, monkeypatch):
    assert listed(rules)["python-eval"]["kind"] == "structural"
    assert listed(rules, "--all")["dead-code"]["enabled"] is False
    assert {rule["lens"] for rule in listed(rules, "--lens", "api").values() if rule["origin"] == "built-in"} == {"api"}
    monkeypatch.chdir("tools")
    here = listed(rules, "--path", "a.py")
    assert "python-debugger" in here
    assert not {"python-eval", "js-eval"} & here.keys()


def test_one_rule_is_explained(rules):
    output = rules("python-eval")
    assert all(part in output for part in ("off in tools/", "Bad:\n    value = eval(text)", "Good:"))
    assert list(listed(rules, "python-eval")) == ["python-eval"]


def test_mistakes_name_their_cause(rules, repo):
    assert "the nearest is 'python-eval'" in rules("python-evl", code=2)
    assert "not a file of the project" in rules("--path", "../a.py", code=2)
    assert "give it no id" in rules("python-eval", "--export-skill", "out", code=2)
    repo.write({".codegate/rules/bad.md": "---\ntitle: x\nlanguages: [python]\nmatch: {kind: cal}\n---\n"})
    assert ".codegate/rules/bad.md: `match` is not a valid" in rules(code=2)


def test_the_skill_is_exported(rules, repo):
    skill = repo.root / ".claude/skills/review/SKILL.md"
    assert rules("--export-skill", ".claude/skills/review") == f"{skill}\n"
    assert "team-no-31m-colour" in (skill.parent / "references/team.md").read_text()


def test_a_team_rule_blocks_a_real_staged_change(repo):
    repo.commit(
        {".codegate/rules/no-print.md": "---\ntitle: x\nseverity: high\nlanguages: python\nmatch: print($$$)\n---\n"}
    )
    repo.stage({"a.py": "x = 1\r\nprint(x)\r\n"})
    review = repo.review("--no-model")
    assert [(each["rule"], each["line"], each["blocking"]) for each in review["findings"]] == [("no-print", 2, True)]
