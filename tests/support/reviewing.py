"""Reviews run in this process, and the scripted answers that several tests need."""

import json

import codegate
from codegate.review.model.trial import trial_claims
from tests.support.model import CLEAN, claim, confirms_until_edited, findings

GOOD = "def last(items):\n    return items[-1]\n"
BUG = "return items[len(items)]"
BUGGY = f"def last(items):\n    {BUG}\n"


def review(repo, scope=None, **options):
    return codegate.review_changes(repo.root, scope, codegate.Options(**{"report": False, **options}))


def configure(repo, **config):
    """A config that is not part of the staged change."""
    repo.write({".codegate.json": json.dumps(config)})


def statuses(result):
    return {file.path: file.status for file in result.files}


def finds_the_bug(asked, path="a.py", problem="One past the end."):
    return findings(claim(path, BUG, problem=problem)) if f"+    {BUG}" in asked.code else CLEAN


def is_trial(asked):
    return any(case.claim in asked.last for case in trial_claims())


def judges_well(asked, otherwise=confirms_until_edited, wrongly=()):
    """Rules rightly on the trial's claims, but for those in `wrongly`."""
    if not is_trial(asked):
        return otherwise(asked)
    cases = [next(case for case in trial_claims() if case.claim in line) for line in asked.claims]
    verdicts = ["confirmed" if case.holds or case.claim in wrongly else "refuted" for case in cases]
    return {"rulings": [{"claim": number, "verdict": verdict} for number, verdict in enumerate(verdicts, 1)]}


def functions(count, name="f", value=1):
    return "".join(f"def {name}{i}(x):\n    y = x + {i}\n    return y * {value}\n\n\n" for i in range(count))
