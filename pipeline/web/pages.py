"""The pages that people see, and OpenSearch for their browsers and feed readers."""

from dataclasses import dataclass
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.web.api import OPERATIONS
from cobnut.pipeline.web.downloads import Downloads
from cobnut.pipeline.web.lookups import explanation, stored_page
from cobnut.pipeline.web.parameters import QueriedDocument, Search
from cobnut.pipeline.web.rendering import render

MAX_SHOWN_CHARACTERS = 1_000_000  # Of a cached text. Browsers struggle with more.
_NEARBY_PAGES = 2


@dataclass(frozen=True)
class Paging:
    """Offsets to link to. `numbered` has the first page, the last and those nearby, by their numbers."""

    current: int
    numbered: dict[int, int]
    previous: int | None
    next: int | None


class Pages:
    def __init__(self, searcher: Searcher, downloads: Downloads) -> None:
        self._searcher, self._downloads = searcher, downloads
        self.routes = [
            Route("/", self._search),
            Route("/search", self._search),
            Route("/cached", lambda request: self._document(request, "cached", most=MAX_SHOWN_CHARACTERS)),
            Route("/anchors", lambda request: self._document(request, "anchors")),
            Route("/explain", self._explain),
            Route("/help", lambda request: render(request, "help.html", operations=OPERATIONS)),
            Route("/opensearch.xml", _opensearch),
            Route("/rss", self._rss),
        ]

    def _search(self, request: Request) -> Response:
        asked = Search.of(request)
        if not asked.q.strip():
            return render(request, "home.html", documents=self._searcher.documents)
        results = asked.run(self._searcher)
        return render(
            request,
            "results.html",
            asked=asked,
            results=results,
            paging=paging(asked.offset, asked.limit, results.listed),
            last_of_site={hit.site: hit for hit in results.hits},
            can_download=self._downloads.are_at_hand,
        )

    def _explain(self, request: Request) -> Response:
        return self._document(request, "explain", explanation=explanation(self._searcher, QueriedDocument.of(request)))

    def _document(self, request: Request, view: str, **context: Any) -> Response:
        asked = QueriedDocument.of(request)
        page = stored_page(self._searcher, asked)
        can_download = self._downloads.are_at_hand and page.text is not None
        return render(request, f"{view}.html", view=view, asked=asked, page=page, can_download=can_download, **context)

    def _rss(self, request: Request) -> Response:
        asked = Search.of(request)
        results = asked.run(self._searcher)
        return render(request, "rss.xml", media_type="application/rss+xml", asked=asked, results=results)


def _opensearch(request: Request) -> Response:
    return render(request, "opensearch.xml", media_type="application/opensearchdescription+xml")


def paging(offset: int, limit: int, listed: int) -> Paging | None:
    """None if there is no other page to go to, or the offset is past the end."""
    if not limit or offset >= listed or (not offset and listed <= limit):
        return None
    current, last = offset // limit + 1, (listed - 1) // limit + 1
    nearby = range(max(current - _NEARBY_PAGES, 1), min(current + _NEARBY_PAGES, last) + 1)
    return Paging(
        current,
        numbered={number: (number - 1) * limit for number in sorted({1, *nearby, last})},
        previous=max(offset - limit, 0) if offset else None,
        next=offset + limit if offset + limit < listed else None,
    )
