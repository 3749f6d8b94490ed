from codegate.watch.findings import RESOLVED_SECONDS, FindingTracker

from codegate.core.change import Change, FileChange
from codegate.core.finding import Finding
from codegate.core.review import Review


def look(tracker, base, text=None):
    files = [FileChange(path="a.py", status="modified", new_text=text)] if text else []
    change = Change(files=files, snapshot=None, label="changes")
    place = {"path": "a.py", "line": 1, "end_line": 1}
    found = Finding(id="1", severity="low", source="rule", rule="r", lens="security", title="t", **place)
    tracker.begin(change, base, lambda path: False)
    return tracker.account(change, Review(verdict="pass", findings=[found] if text else []))


def test_a_resolved_finding_leaves_after_a_while(tmp_path):
    now = 0
    tracker = FindingTracker(tmp_path, lambda: now)
    look(tracker, "base", "bug")

    assert len(look(tracker, "base").resolved) == 1
    assert tracker.seconds_to_expiry() == RESOLVED_SECONDS
    now = RESOLVED_SECONDS
    assert look(tracker, "base").resolved == []
    assert tracker.seconds_to_expiry() is None


def test_a_finding_outlives_a_restart_and_committing_does_not_resolve_it(tmp_path):
    assert look(FindingTracker(tmp_path), "base", "bug").findings[0].state == "new"
    tracker = FindingTracker(tmp_path)

    assert look(tracker, "base", "bug").findings[0].state == "existing"
    assert look(tracker, "next commit").resolved == []
