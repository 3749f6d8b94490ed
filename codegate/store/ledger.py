"""Every request that a model ran for a repository: a line of JSON each, in a file for each month.

Lines are only appended, so any number of processes can write without a lock.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from codegate.core.review import Record
from codegate.core.spending import Spent

log = logging.getLogger(__name__)


class LedgerLine(Record, kw_only=True):
    version: Literal[1]
    day: str  # In local time.
    provider: str
    model: str
    spent: Spent


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "usage"

    def add(self, provider: str, model: str, spent: Spent) -> None:
        """The answer has been paid for, so a failure here must not lose it."""
        line = LedgerLine(version=1, day=time.strftime("%Y-%m-%d"), provider=provider, model=model, spent=spent)
        try:
            self._folder.parent.mkdir(mode=0o700, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            with (self._folder / f"{line.day[:7]}.jsonl").open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(line))  # The break comes first, in case the last line was cut.
        except (OSError, UnicodeError) as error:
            log.info("the request was not counted: %s", error)

    def lines(self) -> Iterator[LedgerLine]:
        """Oldest first, without any that a crash has cut short."""
        decoder = msgspec.json.Decoder(LedgerLine)
        for file in sorted(self._folder.glob("*.jsonl")):
            for line in file.read_bytes().splitlines():
                with suppress(msgspec.DecodeError, UnicodeError):
                    yield decoder.decode(line)
