import pytest
import yaml

from codegate.config.schema import Config
from codegate.core.errors import UsageError
from codegate.rules.rule import split_front_matter
from codegate.rules.skill import export_skill
from tests.rules.support import book, check, everything

PROJECT = ["app.py", "web/page.js", "Dockerfile"]


def test_the_skill_holds_the_rules_that_are_on(tmp_path):
    rules = book(
        {".codegate/rules/cents.md": "---\ntitle: Money in a float\n---\nFloats {{ round }}.\n## Bad\nprice = 1.1\n"},
        checks=[{"pattern": "*.py", "checks": ["Every HTTP call has a timeout."]}],
        rules=[{"rule": ["php-*"], "severity": "off"}, {"rule": ["js-eval"], "severity": "off", "paths": ["old/"]}],
    )
    skill = export_skill(rules, Config(prompt="Prefer plain functions."), tmp_path / "house-rules", PROJECT)
    front_matter, body = split_front_matter(skill.read_text())
    front = yaml.safe_load(front_matter)
    assert front["name"] == skill.parent.name == "house-rules"
    assert 1 <= len(front["description"]) <= 1024
    pages = {page.stem: page.read_text() for page in (skill.parent / "references").iterdir()}
    assert sorted(pages) == ["general", "javascript", "python", "team"]
    assert all(f"(references/{topic}.md)" in body for topic in pages)
    assert len(body.split()) < 120
    assert all(f"## {rule.id}\n" in "".join(pages.values()) for path in PROJECT for rule in rules.for_file(path))
    assert not [name for name in ("go-tls-off", "php-eval", "terraform-pitfall") if name in "".join(pages.values())]
    assert "off in old/" in pages["javascript"]
    for words in ("Every HTTP call has a timeout.", "Prefer plain functions.", "Floats {{ round }}.", "price = 1.1"):
        assert words in pages["team"]


@pytest.mark.parametrize("name", ["skills", "My Skills", "a--b"])
def test_a_folder_that_cannot_name_a_skill_gets_one_inside_it(tmp_path, name):
    assert export_skill(book(), Config(), tmp_path / name, []) == tmp_path / name / "codegate-rules/SKILL.md"


def test_a_second_export_drops_its_own_stale_pages_only(tmp_path):
    references = export_skill(everything(), Config(), tmp_path / "rules", PROJECT).parent / "references"
    (references / "api.md").write_text("My notes.")
    export_skill(book(), Config(), tmp_path / "rules", ["main.go"])
    assert sorted(path.name for path in references.iterdir()) == ["api.md", "general.md", "go.md"]


def test_someone_elses_skill_is_not_overwritten(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/SKILL.md").write_text("Mine.")
    with pytest.raises(UsageError, match="not written by codegate"):
        export_skill(book(), Config(), tmp_path / "mine", PROJECT)
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["Mine."]


def test_the_skill_passes_the_rules_itself(tmp_path):
    folder = export_skill(everything(), Config(), tmp_path / "rules", PROJECT).parent
    assert [check(path.name, path.read_text()) for path in folder.rglob("*.md")] == [[]] * 4
