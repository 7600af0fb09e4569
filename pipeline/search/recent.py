"""Keeps the postings that were read last. Typing, paging and choosing facets ask for the same ones again and again."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from cobnut.pipeline.index.interfaces import Postings

_MAX_BYTES = 64 << 20
_ENTRY_BYTES = 1024


class RecentPostings:
    """Bounded by bytes, where `lru_cache` counts entries: one can be a thousand times the size of another."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Postings] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], Postings]) -> Postings:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key]
        postings = read()
        with self._lock:
            if key not in self._entries:
                self._entries[key] = postings
                self._bytes += _size(postings)
            while self._bytes > _MAX_BYTES and self._entries:
                self._bytes -= _size(self._entries.popitem(last=False)[1])
        return postings


def _size(postings: Postings) -> int:
    return postings.documents.nbytes + postings.counts.nbytes + _ENTRY_BYTES
