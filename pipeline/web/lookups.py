"""Asks the searcher about one document, and answers 404 if it has nothing to tell."""

from starlette.exceptions import HTTPException

from cobnut.pipeline.search.results import Explanation, StoredPage
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.web.parameters import Document, QueriedDocument


def stored_page(searcher: Searcher, asked: Document) -> StoredPage:
    page = searcher.page(asked.url)
    if page is None:
        raise HTTPException(404, "The index has no document with this URL.")
    return page


def explanation(searcher: Searcher, asked: QueriedDocument) -> Explanation:
    found = searcher.explain(asked.q, asked.url, match=asked.match)
    if found is None:
        raise HTTPException(404, "This query does not find a document with this URL.")
    return found
