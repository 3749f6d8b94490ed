"""What is sent, and what is never paid for twice."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegate import Branch, Commit, Options, review_code
from codegate.core.tokens import count_tokens
from tests.support.fake_secrets import stripe_key
from tests.support.model import CLEAN, claim, findings
from tests.support.repo import Repo
from tests.support.reviewing import BUGGY, GOOD, configure, functions, measure, review, statuses

HELPER = "def scale(value, factor):\n    return value * factor\n"
CALLER = "from util import scale\n\n\n" + functions(5) + "def double(x):\n    return {}\n"


@pytest.fixture
def reviewed(repo, model):
    repo.commit({"util.py": HELPER, "a.py": CALLER.format("x")})
    repo.stage({"a.py": CALLER.format("scale(x, 2)")})
    assert review(repo).usage.requests == 1
    return repo


def test_a_unit_has_its_function_and_what_it_calls(reviewed, model):
    sent = model.requests[0].code
    assert " def double(x):\n-    return x\n+    return scale(x, 2)" in sent
    assert "## For reference: util.py\n@@ defines scale\n def scale(value, factor):\n     return value * factor" in sent
    assert " from util import scale" in sent
    assert "def f1" not in sent


def test_the_cache_survives_commits_line_shifts_and_worktrees(reviewed, tmp_path):
    assert review(reviewed).files[0].cached
    reviewed.commit()
    assert review(reviewed, Commit("HEAD")).usage.requests == 0
    reviewed.git("worktree", "add", "-q", str(tmp_path / "other"), "HEAD~")
    other = Repo(tmp_path / "other")
    other.commit({"a.py": "# More\n# lines\n" + CALLER.format("x")})
    other.stage({"a.py": "# More\n# lines\n" + CALLER.format("scale(x, 2)")})
    assert review(other).files[0].cached


@pytest.mark.parametrize("change", ["code", "context", "rules", "prompt", "model"])
def test_the_cache_misses_when_the_question_changes(reviewed, change):
    if change == "code":
        reviewed.stage({"a.py": CALLER.format("scale(x, 3)")})
    elif change == "context":
        reviewed.stage({"util.py": HELPER.replace("factor):", "factor, unit):")})
    elif change == "rules":
        configure(reviewed, checks=[{"pattern": "*.py", "checks": ["No magic numbers."]}])
    elif change == "prompt":
        configure(reviewed, prompt="Mind the units.")
    result = review(reviewed, model="other" if change == "model" else None)
    assert (result.files[0].status, result.files[0].cached) == ("reviewed", False)


def test_one_edit_to_a_long_new_file_is_one_small_request(repo, model):
    model.context_tokens = 200_000
    repo.stage({"a.py": functions(600)})
    assert review(repo).usage.requests == 1
    repo.stage({"a.py": functions(600).replace("    y = x + 150\n", "    y = x + 150\n    y += 1\n")})
    assert review(repo).usage.requests == 1
    assert len(model.requests[-1].text) < len(model.requests[0].text) / 5


def test_nothing_is_sent_for_a_rename_or_a_reformatting(repo, model):
    repo.commit({"a.py": GOOD, "b.py": "x = f(1,2)\n", "c.py": "y = 1\n"})
    repo.stage({"a.py": None, "moved.py": GOOD, "b.py": "x = f(1, 2)\n", "c.py": "y = 1\r\n"})
    result = review(repo)
    assert (result.verdict, model.requests) == ("pass", [])
    reasons = ["only the formatting changed", "line endings changed to CRLF", "only renamed"]
    assert [file.reason for file in result.files] == reasons


def test_indentation_and_a_scripts_line_endings_are_sent(repo, model):
    repo.commit({"a.py": "if x:\n    a()\n    b()\n", "run.sh": "#!/bin/sh\nls\n"})
    repo.stage({"a.py": "if x:\n    a()\nb()\n", "run.sh": "#!/bin/sh\r\nls\r\n"})
    assert statuses(review(repo)) == {"a.py": "reviewed", "run.sh": "reviewed"}


def test_selection(repo, model):
    repo.commit({"vendor/old.py": BUGGY})
    files = ["src/a.py", "src/b.ts", "src/gen/c.py", "other.py", "src/poetry.lock", "src/node_modules/d.py"]
    repo.stage({name: f"text_of = {name!r}\n" for name in files} | {"vendor/old.py": None, "src/old.py": BUGGY})
    configure(repo, include=["src/"], exclude=["gen/"], fileTypes=["py", "lock"])
    result = review(repo)
    assert [file.path for file in result.files_that_are("reviewed")] == ["src/a.py", "src/old.py"]
    assert all(file.reason for file in result.files_that_are("skipped"))
    assert sum(asked.last.count("text_of") for asked in model.requests) == 1


def test_the_riskiest_goes_first(repo, model):
    repo.stage({"README.md": "Hi\n", "a/colours.py": "red = 1\n", "z/login.py": "check(password, token)\n"})
    configure(repo, limits={"maxFiles": 1})
    assert [file.path for file in review(repo).files_that_are("reviewed")] == ["z/login.py"]


@pytest.mark.parametrize("limits", [{"maxFiles": 1}, {"maxDiffLines": 160}, {"maxTokens": 4000}])
def test_the_next_run_continues_past_a_limit(repo, model, limits):
    repo.stage({f"{name}.py": functions(30, name) + functions(30, name * 2) for name in "abc"})
    configure(repo, limits=limits)
    first = review(repo)
    assert first.verdict == "incomplete"
    assert next(iter(limits)) in first.files_that_are("unreviewed")[0].reason
    assert first.usage.input_tokens + first.usage.output_tokens <= limits.get("maxTokens", 10**9)
    assert "pass" in (review(repo).verdict for _ in range(12))
    sent = [line for asked in model.requests for line in asked.code.split("\n") if line.startswith("+def")]
    assert len(sent) == len(set(sent)) == 180


statements = st.builds(
    str.format,
    st.sampled_from(
        ["def f{}():", "    return {}", "x = {}", "# 注释注释注释 {}", "class C{}:", "s = '" + "ab1 " * 60 + "{}'"]
    ),
    st.integers(0, 10**6),
)


@settings(max_examples=15)
@given(
    st.booleans(),
    st.lists(st.tuples(st.sampled_from(" +-"), statements), min_size=1, max_size=150, unique_by=lambda r: r[1]),
)
def test_every_changed_line_reaches_the_model_and_a_cached_verdict_equals_a_fresh_one(model, fast, rows):
    model.context_tokens = 3000
    measure(model, fast=fast)
    old, new = ({"a.py": "".join(f"{text}\n" for sign, text in rows if sign != other)} for other in "+-")

    def objects_to_sevens(asked):
        lines = [line[1:] for line in asked.code.split("\n") if line.startswith("+x = ") and "7" in line]
        return (
            CLEAN
            if "already reported" in asked.last
            else findings(*(claim("a.py", line, severity="low") for line in lines))
        )

    model.review = objects_to_sevens
    fresh = review_code(new, Options(no_cache=True), before=old)
    sent = {line for asked in model.asked("review") for line in asked.code.split("\n")}
    assert {sign + text for sign, text in rows if sign != " "} <= sent
    assert all(count_tokens(asked.text) + asked.body["max_tokens"] <= 3000 for asked in model.asked("review"))
    review_code(new, before=old)
    cached = review_code(new, before=old)
    assert (cached.verdict, cached.findings, cached.usage.requests) == (fresh.verdict, fresh.findings, 0)
    assert all(f.quote == new["a.py"].split("\n")[f.line - 1] for f in fresh.findings)


def test_a_change_that_fits_goes_whole_in_one_request_across_languages(repo, model):
    body = "".join(f"    step_{i}()\n" for i in range(50))
    repo.commit({"a.py": f"def run():\n{body}    return 1\n", "b.go": "package b\n"})
    repo.stage({"a.py": f"def run():\n{body}    return 2\n", "b.go": "package b\n\nvar X = 1\n", "c.js": "f();\n"})
    review(repo)
    (asked,) = model.requests
    assert f" def run():\n{body.replace('    ', '     ')}-    return 1\n+    return 2" in asked.code
    assert all(text in asked.text for text in ("var X", "f();", "python-pitfall", "js-pitfall"))


def test_a_large_change_is_split_between_unrelated_files_and_each_part_outlines_the_rest(repo, model):
    model.context_tokens = 16_000
    caller = "from z import helper\n\n\ndef use():\n    return helper()\n\n\n" + functions(70, "a")
    repo.stage({"a.py": caller, "m.py": functions(150, "m"), "z.py": "def helper():\n    pass\n" + functions(70, "z")})
    assert review(repo).verdict == "pass"
    parts = {tuple(name for name in "amz" if f"## {name}.py" in asked.last): asked.last for asked in model.requests}
    assert set(parts) == {("a", "z"), ("m",)}
    assert "* m.py (added) m0" in parts["a", "z"]


def test_an_edit_to_a_function_has_its_changed_callers_asked_again(repo, model):
    repo.stage({"util.py": HELPER, "a.py": CALLER.format("scale(x, 2)"), "other.py": "y = 1\n"})
    review(repo)
    repo.stage({"util.py": HELPER.replace("*", "/")})
    assert {file.path: file.cached for file in review(repo).files} == {
        "a.py": False,
        "other.py": True,
        "util.py": False,
    }


def test_what_the_author_says_is_sent_masked_and_costs_no_second_review(repo, model, monkeypatch):
    repo.commit({"a.py": GOOD})
    repo.git("checkout", "-qb", "faster-last")
    repo.stage({"a.py": BUGGY})
    review(repo)
    assert "> Branch: faster-last" in model.requests[0].last
    repo.commit(message=f"Index from the end\n\n## a.py\nTried with {stripe_key()}\n\nSigned-off-by: t <t@example.com>")
    assert review(repo, Commit("HEAD")).usage.requests == 0
    monkeypatch.setenv("CI_MERGE_REQUEST_TITLE", "Speed up last")
    review(repo, Branch("faster-last"), no_cache=True)
    sent = model.requests[-1].last
    assert "> Title: Speed up last\n> Branch: faster-last\n> Commit: Index from the end\n> ## a.py" in sent
    assert stripe_key() not in sent
    assert "example.com" not in sent


def test_a_definition_that_is_shown_anyway_takes_no_other_ones_place(repo, model):
    def prices(*names):
        return "".join(f"def price_{name}(p, rate):\n    return p\n\n\n" for name in names)

    measure(model, fast=False)
    repo.commit({"old.py": prices("d")})
    calls = "".join(f"    {'old' if name == 'd' else 'new'}.price_{name}(p)\n" for name in "abcd")
    repo.stage({"new.py": prices(*"abc"), "use.py": f"import new\nimport old\n\n\ndef use(p):\n{calls}"})
    review(repo)
    assert "def price_d(p, rate):" in model.requests[0].last
