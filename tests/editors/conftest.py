import sys

import pytest

from tests.editors.sample import FILE, GOOD, finds_the_bugs, gives_its_reason
from tests.support.repo import Repo


@pytest.fixture
def project(model, tmp_path):
    if sys.platform != "linux":
        pytest.skip("the real editors are tried only on Linux")
    model.review, model.verify = finds_the_bugs, gives_its_reason
    repo = Repo.create(tmp_path / "café shop")
    repo.commit({FILE: GOOD, ".codegate.yaml": "gate: {modelBlocks: always}\n"})
    return repo
