"""Which documents a query matches, and which words they are then ranked by."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial, reduce
from itertools import pairwise
from typing import Literal

import numpy as np

from cobnut.pipeline.index.interfaces import Analyzer
from cobnut.pipeline.search.clauses import And, Clause, Dated, Not, Or, QueryError, Where, Words
from cobnut.pipeline.search.lexicon import MAX_EDITS, usual_edits
from cobnut.pipeline.search.lookup import Lookup, Phrase
from cobnut.pipeline.search.sites import SiteWord
from cobnut.pipeline.search.snapshot import Mask

MAX_WORDS = 150
MAX_VARIANTS = 100

Match = Literal["all", "any"]


@dataclass(frozen=True)
class Sought:
    """One word of the query, as ranking sees it."""

    written: str
    variants: tuple[tuple[str, float], ...]  # The folded words that it stands for, and what each is worth.
    field: str | None
    is_stop_word: bool
    is_literal: bool  # Neither a prefix nor fuzzy.
    is_part: bool  # Of a phrase, an identifier or a word of an unspaced script.

    @property
    def word(self) -> str:
        return self.variants[0][0]


def spans(analyzer: Analyzer, text: str) -> Iterator[tuple[str, int, int]]:
    """Each written word, with its start and end."""
    end = 0
    for written in analyzer.split(text):
        start = text.find(written, end)
        end = start + len(written)
        yield written, start, end


class Matcher:
    def __init__(self, lookup: Lookup, query: And) -> None:
        self.lookup, self._query = lookup, query
        self.site_word = cache(partial(SiteWord.of, lookup))
        self._snapshot = lookup.snapshot
        self._analyzer = lookup.snapshot.analyzer
        self.hints: list[str] = []
        leaves = list(_leaves(query, is_wanted=True))
        if sum(len(list(spans(self._analyzer, words.text))) for words, _ in leaves) > MAX_WORDS:
            raise QueryError(f"A query may have up to {MAX_WORDS} words.")
        self._analyzed = {words: self._analyze(words) for words, _ in leaves}
        self.sought = self._wanted(query)
        """In the order typed."""

    def matching(self, match: Match) -> Mask:
        mask = self._mask(self._query, match)
        if mask is None:
            raise QueryError("Type a word to search for.")
        return mask

    def meaningful(self, words: list[Sought]) -> list[Sought]:
        """Without the stop words, unless they are all that is asked of a site, as in "sqlite with"."""
        kept = [word for word in words if not word.is_stop_word]
        return words if self._say_nothing(kept) else kept

    def _say_nothing(self, words: list[Sought]) -> bool:
        """Whether they at most name a site."""
        return all(self.site_word(word.word).is_name.any() for word in words)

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
        insists = any(word.field is None for each in group.clauses for word in self._wanted(each))
        loose = [each for each in group.loose if not ((word := self._lone_word(each)) and word.is_stop_word)]
        if not insists and self._say_nothing([word for each in loose for word in self._wanted(each)]):
            loose = list(group.loose)
        if match == "all" or not insists:
            operator = np.logical_and if match == "all" else np.logical_or
            masks.append(_combined(operator, self._loose_masks(loose, match)))
        return _combined(np.logical_and, masks)

    def _loose_masks(self, clauses: list[Clause], match: Match) -> list[Mask | None]:
        """Beside another word, the name of a site matches all of that site."""
        masks = [self._mask(each, match) for each in clauses]
        words = [self._lone_word(each) for each in clauses] if match == "all" and len(clauses) > 1 else []
        named = {n: self.site_word(word.word).is_name for n, word in enumerate(words) if word}
        if sum(sites.any() for sites in named.values()) < sum(bool(self._wanted(each)) for each in clauses):
            for n, sites in named.items():
                masks[n] = _combined(np.logical_or, [masks[n], sites[self._snapshot.attribute("site").codes]])
        return masks

    def _wanted(self, clause: Clause) -> list[Sought]:
        """The words that it asks a document to have."""
        leaves = _leaves(clause, is_wanted=True)
        return [word for words, is_wanted in leaves if is_wanted for word in self._analyzed[words]]

    def _lone_word(self, clause: Clause) -> Sought | None:
        if isinstance(clause, Words) and clause.form == "plain" and len(self._analyzed[clause]) == 1:
            return self._analyzed[clause][0]
        return None

    def _words(self, words: Words, match: Match) -> Mask | None:
        analyzed, fields = self._analyzed[words], self.lookup.fields(words.field)
        literal = tuple(word.word for word in analyzed if word.is_literal)
        runs = self._runs(words.text, literal) if words.form == "plain" else [literal]
        masks = [self.lookup.having([run], fields) for run in runs if run]
        masks += [
            self.lookup.having([(variant,) for variant, _ in word.variants], fields)
            for word in analyzed
            if not word.is_literal
        ]
        return _combined(np.logical_or if match == "any" and words.form == "plain" else np.logical_and, masks)

    def _runs(self, text: str, words: Phrase) -> list[Phrase]:
        """`os.path.join` is a phrase. A script without spaces hides where words end, so it is taken in pairs."""
        touching = [left[2] == right[1] for left, right in pairwise(spans(self._analyzer, text))]
        return list(pairwise(words)) if any(touching) else [words]

    def _analyze(self, words: Words) -> list[Sought]:
        written = [word for word, _, _ in spans(self._analyzer, words.text)]
        new = partial(Sought, field=words.field, is_part=len(written) > 1)
        sought = [
            new(
                word, ((self._analyzer.fold(word), 1),), is_stop_word=self._analyzer.is_stop_word(word), is_literal=True
            )
            for word in written
        ]
        if sought and words.form in ("prefix", "fuzzy"):
            variants = self._variants(sought.pop().word, words)
            sought.append(new(written[-1], variants, is_stop_word=False, is_literal=False))
        return sought

    def _variants(self, word: str, words: Words) -> tuple[tuple[str, float], ...]:
        self.lookup.check_budget()
        lexicon = self._snapshot.lexicon
        if words.form == "prefix":
            found = [(each, 1.0) for each in lexicon.starting_with(word, MAX_VARIANTS + 1)]
        else:
            edits = max(usual_edits(word), 1) if words.edits is None else min(words.edits, MAX_EDITS)
            found = [(each, 4.0**-distance) for each, distance in lexicon.similar_to(word, edits, MAX_VARIANTS + 1)]
        if len(found) > MAX_VARIANTS:
            self.hints.append(f"Very many words are like {words.text}. Only {MAX_VARIANTS} common ones were sought.")
        return tuple(found[:MAX_VARIANTS]) or ((word, 1.0),)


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
