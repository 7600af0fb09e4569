"""Links, as parsers find them and as segments store them."""

from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa

MEMBER_SEPARATOR = "::"  # A member's URL is its container's, this, and its path.


class LinkKind(StrEnum):
    LINK = "link"  # An anchor, frame or canonical link in a document.
    REDIRECT = "redirect"  # An HTTP redirect or meta refresh: the target is no deeper than its source.
    SITEMAP = (
        "sitemap"  # A sitemap or feed that robots.txt, a sitemap index or a page names. It may be outside the scope.
    )
    ENTRY = "entry"  # What a folder, sitemap or feed lists. Only a folder's entries can be file: URLs.


class Link(NamedTuple):
    """A link as it is written, so perhaps relative or malformed."""

    href: str
    anchor: str = ""
    kind: LinkKind = LinkKind.LINK


class Outlink(NamedTuple):
    """A link after UrlPolicy. A refused one is kept, so that it can be counted and asked about."""

    url: str
    anchor: str
    kind: LinkKind
    refusal: str | None


OUTLINK = pa.struct([("url", pa.string()), ("anchor", pa.string()), ("kind", pa.string()), ("refusal", pa.string())])
