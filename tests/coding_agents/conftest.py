import pytest

from tests.coding_agents.turns import CONFIG, Conversation
from tests.support.reviewing import GOOD, finds_the_bug


@pytest.fixture
def project(repo):
    repo.commit({"a.py": GOOD, ".codegate.yaml": CONFIG, ".gitignore": ".codegate.local.yaml\n"})
    return repo


@pytest.fixture
def claude(model, project):
    """A turn that has begun."""
    model.review = finds_the_bug
    return Conversation(project).start()
