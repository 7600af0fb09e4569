"""Takes what was typed apart into words, and finds those in the index that a prefix or a fuzzy word stands for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from cobnut.pipeline.index.interfaces import Analyzer
from cobnut.pipeline.search.clauses import Words
from cobnut.pipeline.search.lexicon import MAX_EDITS, usual_edits
from cobnut.pipeline.search.lookup import Lookup, Phrase

MAX_VARIANTS = 100
_WORTH_AFTER_AN_EDIT = 0.25


@dataclass(frozen=True)
class QueryWord:
    written: str
    variants: tuple[tuple[str, float], ...]  # The folded words that it stands for, and what each is worth.
    field: str | None
    is_stop_word: bool
    is_part: bool  # Of a phrase, an identifier or a word of an unspaced script.
    is_literal: bool = True  # Neither a prefix nor fuzzy.
    has_more_variants: bool = False  # Than are sought.

    @property
    def folded(self) -> str:
        return self.variants[0][0]


def analyzed(lookup: Lookup, typed: Words) -> list[QueryWord]:
    """A `*` or `~` applies to the last word alone, as in `os.path.jo*`."""
    analyzer = lookup.snapshot.analyzer
    written = analyzer.split(typed.text)
    words = [
        QueryWord(word, ((analyzer.fold(word), 1),), typed.field, analyzer.is_stop_word(word), is_part=len(written) > 1)
        for word in written
    ]
    if words and typed.form in ("prefix", "fuzzy"):
        found = _variants(lookup, words[-1].folded, typed)
        words[-1] = replace(
            words[-1],
            variants=tuple(found[:MAX_VARIANTS]) or words[-1].variants,
            is_stop_word=False,
            is_literal=False,
            has_more_variants=len(found) > MAX_VARIANTS,
        )
    return words


def phrase_of(words: Iterable[QueryWord]) -> Phrase:
    return tuple(word.folded for word in words)


def spans(analyzer: Analyzer, text: str) -> Iterator[tuple[str, int, int]]:
    """Each written word, with its start and end."""
    end = 0
    for written in analyzer.split(text):
        start = text.find(written, end)
        end = start + len(written)
        yield written, start, end


def _variants(lookup: Lookup, word: str, typed: Words) -> list[tuple[str, float]]:
    """Up to one more than are sought, which shows that there are too many."""
    lookup.check_budget()
    lexicon = lookup.snapshot.lexicon
    if typed.form == "prefix":
        return [(each, 1.0) for each in lexicon.starting_with(word, MAX_VARIANTS + 1)]
    edits = max(usual_edits(word), 1) if typed.edits is None else min(typed.edits, MAX_EDITS)
    similar = lexicon.similar_to(word, edits, MAX_VARIANTS + 1)
    return [(each, _WORTH_AFTER_AN_EDIT**distance) for each, distance in similar]
