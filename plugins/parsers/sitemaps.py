"""Sitemaps in all the forms of sitemaps.org: XML, an index of others, a feed or a list of URLs, gzipped or not."""

import gzip
import re
from typing import BinaryIO

from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.decoding import decode_text
from cobnut.pipeline.parse.interfaces import Parsed, Source, UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.urls.records import Link, LinkKind
from cobnut.plugins.parsers.feeds import read_feed

MAX_MEGABYTES = 100  # Twice what the protocol allows.

_KINDS = {"urlset": LinkKind.ENTRY, "sitemapindex": LinkKind.SITEMAP}
_URL_LINE = re.compile(r"(?im)^[ \t]*((?:https?|ftp)://\S+)[ \t\r]*$")
_BARE_AMPERSAND = re.compile(r"(?s)(<!\[CDATA\[.*?\]\]>)|&(?!#?\w+;)")


class SitemapParser:
    content_types = (media_types.SITEMAP,)

    def parse(self, source: Source) -> Parsed:
        text = decode_text(_unpacked(source.stream), source.charset).strip()
        if text.startswith("<"):
            return Parsed(links=_xml_links(text), noindex=True)
        return Parsed(links=[Link(url, kind=LinkKind.ENTRY) for url in _URL_LINE.findall(text)], noindex=True)


def _unpacked(stream: BinaryIO) -> bytes:
    is_gzip = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    data = (gzip.GzipFile(fileobj=stream) if is_gzip else stream).read(MAX_MEGABYTES * 2**20 + 1)
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UnreadableError(ParseStatus.TOO_LARGE, f"a sitemap of more than {MAX_MEGABYTES} MB")
    return data


def _xml_links(text: str) -> list[Link]:
    from lxml import etree

    # Many sitemaps leave & unescaped, and recovery would drop the rest of such a URL.
    repaired = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text)
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(repaired.encode(), parser)
    if root is not None and (kind := _KINDS.get(re.split("[}:]", root.tag)[-1].lower())):
        # Only an entry's own <loc> counts: those deeper down name its images and videos.
        hrefs = (entry.findtext("{*}loc") or entry.text or "" for entry in root.iterchildren("{*}url", "{*}sitemap"))
        return [Link(href.strip(), kind=kind) for href in hrefs if href.strip()]
    if feed := read_feed(text):
        return feed.links
    raise UnreadableError(ParseStatus.FAILED, "not a sitemap or feed")
