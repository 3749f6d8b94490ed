from codegate.core.change import Change, FileChange
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.watch.news import RESOLVED_SECONDS, News

PLACE = {"path": "a.py", "line": 1, "end_line": 1}


def finding(state="new"):
    return Finding(id="1", severity="low", source="rule", rule="r", lens="security", title="t", state=state, **PLACE)


def look(news, text, **found):
    news.begin(Change(files=[FileChange(path="a.py", status="modified", new_text=text)], snapshot=None, label=""))
    return news.shown(Review(verdict="pass", **found))


def test_a_resolved_finding_leaves_after_a_while():
    now = 0
    news = News(lambda: now)
    look(news, "mended", resolved=[finding()])
    assert (len(look(news, "more").resolved), news.seconds_to_expiry()) == (1, RESOLVED_SECONDS)
    now = RESOLVED_SECONDS
    assert (look(news, "more").resolved, news.seconds_to_expiry()) == ([], None)


def test_a_finding_stays_new_until_the_code_changes():
    news = News()
    look(news, "bug", findings=[finding()])
    states = [look(news, text, findings=[finding("existing")]).findings[0].state for text in ("bug", "bug, and more")]
    assert states == ["new", "existing"]
