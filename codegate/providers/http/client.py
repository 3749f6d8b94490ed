"""A JSON client for one model server, with time limits, retries, and fewer requests at once when the server is busy."""

import json
import random
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec

from codegate import __version__
from codegate.core.deadline import Deadline
from codegate.core.errors import (
    ContextOverflow,
    MalformedReply,
    ModelError,
    ModelUnavailable,
    NoReply,
    OutOfTime,
    RequestTimedOut,
)
from codegate.core.memo import Transient
from codegate.core.phrase import Phrase
from codegate.core.text import clip
from codegate.providers.base import ModelInfo, Setup
from codegate.providers.errors import brief, overflow
from codegate.providers.http.bodies import error_in, read_body, words_in
from codegate.providers.http.endpoint import Endpoint
from codegate.providers.http.errors import (
    MAX_SEARCHED,
    KeyRefused,
    PermanentFailure,
    RequestRejected,
    SharedContextFull,
    TemporaryFailure,
    classify,
)
from codegate.providers.http.throttle import Flight, Throttle
from codegate.providers.http.transport import (
    POLL_SECONDS,
    ConnectionDropped,
    HttpResponse,
    Reader,
    ServerUnreachable,
    StopCheck,
    Transport,
)
from codegate.providers.remembered import RememberedFact
from codegate.providers.vendors import vendor_of

T = TypeVar("T")

_METADATA_SECONDS = 20
_LONGEST_WAIT_SECONDS = 120
_MAX_DOUBLINGS = 6
_BUSY_PATIENCE = 4  # Times the usual retries. By default that outlasts a limit which is counted by the minute.


class ApiClient:
    def __init__(self, setup: Setup, endpoint: Endpoint, vendor_headers: Mapping[str, str] | None = None) -> None:
        """`vendor_headers` take the place of the usual bearer token."""
        self.setup = setup
        self.endpoint = endpoint
        headers = {"content-type": "application/json", "accept": "application/json"}
        headers["user-agent"] = f"codegate/{__version__}"
        headers.update(endpoint.bearer_header if vendor_headers is None else vendor_headers)
        for name, value in endpoint.headers.items():
            headers[name.lower()] = value
        self._transport = Transport(endpoint, headers)
        self._throttle = Throttle(RememberedFact(Transient(), int))
        self.last_refusal: ModelError | None = None  # Of a probe of a standard path.

    def throttle_for(self, info: ModelInfo) -> None:
        """What was too many for the server may not be once it has another context, or other slots."""
        subject = ("slots", self.endpoint.url, info.identity, str(info.context_tokens), str(info.slots))
        self._throttle = Throttle(RememberedFact(self.setup.memory, int, *subject))

    def generate(
        self,
        url: str,
        body: Mapping[str, Any],
        deadline: Deadline,
        reader: Reader | None = None,
        on_loss: Callable[[], None] = lambda: None,
    ) -> Any:
        """A request that runs the model, and so may take long. `on_loss` hears of each try that ran in vain."""

        def attempt(check_stop: StopCheck) -> Any:
            check_stop()
            try:
                return self._json_or_error(self._exchange(url, payload, check_stop, reader))
            except (OutOfTime, RequestTimedOut, ConnectionDropped, SharedContextFull, MalformedReply):
                on_loss()
                raise

        payload = _encode(body)
        return self._with_retries(attempt, deadline, self.setup.request_timeout)

    def fetch(
        self, url: str, type: type[T], deadline: Deadline, body: Mapping[str, Any] | None = None, *, retry: bool = True
    ) -> T:
        """A question about the server, which it should answer at once."""

        def attempt(check_stop: StopCheck) -> Any:
            return self._json_or_error(self._exchange(url, None if body is None else _encode(body), check_stop))

        try:
            return self.parse(self._with_retries(attempt, deadline, _METADATA_SECONDS, retry=retry), type)
        except RequestTimedOut:
            raise ModelUnavailable(f"{self.endpoint.url} accepts connections but does not answer; restart it") from None

    def probe(self, url: str, type: type[T], deadline: Deadline, *, standard_path: bool = False) -> T | None:
        """Like `fetch`, but None if the server does not have the path.

        Gateways answer an unknown path with any status at all. So "wrong key" and "busy" are believed only on a
        `standard_path`, one that belongs to the protocol.
        """
        try:
            return self.fetch(url, type, deadline, retry=standard_path)
        except (PermanentFailure, RequestRejected, MalformedReply, ContextOverflow) as error:
            if standard_path and (isinstance(error, KeyRefused) or _is_busy(error)):
                raise
            if standard_path:
                self.last_refusal = error
            return None

    def stream(self, url: str, body: Mapping[str, Any], deadline: Deadline, sink: Callable[[bytes], None]) -> None:
        """Gives the response's bytes to `sink` as they come. Never retries."""

        def hand_on(received: bytearray) -> bool:
            sink(bytes(received))
            received.clear()
            return False

        response = self._exchange(url, msgspec.json.encode(body), self._stop_check(deadline), hand_on)
        if response.status != 200:
            self._json_or_error(response)

    def parse(self, value: Any, type: type[T]) -> T:
        try:
            return msgspec.convert(value, type, strict=False)
        except msgspec.ValidationError as error:
            # What is not the reply that was asked for may be an error of a shape that we do not know.
            raise self._unreadable(f"{error}: {words_in(msgspec.json.encode(value))}") from None

    def quote(self, text: str) -> str:
        """Text from the server or the network, made safe to put in an error."""
        return brief(self.endpoint.hide_secrets(clip(text, MAX_SEARCHED)))

    def close(self) -> None:
        self._transport.close()

    def _with_retries(
        self, attempt: Callable[[StopCheck], Any], deadline: Deadline, timeout: float | None, *, retry: bool = True
    ) -> Any:
        retries = self.setup.options.request.retries
        check_stop = self._stop_check(deadline)
        failures = 0
        waited = 0.0
        while True:
            with self._throttle.turn(check_stop) as flight:
                try:
                    value = attempt(self._stop_check(deadline, timeout))
                except SharedContextFull as error:
                    wait = self._make_room(error, flight, failures, deadline)
                    failures += flight.most_at_once == 1
                except (TemporaryFailure, ConnectionDropped, ServerUnreachable) as error:
                    if isinstance(error, TemporaryFailure) and not retry:
                        raise
                    wait = self._seconds_until_retry(error, failures, deadline)
                    # If our other requests may have made the server busy, this one has not failed. That cannot go on
                    # for ever, because the throttle ends up allowing a single request.
                    crowded_out = False
                    if _is_busy(error):
                        crowded_out = self._throttle.slow_down(wait)
                        deadline.note_pause(wait)
                    if not crowded_out:
                        failures += 1
                        waited += wait
                    allowed = retries * _BUSY_PATIENCE if _is_busy(error) else retries
                    if retries == 0 or failures > allowed or waited > _LONGEST_WAIT_SECONDS:
                        raise
                else:
                    self._throttle.speed_up()
                    return value
            _sleep(wait, check_stop)

    def _make_room(self, error: SharedContextFull, flight: Flight, failures: int, deadline: Deadline) -> float:
        """The seconds to wait. Alone, a request may have met another client's; if not, only a smaller one will do."""
        if flight.most_at_once > 1:
            self._throttle.stay_below(flight)
            return 0
        if failures >= self.setup.options.request.retries:
            raise overflow(self.setup, self.quote(error.server_text)) from None
        return self._seconds_until_retry(error, failures, deadline)

    def _seconds_until_retry(self, error: ModelError, failures: int, deadline: Deadline) -> float:
        """Raises if there is no point in another attempt."""
        if isinstance(error, ServerUnreachable) and not self.endpoint.remote_host:
            raise error  # On this machine, the network is not the cause: the server is not running.
        asked = (error.retry_after or 0) if isinstance(error, TemporaryFailure) else 0
        if asked and asked > min(_LONGEST_WAIT_SECONDS, deadline.remaining()):
            raise ModelUnavailable(f"the server asks for a wait of {asked:.0f} s: {error}") from None
        if asked:
            return asked
        first_wait = self.setup.options.request.backoff_ms / 1000
        backoff: float = first_wait * 2 ** min(failures, _MAX_DOUBLINGS) * random.uniform(1, 1.25)
        if backoff > deadline.remaining():
            raise error
        return backoff

    def _stop_check(self, deadline: Deadline, timeout: float | None = None) -> StopCheck:
        """A function that raises at the deadline, after `close`, or `timeout` seconds from now."""
        time_limit = Deadline(timeout)

        def check_stop() -> None:
            deadline.check()
            if self.setup.closed.is_set():
                raise OutOfTime("cancelled")
            if not time_limit.remaining():
                setting = self.setup.setting("request.timeout")
                raise RequestTimedOut(f"{self.endpoint.url} did not answer within {timeout:g} s; raise {setting}")

        return check_stop

    def _exchange(
        self, url: str, body: bytes | None, check_stop: StopCheck, reader: Reader | None = None
    ) -> HttpResponse:
        endpoint = self.endpoint
        if endpoint.query:
            separator = "&" if "?" in url else "?"
            url += separator + urlencode(endpoint.query)
        try:
            return self._transport.exchange(url, body, check_stop, reader)
        except ServerUnreachable as error:
            why = self.quote(str(error))
            start = vendor_of(self.setup.name).if_unreachable
            remedy = Phrase("{a}, or correct {b}", a=start, b=self.setup.setting("baseURL"))
            raise ServerUnreachable(f"cannot reach {endpoint.url} ({why}); {remedy}") from None
        except ConnectionDropped as error:
            if error.so_far and _has_failed(error.so_far, read_body(error.so_far.body)):
                return error.so_far
            why = self.quote(str(error))
            raise ConnectionDropped(f"the connection to {endpoint.url} broke ({why}); see the server's log") from None

    def _json_or_error(self, response: HttpResponse) -> Any:
        value = read_body(response.body)
        if _has_failed(response, value):
            raise classify(response, value, self.setup, self.endpoint)
        if value is None:
            words = words_in(response.body)
            raise self._unreadable(Phrase("it is not JSON: {a}", a=words) if words else Phrase("it is empty"))
        return value

    def _unreadable(self, detail: str) -> NoReply:
        return NoReply(
            f"the reply from {self.endpoint.url} cannot be read ({self.quote(detail)}); "
            f"check the provider and {self.setup.setting('baseURL')}"
        )


def _is_busy(error: ModelError) -> bool:
    return isinstance(error, TemporaryFailure) and error.busy


def _sleep(seconds: float, check_stop: StopCheck) -> None:
    pause = Deadline(seconds)
    while pause.remaining():
        check_stop()
        time.sleep(min(pause.remaining(), POLL_SECONDS))


def _has_failed(response: HttpResponse, value: Any) -> bool:
    return not 200 <= response.status < 300 or bool(error_in(value))


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:  # A file name that is not UTF-8 holds lone surrogates.
        return json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
