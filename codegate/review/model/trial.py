"""The earned right to block: a model must first show that it can tell a true claim from a false one."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, cast

import msgspec
from msgspec import Struct

from codegate.config.schema import Config
from codegate.core.change import Line
from codegate.core.errors import MalformedReply, NoReply, ReplyCutOff
from codegate.core.memo import Memo
from codegate.core.text import digest
from codegate.providers.base import ModelInfo, Request
from codegate.review.model.client import ModelClient
from codegate.review.model.rulings import Statement, ask_for_rulings, rulings_request
from codegate.review.plan.listing import numbered
from codegate.review.plan.prompt import review_prompt

MISSES_ALLOWED = 2
CLAIMS_A_REQUEST = 4  # Few enough for a slow model to finish a request within the hook's deadline.
_EDITION = "trial 2"  # Change it with the claims or the question, so that every model is tried again.

ModelRole = Literal["blocking", "advisory", "untried"]


class Trial(NamedTuple):
    passed: bool
    right: int
    asked: int


class TrialClaim(Struct):
    code: str
    quote: str
    claim: str
    holds: bool


def trial_claims() -> list[TrialClaim]:
    return msgspec.yaml.decode(Path(__file__).with_name("trial.yaml").read_bytes(), type=list[TrialClaim])


def role_of(info: ModelInfo, config: Config, memory: Memo) -> ModelRole:
    return _role(config, _recall(info, memory))


def _role(config: Config, trial: Trial | None) -> ModelRole:
    if config.gate.model_blocks != "earned":
        return "blocking" if config.gate.model_blocks == "always" else "advisory"
    if trial is None:
        return "untried"
    return "blocking" if trial.passed else "advisory"


def _recall(info: ModelInfo, memory: Memo) -> Trial | None:
    stored = memory.get(digest(_EDITION, info.identity))
    return msgspec.json.decode(stored, type=Trial) if stored else None


class RightToBlock:
    """Whether a model's findings may block. Safe to share between threads."""

    def __init__(self, client: ModelClient, memory: Memo) -> None:
        self._client, self._memory = client, memory
        self._key = digest(_EDITION, client.info.identity)
        self._lock = threading.Lock()
        self.on_trial = False
        self._trial = _recall(client.info, memory)

    @property
    def role(self) -> ModelRole:
        return _role(self._client.config, self._trial)

    @property
    def was_refused(self) -> bool:
        """By the trial, and not by the config."""
        return self.role == "advisory" and self._client.config.gate.model_blocks == "earned"

    def granted(self) -> bool:
        """Holds the trial if that is what it takes to know."""
        return self.trial().passed if self.role == "untried" else self.role == "blocking"

    def trial(self) -> Trial:
        with self._lock:
            self._trial = self._trial or _recall(self._client.info, self._memory)
            if self._trial is None:
                self.on_trial = True
                try:
                    self._trial = self._hold_trial()
                finally:
                    self.on_trial = False
                self._memory.put(self._key, msgspec.json.encode(self._trial))
            return self._trial

    def _hold_trial(self) -> Trial:
        claims = trial_claims()
        right = asked = 0
        while asked < len(claims) and asked - right <= MISSES_ALLOWED:
            batch = claims[asked : asked + CLAIMS_A_REQUEST]
            # Each request's score is kept, so that a trial cut short by the deadline goes on from there.
            key = digest(self._key, str(asked))
            score = self._memory.get(key) or str(self._judged_rightly(batch)).encode()
            self._memory.put(key, score)
            right, asked = right + int(score), asked + len(batch)
        return Trial(asked - right <= MISSES_ALLOWED, right, asked)

    def _judged_rightly(self, claims: Sequence[TrialClaim]) -> int:
        """A true claim must be confirmed. For a false one, any other ruling is right, since it does not block."""
        try:
            rulings, _ = ask_for_rulings(self._client, trial_request(claims), len(claims))
        except NoReply:  # The outcome is kept, so a server's bad moment must not count against the model.
            raise
        except (MalformedReply, ReplyCutOff):
            return 0
        return sum((ruling.verdict == "confirmed") == claims[index].holds for index, ruling in rulings.items())


def trial_request(claims: Sequence[TrialClaim]) -> Request:
    """Under no project's config, since the outcome is kept for all of them."""
    lines: list[str] = []
    statements: list[Statement] = []
    for case in claims:
        path, number = case.code.split("\n")[0].removeprefix("## "), 1
        for text in case.code.rstrip().split("\n"):
            if text.startswith(("## ", "@@")):
                lines.append(text)
                number = 1 if text.startswith("## ") else number
                continue
            row = Line(cast(Literal[" ", "+", "-"], text[:1] or " "), 0, number, text[1:])
            lines.append(numbered(row))
            if case.quote in row.text and (not statements or statements[-1].text != case.claim):
                statements.append(Statement(path, number, case.quote, case.claim))
            number += row.sign != "-"
    system = review_prompt(Config(), [], fast=False)
    return rulings_request(system, "\n".join(lines), statements, Config(), fast=False)
