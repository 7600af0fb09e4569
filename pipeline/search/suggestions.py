"""Words that the user may have meant, or may be about to type."""

import re
from collections.abc import Iterator

from cobnut.pipeline.search.lexicon import usual_edits
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.snapshot import Snapshot
from cobnut.pipeline.search.words import QueryWord, spans

_CANDIDATES = 5
_COMPLETIONS_TRIED = 30
_MAX_CORRECTIONS = 5


def corrected(lookup: Lookup, query: str, words: list[QueryWord]) -> str | None:
    """The query with a near neighbour in place of each word that no document has."""
    unknown = [word for word in words if word.is_literal and not _exists(lookup, word.folded, word.field)]
    result = query
    for word in unknown[:_MAX_CORRECTIONS]:
        if word.folded.isalpha() and (better := _nearest(lookup, word)):
            before, *after = re.split(rf"(?<![^\W_]){re.escape(word.written)}(?![^\W_])", result)
            result = lookup.snapshot.forms.spelling(better).join([before, *after])
    return result if result != query else None


def completions(snapshot: Snapshot, typed: str) -> Iterator[str]:
    """The text with each likely end to its last word, the commonest first."""
    analyzer = snapshot.analyzer
    typed_words = list(spans(analyzer, typed))
    if not typed_words or typed_words[-1][2] != len(typed):
        return
    last, start, _ = typed_words[-1]
    words = snapshot.lexicon.starting_with(analyzer.fold(last), _COMPLETIONS_TRIED)
    by_stem: dict[str, str] = {}  # Words with one stem find the same pages.
    for word, stem in zip(words, analyzer.stem(words, snapshot.language), strict=True):
        by_stem.setdefault(stem, word)
    for word in by_stem.values():
        if not analyzer.is_stop_word(word):
            yield typed[:start] + snapshot.forms.spelling(word)


def _nearest(lookup: Lookup, word: QueryWord) -> str | None:
    similar = lookup.snapshot.lexicon.similar_to(word.folded, usual_edits(word.folded), _CANDIDATES)
    return next((other for other, _ in similar if _exists(lookup, other, word.field)), None)


def _exists(lookup: Lookup, word: str, field_name: str | None) -> bool:
    return any(len(lookup.find(field, (word,)).documents) for field in lookup.fields(field_name))
