"""Hands out a document's stored bytes, which only a crawl that has its segments can."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cobnut.pipeline.search.searcher import Searcher


class Downloads:
    def __init__(self, searcher: Searcher, crawl: Path) -> None:
        self._searcher, self._crawl = searcher, crawl
        self.route = Route("/download", self._download)

    @property
    def are_at_hand(self) -> bool:
        return False

    def _download(self, request: Request) -> Response:
        raise HTTPException(404, "This server has the index alone, without the stored files.")
