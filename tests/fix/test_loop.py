import threading

import pytest

from codegate.core.errors import UsageError
from codegate.fix.result import to_json
from codegate.fix.target import FindingIds
from codegate.git.scope import Files
from tests.fix.project import (
    BUG,
    CODE,
    GOOD,
    IGNORE,
    IS_LITERAL,
    PYTEST,
    TEST,
    edit,
    files_of,
    finds_every_bug,
    git_apply,
    in_turn,
    reply,
    run_fix,
)
from tests.support.fake_secrets import stripe_key
from tests.support.model import Http, Turn
from tests.support.reviewing import configure, review

NO_MODEL = {"no_model": True}


def test_a_good_fix_is_accepted_and_no_file_of_the_users_changes(project):
    before = files_of(project)
    result = run_fix(project, test_command=PYTEST)
    assert files_of(project) == before
    assert [(fixed.finding.rule, fixed.by, fixed.rounds) for fixed in result.fixed] == [("logic-error", "model", 1)]
    assert (result.verdict, result.verified, result.left, result.rejected) == ("pass", True, [], [])
    assert (result.tests_before.status, result.tests_after.status) == ("passed", "passed")
    assert (result.before.score, result.after.score, result.after.findings) == (88, 100, [])
    sides = (result.before, result.after)
    assert [row.status for side in sides for row in side.scorecard if row.rule == "logic-error"] == ["failed", "passed"]
    assert [rule.id for rule in result.rules] == ["logic-error"]
    git_apply(project, result.patch)
    assert (project.root / "lists.py").read_text() == CODE.replace(BUG, GOOD)


def test_a_fix_that_breaks_a_test_is_rejected_and_mended_in_the_next_round(project, model):
    model.other = in_turn(reply(edit(BUG, GOOD), edit("items[FIRST]", "items[1]")), reply(edit(BUG, GOOD)))
    result = run_fix(project, test_command=PYTEST)
    assert [(item.round, item.cause) for item in result.rejected] == [(1, "tests")]
    assert "assert 2 == 1" in model.asked("other")[1].last
    assert (result.fixed[0].rounds, result.verified) == (2, True)
    assert "items[1]" not in result.patch


@pytest.mark.parametrize(
    ("answer", "cause", "reason"),
    [
        (reply(edit(BUG, GOOD), edit(TEST, "", "test_lists.py")), "forbidden", "may not edit tests"),
        (reply(edit("a", "b", ".codegate.yaml")), "forbidden", "may not edit config"),
        (reply(edit("a", "b", "../lists.py")), "forbidden", "may not edit config|only lists.py"),
        (reply(edit(BUG, f"{BUG}  # {IGNORE}[logic-error]")), "forbidden", "ignore comment"),
        (reply(edit(BUG, '    return "REDACTED_0123abcd"')), "forbidden", "placeholder"),
        (reply(edit(BUG, f'    key = "{stripe_key()}"\n{GOOD}')), "forbidden", "writes a secret"),
        (reply(edit("return items[ len(items) ]", GOOD)), "apply", "not in the file"),
        (reply(edit("items", "things")), "apply", "more than once"),
        (reply(edit(BUG, GOOD), edit("len(items)", "0")), "apply", "overlap"),
        (reply(edit(BUG, "    return items[-1")), "syntax", "no longer parses"),
        (reply(edit(BUG, "return items[-1]")), "syntax", "no longer parses"),
        (reply(edit(BUG, "    return items[ len(items) ]")), "review", "only the formatting"),
        (reply(edit(BUG, "    return items[len(items) + 1]")), "review", "still finds logic-error"),
        (reply(edit(BUG, f"    return end(items)\n\n\ndef end(items):\n{BUG}")), "review", "still finds"),
        (reply(edit(BUG, f"{GOOD}\n\n\ndef end(items):\n    return items[len(items) + 1]")), "review", "adds a high"),
        (reply(edit(BUG, f"    breakpoint()\n{GOOD}")), "review", "python-debugger"),
        (reply(edit(BUG, GOOD), edit("    return items[FIRST]", "    # ... rest unchanged")), "forbidden", "in place"),
        (reply(edit(BUG, GOOD), edit("    return items[FIRST]", "    ...")), "forbidden", "in place of code"),
        (reply(edit(BUG, GOOD), edit("    return items[FIRST]", "    pass")), "forbidden", "removes code"),
        (reply(edit(CODE, f"def last(items):\n{GOOD}\n")), "forbidden", "removes first"),
        (reply(), "reply", "no edit"),
        ("I would rather not.", "reply", ""),
        (Turn('{"edits": [', finish="length"), "reply", "cut off"),
    ],
)
def test_a_bad_fix_is_refused(project, model, answer, cause, reason):
    configure(project, gate={"modelBlocks": "always"})
    model.other = answer
    result = run_fix(project, rounds=1)
    (rejected,) = result.rejected
    assert rejected.cause == cause
    assert any(words in rejected.reason for words in reason.split("|")), rejected.reason
    assert (result.patch, result.fixed, len(result.left), result.verdict) == ("", [], 1, "block")
    assert result.after == result.before
    assert stripe_key() not in to_json(result)


def test_rounds_are_bounded(project, model):
    model.other = reply()
    assert [item.round for item in run_fix(project).rejected] == [1, 2, 3]
    assert len(model.asked("other")) == 3
    with pytest.raises(UsageError, match="1 or more"):
        run_fix(project, rounds=0)


@pytest.mark.parametrize(("block_on", "refused"), [("medium", True), ("high", False)])
def test_a_new_finding_of_lower_severity_is_refused_if_it_blocks(project, model, block_on, refused):
    configure(project, gate={"blockOn": block_on})
    model.other = reply(edit(BUG, '    return eval("items[%d]" % -1)'))
    result = run_fix(project, rounds=1)
    reasons = [item.reason for item in result.rejected]
    assert ["adds a medium finding, python-eval" in reason for reason in reasons] == ([True] if refused else [])
    assert bool(result.patch) != refused


def test_a_new_finding_of_lower_severity_is_allowed_and_shown(project, model):
    model.other = reply(edit(BUG, f"    try:\n    {GOOD}\n    except:\n        return None"))
    result = run_fix(project)
    assert len(result.fixed) == 1
    assert [finding.rule for finding in result.after.findings] == ["python-bare-except"]


def test_a_second_run_gives_the_same_patch_with_no_request(project, model):
    model.other = in_turn(reply(), reply(edit(BUG, GOOD)), reply(edit(BUG, "    return None")))
    first = run_fix(project)
    second = run_fix(project)
    assert GOOD in first.patch
    assert (second.patch, second.usage.requests) == (first.patch, 0)


def test_a_rewrite_needs_no_model(repo):
    twice = IS_LITERAL.replace("    return", '    print(status is "new")\n    return')
    repo.stage({"a.py": twice, "b.py": "def add(items=[]):\n    items.append(1)\n    return items\n"})
    result = run_fix(repo, options=NO_MODEL)
    assert [(fixed.by, fixed.verified) for fixed in result.fixed] == [("rewrite", False)] * 2
    assert "no test command" in result.fixed[0].unverified_because
    assert [left.finding.rule for left in result.left] == ["python-mutable-default"]
    git_apply(repo, result.patch)
    assert (repo.root / "a.py").read_text() == twice.replace(" is ", " == ")


@pytest.mark.parametrize("kind", ["other", "review"])
def test_a_rate_limit_keeps_what_is_proved_and_says_what_is_left(project, model, kind):
    configure(project, gate={"blockOn": "never"}, providerOptions={"openaiCompatible": {"request": {"retries": 0}}})
    project.stage({f"more{n}.py": f"def last{n}(items):\n{BUG}\n" for n in range(3)})
    answers = {"other": lambda asked: reply(edit(BUG, GOOD, file="")), "review": finds_every_bug}
    model.other = answers["other"]
    limited = Http(429, {"error": {"message": "slow down"}})
    setattr(model, kind, lambda asked: limited if len(model.asked("other")) > 1 else answers[kind](asked))
    result = run_fix(project)
    assert (len(result.fixed), len(result.left), result.verdict, result.complete) == (1, 3, "incomplete", False)
    assert all("slow down" in left.reason for left in result.left)
    assert result.left[-1].reason.startswith("not tried")
    git_apply(project, result.patch)
    assert GOOD in (project.root / "lists.py").read_text()


def test_a_model_that_is_down_is_never_a_pass(project, model):
    model.review = Http(401, {"error": {"message": "bad key"}})
    result = run_fix(project)
    assert (result.verdict, result.fixed) == ("incomplete", [])
    assert "401" in result.gaps[0]


def test_cancelling_keeps_what_is_proved(project):
    project.stage({"a.py": IS_LITERAL})
    cancel = threading.Event()
    result = run_fix(
        project,
        cancel=cancel,
        listener=lambda p: (p.done, p.total, p.model) == (1, 2, None) and p.stage == "verify" and cancel.set(),
    )
    assert [fixed.by for fixed in result.fixed] == ["rewrite"]
    assert ([left.reason for left in result.left], result.gaps) == (["not tried: cancelled"], ["cancelled"])


def test_ids_choose_findings_even_within_one_scope(repo):
    code = IS_LITERAL.replace("    return", '    print(status is "new")\n    return')
    repo.stage({"a.py": code})
    chosen = next(finding for finding in review(repo, no_model=True).findings if finding.line == 3)
    staged = run_fix(repo, FindingIds([chosen.id[:5]]), options=NO_MODEL)
    assert [finding.line for finding in staged.after.findings] == [2]
    repo.commit()
    assert run_fix(repo, FindingIds([chosen.id]), options=NO_MODEL).patch == staged.patch
    git_apply(repo, staged.patch)
    assert (repo.root / "a.py").read_text() == code.replace('is "done"', '== "done"')
    assert "no longer reports" in run_fix(repo, FindingIds([chosen.id]), options=NO_MODEL).left[0].reason
    with pytest.raises(UsageError, match="no review"):
        run_fix(repo, FindingIds(["00000000"]), options=NO_MODEL)


def test_paths_are_fixed_whole_and_the_staged_change_only_where_it_adds(repo):
    repo.commit({"a.py": IS_LITERAL, "b.py": IS_LITERAL})
    repo.stage({"a.py": IS_LITERAL + "\n\n" + IS_LITERAL.replace("done", "new")})
    assert [fixed.finding.line for fixed in run_fix(repo, options=NO_MODEL).fixed] == [6]
    whole = run_fix(repo, Files(["a.py"]), options=NO_MODEL)
    assert [(fixed.finding.path, fixed.finding.line) for fixed in whole.fixed] == [("a.py", 2), ("a.py", 6)]


def test_a_fix_that_takes_another_finding_with_it_is_credited_with_both(project, model):
    project.stage({"lists.py": CODE + "\n\ndef end(things):\n    return things[len(things)]\n"})
    model.other = reply(edit(BUG, GOOD), edit("things[len(things)]", "things[-1]"))
    assert [fixed.rounds for fixed in run_fix(project).fixed] == [1, 0]


def test_findings_in_tests_and_excluded_files_are_left_and_not_sent(project, model):
    configure(project, exclude=["private.py"])
    project.stage({"lists.py": "", "test_more.py": CODE, "private.py": "def add(items=[]):\n    items.append(1)\n"})
    reasons = {left.finding.path: left.reason for left in run_fix(project).left}
    assert "may not edit tests" in reasons["test_more.py"]
    assert "may not see" in reasons["private.py"]
    assert not model.asked("other")


def test_a_long_file_is_cut_to_the_models_context(project, model):
    model.context_tokens = 4096
    filler = "".join(f"def f{i}(x):\n    return x + {i}\n\n\n" for i in range(2000))
    project.commit({"lists.py": "import os\n" + filler})
    project.stage({"lists.py": f"import os\n{filler}def last(items):\n{BUG}\n"})
    assert len(run_fix(project).fixed) == 1
    sent = model.asked("other")[0].last
    assert "import os" in sent
    assert len(sent) < 6000
