"""BM25F: how often a page has a word, by the weights of the fields that it is in, and how rare the word is."""

import math
from dataclasses import dataclass

import numpy as np

from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.ranking.parts import K1, Counts, Part, saturated
from cobnut.pipeline.search.sites import SiteWord
from cobnut.pipeline.search.snapshot import Field, Floats, Mask
from cobnut.pipeline.search.words import QueryWord

SUMMARY_WEIGHT = 0.3  # For a word in the title, the anchors or the like, even if the text is full of it.
_SUMMARY_K = 4


@dataclass(frozen=True)
class Weighed:
    """A word's own part of the score, and what the other signals need to know of it."""

    part: Part
    idf: float
    site_idfs: Floats  # For each site, less the share that says something of all its pages.
    to_sites: SiteWord
    found_in: dict[str, Mask]  # By field, the documents that have it there.


def weigh(lookup: Lookup, word: QueryWord, to_sites: SiteWord) -> Weighed:
    size, sites = lookup.snapshot.size, lookup.snapshot.attribute("site").codes
    counts, found_in = {}, {}
    frequency, in_summaries, presence = np.zeros(size), np.zeros(size), np.zeros(size)
    for field in sorted(lookup.fields(word.field), key=lambda field: field.declared.weight):
        name = field.declared.name
        documents, occurrences = counts[name] = _counts(lookup, field, word)
        worth = occurrences * field.worth[documents]
        frequency[documents] += worth
        if field.declared.is_summary:
            in_summaries[documents] += worth
        found_in[name] = np.zeros(size, bool)
        found_in[name][documents] = True
        # A light field makes a word only partly present, so it is not common merely for being in every footer.
        presence[documents] = min(field.declared.weight or 1, 1)
    present = presence.sum()
    idf = math.log(1 + (size - present + 0.5) / (present + 0.5))

    # As far as a whole site is about the word, all its pages get the full score. They have to earn the rest.
    granted, site_idfs = idf * to_sites.topicality * (K1 + 1), idf * (1 - to_sites.topicality)
    earned = (K1 + 1) * saturated(frequency) + SUMMARY_WEIGHT * saturated(in_summaries, _SUMMARY_K)
    part = Part(f"word “{word.written}” (idf {idf:.2f})", granted[sites] + site_idfs[sites] * earned, counts)
    return Weighed(part, idf, site_idfs, to_sites, found_in)


def _counts(lookup: Lookup, field: Field, word: QueryWord) -> Counts:
    if word.is_literal:
        return lookup.find(field, (word.folded,))
    counts = np.zeros(lookup.snapshot.size)
    for variant, worth in word.variants:
        documents, own = lookup.find(field, (variant,))
        # Not their sum: variants often share a stem, and so the very same occurrences.
        counts[documents] = np.maximum(counts[documents], own * worth)
    return np.flatnonzero(counts), counts[counts > 0]
