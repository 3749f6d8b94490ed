import json
import sys

from tests.support.model import CLEAN
from tests.support.repo import Repo
from tests.support.reviewing import BUGGY, finds_the_bug, functions, judges_well
from tests.watch.watching import PATIENCE, Held, results, section


def install_hook(repo):
    hook = repo.root / ".git" / "hooks" / "pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m codegate hook\n')
    hook.chmod(0o755)


def latest(repo):
    return json.loads((repo.root / ".review-logs" / "latest.json").read_bytes())


def test_the_commit_finds_its_review_done(project, model, watch):
    model.review, model.verify = finds_the_bug, judges_well
    project.commit({"old.py": functions(6), "gone.py": functions(2, "g")})
    project.git("config", "core.autocrlf", "true")
    install_hook(project)
    watcher = watch(project)
    watcher.catch_up()
    index = (project.root / ".git" / "index").stat()
    renamed = {"old.py": None, "moved.py": functions(6) + "z = 1\n"}
    new = "from a import last\n\nprint(last([1]))\n".replace("\n", "\r\n")
    watcher.save(project, {"a.py": BUGGY, "pkg/né w.py": new, "gone.py": None, **renamed})
    assert (project.root / ".git" / "index").stat().st_mtime_ns == index.st_mtime_ns
    model.requests.clear()

    project.git("add", "-A")
    assert project.run("git", "commit", "-m", "Break it").returncode == 1
    assert [finding["title"] for finding in latest(project)["findings"]] == ["One past the end."]
    assert [file["cached"] for file in latest(project)["files"]] == [True] * 4
    watcher.catch_up()
    assert model.requests == []

    watcher.save(project, {"a.py": "def last(items):\n    return items[len(items) - 1]\n"})
    assert "One past the end" in section(project, "Resolved findings")
    model.requests.clear()
    project.git("commit", "-am", "Mend it")
    watcher.shows(project, "Nothing was reviewed")
    assert latest(project)["verdict"] == "pass"
    assert model.requests == []


def test_a_base_and_a_partly_staged_file_still_prepare_the_commit(project, model, watch):
    base = project.git("rev-parse", "HEAD")
    project.commit({"b.py": "x = 1\ny = 2\n", "c.py": "committed = 1\n"})
    install_hook(project)
    project.stage({"b.py": "x = 3\ny = 2\n"})
    project.write({"b.py": "x = 3\ny = 4\n"})
    watcher = watch(project, "--base", base)
    watcher.catch_up()
    assert "2 of 2 files reviewed" in results(project)
    assert any("committed = 1" in asked.last for asked in model.requests)
    watcher.stop()
    model.requests.clear()

    assert project.codegate("hook").returncode == 0
    project.git("commit", "-am", "All of it")

    assert latest(project)["files"][0]["cached"]
    assert model.requests == []


def test_a_commit_in_another_repository_gets_the_model_first(project, model, watch, tmp_path):
    held, watchers_requests_meanwhile = Held("watched = 1"), []

    def answer(asked):
        if "committed = 1" not in asked.last:
            return held(asked)
        held.dropped.wait(PATIENCE)
        watchers_requests_meanwhile.append(sum("watched = 1" in other.last for other in model.requests))
        return CLEAN

    model.review = answer
    other = Repo.create(tmp_path / "other")
    install_hook(other)
    other.stage({"c.py": "committed = 1\n"})
    project.write({"w.py": "watched = 1\n"})
    watcher = watch(project)
    watcher.until(held.asked.is_set)

    other.git("commit", "-m", "First in line")

    assert held.dropped.is_set()
    assert watchers_requests_meanwhile == [1]
    watcher.shows(project, "Passed")


def test_it_waits_out_a_merge_and_a_rebase_and_needs_no_index_lock(project, model, watch):
    project.git("switch", "-qc", "topic")
    project.commit({"a.py": "theirs = 1\n"})
    project.git("switch", "-q", "main")
    project.commit({"a.py": "ours = 1\n"})
    assert project.run("git", "merge", "topic").returncode == 1
    watcher = watch(project)

    watcher.shows(project, "waiting for the merge")
    project.git("merge", "--abort")
    watcher.shows(project, "Nothing was reviewed")
    assert project.run("git", "rebase", "topic").returncode == 1
    watcher.shows(project, "waiting for the merge")
    project.git("rebase", "--abort")
    watcher.shows(project, "Nothing was reviewed")
    assert model.requests == []

    project.write({".git/index.lock": "", "b.py": "x = 1\n"})
    watcher.shows(project, "1 of 1 file reviewed")
