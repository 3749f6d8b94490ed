import pytest

from tests.lsp.sample import GOOD
from tests.support.editor import Editor


@pytest.fixture
def edit():
    started = []

    def start(repo, *arguments, **options):
        started.append(Editor(repo.root, *arguments, **options))
        return started[-1].at_rest()

    yield start
    for editor in started:
        assert editor.close() == 0
        assert "a bug in codegate" not in str(editor.received)
        assert "Error in server" not in str(editor.received)


@pytest.fixture
def project(repo):
    repo.commit({"a.py": GOOD, ".codegate.yaml": "gate: {modelBlocks: always}\n", ".gitignore": "*.local\n"})
    return repo
