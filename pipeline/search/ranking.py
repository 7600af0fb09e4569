"""Scores documents: BM25F over the fields, with more for a page that the query names, for proximity and for links."""

import math
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

from cobnut.pipeline.index.analysis import MAX_NAME_WORDS
from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.search.lookup import Phrase
from cobnut.pipeline.search.matching import Matcher, Sought
from cobnut.pipeline.search.results import ScorePart
from cobnut.pipeline.search.snapshot import Field, Floats, Mask

K1 = 1.5
# The most that each signal can add. These are multiples of a word's idf, of which BM25 gives up to K1 + 1.
SUMMARY_WEIGHT = 0.3
NAME_WEIGHT = 3.5
PHRASE_WEIGHT = 1.1
NEAR_WEIGHT = 0.14
# These are shares of all the rest.
LINK_WEIGHT = 0.1  # Any more, and index pages win.
SITE_WEIGHT = 0.15
LANGUAGE_WEIGHT = 0.05

NEAR_SLOP = 5
_SUMMARY_K = 4
_STOP_WORD_IDF = 0.5  # So that SELECT INTO is a better name for "select into" than SELECT is.
_LEAST_NAMED_SHARE = 0.4
_MOST_WORDS_BESIDE_NAME = 2
_INEXACT_SHARE = 0.8
_TITLES_READ = 10
_RESCORED = 50  # Proximity costs most, so it only reorders the best documents.
_MAX_RUNS = 12

_Counts = tuple[Integers, Integers | Floats]
"""Documents, and how often each has a word."""


@dataclass(frozen=True)
class _Part:
    label: str
    scores: Floats
    counts: dict[str, _Counts] = field(default_factory=dict)  # By field.


class Ranking:
    def __init__(self, matcher: Matcher, matching: Mask) -> None:
        self._lookup, self._snapshot, self._site_word = matcher.lookup, matcher.lookup.snapshot, matcher.site_word
        self._sites = self._snapshot.attribute("site").codes
        self.content: dict[Sought, float] = {}
        """The words that carry the query's meaning, with their inverse document frequencies."""
        self._telling: dict[Sought, Floats] = {}
        """The same for each site, less what the word says only of the site."""
        self._has: dict[tuple[Sought, str], Mask] = {}  # By word and field.

        sought, words = matcher.sought, list(dict.fromkeys(matcher.meaningful(matcher.sought)))
        self._bonuses = self._bonuses_for(words)
        self._factor = sum(self._bonuses.values(), np.ones(self._snapshot.size))
        self._parts = [self._bm25(word) for word in words]
        if words:
            self._parts.append(self._named(sought))
        candidates = np.flatnonzero(matching)
        best = np.sort(candidates[np.argsort(-self._total()[candidates], kind="stable")[:_RESCORED]])
        self._parts += [self._proximity(run, best) for run in self._runs(sought)[:_MAX_RUNS]]
        self.scores = self._total()

    def explain(self, document: int) -> list[ScorePart]:
        """Parts that add up to the document's score."""
        parts = []
        for part in self._parts:
            if part.scores[document]:
                found = [(name, counts[having == document].sum()) for name, (having, counts) in part.counts.items()]
                detail = ", ".join(f"{count:g} in {name}" for name, count in reversed(found) if count)
                parts.append(ScorePart(part.label, float(part.scores[document]), detail))
        base = float(self.scores[document] / self._factor[document])
        if not self._parts:
            parts.append(ScorePart("matches the filters", base, ""))
        for label, shares in self._bonuses.items():
            if shares[document]:
                label = label.format(link_score=self._snapshot.link_scores[document])
                parts.append(ScorePart(label, base * float(shares[document]), f"{shares[document]:.1%} more"))
        return parts

    def _total(self) -> Floats:
        return np.asarray(sum(part.scores for part in self._parts) * self._factor if self._parts else self._factor)

    def _bonuses_for(self, words: list[Sought]) -> dict[str, Floats]:
        """The shares that a page gets on top, whatever words it has."""
        is_named = np.zeros(len(self._snapshot.attribute("site").values), bool)
        for word in words:
            is_named |= self._site_word(word.word).is_name
        return {
            "links to the page (link score {link_score:.3g})": LINK_WEIGHT * self._snapshot.popularity,
            "the query names its site": SITE_WEIGHT * is_named[self._sites],
            "its site's main language": np.where(self._snapshot.is_translation, 0, LANGUAGE_WEIGHT),
        }

    def _bm25(self, word: Sought) -> _Part:
        size = self._snapshot.size
        counts, frequency, summary, presence = {}, np.zeros(size), np.zeros(size), np.zeros(size)
        for each in sorted(self._lookup.fields(word.field), key=lambda each: each.declared.weight):
            documents, found = counts[each.declared.name] = self._counts(each, word)
            worth = found * each.worth[documents]
            frequency[documents] += worth
            self._has[word, each.declared.name] = has = np.zeros(size, bool)
            has[documents] = True
            presence[documents] = min(each.declared.weight or 1, 1)
            if each.declared.is_summary:
                summary[documents] += worth
        present = presence.sum()  # So a word is not common merely for being in every page's footer.
        idf = self.content[word] = math.log(1 + (size - present + 0.5) / (present + 0.5))

        # Every page of a site that is about the word gets that much of the full score, and earns the rest.
        topic = self._site_word(word.word).topicality
        self._telling[word] = idf * (1 - topic)
        earned = (K1 + 1) * _saturated(frequency) + SUMMARY_WEIGHT * _saturated(summary, _SUMMARY_K)
        scores = (idf * topic * (K1 + 1))[self._sites] + self._telling[word][self._sites] * earned
        return _Part(f"word “{word.written}” (idf {idf:.2f})", scores, counts)

    def _counts(self, field: Field, word: Sought) -> _Counts:
        if word.is_literal:
            return self._lookup.find(field, (word.word,))
        counts = np.zeros(self._snapshot.size)
        for variant, worth in word.variants:
            documents, own = self._lookup.find(field, (variant,))
            # Not their sum: variants often share a stem, and so the very same occurrences.
            counts[documents] = np.maximum(counts[documents], own * worth)
        return np.flatnonzero(counts), counts[counts > 0]

    def _named(self, sought: list[Sought]) -> _Part:
        """Rewards the most of the query that is exactly one of the page's names. An index page only lists names."""
        scores, whole = np.zeros(self._snapshot.size), self._meaning(sought)
        fields = [each for each in self._snapshot.fields.values() if each.declared.is_name]
        shortest = len(sought) - _MOST_WORDS_BESIDE_NAME
        for start, end in combinations(range(len(sought) + 1), 2):
            run = sought[start:end]
            if not shortest <= len(run) <= MAX_NAME_WORDS or not all(word.is_literal for word in run):
                continue
            share = self._meaning(run) / whole
            if share.max() >= _LEAST_NAMED_SHARE:
                frequency = np.zeros(self._snapshot.size)
                for each in fields:
                    documents, counts = self._lookup.find(each, _phrase(run))
                    frequency[documents] += counts * each.worth[documents]
                named = np.flatnonzero(frequency)
                # The cube leaves next to nothing for a page that is named by one word of a sentence.
                worth = NAME_WEIGHT * (whole * share**3)[self._sites[named]] * _saturated(frequency[named])
                scores[named] = np.maximum(scores[named], worth)
        typed = {word.word for word in self.content if not self._site_word(word.word).is_name.any()}
        named = np.flatnonzero(scores)
        for document in named[np.argsort(-scores[named], kind="stable")[:_TITLES_READ]]:
            if not typed <= self._snapshot.title_words(document):  # Stems do not tell "types" from "typing".
                scores[document] *= _INEXACT_SHARE
        return _Part("the query names the page", scores)

    def _meaning(self, words: list[Sought]) -> Floats:
        """For each site, how much the words tell its pages apart."""
        filler = np.full(len(self._snapshot.attribute("site").values), _STOP_WORD_IDF)
        return reduce(np.add, (self._telling.get(word, filler) for word in dict.fromkeys(words)))

    def _runs(self, sought: list[Sought]) -> list[list[Sought]]:
        """Each two neighbouring words with the stop words between them, or a lone word with its own: "for loop"."""
        places = [place for place, word in enumerate(sought) if word in self.content]
        runs = [sought[start : end + 1] for start, end in pairwise(places)]
        rest = [word for word in sought if word not in self.content or not self._site_word(word.word).is_name.any()]
        if len(rest) > 1 and sum(word in self.content for word in rest) == 1:
            runs.append(rest)
        return [run for run in runs if all(word.is_literal and word.field is None for word in run)]

    def _proximity(self, run: list[Sought], best: Integers) -> _Part:
        words = [word for word in run if word in self.content]
        first, last = words[0], words[-1]
        phrase, ends = _phrase(run), _phrase([first, last])
        frequency, is_near = np.zeros(self._snapshot.size), np.zeros(self._snapshot.size, bool)
        for each in filter(lambda each: each.is_prominent, self._lookup.fields(None)):
            among = best[self._has[first, each.declared.name][best] & self._has[last, each.declared.name][best]]
            if len(among):
                documents, counts = self._lookup.find(each, phrase, among)
                frequency[documents] += counts * each.worth[documents]
                is_near[documents] = True
                if not each.declared.is_summary and ends[0] != ends[1] and not is_near[among].all():
                    is_near[self._lookup.near(each, ends, NEAR_SLOP, among[~is_near[among]])] = True
        scores = np.zeros(self._snapshot.size)
        closeness = PHRASE_WEIGHT * _saturated(frequency[best]) + NEAR_WEIGHT * is_near[best]
        scores[best] = closeness * np.minimum(self._telling[first], self._telling[last])[self._sites[best]]
        return _Part(f"“{' '.join(word.written for word in run)}” close together", scores)


def _phrase(run: list[Sought]) -> Phrase:
    return tuple(word.word for word in run)


def _saturated(frequency: Floats, k: float = K1) -> Floats:
    return frequency / (frequency + k)
