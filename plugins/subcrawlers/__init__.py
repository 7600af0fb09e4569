"""Sub-crawlers for archives, compressed files and e-mail."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cobnut.pipeline.hooks import hookimpl

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from cobnut.pipeline.parse.interfaces import Member, Source, SubCrawler

_TYPES = {
    "zip:members": ["application/zip"],
    "tar:members": ["application/x-tar"],
    "compressed:members": ["application/gzip", "application/x-bzip2", "application/x-xz", "application/zstd"],
    "sevenzip:members": ["application/x-7z-compressed"],
    "rar:members": ["application/vnd.rar"],
    "mail:attachments": ["message/rfc822"],
    "mail:messages": ["application/mbox"],
}


@dataclass(frozen=True)
class _LazySubCrawler:
    """Imports a format's library only when a file of that format turns up."""

    function: str
    content_types: Collection[str]

    def members(self, source: Source) -> Iterator[Member]:
        yield from resolve_name(f"{__name__}.{self.function}")(source)


@hookimpl
def sub_crawlers() -> list[SubCrawler]:
    return [_LazySubCrawler(function, content_types) for function, content_types in _TYPES.items()]
