"""Rewards a page on which neighbouring words of the query stand in a row, or near each other."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.ranking.bm25 import Weighed
from cobnut.pipeline.search.ranking.parts import Part, saturated
from cobnut.pipeline.search.words import QueryWord, phrase_of

PHRASE_WEIGHT = 1.1
NEAR_WEIGHT = 0.14
NEAR_SLOP = 5
_MAX_RUNS = 12


def proximity_parts(
    lookup: Lookup, words: list[QueryWord], weighed: Mapping[QueryWord, Weighed], best: Integers
) -> list[Part]:
    """Only the documents in `best` get anything."""
    return [_part(lookup, run, weighed, best) for run in _runs(words, weighed)[:_MAX_RUNS]]


def _runs(words: list[QueryWord], weighed: Mapping[QueryWord, Weighed]) -> list[list[QueryWord]]:
    """Each two neighbouring words with the stop words between them, or a lone word with its own: "for loop"."""
    places = [place for place, word in enumerate(words) if word in weighed]
    runs = [words[start : end + 1] for start, end in pairwise(places)]
    less_sites = [word for word in words if not (word in weighed and weighed[word].to_sites.names_any)]
    if len(less_sites) > 1 and sum(word in weighed for word in less_sites) == 1:
        runs.append(less_sites)
    return [run for run in runs if all(word.is_literal and word.field is None for word in run)]


def _part(lookup: Lookup, run: list[QueryWord], weighed: Mapping[QueryWord, Weighed], best: Integers) -> Part:
    meaningful = [word for word in run if word in weighed]
    first, last = weighed[meaningful[0]], weighed[meaningful[-1]]
    phrase, ends = phrase_of(run), phrase_of([meaningful[0], meaningful[-1]])
    size, sites = lookup.snapshot.size, lookup.snapshot.attribute("site").codes
    frequency, is_near = np.zeros(size), np.zeros(size, bool)
    for field in lookup.prominent_fields:
        name = field.declared.name
        having_both = best[first.found_in[name][best] & last.found_in[name][best]]
        if not len(having_both):
            continue
        documents, counts = lookup.find(field, phrase, having_both)
        frequency[documents] += counts * field.worth[documents]
        is_near[documents] = True
        # In a field as short as a title, all words are near each other.
        if not field.declared.is_summary and ends[0] != ends[1] and len(rest := having_both[~is_near[having_both]]):
            is_near[lookup.near(field, ends, NEAR_SLOP, rest)] = True
    scores = np.zeros(size)
    closeness = PHRASE_WEIGHT * saturated(frequency[best]) + NEAR_WEIGHT * is_near[best]
    scores[best] = closeness * np.minimum(first.site_idfs, last.site_idfs)[sites[best]]
    return Part(f"“{' '.join(word.written for word in run)}” close together", scores)
