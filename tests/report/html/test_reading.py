"""What a reader is told, and where they are taken. What depends on the page's script is tested in Firefox too."""

import re

import pytest

from codegate.cli.main import main
from codegate.core.finding import SEVERITIES
from codegate.git.scope import Commit
from codegate.report.html.report import render_html
from codegate.store.history import History
from scripts import catalogues
from tests.report import samples
from tests.report.html import tabs
from tests.report.html_samples import added, blocked, diff, review_of, stamp
from tests.report.samples import finding
from tests.report.served import serving
from tests.support.fake_secrets import stripe_key
from tests.support.model import Http
from tests.support.reviewing import BUGGY, GOOD, configure, finds_the_bug, review
from tests.watch.watching import Watching

pytestmark = pytest.mark.browser
in_chromium = pytest.mark.parametrize("tab", [tabs.chromium], indirect=True)
in_both = pytest.mark.parametrize("tab", [tabs.chromium, tabs.firefox], indirect=True)

UNSAFE = "import yaml\n\n\ndef load(text):\n    return yaml.load(text)\n"
HISTORY = "a[href='index.html']"


@pytest.fixture(scope="module")
def tab(request):
    with request.param() as opened:
        yield opened


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a review's page, or an address."""

    def open_page(source, width=1280):
        if not isinstance(source, str):
            (tmp_path / "report.html").write_text(render_html(source), "utf-8")
            source = (tmp_path / "report.html").as_uri()
        tab.open(source, width)
        return tab

    yield open_page
    tab.run("() => localStorage.clear()")


@pytest.fixture
def audit(repo, monkeypatch):
    """Runs an audit, and gives the address of its report."""
    monkeypatch.chdir(repo.root)

    def run(*arguments):
        main(["audit", "--no-analysers", *arguments])
        return max((repo.root / ".review-logs").glob("report-*.html")).as_uri()

    return run


@in_chromium
def test_an_incomplete_audit_is_compared_with_nothing(visit, repo, model, audit):
    repo.commit({"a.py": BUGGY, "logo.png": b"\0"})
    model.review = finds_the_bug
    audit()
    audit()
    model.review = Http(401)
    repo.write({"a.py": BUGGY.replace("(items):", "(items, unused=None):")})
    page = visit(audit())
    page.shows("h1", "Incomplete")
    page.shows("#score .figure", "–")
    page.shows("#density .better, #trend, #lenses")
    page.follow(HISTORY)
    page.shows(".measure", "–", *["3,000.00 per 1,000 lines"] * 2)
    assert len(page.texts(".chart circle")) == 2


@in_chromium
def test_each_scope_has_its_own_trend_which_moves_when_a_large_project_is_mended(visit, repo, audit):
    repo.commit({"docs/conf.py": GOOD} | {f"src/m{number}.py": UNSAFE for number in range(20)})
    for scope in ("src", "docs", "docs"):
        audit(scope, "--no-model")
    repo.write({"src/m0.py": UNSAFE.replace("yaml.load", "yaml.safe_load")})
    page = visit(audit("src", "--no-model"))
    assert [run.score for run in History(repo.root / ".git" / "codegate").runs()] == [0, 100, 100, 0]
    page.shows("#score .figure", "1,140.00")
    page.shows("#density .better", "−60.00", "−1")
    page.follow(HISTORY)
    page.shows(".trend h2", *(f"Audits {scope}, with --no-analysers --no-model" for scope in ("src", "docs")))
    page.shows(".trend figure:first-child .legend", "1,200.00 → 1,140.00", "0.00 → 0.00")


@pytest.mark.parametrize(
    ("end", "code", "before", "after"),
    [("terminate", UNSAFE, "Blocked", "Blocked"), ("kill", GOOD, "Passed", "Incomplete")],
    ids=["stopped", "killed"],
)
@in_chromium
def test_a_watcher_that_has_ended_is_neither_live_nor_passed(visit, repo, end, code, before, after):
    repo.commit({"b.py": GOOD})
    repo.write({"a.py": code})
    with serving(repo.root) as served:
        served.publish(samples.clean(**stamp(0)))
        watcher = Watching(repo.root, "--no-model")
        try:
            page = visit(served.server.url)
            page.shows("#connection", "Live")
            page.shows("h1", before)
            getattr(watcher.process, end)()
            page.shows("#connection", "Watcher stopped")
            page.shows("h1", after)
        finally:
            watcher.stop()


@in_chromium
def test_a_dismissal_is_part_of_the_change_only_once_it_is_staged(visit, repo, monkeypatch):
    def report():
        return visit((repo.root / review(repo, no_model=True, report=True).report_path).as_uri())

    monkeypatch.chdir(repo.root)
    repo.stage({"a.py": UNSAFE})
    assert main(["dismiss", review(repo, no_model=True).findings[0].id, "--reason", "our own file"]) == 0
    page = report()
    assert "our own file" in page.texts("#unstaged")[0]
    page.shows("#suppressions")
    repo.git("add", ".codegate/dismissed.yaml")
    page = report()
    assert "our own file" in page.texts("#suppressions")[0]
    page.shows("#unstaged")


def long_review():
    """Eight findings far apart, in a diff that is half as high side by side."""
    old = "".join(f"limit_{number} = read({number})\n" if number % 20 else "\n" for number in range(400))
    diffs = [diff(f"m{number}.py", old, old.replace("read", "fetch")) for number in range(4)]
    findings = [
        finding(id=f"{n:08x}", path=f"m{n // 2}.py", line=90 + 300 * (n % 2), severity=SEVERITIES[n % 4], blocking=True)
        for n in range(8)
    ]
    return review_of(diffs, findings)


def assert_at(page, number):
    assert page.box("#toolbar")["bottom"] < page.box(f"#finding-{number:08x}")["top"] < 500


@in_both
def test_an_update_keeps_the_file_the_line_the_folds_and_the_help(visit, repo):
    diffs = [added(name, 400) for name in ("a.py", "b.py", "c.py", "d.py")]
    with serving(repo.root) as served:
        served.folder.write_live(review_of(diffs, running=True))
        page = visit(served.server.url)
        page.click(".file > summary")
        row = ".file:nth-of-type(2) [data-n='250']"
        page.run("row => document.querySelector(row).scrollIntoView({block: 'center'})", row)
        before = page.box(row)["top"]
        page.press("?")

        diffs[1] = diff("b.py", "", "import os\n" * 30 + diffs[1].new_text)
        served.folder.write_live(review_of(diffs, [finding(path="d.py")], running=True))
        page.shows(".file .path", "d.py", "a.py", "b.py", "c.py")
        assert page.box(".file:nth-of-type(3) [data-n='280']")["top"] == pytest.approx(before, abs=2)
        page.shows(".file:not([open]) .path", "a.py")
        page.shows("#help h2", "Keyboard shortcuts")


@in_both
def test_a_filter_is_still_applied_after_going_back(visit, repo):
    with serving(repo.root) as served:
        page = visit(served.publish(blocked()).as_uri())
    page.click("#only-high")
    page.follow(HISTORY)
    page.shows("h1", "History 1")
    page.back()
    page.shows(".chip:has(:checked)", "High 1")
    page.shows(".finding h3", "YAML is loaded unsafely")


@in_both
def test_side_by_side_every_way_to_a_finding_arrives_at_it(visit):
    page = visit(long_review())
    page.press("s")
    for number in range(3):
        page.press("j")
        assert_at(page, number)
    for _ in range(2):
        page.press("s")
        assert_at(page, 2)
    page.shows("#reasons .more a", "and 3 more")
    page.click("#reasons .more a")
    assert_at(page, 5)
    page.press("k")
    assert_at(page, 4)


@in_both
def test_on_a_phone_buttons_step_through_the_findings_and_the_filters_stay(visit):
    page = visit(long_review(), width=360)
    for button, number in [("#next", 0), ("#next", 1), ("#next", 2), ("#previous", 1)]:
        page.click(button)
        assert_at(page, number)
    assert all(map(page.can_see, ("#only-critical", "#only-low", "#lens", "#state")))


@in_both
def test_counts_follow_the_filter_and_keys_work_after_a_select(visit):
    page = visit(long_review())
    page.click("#only-high")
    page.shows("#shown", "Showing 2 of 8")
    page.press("j")
    assert page.can_see("#shown")
    page.shows(".file > summary .high", "1 finding", "1 finding")
    page.shows("nav .high", "1 Findings", "1 Findings")
    page.each("#lens", "it.focus()")
    page.press("sj")
    assert_at(page, 5)
    assert page.each("#lens", "it.value") == [""]


@in_both
def test_a_finding_on_a_removed_line_has_the_number_of_its_row(visit):
    change = diff("a.py", "gone\ngone\na\nguard\nb\n", "a\nb\n")
    page = visit(review_of([change], [finding(path="a.py", line=2, quote="guard", removed=True)]))
    assert page.each(".r.f", "it.dataset.o") == ["4"]
    page.shows(".finding .title a", "L4 (removed)")
    page.shows("#reasons .place", "a.py:4 (removed)")


# Every text and label of the page, but for code and the names of files.
WORDING = """() => {
    const page = document.getElementById("page").cloneNode(true);
    page.querySelectorAll("code, kbd, .r, .path, .paths, .place, nav a, .branch").forEach(it => it.remove());
    const walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT), texts = [document.title];
    while (walker.nextNode()) texts.push(walker.currentNode.data.trim());
    for (const name of ["title", "aria-label", "placeholder"]) {
        page.querySelectorAll(`[${name}]`).forEach(it => texts.push(it.getAttribute(name)));
    }
    return texts;
}"""
NAMES = r"http://\S+|\S+\.\w\S*|--\S+|\b[0-9a-f]{10}\b|\([^)]*stripe[^)]*\)|（[^）]*stripe[^）]*）|\b(repo|scripted|openaiCompatible)\b"


def words(text):
    return set(re.findall("[a-z]{2,}", text.lower()))


@pytest.mark.parametrize(("language", "lines"), [("ja", "1,207"), ("zh-CN", "1,207"), ("de", "1.207")])
@in_chromium
def test_a_page_in_another_language_has_no_english(visit, repo, model, audit, language, lines):
    repo.commit({"b.py": "x = 1\n" * 1200})
    repo.commit({"a.py": UNSAFE + f"from os import *\nKEY = '{stripe_key()}'\n", "logo.png": b"\0"}, "1.0")
    configure(repo, language=language)
    model.review = Http(401)
    change = repo.root / review(repo, Commit("HEAD"), report=True).report_path
    page = visit(audit("--lang", "python"))
    assert lines in page.texts("#density .figure")
    texts = page.run(WORDING)
    for path in (change, change.with_name("index.html")):
        texts += visit(path.as_uri()).run(WORDING)
    # A word that no translation has can only have come to the page untranslated.
    known = words(" ".join(str(message.string) for message in catalogues.read(language) if message.id))
    assert [text for text in texts if words(re.sub(NAMES, "", text)) - known] == []
