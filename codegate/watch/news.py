"""How long the watcher's results go on calling a finding new, or resolved. A review says either only once."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from codegate.core.change import Change
from codegate.core.finding import Finding
from codegate.core.review import Review
from codegate.core.text import digest

RESOLVED_SECONDS = 15 * 60
_MOST_RESOLVED = 50


class News:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._new: set[str] = set()
        self._resolved: dict[str, tuple[float, Finding]] = {}
        self._content, self._branch = "", ""

    def begin(self, change: Change) -> None:
        content = digest(*(part for file in change.files for part in (file.path, file.new_text)))
        if content != self._content:  # Another look at the same code leaves a new finding new.
            self._new.clear()
        if (change.branch or "") != self._branch:
            self._resolved.clear()
        self._content, self._branch = content, change.branch or ""

    def shown(self, review: Review) -> Review:
        """A review, finished or not, as it is to be shown."""
        self._new.update(finding.id for finding in review.findings if finding.state == "new")
        for finding in review.findings:
            self._resolved.pop(finding.id, None)
        for finding in () if review.running else review.resolved:
            self._resolved.setdefault(finding.id, (self._clock(), finding))
        recent = [(at, one) for at, one in self._resolved.values() if self._clock() < at + RESOLVED_SECONDS]
        self._resolved = {finding.id: (at, finding) for at, finding in recent[-_MOST_RESOLVED:]}
        return replace(
            review,
            findings=[replace(one, state="new") if one.id in self._new else one for one in review.findings],
            resolved=[finding for _, finding in reversed(self._resolved.values())],
        )

    def seconds_to_expiry(self) -> float | None:
        """Until a resolved finding is to leave the results."""
        return min((at + RESOLVED_SECONDS - self._clock() for at, _ in self._resolved.values()), default=None)
