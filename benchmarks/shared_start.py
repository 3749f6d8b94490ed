"""How long a real Ollama reads a review and then its ruling: `python -m benchmarks.shared_start URL MODEL`.

The model must be able to call tools. It reads every request, and its replies are replaced by scripted ones, since a
small model cannot be relied on to make a serious claim.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from msgspec.structs import replace

import codegate
from benchmarks.bench import Bench, InvalidRun
from codegate.providers.base import Message
from codegate.providers.protocols.ollama import OllamaAdapter
from tests.support.model import claim, findings
from tests.support.reviewing import BUG, BUGGY, functions

_RULED = {"rulings": [{"claim": 1, "verdict": "confirmed"}]}


def measure(bench: Bench, url: str, model: str) -> None:
    os.environ.update(CODEGATE_PROVIDER="ollama", CODEGATE_BASE_URL=url, CODEGATE_MODEL=model)
    config = bench.folder / "config.json"
    config.write_text(json.dumps({"depth": "full", "gate": {"modelBlocks": "always"}}))
    readings, complete = [], OllamaAdapter.complete

    def scripted(adapter, request, deadline):
        answer = _RULED if readings else findings(claim("a.py", BUG))
        reply = complete(adapter, request, deadline)
        readings.append(reply.reading)
        return replace(reply, message=Message("assistant", json.dumps(answer)))

    with mock.patch.object(OllamaAdapter, "complete", scripted):
        code = {"a.py": functions(8, name=f"f{os.urandom(2).hex()}_") + BUGGY}
        review = codegate.review_code(code, codegate.Options(no_cache=True, config_file=config))
    if review.verdict != "block":
        raise InvalidRun(f"no ruling was made: {review.causes}")
    for name, reading in zip(("review", "ruling"), readings, strict=True):
        bench.row(f"Reading the {name}", reading.seconds, "s", note=f"its prompt has {reading.tokens:,} tokens")
    bench.row("Reading the ruling / the review", readings[1].seconds / readings[0].seconds, "x", at_most=0.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shared_start", description=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="codegate-start-") as folder:
        measure(Bench(Path(folder), options), options.url, options.model)
