"""The main text, author and date of articles. trafilatura is the best at these, but it is slow, and it drops too much
of pages that are not prose, so it gets only the pages that say they are articles."""

import logging
import re

from turbohtml import Document

from cobnut.pipeline.parse.dates import parse_date
from cobnut.pipeline.parse.interfaces import Parsed
from cobnut.plugins.parsers.html.head import Head

MAX_CHARACTERS = 2_000_000  # Of markup. Anything longer is a book, on which trafilatura would use up the deadline.

_SCHEMA_TYPE = re.compile(r'"@type"\s*:[\s\[]*"\w*(?:Article|Posting)"')

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def is_article(document: Document, head: Head) -> bool:
    return (
        head.first("og:type").lower() == "article"
        or document.select_one("article, [itemtype$=Article], [itemtype$=Posting]") is not None
        or any(_SCHEMA_TYPE.search(script.text) for script in document.select('script[type="application/ld+json"]'))
    )


def read_article(document: Document, parsed: Parsed) -> None:
    """Set the main text, and the author and date if the page's head gave none."""
    import trafilatura

    markup = document.html
    if len(markup) > MAX_CHARACTERS:
        return
    found = trafilatura.bare_extraction(
        markup,
        fast=True,
        include_comments=False,
        with_metadata=not (parsed.author and parsed.date),
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if isinstance(found, trafilatura.settings.Document):
        parsed.main_text = found.text
        parsed.author = parsed.author or found.author or ""
        parsed.date = parsed.date or parse_date(found.date)
