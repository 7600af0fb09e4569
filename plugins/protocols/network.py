"""Sockets that go only where the guard allows, and that no server can keep open past a deadline."""

import io
import socket
import ssl
import time
from typing import Any

from cobnut.pipeline.fetch.interfaces import FetchError, Guard, Trouble
from cobnut.pipeline.settings.fetch import FetchSettings

CHUNK = 256 * 1024
_CONNECT_SECONDS = 5.0
_MAX_ADDRESSES = 3

# A download earns a second for each so many bytes, up to a multiple of the time limit. The multiple is low if the
# server did not say how much is coming, since it may never end.
_BYTES_FOR_A_SECOND = 50_000
_MOST_IF_SIZED, _MOST_IF_UNSIZED = 120, 4


class Deadline:
    """The time that a connection's present request has left. A timeout alone starts anew with each byte."""

    def __init__(self, settings: FetchSettings) -> None:
        self._timeout, self._limit = settings.timeout, settings.time_limit
        self.restart()

    def restart(self) -> None:
        self.received = 0
        self.is_sized = False
        self._started = time.monotonic()

    def hurry(self) -> None:
        """Leave the request one more second at most."""
        self._started -= max(0.0, self._left() - 1)

    def next_wait(self) -> float:
        """How long the next read may take."""
        left = self._left()
        if left <= 0:
            raise TimeoutError
        return min(left, self._timeout)

    @property
    def connect_wait(self) -> float:
        return min(_CONNECT_SECONDS, self._timeout, self._limit)

    @property
    def reason(self) -> str:
        """Why the request timed out."""
        if self._left() <= 0:
            return f"timed out: too slow for the limit of {self._limit:g} s (http.time.limit)"
        return f"timed out: silent for {self._timeout:g} s (http.timeout)"

    def _left(self) -> float:
        most = self._limit * (_MOST_IF_SIZED if self.is_sized else _MOST_IF_UNSIZED)
        return self._started + min(self._limit + self.received / _BYTES_FOR_A_SECOND, most) - time.monotonic()


class TimedReader(io.RawIOBase):
    """A socket's incoming bytes. Raises TimeoutError at the deadline."""

    def __init__(self, sock: socket.socket, deadline: Deadline) -> None:
        self._socket, self._deadline = sock, deadline
        self._raw = sock.makefile("rb", buffering=0)  # Keeps the socket open for as long as it is read.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (wait := self._deadline.next_wait()) != self._socket.gettimeout():
            self._socket.settimeout(wait)
        count = self._raw.readinto(buffer) or 0
        self._deadline.received += count
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


def resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise FetchError("the host's name was not found (DNS)", trouble=Trouble.UNREACHABLE) from None
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def open_socket(host: str, port: int, guard: Guard, deadline: Deadline) -> socket.socket:
    """Connects to the very address that the guard passed, so a name cannot change between the two."""
    failures = []
    addresses = resolve(host, port)
    for address in dict.fromkeys([*addresses[: _MAX_ADDRESSES - 1], addresses[-1]]):  # The last is often IPv4.
        try:
            guard.check(address)
            sock = socket.create_connection((address, port), deadline.connect_wait)
        except FetchError as refusal:
            failures.append(refusal)
        except OSError as error:
            failures.insert(0, FetchError(f"cannot connect: {described(error)}", trouble=Trouble.UNREACHABLE))
        else:
            guard.reached(address)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            sock.settimeout(deadline.next_wait())
            return sock
    raise failures[0]


def described(error: OSError) -> str:
    """The system's own words for an error, which hold no URL and no secret."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the TLS certificate is not valid: {error.verify_message.rstrip('.')} (http.tls.ca.file)"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({getattr(error, 'reason', None) or type(error).__name__})"
    if isinstance(error, TimeoutError):
        return "timed out"
    return error.strerror.lower() if error.strerror else "the connection was closed"
