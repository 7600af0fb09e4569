"""Plain text, and the lists of URLs that stand for folders."""

from cobnut.pipeline.decoding import decode_text
from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.interfaces import Parsed, Source
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.records import Link, LinkKind
from cobnut.plugins.parsers.sitemaps import listed_links

_LONGEST_LINE = 2**20


class TextParser:
    content_types = (media_types.TEXT,)

    def __init__(self, settings: Settings) -> None:
        self._max_bytes = 4 * (settings.parse.max_text + 2)  # More than fills the limit, in any encoding.

    def parse(self, source: Source) -> Parsed:
        # A long file is cut at a line's end, since half a character would mislead the detection of its encoding.
        data = source.stream.read(min(source.size, self._max_bytes)) + source.stream.readline(_LONGEST_LINE)
        text = decode_text(data, source.charset)
        is_sitemap = source.name.lower().startswith("sitemap")  # Nothing else tells, if it is a seed or merely linked.
        return Parsed(text=text, links=listed_links(text) if is_sitemap else [])


class ListingParser:
    """text/uri-list (RFC 2483)."""

    content_types = (media_types.URI_LIST,)

    def parse(self, source: Source) -> Parsed:
        lines = map(str.strip, decode_text(source.stream.read(), source.charset).splitlines())
        links = [Link(line, kind=LinkKind.ENTRY) for line in lines if line and not line.startswith("#")]
        return Parsed(links=links, noindex=True)
