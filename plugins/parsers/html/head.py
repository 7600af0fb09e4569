"""What a page says of itself."""

from collections import defaultdict
from datetime import datetime

from turbohtml import Document

from cobnut.pipeline.parse.dates import parse_date
from cobnut.pipeline.parse.interfaces import Parsed

_DATES = (
    *("article:published_time", "datepublished", "date", "dc.date", "dcterms.date", "dcterms.issued"),
    *("dcterms.created", "article:modified_time", "datemodified", "dcterms.modified", "last-modified"),
)


class Head:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._meta: defaultdict[str, list[str]] = defaultdict(list)
        for element in document.iter_elements("meta"):
            name = next(filter(None, map(element.attr, ("name", "property", "http-equiv", "itemprop"))), "")
            if content := (element.attr("content") or "").strip():
                self._meta[name.strip().lower()].append(content)

    def all(self, *names: str) -> list[str]:
        """The content of the meta elements with these names, in the order of the names."""
        return [content for name in names for content in self._meta.get(name, ())]

    def first(self, *names: str) -> str:
        return next(iter(self.all(*names)), "")

    def date(self) -> datetime | None:
        return next(filter(None, map(parse_date, self.all(*_DATES))), None)

    def describe(self) -> Parsed:
        root, title = self._document.root, self._document.select_one("title:not(svg *)")
        language = root and (root.attr("lang") or root.attr("xml:lang"))
        keywords = self.first("keywords")
        return Parsed(
            title=(title and title.text.strip()) or self.first("og:title", "dc.title"),
            description=self.first("description", "og:description", "dc.description"),
            author=self.first("author", "dc.creator"),
            date=self.date(),
            language=language or self.first("content-language", "dc.language") or None,
            metadata={"keywords": keywords} if keywords else {},
        )
