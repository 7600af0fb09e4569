"""RSS and Atom feeds: a document with text, and a list of pages."""

from turbohtml.extract import Entry, feed

from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.dates import parse_date
from cobnut.pipeline.parse.decoding import decode_text
from cobnut.pipeline.parse.interfaces import Parsed, Source, UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.urls.records import Link, LinkKind
from cobnut.plugins.parsers.html import read_html


class FeedParser:
    content_types = (media_types.RSS, media_types.ATOM)

    def parse(self, source: Source) -> Parsed:
        if parsed := read_feed(decode_text(source.stream.read(), source.charset)):
            return parsed
        raise UnreadableError(ParseStatus.FAILED, "not an RSS or Atom feed")


def read_feed(markup: str) -> Parsed | None:
    if not (found := feed(markup.lstrip())):
        return None
    description = _plain(found.description)
    entries = found.entries
    stories = (_plain(part) for entry in entries for part in (entry.title, entry.summary, entry.content))
    dates = (parse_date(entry.updated or entry.published) for entry in entries)
    return Parsed(
        text="\n\n".join(filter(None, (description, *stories))),
        title=found.title or "",
        description=description,
        headings=[entry.title for entry in entries if entry.title],
        author=", ".join(dict.fromkeys(entry.author for entry in entries if entry.author)),
        date=parse_date(found.updated) or max(filter(None, dates), default=None),
        links=[Link(href, entry.title or "", LinkKind.ENTRY) for entry in entries if (href := _address(entry))],
    )


def _plain(markup: str | bytes | None) -> str:
    return read_html(markup).text if isinstance(markup, str) else ""


def _address(entry: Entry) -> str | None:
    return entry.link or (entry.id if entry.id and entry.id.startswith(("http://", "https://")) else None)
