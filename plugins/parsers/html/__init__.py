"""HTML pages."""

import re

import turbohtml
from turbohtml import Document

from cobnut.pipeline.decoding import known_charset
from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.interfaces import Parsed, Source
from cobnut.pipeline.parse.robots import obey
from cobnut.pipeline.settings import Settings
from cobnut.plugins.parsers.html.article import is_article, read_article
from cobnut.plugins.parsers.html.head import Head
from cobnut.plugins.parsers.html.links import add_links
from cobnut.plugins.parsers.html.selection import SiteSelectors
from cobnut.plugins.parsers.html.text import add_text, is_script_shell, text_less_furniture

# XHTML may write <title/>. HTML's rules would take the rest of the page for that element's text.
_XHTML = re.compile(rb"<\?xml|/1999/xhtml")
_SELF_CLOSED = re.compile(rb"<(title|script|style|textarea|iframe)(\s[^<>]*)?/>")


class HtmlParser:
    content_types = (media_types.HTML,)

    def __init__(self, settings: Settings) -> None:
        self._agent = settings.fetch.agent.lower()
        self._selectors = SiteSelectors(settings.parse)

    def parse(self, source: Source) -> Parsed:
        document = parse_markup(source.stream.read(), source.charset)
        head = Head(document)
        parsed = head.describe()
        for rules in head.all("robots", self._agent):
            obey(rules, self._agent, parsed)
        add_links(document, parsed)
        parsed.needs_javascript = is_script_shell(document, parsed)

        # From here on, each step changes the tree.
        is_narrowed = self._selectors.apply(document, source.url)
        if is_article(document, head):
            read_article(document, parsed)
        add_text(document, parsed)
        parsed.main_text = None if is_narrowed else parsed.main_text or text_less_furniture(document)
        return parsed

    def markdown(self, source: Source, base_url: str) -> str:
        from cobnut.plugins.parsers.html.markdown import markdown_of  # Only export needs the sanitizer.

        document = parse_markup(source.stream.read(), source.charset)
        head, base_url = Head(document), document.base_url(base_url)
        is_narrowed = self._selectors.apply(document, source.url)
        return markdown_of(document, base_url, is_article=is_article(document, head), is_narrowed=is_narrowed)


def read_html(markup: str | bytes, charset: str | None = None) -> Parsed:
    """The text, links and metadata of HTML that is part of another format, such as a chapter or a message."""
    document = parse_markup(markup, charset)
    parsed = Head(document).describe()
    add_links(document, parsed)
    add_text(document, parsed)
    return parsed


def parse_markup(markup: str | bytes, charset: str | None) -> Document:
    if isinstance(markup, str):
        markup, charset = markup.encode(errors="replace"), "utf-8"
    if _XHTML.search(markup, 0, 1024):
        markup = _SELF_CLOSED.sub(rb"<\1\2></\1>", markup)
    return turbohtml.parse(
        markup,
        encoding=known_charset(charset),
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
