"""Puts the pages, the API and the guard together."""

from collections.abc import Collection
from dataclasses import asdict
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.web.api import PREFIX, Failure, api_routes
from cobnut.pipeline.web.downloads import Downloads
from cobnut.pipeline.web.guard import Guard
from cobnut.pipeline.web.pages import Pages
from cobnut.pipeline.web.rendering import render


def create_app(
    searcher: Searcher, crawl: Path, *, host_names: Collection[str] = (), is_public: bool = False
) -> ASGIApp:
    """`crawl` is where the segments may be. `host_names` are those that it answers to besides localhost."""
    downloads = Downloads(searcher, crawl)
    routes = [
        *api_routes(searcher),
        *Pages(searcher, downloads).routes,
        downloads.route,
        # Some installers link a package's files and do not copy them.
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"), follow_symlink=True)),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _failed, CobnutError: _failed})
    return Guard(app, names=host_names, is_public=is_public)


def _failed(request: Request, error: Exception) -> Response:
    # The parameters were checked before, so a CobnutError is about the crawl and not about the request.
    failure = error if isinstance(error, HTTPException) else HTTPException(503, str(error))
    status = HTTPStatus(failure.status_code)
    if request.scope["path"].startswith(PREFIX):
        return JSONResponse(asdict(Failure(failure.detail)), status, failure.headers)
    response = render(request, "error.html", status, heading=status.phrase, message=failure.detail)
    response.headers.update(failure.headers or {})
    return response
