"""Timing the model on made-up code, to prove the set-up and predict a typical commit's."""

import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from codegate.config.schema import Agent, Gate, Limits
from codegate.core.deadline import Deadline
from codegate.core.errors import ModelError, OutOfTime
from codegate.core.review import OUT_OF_TIME
from codegate.core.tokens import count_tokens
from codegate.git.partial import without_fetching
from codegate.git.repository import Repository
from codegate.git.revisions import find_commit
from codegate.git.scope import Texts
from codegate.session import Options, Session

_RECENT_COMMITS = 50
_USUAL_LINES = 30  # For a repository with no history to go by.
_TOKENS_A_LINE = 20  # A changed line, and its share of the lines that are shown around it.
_BEFORE = """def total(order):
    return sum(item.price for item in order.items)
"""
# It has a defect, because writing a finding is a good part of a model's time.
_AFTER = '''def total(order, coupons=()):
    """The price of an order, after its coupons and with shipping."""
    price = sum(item.price * item.quantity for item in order.items)
    for coupon in coupons:
        if coupon.expired or price < coupon.minimum:
            continue
        price -= price * coupon.percent / 100
    return round(price + shipping(order), 2)


def shipping(order):
    weights = sorted(item.weight for item in order.items)
    heaviest = weights[len(weights)]
    if heaviest > 20:
        return 25
    return 5 if sum(weights) > 2 else 0
'''


class Prediction(NamedTuple):
    lines: int  # Changed by a typical commit of this repository.
    seconds: float  # For that commit's review.
    flaw: str | None  # Why the model's reply did not count as a review.


def typical_lines(repository: Repository | None) -> int:
    """The median of the latest commits."""
    options = ("--no-merges", "--no-show-signature", f"-n{_RECENT_COMMITS}", "--format=", "--shortstat")
    log = ""
    if repository and (head := find_commit(repository.git, "HEAD")):
        git = without_fetching(repository.git)
        log = git.text("log", *options, "--no-ext-diff", "--no-textconv", head, "--", ok=(0, 128))
    sizes = [sum(map(int, re.findall(r"\d+", line)[1:])) for line in log.splitlines() if line.strip()]
    return statistics.median_high(sizes) if sizes else _USUAL_LINES


def predict_review(root: Path, options: Options, deadline: Deadline) -> Prediction:
    """From a sample's review. None of the project's code is sent, and no answer is kept. Raises ModelError."""
    from codegate.review.model.ask import UNUSABLE_REPLIES

    deadline.check()
    with Session.open(root, replace(options, no_cache=True, record=False, report=False)) as session:
        # The project's selection and gate must neither skip the sample nor add requests to it.
        session.settings.config = replace(
            session.settings.config,
            include=[],
            exclude=[],
            file_types=[],
            analysers=[],
            review_mode="files",
            agent=Agent(),
            gate=Gate(model_blocks="never"),
            limits=Limits(max_seconds=deadline.remaining()),
        )
        start = time.monotonic()
        review = session.review(Texts({"prices.py": _AFTER}, {"prices.py": _BEFORE}))
        seconds = time.monotonic() - start
    flaw = review.files[0].reason
    if flaw == OUT_OF_TIME:
        raise OutOfTime(flaw)
    if not review.usage.requests or not (review.files_that_are("reviewed") or flaw in UNUSABLE_REPLIES):
        raise ModelError(flaw or "no request was made")
    lines = typical_lines(session.repository)
    more_tokens = max(0, lines - review.files[0].added - review.files[0].removed) * _TOKENS_A_LINE
    sample_tokens = review.usage.input_tokens or count_tokens(_AFTER)
    return Prediction(lines, seconds * (sample_tokens + more_tokens) / sample_tokens, flaw)
