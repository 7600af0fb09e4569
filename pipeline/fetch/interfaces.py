"""What protocol plugins provide, and what they are given."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from cobnut.pipeline.fetch.records import FetchStatus


class Trouble(Enum):
    """What a RETRY says about the server, which decides how the fetcher backs off."""

    PAGE = auto()  # This URL failed, and others may work.
    THROTTLED = auto()  # The server wants fewer requests. The URL is tried again.
    UNREACHABLE = auto()  # There was no connection. The URL is tried again.


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    etag: str | None = None  # These two are what the protocol gave with the stored copy, if there is one.
    last_modified: str | None = None
    root: str | None = None  # For a local URL, the seed that it lies in.


@dataclass(slots=True)
class Response:
    status: FetchStatus
    reason: str | None = None  # Plain words without the URL or any secret. Trouble is grouped by reason.
    code: int | None = None

    body: Iterable[bytes] = ()  # Read only after SUCCESS, and perhaps not to its end. It raises if it is cut short.
    size: int | None = None  # As the server claims.
    content_type: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    etag: str | None = None
    last_modified: str | None = None
    is_outdated: bool = False  # The stored copy must be replaced even if its bytes are the same.

    location: str | None = None  # A redirect's target, perhaps relative.
    opens_session: bool = False  # The redirect left a cookie, with which the same URL may answer differently.

    trouble: Trouble = Trouble.PAGE
    retry_after: float = 0.0  # Seconds for which the server wants to be left alone.


class FetchError(Exception):
    """Ends a request or its body with a status. Any other exception, CobnutError apart, is a RETRY."""

    def __init__(self, reason: str, status: FetchStatus = FetchStatus.RETRY, trouble: Trouble = Trouble.PAGE) -> None:
        super().__init__(reason)
        self.response = Response(status, reason, trouble=trouble)


class Guard(Protocol):
    """Keeps a host off the addresses that it may not have."""

    def check(self, address: str) -> None:
        """Call before connecting to an IP address. Raises FetchError if it is refused."""

    def reached(self, address: str) -> None:
        """Call once connected."""


@dataclass(frozen=True, slots=True)
class Origin:
    url: str  # The scheme, host and port, as in `https://example.com:8443`.
    guard: Guard
    session: dict[str, Any]  # JSON that the origin's connections share, kept across rounds and out of segments.


class Connection(Protocol):
    """One thread's line to an origin. It connects when it first needs to."""

    def fetch(self, request: Request) -> Response:
        """Make one request, and follow no redirect."""

    def close(self) -> None:
        """Hang up, even in mid-body. The next `fetch` connects again."""


class FetchProtocol(Protocol):
    @property
    def schemes(self) -> Collection[str]: ...

    @property
    def is_local(self) -> bool:
        """Whether there is no server to be polite to, and so no delay and no robots.txt."""

    def connect(self, origin: Origin) -> Connection: ...
