"""HTTP exchanges that end when told to, whatever the server does."""

import contextlib
import functools
import socket
import ssl
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from codegate.core.errors import ModelError, ModelUnavailable
from codegate.providers.errors import brief
from codegate.providers.http.endpoint import Endpoint
from codegate.providers.http.proxy import proxy_for

# httpx 0.29 imports its own CLI, and with it click, rich and pygments, unless that import fails. So it is
# made to fail: https://github.com/encode/httpx/pull/3547
_HIDE_CLI = "httpx" not in sys.modules
if _HIDE_CLI:
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
import httpx  # noqa: E402

if _HIDE_CLI:
    del sys.modules["httpx._main"]

_MAX_REPLY_MB = 8
MAX_REPLY_BYTES = _MAX_REPLY_MB * 1024 * 1024
POLL_SECONDS = 0.05
_CONNECT_SECONDS = 10
_REMOTE_SILENCE_SECONDS = 600  # A local server may be silent for longer and still be working.

# Called as a successful response comes in, with the bytes so far, which it may use up. True ends the exchange.
Reader = Callable[[bytearray], bool]
StopCheck = Callable[[], None]  # Raises when it is time to stop waiting.


class HttpResponse(Struct, frozen=True):
    status: int
    headers: Mapping[str, str]
    body: bytes


class ServerUnreachable(ModelUnavailable):
    """No connection could be made."""


class ConnectionDropped(ModelError):
    """The connection broke before the reply was whole."""

    so_far: HttpResponse | None = None


class Transport:
    """A pool of connections whose requests can be cancelled.

    httpx cannot cancel a request, and its timeouts start again at every byte:
    https://github.com/encode/httpx/issues/1450. So each exchange runs in its own thread, on a connection whose socket
    is known, and the caller shuts that socket down when it stops waiting.
    """

    def __init__(self, endpoint: Endpoint, headers: Mapping[str, str]) -> None:
        self._endpoint = endpoint
        self._headers = headers
        self._lock = threading.Lock()
        self._idle: list[_HttpConnection] = []
        self._connections: set[_HttpConnection] = set()

    def exchange(
        self, url: str, body: bytes | None, check_stop: StopCheck, reader: Reader | None = None
    ) -> HttpResponse:
        """GET, or POST if there is a body."""
        check_stop()
        connection = self._idle_or_new_connection()
        try:
            response = connection.run(url, body, check_stop, reader)
        except BaseException as error:
            with self._lock:
                self._connections.discard(connection)
            connection.abort()
            check_stop()  # If it is time to stop, that is the real cause.
            raise _translate(error) from None
        with self._lock:
            self._idle.append(connection)
        return response

    def close(self) -> None:
        with self._lock:
            connections = self._connections
            self._connections = set()
            self._idle = []
        for connection in connections:
            connection.abort()

    def _idle_or_new_connection(self) -> "_HttpConnection":
        with self._lock:
            if self._idle:
                return self._idle.pop()
            connection = _HttpConnection(self._new_client())
            self._connections.add(connection)
            return connection

    def _new_client(self) -> httpx.Client:
        remote = bool(self._endpoint.remote_host)
        try:
            return httpx.Client(
                headers=self._headers,
                auth=self._endpoint.login,
                verify=self._certificates,
                trust_env=False,
                proxy=proxy_for(self._endpoint),
                timeout=httpx.Timeout(_REMOTE_SILENCE_SECONDS if remote else None, connect=_CONNECT_SECONDS),
            )
        except OSError:
            raise ModelUnavailable("the certificates in SSL_CERT_FILE cannot be read; correct the variable") from None
        except ImportError:
            raise ModelUnavailable("a SOCKS proxy needs the package socksio; install it beside codegate") from None
        except (ValueError, httpx.InvalidURL):
            raise ModelUnavailable("HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not a valid address; correct it") from None

    @functools.cached_property
    def _certificates(self) -> ssl.SSLContext:
        return certificates_for(self._endpoint)


def certificates_for(endpoint: Endpoint) -> ssl.SSLContext:
    if not endpoint.url.startswith("https:"):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Unused. Given none, httpx loads the certificates.
    context = httpx.create_ssl_context()
    context.load_default_certs()  # A company's own authority is usually in the system's store.
    return context


class _HttpConnection:
    """One connection, used by one exchange at a time."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._socket: socket.socket | None = None
        self._aborted = False
        self._in_use = threading.Lock()

    def run(self, url: str, body: bytes | None, check_stop: StopCheck, reader: Reader | None) -> HttpResponse:
        outcome: list[HttpResponse | Exception] = []

        def work() -> None:
            with self._in_use:
                try:
                    outcome.append(self._send(url, body, reader))
                except Exception as error:
                    outcome.append(error)
            self._close_if_aborted()

        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        worker.join(POLL_SECONDS)
        while worker.is_alive():
            check_stop()
            worker.join(POLL_SECONDS)
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    def abort(self) -> None:
        """Ends the exchange in progress, if there is one. Any thread may call this."""
        self._aborted = True
        if self._socket:
            with contextlib.suppress(OSError):
                # Closing would not wake a blocked read. SSLSocket's own method would first switch TLS off.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
        self._close_if_aborted()

    def _close_if_aborted(self) -> None:
        if self._aborted and self._in_use.acquire(blocking=False):
            self._client.close()
            self._in_use.release()

    def _send(self, url: str, body: bytes | None, reader: Reader | None) -> HttpResponse:
        received = bytearray()
        method = "GET" if body is None else "POST"
        with self._client.stream(method, url, content=body, extensions={"trace": self._trace}) as response:
            try:
                for chunk in response.iter_bytes():
                    received.extend(chunk)
                    if reader and response.is_success and reader(received):
                        break
                    if len(received) > MAX_REPLY_BYTES:
                        raise ModelError(f"the server's reply is over the limit of {_MAX_REPLY_MB} MB; see its log")
            except httpx.HTTPError as error:  # A server may say what is wrong and then hang up.
                dropped = ConnectionDropped(str(error) or type(error).__name__)
                dropped.so_far = HttpResponse(response.status_code, response.headers, bytes(received))
                raise dropped from None
        return HttpResponse(response.status_code, response.headers, bytes(received))

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        """httpcore calls this at each step, which is how the socket is known before a response arrives."""
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
        if self._aborted and event.endswith(".send_request_headers.started"):
            raise ConnectionDropped("cancelled")


def _translate(error: BaseException) -> BaseException:
    if isinstance(error, httpx.ConnectError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ModelUnavailable("the server's certificate is not trusted; set SSL_CERT_FILE to your authority's file")
    if isinstance(error, httpx.ProxyError):
        return ModelUnavailable(
            f"the proxy refused the connection ({brief(str(error))}); check HTTPS_PROXY and NO_PROXY"
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.InvalidURL | UnicodeError):
        return ServerUnreachable(str(error) or "timed out")
    if isinstance(error, httpx.HTTPError):
        return ConnectionDropped(str(error) or type(error).__name__)
    return error
