"""Reviews run in this process, and the scripted answers that several tests need."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import codegate
from codegate.core.deadline import Deadline
from codegate.review.model.trial import trial_claims
from codegate.session import Session
from tests.support.model import CLEAN, claim, confirms_until_edited, findings

GOOD = "def last(items):\n    return items[-1]\n"
BUG = "return items[len(items)]"
BUGGY = f"def last(items):\n    {BUG}\n"


def review(repo, scope=None, **options):
    return codegate.review_changes(repo.root, scope, codegate.Options(**{"report": False, **options}))


def configure(repo, **config):
    """A config that is not part of the staged change."""
    repo.write({".codegate.json": json.dumps(config)})


def measure(model, *, fast):
    """Has codegate measure the model, as `doctor` does, while its server reports a high or a low speed."""
    model.fast, model.timings = fast, {"prompt_n": 1000, "prompt_ms": 10 if fast else 20_000}
    with (
        mock.patch.dict(os.environ, model.environment()),
        TemporaryDirectory() as folder,
        Session.open(Path(folder), codegate.Options()) as session,
    ):
        session.measure_model(Deadline())
    model.requests.clear()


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
