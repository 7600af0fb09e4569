"""Searches an index folder. It needs nothing else of the crawl, and imports nothing of the crawler."""

from contextlib import suppress
from pathlib import Path
from typing import get_args

from cobnut.pipeline import hooks
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.registry import first_by_key
from cobnut.pipeline.search.clauses import QueryError
from cobnut.pipeline.search.listing import Facets, Sort, grouped, ordered
from cobnut.pipeline.search.live import LiveIndex
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.matching import Match, Matcher
from cobnut.pipeline.search.parser import parse
from cobnut.pipeline.search.ranking import Ranking
from cobnut.pipeline.search.results import Explanation, Results, StoredPage
from cobnut.pipeline.search.snapshot import Mask, Snapshot
from cobnut.pipeline.search.snippets import Snippets
from cobnut.pipeline.search.stored import hit, stored_page
from cobnut.pipeline.search.suggestions import completions, corrected
from cobnut.pipeline.settings import Settings

MAX_LIMIT = 10_000
_FELL_BACK = "No page has all the words. These have some of them."


class Searcher:
    """Any thread may use it, and each call sees the newest round that has joined the index.

    A query that cannot be answered gives hints. CobnutError means a missing or damaged index, or a bad argument.
    """

    def __init__(self, path: Path | str, settings: Settings | None = None) -> None:
        """`path` is a crawl, any folder with an `index` in it, or a copy of that `index` itself."""
        self.settings = settings or Settings()
        self._index = LiveIndex(Path(path).expanduser().resolve(), self.settings)
        self._translators = first_by_key(hooks.query_translators, self.settings, lambda each: [each.name.lower()])

    @property
    def documents(self) -> int:
        with self._index.snapshot() as snapshot:
            return snapshot.size

    @property
    def engine(self) -> str:
        with self._index.snapshot() as snapshot:
            return snapshot.engine

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        match: Match = "all",
        per_site: int | None = None,
        sort: Sort = "relevance",
        site: str | None = None,
        content_type: str | None = None,
        language: str | None = None,
    ) -> Results:
        """`site`, `content_type` and `language` each choose a value of a facet."""
        per_site = self.settings.search.per_site if per_site is None else per_site
        if not 0 <= limit <= MAX_LIMIT or min(offset, per_site) < 0:
            raise CobnutError(f"Ask for 0 to {MAX_LIMIT} hits, with an offset and hits per site of 0 or more.")
        if match not in get_args(Match) or sort not in get_args(Sort):
            raise CobnutError("Match `all` or `any`, and sort by `relevance` or `date`.")
        query = _well_formed(query)
        with self._index.snapshot() as snapshot:
            try:
                matcher = self._matcher(_lookup(snapshot), query)
                matching, fell_back = _matching(matcher, match)
                ranking = Ranking(matcher, matching)
                did_you_mean = corrected(matcher.lookup, query, list(ranking.idfs))
            except QueryError as error:
                return Results(query, hints=[str(error)])
            facets = Facets(snapshot, {"site": site, "type": content_type, "lang": language})
            sites = snapshot.attribute("site")
            found = ordered(snapshot, facets.narrowed(matching), ranking.scores, sort)
            listed, left_out = grouped(sites, found, per_site)
            snippets = Snippets(snapshot, matcher.words, ranking.idfs)
            return Results(
                query=query,
                total=len(found),
                listed=len(listed),
                hits=[
                    hit(snapshot, number, snippets, float(ranking.scores[number]), int(left_out[sites.codes[number]]))
                    for number in listed[offset : offset + limit].tolist()
                ],
                facets=facets.counted(matching),
                fell_back=fell_back,
                did_you_mean=did_you_mean,
                hints=[_FELL_BACK, *matcher.hints] if fell_back else matcher.hints,
            )

    def suggest(self, typed: str, limit: int = 8) -> list[str]:
        """Whole queries that complete the last word typed, and that have hits."""
        totals: dict[str, int] = {}
        with self._index.snapshot() as snapshot, suppress(QueryError):
            lookup = _lookup(snapshot)
            for query in completions(snapshot, _well_formed(typed)):
                if len(totals) >= limit:
                    break
                if total := int(self._matcher(lookup, query).matching("all").sum()):
                    totals[query] = total
        return sorted(totals, key=lambda query: -totals[query])

    def page(self, url: str) -> StoredPage | None:
        """A document's cached text and incoming anchors, or None if the index does not have it."""
        with self._index.snapshot() as snapshot:
            number = snapshot.number_of(url)
            return None if number is None else stored_page(snapshot, number)

    def explain(self, query: str, url: str, *, match: Match = "all") -> Explanation | None:
        """How a hit's score comes about, or None if the query does not find that URL."""
        with self._index.snapshot() as snapshot, suppress(QueryError):
            matcher = self._matcher(_lookup(snapshot), _well_formed(query))
            number, (matching, _) = snapshot.number_of(url), _matching(matcher, match)
            if number is not None and matching[number]:
                ranking = Ranking(matcher, matching)
                return Explanation(url, float(ranking.scores[number]), ranking.explain(number))
        return None

    def _matcher(self, lookup: Lookup, query: str) -> Matcher:
        return Matcher(lookup, parse(query, self._translators))


def _lookup(snapshot: Snapshot) -> Lookup:
    if not snapshot.size:
        raise QueryError("The index is empty. `cobnut status` tells what became of the pages.")
    return Lookup(snapshot)


def _matching(matcher: Matcher, match: Match) -> tuple[Mask, bool]:
    """The matches, and whether they had to be sought by any word since no document has all."""
    matching = matcher.matching(match)
    if matching.any() or match == "any":
        return matching, False
    matching = matcher.matching("any")
    return matching, bool(matching.any())


def _well_formed(text: str) -> str:
    """Bytes on a command line that are not UTF-8 arrive as lone surrogates."""
    return text.encode(errors="replace").decode()
