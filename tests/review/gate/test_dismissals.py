"""A dismissal covers one problem."""

import pytest

from tests.support.fake_secrets import stripe_key
from tests.support.model import claim, findings, rulings
from tests.support.reviewing import configure, review

CODE = "def mean(prices):\n    return total(prices, 'net') / len(prices)\n"
SAID = "It divides by zero when there are no prices."
QUERY = "import yaml\n\n\ndef load(text):\n    return yaml.load(text)\n"


def dismiss_all(repo):
    ids = [finding.id for finding in review(repo).findings]
    assert repo.codegate("dismiss", *ids, "--reason", "It is meant.").returncode == 0
    (repo.root / ".git/codegate/findings.sqlite").unlink()  # As for a teammate, who has only the file.


@pytest.fixture
def dismissed(repo, model):
    configure(repo, gate={"modelBlocks": "always"})
    repo.commit({"README.md": "A shop.\n"})
    repo.stage({"a.py": CODE})
    model.review = findings(claim("a.py", "len(prices)", problem=SAID))
    dismiss_all(repo)
    return repo


@pytest.mark.parametrize(
    ("files", "covered"),
    [
        ({"a.py": CODE.replace(" / ", "/").replace("'", '"')}, True),
        ({"a.py": CODE.replace("(prices, 'net')", "(\n        prices,\n        'net',\n    )")}, True),
        ({"a.py": CODE.replace("len(prices)", "len(prices)  # never empty")}, True),
        ({"a.py": "import os\n\n\n" + CODE.replace(":\n", ":\n    log()\n")}, True),
        ({"a.py": None, "b.py": CODE}, True),
        ({"a.py": "from b import mean\n", "b.py": CODE}, True),
        ({"a.py": CODE.replace("'net'", "'gross'")}, False),
        ({"a.py": CODE.replace("len(prices)", "len(prices) + tax")}, False),
        ({"a.py": CODE.replace("mean", "median")}, False),
        ({"b.py": CODE}, False),
    ],
    ids=["spaces", "wrapped", "comment", "shifted", "renamed", "moved", "edited", "longer", "other function", "copy"],
)
def test_it_is_for_the_same_tokens(dismissed, model, files, covered):
    dismissed.stage(files)
    model.review = findings(claim(list(files)[-1], "len(prices)", problem=SAID))
    assert review(dismissed, no_cache=True).verdict == ("pass" if covered else "block")


def test_it_follows_a_file_that_was_renamed_and_then_edited(dismissed, model):
    dismissed.commit()
    dismissed.commit({"a.py": None, "b.py": CODE})
    dismissed.stage({"b.py": CODE.replace(":\n", ":\n    log()\n").replace("len(prices)", "len(prices)  # why")})
    model.review = findings(claim("b.py", "len(prices)", problem=SAID))
    assert len(review(dismissed).silenced) == 1


@pytest.mark.parametrize(
    ("problem", "ruling", "covered"),
    [
        ("Raises ZeroDivisionError for an empty list.", "confirmed", True),
        ("An empty basket makes it crash.", "dismissed", True),
        ("An empty basket makes it crash.", "confirmed", False),
        ("It crashes when the prices are strings.", "confirmed", False),
    ],
)
def test_where_the_words_do_not_tell_the_ruling_does(dismissed, model, problem, ruling, covered):
    model.review, model.verify = findings(claim("a.py", "len(prices)", problem=problem)), rulings(ruling)
    result = review(dismissed, no_cache=True)
    assert (result.verdict, len(result.silenced)) == (("pass", 1) if covered else ("block", 0))
    assert "ZeroDivision" in problem or SAID in model.asked("verify")[-1].claims[0]


def test_a_model_cannot_dismiss_what_the_team_has_not(repo, model):
    configure(repo, gate={"modelBlocks": "always"})
    repo.stage({"a.py": CODE})
    model.review, model.verify = findings(claim("a.py", "len(prices)")), rulings("dismissed")
    result = review(repo)
    assert (result.silenced, result.findings[0].unsure) == ([], True)


def test_it_covers_the_checks_finding_that_was_merged_with_it(repo, model):
    configure(repo, gate={"modelBlocks": "always"})
    repo.stage({"a.py": QUERY})
    model.review = findings(claim("a.py", "yaml.load(text)", "injection", "Anyone can run code.", severity="critical"))
    assert [(one.source, one.also_found_by) for one in review(repo).findings] == [("model", ["python-yaml-load"])]
    dismiss_all(repo)
    assert review(repo).findings == review(repo, no_model=True).findings == []


def test_a_secrets_follows_its_file_and_no_other_value(repo, model):
    repo.stage({"a.py": f'KEY = "{stripe_key(1)}"\n'})
    dismiss_all(repo)
    repo.git("add", ".codegate")
    for number, verdict in ((1, "pass"), (2, "block")):
        repo.git("rm", "-qf", "--ignore-unmatch", "a.py")
        repo.stage({"b.py": f"KEY='{stripe_key(number)}'\n"})
        result = review(repo)
        assert (result.verdict, {finding.path for finding in result.findings}) == (
            verdict,
            {"b.py"} if number == 2 else set(),
        )


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.yaml", "sandbox:\n  image: a\n{}web:\n  image: b\n{}"),
        ("a.js", "app.get('/debug', () => {{\n{}}});\napp.get('/public', () => {{\n{}}});\n"),
        ("A.java", "class A {{\n  void f(int a) {{\n{}  }}\n  void f(int a, int b) {{\n{}  }}\n}}\n"),
    ],
)
def test_it_is_not_for_the_same_line_under_another_key_route_or_overload(repo, model, path, template):
    configure(repo, gate={"modelBlocks": "always"})
    line = "  privileged: true\n" if path == "a.yaml" else "    send(everything);\n"
    model.review = findings(claim(path, line.strip()))
    repo.stage({path: template.format(line, "")})
    dismiss_all(repo)
    repo.stage({path: "\n" + template.format(line, "")})
    assert review(repo).verdict == "pass"
    repo.stage({path: template.format("", line)})
    assert review(repo).verdict == "block"
