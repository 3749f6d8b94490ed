"""Earlier commits, notebooks, encodings and huge files, through a whole review."""

import json

import pytest

from codegate.git.scope import Files, Push, Range
from codegate.report.terminal.review import to_text
from tests.git.support import changed_rows, staged
from tests.support.fake_secrets import random_text, stripe_key
from tests.support.reviewing import review, statuses

KEY = f'KEY = "{stripe_key()}"\n'
IMAGE = "iVBORw0KGgo" + random_text(50_000)


def blocking(result):
    return [(finding.path, finding.line, finding.source) for finding in result.findings if finding.blocking]


@pytest.mark.parametrize("then", [{"b.py": None}, {"b.py": "KEY = None\n"}], ids=["deleted", "edited"])
def test_a_token_that_is_added_and_removed_blocks_a_range_and_a_push(repo, then):
    base = repo.commit({"a.py": "x = 1\n"})
    guilty = repo.commit({"b.py": KEY})
    repo.commit({"b.py": KEY + "y = 2\n"})
    repo.commit(then)
    for scope in (Range(base, "HEAD"), Push("HEAD", base), Push("HEAD")):
        result = review(repo, scope, no_model=True, report=True)
        assert blocking(result) == [("b.py", 1, "secret")]
        assert guilty[:10] in to_text(result)
        assert stripe_key() not in to_text(result)
    assert repo.codegate("dismiss", result.findings[0].id, "--reason", "Revoked.").returncode == 0
    assert review(repo, Push("HEAD", base), no_model=True).verdict == "pass"


def test_a_token_is_listed_once_and_an_old_one_not_at_all(repo):
    base = repo.commit({"old.py": f'OLD = "{stripe_key(1)}"\n'})
    repo.commit({"b.py": KEY, "old.py": f'OLD = "{stripe_key(1)}"\nx = 1\n'})
    repo.commit({"b.py": KEY.replace("KEY", "STRIPE"), "old.py": None})
    assert blocking(review(repo, Range(base, "HEAD"), no_model=True)) == [("b.py", 1, "secret")]


def test_a_side_branch_a_merge_and_a_message_are_scanned(repo):
    base = repo.commit({"a.py": "x = 1\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit({"side.py": KEY})
    repo.commit({"side.py": None}, f"Drop {stripe_key(1)}")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit({"merge.py": f'KEY = "{stripe_key(2)}"\n'})
    repo.commit({"merge.py": None})
    found = blocking(review(repo, Range(base, "HEAD"), no_model=True))
    assert sorted(path for path, *_ in found) == ["COMMIT_EDITMSG", "merge.py", "side.py"]


def notebook(code, printed="", indent=1, count=1):
    outputs = [{"data": {"image/png": IMAGE}}, {"name": "stdout", "text": ["a table\n"] * count + [printed]}]
    cells = [
        {"cell_type": "markdown", "source": [f"Never eval(input()) ![plot](data:image/png;base64,{IMAGE})"]},
        {"cell_type": "code", "outputs": outputs, "source": code.splitlines(keepends=True) if indent else code},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=indent)


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_read_as_its_cells(repo, model, indent):
    text = notebook(f"!pip install shop\neval(input())\n{KEY}total = 1", stripe_key(1), indent)
    repo.stage({"a.ipynb": text})
    result = review(repo, report=True)
    lines = [text[: text.rindex(word)].count("\n") + 1 for word in (stripe_key(1), "eval(input", stripe_key())]
    assert sorted(line for _, line, _ in blocking(result)) == lines
    assert statuses(result) == {"a.ipynb": "reviewed"}
    sent = "".join(request.text for request in model.requests)
    assert "+total = 1" in sent
    assert [word for word in (IMAGE[:40], "a table", stripe_key(), stripe_key(1)) if word in sent] == []


def test_only_a_notebooks_code_is_its_change(repo):
    repo.commit({"a.ipynb": notebook("a = 1\nb = 2\nc = 3"), "b.ipynb": notebook("a = 1")})
    repo.stage({"a.ipynb": notebook("a = 1\nb = 5\nc = 3\nd = 4", count=9), "b.ipynb": notebook("a = 1", count=9)})
    files = staged(repo)
    assert changed_rows(files["a.ipynb"]) == [("-", "b = 2"), ("+", "b = 5"), ("+", "d = 4")]
    assert files["b.ipynb"].edits == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "shift_jis", "big5", "euc_jp"])
def test_text_in_any_encoding_is_checked(repo, encoding):
    old = 'title = "一覧表上"\r\n'.replace("覧", "功")
    repo.commit({"a.py": old.encode(encoding)})
    repo.stage({"a.py": f"{old}eval(input())\r\n{KEY}".encode(encoding)})
    result = review(repo, no_model=True)
    assert (sorted(blocking(result)), result.files[0].added) == ([("a.py", 2, "rule"), ("a.py", 3, "secret")], 2)


def test_a_dismissal_holds_on_a_line_that_is_not_utf8(repo):
    source = "eval(input())  # Größe\n".encode("cp1252")
    repo.stage({"a.py": source})
    assert repo.codegate("dismiss", review(repo, no_model=True).findings[0].id, "--reason", "Fine.").returncode == 0
    assert review(repo, no_model=True).findings == []


def test_huge_text_is_scanned_in_pieces(repo, monkeypatch):
    monkeypatch.setattr("codegate.git.snapshot.MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr("codegate.git.scratch.MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr("codegate.git.unshown._PIECE_BYTES", 50_000)
    rows = [f"INSERT INTO t VALUES ({number});\n" for number in range(10_000)]
    rows[1850] = KEY
    repo.commit({"dump.sql": "".join(rows)})
    rows[9000] = f"-- {stripe_key(1)}\n"
    repo.stage({"dump.sql": "".join(rows)})
    assert blocking(review(repo, no_model=True)) == [("dump.sql", 9001, "secret")]
    audit = review(repo, Files(), no_model=True)
    assert blocking(audit) == [("dump.sql", 1851, "secret"), ("dump.sql", 9001, "secret")]


def test_an_audit_names_the_languages_that_no_rule_covers(repo):
    repo.commit({"a.rb": "eval(params[:x])\n", "b.ex": "Code.eval_string(x)\n", "c.scala": "val a = 1\n"})
    result = review(repo, Files(), no_model=True)
    assert blocking(result) == [("a.rb", 1, "rule")]
    assert ["Elixir, Scala" in notice for notice in result.notices] == [True]
