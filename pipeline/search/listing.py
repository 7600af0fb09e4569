"""Arranges the matches: facets, order and grouping by site."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from cobnut.pipeline.index.arrays import runs_of
from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.search.results import FacetValue
from cobnut.pipeline.search.snapshot import Attribute, Floats, Mask, Snapshot

MAX_FACET_VALUES = 20

Sort = Literal["relevance", "date"]


class Facets:
    def __init__(self, snapshot: Snapshot, chosen: Mapping[str, str | None]) -> None:
        self._attributes = {name: snapshot.attribute(name) for name in chosen}
        self._masks = {
            name: attribute.where([value == chosen[name] for value in attribute.values])
            for name, attribute in self._attributes.items()
            if chosen[name]
        }

    def narrowed(self, matching: Mask, *, but_for: str | None = None) -> Mask:
        for name, mask in self._masks.items():
            matching = matching if name == but_for else matching & mask
        return matching

    def counted(self, matching: Mask) -> dict[str, list[FacetValue]]:
        """A facet's own choice does not narrow it, so that it still offers the alternatives."""
        return {
            name: _commonest(attribute, self.narrowed(matching, but_for=name))
            for name, attribute in self._attributes.items()
        }


def ordered(snapshot: Snapshot, matching: Mask, scores: Floats, sort: Sort) -> Integers:
    """Ties stay in URL order, and undated documents come last by date."""
    documents = np.flatnonzero(matching)
    keys = [-scores[documents]] + ([-snapshot.dates[documents]] if sort == "date" else [])
    return documents[np.lexsort(keys)]


def grouped(sites: Attribute, documents: Integers, per_site: int) -> tuple[Integers, Integers]:
    """The first few documents of each site, if there are several sites, and how many of each site that leaves out."""
    codes = sites.codes[documents]
    counts = sites.counts(documents)
    if not per_site or np.count_nonzero(counts) < 2:
        return documents, np.zeros_like(counts)
    by_site = np.argsort(codes, kind="stable")
    runs = runs_of(codes[by_site])
    places = np.arange(len(codes)) - np.repeat(runs[:-1], np.diff(runs))
    return documents[np.sort(by_site[places < per_site])], np.maximum(counts - min(per_site, len(codes)), 0)


def _commonest(attribute: Attribute, matching: Mask) -> list[FacetValue]:
    counts = attribute.counts(matching)
    codes = np.argsort(-counts, kind="stable")[:MAX_FACET_VALUES]
    return [
        FacetValue(attribute.values[code], int(counts[code]))
        for code in codes
        if counts[code] and attribute.values[code]
    ]
