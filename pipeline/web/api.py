"""The JSON API. One table gives both its routes and its OpenAPI description."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from cobnut.pipeline.search.results import Explanation, Results, StoredPage, to_json
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.web.lookups import explanation, stored_page
from cobnut.pipeline.web.parameters import Document, Parameters, QueriedDocument, Search, Typed

PREFIX = "/api/"


@dataclass(frozen=True)
class Failure:
    error: str


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    parameters: type[Parameters]
    result: Any  # The type of the answer.
    answer: Callable[[Searcher, Any], object]


OPERATIONS = [
    Operation(
        "search",
        "Hits with snippets, and facets. A malformed query gives hints, not an error.",
        Search,
        Results,
        lambda searcher, asked: to_json(asked.run(searcher)),
    ),
    Operation(
        "suggest",
        "The typed text and queries that complete it, as OpenSearch suggestions.",
        Typed,
        tuple[str, list[str]],
        lambda searcher, asked: (asked.q, searcher.suggest(asked.q)),
    ),
    Operation(
        "page",
        "A document's cached text and incoming anchors.",
        Document,
        StoredPage,
        lambda searcher, asked: to_json(stored_page(searcher, asked)),
    ),
    Operation(
        "explain",
        "The parts of a hit's score.",
        QueriedDocument,
        Explanation,
        lambda searcher, asked: to_json(explanation(searcher, asked)),
    ),
]


def api_routes(searcher: Searcher) -> list[Route]:
    def respond(operation: Operation, request: Request) -> Response:
        return JSONResponse(operation.answer(searcher, operation.parameters.of(request)))

    return [
        *(Route(PREFIX + operation.name, partial(respond, operation)) for operation in OPERATIONS),
        Route("/openapi.json", lambda _: JSONResponse(_description())),
    ]


@cache
def _description() -> dict[str, Any]:
    kinds = [Failure, *(operation.result for operation in OPERATIONS)]
    schemas, shared = TypeAdapter.json_schemas(
        [(kind, "serialization", TypeAdapter(kind)) for kind in kinds], ref_template="#/components/schemas/{model}"
    )

    def response(kind: Any, description: str) -> dict[str, Any]:
        return {"description": description, "content": {"application/json": {"schema": schemas[kind, "serialization"]}}}

    failure = response(Failure, "400 for a bad parameter, 404 for an unknown document.")
    paths = {
        PREFIX + operation.name: {
            "get": {
                "operationId": operation.name,
                "summary": operation.summary,
                "parameters": _described(operation.parameters),
                "responses": {"200": response(operation.result, "The answer."), "default": failure},
            }
        }
        for operation in OPERATIONS
    }
    about = "Every string in an answer is plain text from a crawled page. Escape it where you show it."
    return {
        "openapi": "3.1.0",
        "info": {"title": "Cobnut search", "version": version("cobnut"), "description": about},
        "paths": paths,
        "components": {"schemas": shared["$defs"]},
    }


def _described(parameters: type[Parameters]) -> list[dict[str, Any]]:
    schemas = parameters.model_json_schema()["properties"]
    return [
        {
            "name": name,
            "in": "query",
            "required": field.is_required(),
            "description": field.description,
            "schema": schemas[name],
        }
        for name, field in parameters.model_fields.items()
    ]
