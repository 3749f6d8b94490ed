"""A local server whose parallel requests share one context."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, BrokenBarrierError

import pytest

from codegate.core.errors import ContextOverflow
from tests.providers import services
from tests.providers.asking import ask
from tests.providers.services import CLEAN
from tests.support.model import Http

FULL = {"error": {"message": "Context size has been exceeded."}}


@pytest.mark.parametrize("status", [500, 400])
def test_after_it_has_aborted_some_it_gets_fewer_at_once_in_later_runs_too(connect, serve, status):
    service, first_four, in_flight = serve(services.LlamaCpp), Barrier(4), []

    def answer(handler):
        try:
            first_four.wait(60)
        except BrokenBarrierError:
            in_flight.append(handler)
            crowded = len(in_flight) > 2
            time.sleep(0.02)
            in_flight.remove(handler)
            return Http(status, FULL) if crowded else CLEAN
        time.sleep(0.05)
        first_four.abort()
        return Http(status, FULL)

    service.answers = [answer]
    for _ in range(2):
        provider = connect("llamacpp", service.origin, request={"retries": 0})
        with ThreadPoolExecutor(4) as pool:
            assert {reply.message.text for reply in pool.map(ask, [provider] * 8)} == {CLEAN}
    assert len(service.chats) == 4 + 16


def test_a_request_that_fills_it_alone_is_too_large(connect, serve):
    service = serve(services.LlamaCpp)
    service.answers = [Http(500, FULL)]
    with pytest.raises(ContextOverflow, match="has been exceeded"):
        ask(connect("llamacpp", service.origin))
    assert len(service.chats) == 3
