"""The merge request on which e1cd31c wrote the comments in its `comments.json`."""

import json
from contextlib import contextmanager

from tests.forges.gitlab import GitLab
from tests.support.model import claim, findings
from tests.support.repo import Repo

BUG, FIX = "return items[len(items)]", "return items[-1]"
BUGGY = f"def last(items):\n    {BUG}\n"
UNSAFE = "import yaml\n\n\ndef load(text):\n    return yaml.load(text)\n"
SAFE = UNSAFE.replace("yaml.load", "yaml.safe_load")
# Each is named for what became of its finding, and for who found it.
FILES = {
    "open_model.py": BUGGY,
    "open_check.py": UNSAFE,
    "replied_model.py": BUGGY,
    "replied_check.py": UNSAFE,
    "gone_check.py": SAFE,
    "keyed_model.py": BUGGY,
    "keyed_check.py": UNSAFE,
}


def reports(*paths):
    """A scripted answer with the bug, in those of the files that the model is shown."""
    claims = {path: claim(path, BUG, problem="One past the end.", fix=FIX) for path in paths}
    return lambda asked: findings(*(one for path, one in claims.items() if path in asked.code and BUG in asked.code))


@contextmanager
def merge_request(repo, files):
    """Its `job` runs `codegate review --post` in a clone, as GitLab's CI would."""
    repo.commit({".codegate.json": json.dumps({"gate": {"modelBlocks": "always"}})})
    repo.git("switch", "-qc", "topic")
    with GitLab(repo) as forge:
        forge.push(files)
        clone = Repo.create(repo.root.with_name("clone"))
        clone.git("remote", "add", "origin", forge.origin)

        def job():
            review = clone.review("--post", env=forge.environment())
            assert not forge.broken_rules
            return review

        forge.job = job
        yield forge
