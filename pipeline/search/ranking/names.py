"""Rewards the page whose name is the query, or most of it, over an index page that merely has the words more often."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations

import numpy as np

from cobnut.pipeline.index.analysis import MAX_NAME_WORDS
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.ranking.bm25 import Weighed
from cobnut.pipeline.search.ranking.parts import Part, saturated
from cobnut.pipeline.search.snapshot import Floats, Snapshot
from cobnut.pipeline.search.words import QueryWord, phrase_of

NAME_WEIGHT = 3.5
_STOP_WORD_IDF = 0.5  # So that SELECT INTO is a better name for "select into" than SELECT is.
_LEAST_SHARE = 0.4  # Of the query's meaning, for a name to count at all.
_MOST_WORDS_BESIDE_NAME = 2
_INEXACT_SHARE = 0.8
_TITLES_READ = 10


def name_part(lookup: Lookup, words: list[QueryWord], weighed: Mapping[QueryWord, Weighed]) -> Part:
    snapshot, sites = lookup.snapshot, lookup.snapshot.attribute("site")
    stop_word_idfs = np.full(len(sites.values), _STOP_WORD_IDF)

    def meaning(run: list[QueryWord]) -> Floats:
        """For each site, how well the words tell its pages apart."""
        idfs = (weighed[word].site_idfs if word in weighed else stop_word_idfs for word in dict.fromkeys(run))
        return reduce(np.add, idfs)

    scores, whole = np.zeros(snapshot.size), meaning(words)
    for run in _possible_names(words):
        share = meaning(run) / whole
        if share.max() >= _LEAST_SHARE:
            frequency = _frequency_as_name(lookup, run)
            named = np.flatnonzero(frequency)
            # The cube leaves next to nothing for a page that is named by one word of a sentence.
            worth = NAME_WEIGHT * (whole * share**3)[sites.codes[named]] * saturated(frequency[named])
            scores[named] = np.maximum(scores[named], worth)
    _lower_inexact(snapshot, scores, {word.folded for word, each in weighed.items() if not each.to_sites.names_any})
    return Part("the query names the page", scores)


def _possible_names(words: list[QueryWord]) -> Iterator[list[QueryWord]]:
    for start, end in combinations(range(len(words) + 1), 2):
        is_right_length = len(words) - _MOST_WORDS_BESIDE_NAME <= end - start <= MAX_NAME_WORDS
        if is_right_length and all(word.is_literal for word in words[start:end]):
            yield words[start:end]


def _frequency_as_name(lookup: Lookup, run: list[QueryWord]) -> Floats:
    frequency = np.zeros(lookup.snapshot.size)
    for field in lookup.snapshot.fields.values():
        if field.declared.is_name:
            documents, counts = lookup.find(field, phrase_of(run))
            frequency[documents] += counts * field.worth[documents]
    return frequency


def _lower_inexact(snapshot: Snapshot, scores: Floats, typed: set[str]) -> None:
    """Stems do not tell "types" from "typing", so the best pages' titles are checked for the very words."""
    named = np.flatnonzero(scores)
    for document in named[np.argsort(-scores[named], kind="stable")[:_TITLES_READ]]:
        if not typed <= snapshot.title_words(document):
            scores[document] *= _INEXACT_SHARE
