"""The fields of every document, and what each is worth in ranking."""

import re
from urllib.parse import unquote

from cobnut.pipeline.index.interfaces import IndexingFilter
from cobnut.pipeline.index.records import Document

_SCHEME = re.compile(r"^[a-z]+://")


def _other_text(document: Document) -> str:
    """The visible lines that are not main text, so that no word is indexed twice."""
    if not document.main_text:
        return ""
    main = set(document.main_text.split("\n"))
    return "\n".join([line for line in document.text.split("\n") if line not in main])


def _anchors(document: Document) -> list[str]:
    """A text counts once more for each fourfold of the pages that use it, so a site's menu does not drown the rest."""
    return [text for text, pages in document.anchors.items() for _ in range((pages.bit_length() + 1) // 2)]


FIELDS = [
    IndexingFilter("title", lambda document: document.title, weight=4, names_page=True),
    IndexingFilter("anchor", _anchors, weight=2, length_penalty=0.5, names_page=True, from_links=True),
    IndexingFilter("url", lambda document: unquote(_SCHEME.sub("", document.url)), weight=2, length_penalty=0.5),
    IndexingFilter("heading", lambda document: [document.description, *document.headings.split("\n")], weight=1.5),
    IndexingFilter("main", lambda document: document.main_text or document.text, weight=1),
    IndexingFilter("other", _other_text, weight=0.2),
]
