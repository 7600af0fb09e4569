"""Which documents a query matches, and which words they are then ranked by."""

from collections.abc import Iterable, Iterator
from functools import cache, partial, reduce
from itertools import pairwise
from typing import Literal

import numpy as np

from cobnut.pipeline.search.clauses import And, Clause, Dated, Not, Or, QueryError, Where, Words
from cobnut.pipeline.search.lookup import Lookup, Phrase
from cobnut.pipeline.search.sites import SiteWord
from cobnut.pipeline.search.snapshot import Mask
from cobnut.pipeline.search.words import MAX_VARIANTS, QueryWord, analyzed, phrase_of, spans

MAX_WORDS = 150

Match = Literal["all", "any"]


class Matcher:
    def __init__(self, lookup: Lookup, query: And) -> None:
        self.lookup, self._snapshot, self._query = lookup, lookup.snapshot, query
        self.site_word = cache(partial(SiteWord.of, lookup))
        leaves = [typed for typed, _ in _leaves(query, is_wanted=True)]
        if sum(len(self._snapshot.analyzer.split(typed.text)) for typed in leaves) > MAX_WORDS:
            raise QueryError(f"A query may have up to {MAX_WORDS} words.")
        self._analyzed = {typed: analyzed(lookup, typed) for typed in leaves}
        self.words = self._wanted(query)
        """Those that a document should have, in the order typed."""

    @property
    def hints(self) -> list[str]:
        return [
            f"Very many words are like {typed.text}. Only {MAX_VARIANTS} common ones were sought."
            for typed, words in self._analyzed.items()
            if any(word.has_more_variants for word in words)
        ]

    def matching(self, match: Match) -> Mask:
        mask = self._mask(self._query, match)
        if mask is None:
            raise QueryError("Type a word to search for.")
        return mask

    def meaningful(self, words: list[QueryWord]) -> list[QueryWord]:
        """Without the stop words, unless they are all that is asked of a site, as in "sqlite with"."""
        kept = [word for word in words if not word.is_stop_word]
        return words if self._only_name_sites(kept) else kept

    def _only_name_sites(self, words: list[QueryWord]) -> bool:
        return all(self.site_word(word.folded).names_any for word in words)

    def _mask(self, clause: Clause, match: Match) -> Mask | None:
        """None for a clause without a word in it, such as a lone dash."""
        self.lookup.check_budget()
        match clause:
            case Words():
                return self._words(clause, match)
            case Where():
                attribute = self._snapshot.attribute(clause.attribute)
                return attribute.where([clause.accepts(value) for value in attribute.values])
            case Dated():
                start = clause.start.timestamp() if clause.start else -np.inf
                end = clause.end.timestamp() if clause.end else np.inf
                return (start <= self._snapshot.dates) & (self._snapshot.dates < end)
            case Not():
                mask = self._mask(clause.clause, "all")
                return None if mask is None else ~mask
            case Or():
                return _combined(np.logical_or, (self._mask(each, match) for each in clause.clauses))
            case And():
                return self._group(clause, match)

    def _group(self, group: And, match: Match) -> Mask | None:
        masks = [self._mask(each, "all") for each in group.clauses]
        requires_a_word = any(word.field is None for word in self._wanted(*group.clauses))
        loose = [each for each in group.loose if not ((word := self._lone_word(each)) and word.is_stop_word)]
        if not requires_a_word and self._only_name_sites(self._wanted(*loose)):
            loose = list(group.loose)  # The stop words are all that there is to search for.
        if match == "all":
            masks += self._masks_for_all(loose)
        elif not requires_a_word:  # Beside a required word, the others only count in ranking.
            masks.append(_combined(np.logical_or, (self._mask(each, "any") for each in loose)))
        return _combined(np.logical_and, masks)

    def _masks_for_all(self, clauses: list[Clause]) -> list[Mask | None]:
        """Beside another word, the name of a site matches all of that site."""
        masks = [self._mask(each, "all") for each in clauses]
        words = {place: word for place, each in enumerate(clauses) if (word := self._lone_word(each))}
        names = {place: word.folded for place, word in words.items() if self.site_word(word.folded).names_any}
        if len(names) < sum(bool(self._wanted(each)) for each in clauses):
            for place, name in names.items():
                on_site = self.site_word(name).is_name[self._snapshot.attribute("site").codes]
                masks[place] = _combined(np.logical_or, [masks[place], on_site])
        return masks

    def _wanted(self, *clauses: Clause) -> list[QueryWord]:
        """The words that they ask a document to have."""
        leaves = (leaf for clause in clauses for leaf in _leaves(clause, is_wanted=True))
        return [word for typed, is_wanted in leaves if is_wanted for word in self._analyzed[typed]]

    def _lone_word(self, clause: Clause) -> QueryWord | None:
        if isinstance(clause, Words) and clause.form == "plain" and len(self._analyzed[clause]) == 1:
            return self._analyzed[clause][0]
        return None

    def _words(self, typed: Words, match: Match) -> Mask | None:
        words, fields = self._analyzed[typed], self.lookup.fields(typed.field)
        literal = phrase_of(word for word in words if word.is_literal)
        phrases = self._phrases(typed.text, literal) if typed.form == "plain" else [literal]
        masks = [self.lookup.having([phrase], fields) for phrase in phrases if phrase]
        masks += [
            self.lookup.having([(variant,) for variant, _ in word.variants], fields)
            for word in words
            if not word.is_literal
        ]
        return _combined(np.logical_or if match == "any" and typed.form == "plain" else np.logical_and, masks)

    def _phrases(self, text: str, words: Phrase) -> list[Phrase]:
        """`os.path.join` is a phrase. A script without spaces hides where words end, so it is taken in pairs."""
        neighbours = pairwise(spans(self._snapshot.analyzer, text))
        is_unspaced = any(end == start for (_, _, end), (_, start, _) in neighbours)
        return list(pairwise(words)) if is_unspaced else [words]


def _leaves(clause: Clause, *, is_wanted: bool) -> Iterator[tuple[Words, bool]]:
    """All the Words, and whether a document should have them or lack them."""
    match clause:
        case Words():
            yield clause, is_wanted
        case Not():
            yield from _leaves(clause.clause, is_wanted=not is_wanted)
        case Or() | And():
            for each in (*clause.clauses, *(clause.loose if isinstance(clause, And) else ())):
                yield from _leaves(each, is_wanted=is_wanted)


def _combined(operator: np.ufunc, masks: Iterable[Mask | None]) -> Mask | None:
    found = [mask for mask in masks if mask is not None]
    return reduce(operator, found) if found else None
