"""How a review's requests are to be made."""

from enum import IntEnum

from msgspec import Struct

from codegate.core.deadline import Deadline


class Priority(IntEnum):
    BEHIND = 0  # The worker, and an audit, which may take hours.
    WATCHED = 1  # Someone is looking at the results.
    WAITING = 2  # Someone cannot go on without them.


class Wait(Struct, frozen=True):
    priority: Priority = Priority.WAITING
    # If set, the worker makes the requests, so that leaving loses none. Its answers are taken until then.
    for_worker: Deadline | None = None
    # A hook's review: if no answer could change its outcome in time, the model's part is left for the worker.
    only_if_it_matters: bool = False
