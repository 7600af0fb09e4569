"""requests' transport, fitted with the address guard and the deadline.

A Session is left out: it triples the cost of a request, reads a redirect's whole body, and sends .netrc unasked.
"""

import http.client
import io
import logging
import socket
import ssl
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.response import HTTPResponse

from cobnut.pipeline.fetch.interfaces import FetchError, Origin
from cobnut.plugins.protocols.network import Deadline, TimedReader, open_socket, resolve

_BUFFER = 64 * 1024

logging.getLogger("urllib3.connection").setLevel(logging.ERROR)  # Its warnings quote malformed headers, cookies too.


class Transport(HTTPAdapter):
    """One connection to one origin."""

    def __init__(self, origin: Origin, deadline: Deadline, proxy: str | None, tls: ssl.SSLContext | None) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1)
        self.is_reused = False  # Whether the last request went over a connection that was open already.
        self.target = ""  # For the request line.
        self._origin, self._deadline, self._proxy = origin, deadline, proxy
        self._url = urlsplit(origin.url)
        manager = self.proxy_manager_for(proxy) if proxy else self.poolmanager
        options = {"ssl_context": tls, "cert_reqs": tls.verify_mode} if tls else None
        self._pool = manager.connection_from_url(origin.url, options)
        self._pool.ConnectionCls = _SecureConnection if self._pool.scheme == "https" else _PlainConnection
        self._pool.conn_kw["transport"] = self

    def get(self, url: str, headers: dict[str, str]) -> HTTPResponse:
        request = requests.PreparedRequest()
        request.method, request.url, request.headers = "GET", url, headers  # type: ignore[assignment]
        self.is_reused = True
        self.target = url if self._proxy and self._url.scheme == "http" else url[len(self._origin.url) :]
        response: HTTPResponse = self.send(request, stream=True, timeout=self._deadline.next_wait()).raw
        return response

    def open_socket(self, host: str, port: int) -> socket.socket:
        self.is_reused = False
        if not self._proxy:
            return open_socket(host, port, self._origin.guard, self._deadline)
        self._check_target()
        try:
            return open_socket(host, port, _OwnChoice(), self._deadline)
        except FetchError as error:
            raise FetchError(f"the proxy failed: {error}", trouble=error.response.trouble) from None

    def timed_response(self, sock: socket.socket, *args: Any, **options: Any) -> http.client.HTTPResponse:
        response = http.client.HTTPResponse(sock, *args, **options)
        untimed, response.fp = response.fp, io.BufferedReader(TimedReader(sock, self._deadline), _BUFFER)
        untimed.close()
        return response

    def _check_target(self) -> None:
        """The proxy chooses among the target's addresses, so each must pass."""
        try:
            addresses = resolve(self._url.hostname or "", 0)
        except FetchError:
            return  # On many networks only the proxy can look up outside names.
        for address in addresses:
            self._origin.guard.check(address)
        self._origin.guard.reached(addresses[0])

    # HTTPAdapter works these out anew for each request. Here they never change.

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        return self._pool

    def cert_verify(self, *args: Any, **options: Any) -> None:
        pass

    def request_url(self, request: requests.PreparedRequest, proxies: Any) -> str:
        return "/"  # The connection puts `target` in its place.

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> requests.Response:
        response = requests.Response.__new__(requests.Response)  # Only `raw` is read, and the rest is slow to make.
        response.raw = resp
        return response


class _OwnChoice:
    """The guard for a proxy, which the user named and so may be anywhere."""

    def check(self, address: str) -> None:
        pass

    def reached(self, address: str) -> None:
        pass


class _PlainConnection(HTTPConnection):
    def __init__(self, *args: Any, transport: Transport, **options: Any) -> None:
        super().__init__(*args, **options)
        self._transport = transport
        self.response_class = transport.timed_response  # type: ignore[assignment]

    def request(self, method: str, url: str, *args: Any, **options: Any) -> None:
        # urllib3 would spell the URL its own way, and turn `%20` into `%2520` if there is a lone `%` nearby.
        super().request(method, self._transport.target, *args, **options)

    def _new_conn(self) -> socket.socket:
        return self._transport.open_socket(self._dns_host, self.port)


class _SecureConnection(_PlainConnection, HTTPSConnection):
    pass
