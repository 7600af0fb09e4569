"""The default engine. Each piece is an ordinary Whoosh index of one segment, which `whoosh.index.open_dir` can read."""

from __future__ import annotations

import threading
import warnings
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from cobnut.pipeline.index.arrays import NONE, bounds_of, runs_of
from cobnut.pipeline.index.interfaces import MAX_COUNT, IndexReader, Integers, Postings, Tokens

with warnings.catch_warnings(action="ignore"):  # Whoosh predates today's rules for escapes and `is`.
    from cobnut.plugins.indexing.whoosh_codec import PostingList, SegmentTerms, write_segment

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path


class WhooshEngine:
    name = "whoosh"

    def write(self, folder: Path, fields: Mapping[str, Tokens]) -> None:
        write_segment(folder, fields)

    def open(self, folders: Sequence[Path]) -> IndexReader:
        return _Reader(folders)


class _Reader:
    """Matches whole posting lists with NumPy. Whoosh's own matchers step through them one document at a time."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._segments = [SegmentTerms(folder) for folder in folders]
        self._starts = bounds_of([segment.documents for segment in self._segments]).tolist()
        self._lock = threading.Lock()  # Whoosh reads by seeking in shared files.

    def find(self, field: str, terms: Sequence[str], among: Integers | None = None) -> Postings:
        if len(terms) == 1:
            postings = self._postings(field, terms[0])
            return Postings(postings.documents, np.minimum(postings.counts, MAX_COUNT))
        starts = (places - offset for offset, places in enumerate(self._places(field, terms, among)))
        documents = reduce(_common, starts) >> 32
        runs = runs_of(documents)
        return Postings(documents[runs[:-1]], np.minimum(np.diff(runs), MAX_COUNT))

    def near(self, field: str, first: str, second: str, slop: int, among: Integers) -> Integers:
        firsts, seconds = self._places(field, [first, second], among)
        is_near = np.searchsorted(seconds, firsts + 1 - slop) < np.searchsorted(seconds, firsts + 1 + slop, "right")
        return np.unique(firsts[is_near] >> 32)

    def _places(self, field: str, terms: Sequence[str], among: Integers | None) -> list[Integers]:
        """For each term, `document << 32 | position` of its occurrences in the documents that have all the terms."""
        lists = {}
        for term in dict.fromkeys(terms):
            lists[term] = self._postings(field, term)
            among = lists[term].documents if among is None else _common(among, lists[term].documents)
            if not len(among):
                return [NONE] * len(terms)
        assert among is not None
        places = {term: postings.places(among) for term, postings in lists.items()}
        return [places[term] for term in terms]

    def _postings(self, field: str, term: str) -> PostingList:
        with self._lock:
            return PostingList.read(field, term, zip(self._segments, self._starts, strict=False))


def _common(first: Integers, second: Integers) -> Integers:
    return np.intersect1d(first, second, assume_unique=True)
