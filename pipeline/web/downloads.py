"""Hands out a document's stored bytes, where the crawl's segments are at hand."""

import asyncio
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.storage.layout import CRAWLDB_FOLDER, SEGMENTS_FOLDER
from cobnut.pipeline.web.display import file_name
from cobnut.pipeline.web.lookups import stored_page
from cobnut.pipeline.web.parameters import Document

_MAX_NAME = 200


class Downloads:
    def __init__(self, searcher: Searcher, crawl: Path) -> None:
        self._searcher, self._crawl = searcher, crawl
        # One opens at a time, so that downloads neither take the searches' threads nor keep a crawl from its crawldb.
        self._opening = asyncio.Lock()
        self.route = Route("/download", self._download)

    @property
    def are_at_hand(self) -> bool:
        return all((self._crawl / name).is_dir() for name in (CRAWLDB_FOLDER, SEGMENTS_FOLDER))

    async def _download(self, request: Request) -> Response:
        async with self._opening:
            return await run_in_threadpool(self._attachment, Document.of(request))

    def _attachment(self, asked: Document) -> Response:
        """Only what search shows can be had, and in a form that no browser renders."""
        page = stored_page(self._searcher, asked)
        if page.text is None:
            raise HTTPException(403, "This page asks that no copy of it be shown.")
        if not self.are_at_hand:
            raise HTTPException(404, "This server has the index alone, without the stored files.")
        name = quote(file_name(page)[-_MAX_NAME:] or "download", safe="")
        headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
        return StreamingResponse(self._chunks(page.url), headers=headers, media_type="application/octet-stream")

    def _chunks(self, url: str) -> Iterator[bytes]:
        """The first is read at once, while a failure can still become an error page."""
        # Imported here, so that serving an index loads neither DuckDB nor the parsers.
        from cobnut.pipeline.parse.stored import stored_bytes
        from cobnut.pipeline.storage.store import Store

        chunks = stored_bytes(Store(self._crawl, self._searcher.settings), url)
        try:
            return chain([next(chunks, b"")], chunks)
        except (OSError, ValueError) as error:  # A segment that is pruned meanwhile, or damaged.
            raise CobnutError(f"The stored copy cannot be read: {error}") from error
