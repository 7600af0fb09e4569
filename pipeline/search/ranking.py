"""Scores documents: BM25F over the fields, with more for a page that the query names, for proximity and for links."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.search.lookup import Lookup, Phrase
from cobnut.pipeline.search.matching import Sought
from cobnut.pipeline.search.results import ScorePart
from cobnut.pipeline.search.snapshot import Field, Floats, Mask

K1 = 1.5
NAME_WEIGHT = 1.0
PHRASE_WEIGHT = 0.25
NEAR_WEIGHT = 0.1
LINK_WEIGHT = 0.1
NEAR_SLOP = 5
_RESCORED = 100  # Proximity costs most, and only reorders the best documents.
_MAX_PAIRS = 12


@dataclass(frozen=True)
class _Word:
    sought: Sought
    counts: dict[str, Floats]  # By field.
    rarity: float


class Ranking:
    def __init__(self, lookup: Lookup, sought: list[Sought], matching: Mask) -> None:
        self._lookup, self._snapshot = lookup, lookup.snapshot
        has_content = not all(word.is_stop_word for word in sought)
        self._words = {word: self._counted(word, is_filler=word.is_stop_word and has_content) for word in sought}
        self.content = {
            word: each.rarity for word, each in self._words.items() if not (word.is_stop_word and has_content)
        }
        """The words that carry the query's meaning, with their inverse document frequencies."""

        self._parts = [self._bm25(self._words[word]) for word in self.content]
        self._parts += self._names()
        self._add_up()
        candidates = np.flatnonzero(matching)
        best = candidates[np.argsort(-self.scores[candidates], kind="stable")[:_RESCORED]]
        for phrase, rarity in list(self._pairs(sought))[:_MAX_PAIRS]:
            self._parts += self._proximity(phrase, rarity, np.sort(best))
        self._add_up()

    def explain(self, document: int) -> list[ScorePart]:
        """Parts that add up to the document's score."""
        parts = []
        for label, scores, word in self._parts:
            if scores[document]:
                counts = word.counts.items() if word else ()
                detail = ", ".join(f"{each[document]:g} in {name}" for name, each in counts if each[document])
                parts.append(
                    ScorePart(label, float(scores[document]), f"{detail}; idf {word.rarity:.2f}" if word else "")
                )
        rest = float(self.scores[document]) - sum(part.score for part in parts)
        return [*parts, ScorePart("links to the page", rest, f"link score {self._snapshot.link_scores[document]:.3g}")]

    def _add_up(self) -> None:
        text = sum(scores for _, scores, _ in self._parts) if self._parts else 0
        boost = LINK_WEIGHT * self._snapshot.popularity
        self.scores: Floats = text * (1 + boost) if self._parts else boost

    def _counted(self, word: Sought, *, is_filler: bool) -> _Word:
        counts, is_present = {}, np.zeros(self._snapshot.size, bool)
        for field in self._lookup.fields(word.field):
            if field.declared.names_page or not is_filler:
                own = counts[field.declared.name] = np.zeros(self._snapshot.size)
                for variant, worth in word.variants:
                    documents, found = self._lookup.find(field, (variant,))
                    # Variants often share a stem, and so the very same occurrences.
                    own[documents] = np.maximum(own[documents], found * worth)
                    is_present[documents] = True
        present = np.count_nonzero(is_present)
        return _Word(word, counts, math.log(1 + (self._snapshot.size - present + 0.5) / (present + 0.5)))

    def _bm25(self, word: _Word) -> tuple[str, Floats, _Word | None]:
        frequency = sum(counts * self._snapshot.fields[name].worth for name, counts in word.counts.items())
        return f"word “{word.sought.written}”", word.rarity * _saturated(np.asarray(frequency)), word

    def _names(self) -> Iterator[tuple[str, Floats, _Word | None]]:
        """A page's own title or anchors consist of the query and little else; those of an index page do not."""
        for name, field in self._snapshot.fields.items():
            words = [word for word in self._words.values() if name in word.counts]
            if field.declared.names_page and words:
                filled = np.minimum(sum(word.counts[name] for word in words) / np.maximum(field.lengths, 1), 1)
                covered = sum(self.content.get(word.sought, 0) * (word.counts[name] > 0) for word in words)
                yield f"query fills the {name}", NAME_WEIGHT * filled * covered, None

    def _pairs(self, sought: list[Sought]) -> Iterator[tuple[Phrase, float]]:
        """Each two neighbouring words, with the stop words between them."""
        places = [place for place, word in enumerate(sought) if word in self.content]
        for start, end in pairwise(places):
            run = sought[start : end + 1]
            if all(word.is_literal and word.field is None for word in run):
                yield tuple(word.word for word in run), (self.content[run[0]] + self.content[run[-1]]) / 2

    def _proximity(self, phrase: Phrase, rarity: float, best: Integers) -> Iterator[tuple[str, Floats, _Word | None]]:
        frequency, is_near = np.zeros(self._snapshot.size), np.zeros(self._snapshot.size, bool)
        for field in self._lookup.fields(None):
            among = self._having_ends(field, phrase, best)
            if len(among) and field.declared.weight >= 1:
                documents, counts = self._lookup.find(field, phrase, among)
                frequency[documents] += counts * field.worth[documents]
                among = among[(frequency[among] == 0) & ~is_near[among]]
                if len(among) and phrase[0] != phrase[-1]:
                    is_near[self._lookup.near(field, (phrase[0], phrase[-1]), NEAR_SLOP, among)] = True
        scores = np.zeros(self._snapshot.size)
        closeness = PHRASE_WEIGHT * _saturated(frequency[best]) + NEAR_WEIGHT * (is_near[best] | (frequency[best] > 0))
        scores[best] = rarity * closeness
        yield f"“{' '.join(phrase)}” close together", scores, None

    def _having_ends(self, field: Field, phrase: Phrase, among: Integers) -> Integers:
        for word in (phrase[0], phrase[-1]):
            among = among[np.isin(among, self._lookup.find(field, (word,)).documents)]
        return among


def _saturated(frequency: Floats) -> Floats:
    return frequency * (K1 + 1) / (frequency + K1)
