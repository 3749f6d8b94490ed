"""The commits that e1cd31c's history and list of commits are about."""

BUG = "return items[len(items)]"
SLIP = "return sum(prices) / len(prices)"
# The stores name commits by their ids, which depend on the dates.
DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T12:00:00Z")
BASE = {"base.py": "base = 1\n", ".codegate.yaml": "gate: {modelBlocks: always, wait: never}\n"}
# By subject, which is also the state that each was left in.
COMMITS = {
    "reviewed": {
        "shop.py": f"def last(items):\n    {BUG}\n",
        "cart.py": f"def mean(prices):\n    {SLIP}\n",
        "calc.py": "def calculate(text):\n    return eval(text)\n",
    },
    "skipped": {"skipped.py": "skipped = 1\n"},
    "unreviewed": {"unreviewed.py": "unreviewed = 1\n"},
}
