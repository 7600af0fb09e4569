"""What a request may ask for. A parameter is declared once: for checking, for links and for OpenAPI."""

from typing import Self
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

from cobnut.pipeline.search.listing import Sort
from cobnut.pipeline.search.matching import Match
from cobnut.pipeline.search.results import Results
from cobnut.pipeline.search.searcher import MAX_LIMIT, Searcher

MAX_OFFSET = 10**9


class Parameters(BaseModel, frozen=True):
    @classmethod
    def of(cls, request: Request) -> Self:
        """An empty parameter counts as absent, as when a form's field is left blank."""
        try:
            return cls.model_validate({name: value for name, value in request.query_params.items() if value})
        except ValidationError as error:
            faults = (f"Bad parameter {fault['loc'][0]}: {fault['msg']}." for fault in error.errors())
            raise HTTPException(400, " ".join(faults)) from None

    def link(self, path: str, **changes: object) -> str:
        """A relative URL, so that the pages also work under a proxy's prefix."""
        return f"{path}?{urlencode(self.model_copy(update=changes).model_dump(exclude_defaults=True))}"


class Typed(Parameters, frozen=True):
    q: str = Field("", description="The query.")


class Matched(Typed, frozen=True):
    match: Match = Field("all", description="Whether a page needs all of the words, or any.")


class Search(Matched, frozen=True):
    limit: int = Field(10, ge=0, le=MAX_LIMIT, description="Hits to return.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="Hits to skip. Page up to `listed`, not `total`.")
    per_site: int | None = Field(
        None, ge=0, le=MAX_OFFSET, description="Hits from each site, if several match; 0 for no grouping."
    )
    sort: Sort = Field("relevance", description="By date, the newest come first and the undated last.")
    site: str | None = Field(None, description="A value of the facet `site`.")
    type: str | None = Field(None, description="A value of the facet `type`.")
    lang: str | None = Field(None, description="A value of the facet `lang`.")

    def run(self, searcher: Searcher) -> Results:
        return searcher.search(
            self.q,
            self.limit,
            offset=self.offset,
            match=self.match,
            per_site=self.per_site,
            sort=self.sort,
            site=self.site,
            content_type=self.type,
            language=self.lang,
        )

    def changed(self, **changes: object) -> str:
        """The link to a search like this one, from its first hit unless an offset is given."""
        return self.link("search", **{"offset": 0, **changes})

    def about(self, url: str) -> "QueriedDocument":
        return QueriedDocument(url=url, q=self.q, match=self.match)


class Document(Parameters, frozen=True):
    url: str = Field(description="A hit's `url`.")


class QueriedDocument(Document, Matched, frozen=True):
    """A document, with the query that led to it."""
