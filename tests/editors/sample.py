"""A file with two bugs, the model's answers about it, and what every editor's test does outside the editor."""

import time

from tests.docs.pages import examples
from tests.support.model import claim, confirms_until_edited, findings

FILE = "orders.py"
GOOD = '''"""Totals and paging for the order list."""

from dataclasses import dataclass

PAGE_SIZE = 20


@dataclass
class Order:
    customer: str
    cents: int


def total(orders: list[Order]) -> int:
    return sum(order.cents for order in orders)


def page_count(orders: list[Order]) -> int:
    return (len(orders) + PAGE_SIZE - 1) // PAGE_SIZE


def badge(orders: list[Order]) -> str:
    return "📦 " + str(len(orders))
'''
# The line, as it was and with the bug. The second has a character that UTF-8 and UTF-16 count differently.
PAGES, PAGES_BUG = "    return (len(orders) + PAGE_SIZE - 1) // PAGE_SIZE", "    return len(orders) // PAGE_SIZE"
BADGE, BADGE_BUG = '    return "📦 " + str(len(orders))', '    return "📦 " + len(orders)'
PAGES_LINE, BADGE_LINE = 19, 23
PAGES_PROBLEM, BADGE_PROBLEM = "Floor division drops the last, partly filled page.", "A number is added to text."
PAGES_CASE = "21 orders give 1 page, so the last order is never listed."
RULING = "The old line rounded up, and nothing else adds the remainder."
REASON = "Nothing calls this yet"

_CLAIMS = [
    claim(FILE, PAGES_BUG, problem=PAGES_PROBLEM, when=PAGES_CASE, fix=PAGES),
    claim(FILE, BADGE_BUG, problem=BADGE_PROBLEM, when="any list", fix=BADGE),
]


def finds_the_bugs(asked):
    return findings(*(one for one in _CLAIMS if f"+{one['quote']}" in asked.code))


def gives_its_reason(asked):
    return {
        "rulings": [one | {"reason": RULING, "severity": "high"} for one in confirms_until_edited(asked)["rulings"]]
    }


def until(condition, describe=lambda: "", seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)
    return result


def succeeds(project, *arguments):
    result = project.codegate(*arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return " ".join((result.stdout + result.stderr).split())


def commit_asks_nothing(project, model):
    asked = len(model.requests)
    project.git("add", "-A")
    result = project.run("git", "commit", "-m", "Change the order list")
    assert (result.returncode, len(model.requests)) == (0, asked), result.stderr
    assert "codegate" in result.stderr
    assert "NOT REVIEWED" not in result.stderr


def from_the_manual(language):
    (text,) = [one.text for one in examples() if (one.page, one.language) == ("editors.md", language)]
    return text
