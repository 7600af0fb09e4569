"""Reads the XML of sitemaps and feeds, much of which is put together by templates and is not well-formed."""

import re
from html.entities import name2codepoint
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

_ROOT = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?(urlset|sitemapindex|rss|feed|rdf)[\s/>]")
_AMPERSAND = re.compile(r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;|apos;)(?:(\w+);)?")


def parse_xml(text: str) -> Element | None:
    """From the root of a sitemap or feed on, if there is one. With any doctype left behind, no entity is expanded."""
    start = next((match.start() for match in _ROOT.finditer(text) if match[1]), None)
    if start is None:
        return None
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    return etree.fromstring(_AMPERSAND.sub(_repair, text[start:]).encode(), parser)


def name_of(element: Element) -> str:
    """In lower case, and without a namespace."""
    return re.split("[}:]", str(element.tag))[-1].lower()


def _repair(match: re.Match[str]) -> str:
    """Left to itself, recovery would drop a bare & with the rest of its URL, and HTML's named characters."""
    if match[0].startswith("<"):
        return match[0]
    return f"&#{name2codepoint[match[1]]};" if match[1] in name2codepoint else f"&amp;{match[0][1:]}"
