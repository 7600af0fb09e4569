"""Words that the user may have meant, or may be about to type. Only words that lead to a hit are offered."""

import re

from cobnut.pipeline.search.lexicon import usual_edits
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.matching import Sought
from cobnut.pipeline.search.snapshot import Mask

_CANDIDATES = 5
_COMPLETIONS_TRIED = 30
_MAX_CORRECTIONS = 5


def corrected(lookup: Lookup, query: str, sought: list[Sought]) -> str | None:
    """The query with a near neighbour in place of each word that no document has."""
    unknown = [word for word in sought if word.is_literal and not _exists(lookup, word.word, word.field)]
    result = query
    for word in unknown[:_MAX_CORRECTIONS]:
        if word.word.isalpha() and (better := _nearest(lookup, word)):
            before, *after = re.split(rf"(?<![^\W_]){re.escape(word.written)}(?![^\W_])", result)
            result = better.join([before, *after])
    return result if result != query else None


def completions(lookup: Lookup, prefix: str, within: Mask, limit: int) -> list[str]:
    """Words that start with the prefix, by the number of documents `within` that have them."""
    snapshot = lookup.snapshot
    words = snapshot.lexicon.starting_with(prefix, _COMPLETIONS_TRIED)
    commonest: dict[str, str] = {}  # Words with one stem find the same pages.
    for word, stem in zip(words, snapshot.analyzer.stem(words, snapshot.language), strict=True):
        commonest.setdefault(stem, word)
    counts: dict[str, int] = {}
    for word in commonest.values():
        if len(counts) < limit and (hits := lookup.having([(word,)], lookup.fields(None)) & within).any():
            counts[word] = int(hits.sum())
    return sorted(counts, key=lambda word: -counts[word])


def _nearest(lookup: Lookup, word: Sought) -> str | None:
    similar = lookup.snapshot.lexicon.similar_to(word.word, usual_edits(word.word), _CANDIDATES)
    return next((other for other, _ in similar if _exists(lookup, other, word.field)), None)


def _exists(lookup: Lookup, word: str, field_name: str | None) -> bool:
    return any(len(lookup.find(field, (word,)).documents) for field in lookup.fields(field_name))
