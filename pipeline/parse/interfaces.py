"""What parser, sub-crawler and parse filter plugins provide."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, Protocol, runtime_checkable

from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.urls.records import Link


@dataclass(frozen=True, slots=True)
class Source:
    """A fetched file or a member of one."""

    url: str
    name: str  # The file's own name, unescaped and without folders.
    content_type: str  # As detected from content, header and name.
    charset: str | None  # As the server declared it.
    metadata: dict[str, str]  # Response headers in lower case; empty for a member.
    size: int
    stream: BinaryIO  # Seekable, and at its start.


@dataclass(slots=True)
class Parsed:
    text: str = ""
    main_text: str | None = None  # None if all of the text is main text.
    title: str = ""
    description: str = ""
    headings: list[str] = field(default_factory=list)
    author: str = ""
    date: datetime | None = None
    language: str | None = None  # Detected from the text if None.
    links: list[Link] = field(default_factory=list)
    nofollow_links: list[Link] = field(default_factory=list)  # Recorded, but not followed.
    base_url: str | None = None  # What links are relative to, if not the source's URL.
    canonical: str | None = None
    noindex: bool = False
    nofollow: bool = False
    noarchive: bool = False
    needs_javascript: bool = False
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Member:
    path: str  # Only ever a name: it never becomes a path on disk.
    open: Callable[[], BinaryIO]  # Good until the next member is asked for. It, or a read, may raise UnreadableError.
    size: int | None = None  # As the container claims.
    date: datetime | None = None
    content_type: str | None = None  # As the container claims, with any charset.


class UnreadableError(Exception):
    """A file or member that cannot be read, and why. Any other exception is recorded as FAILED."""

    def __init__(self, status: ParseStatus, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason


class Parser(Protocol):
    @property
    def content_types(self) -> Collection[str]: ...

    def parse(self, source: Source) -> Parsed: ...


@runtime_checkable
class MarkdownParser(Parser, Protocol):
    """A parser that can also give a file's main text with its links, tables and code, for export."""

    def markdown(self, source: Source, base_url: str) -> str: ...


class SubCrawler(Protocol):
    """If a parser takes the same type, as with e-mail, it gives the container's own text."""

    @property
    def content_types(self) -> Collection[str]: ...

    def members(self, source: Source) -> Iterator[Member]: ...


ParseFilter = Callable[[Source, Parsed], Parsed]
