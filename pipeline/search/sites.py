"""Words that pick a site rather than a page, as the first one does in "postgresql vacuum"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.snapshot import Floats, Mask

_PRIOR_PAGES = 50  # Keeps a site of a few pages from being about every word on them.
_NAME_SHARE = 1 / 3
_NAME_TOPICALITY = 0.9


@dataclass(frozen=True)
class SiteWord:
    """What one word is to each site."""

    is_name: Mask
    """Whether, among several sites, it is in this one's home page title and on many of its pages.

    It then counts as being on every page there. A logo often says it where the text does not.
    """
    topicality: Floats
    """From 0 to 1, how far it says something of all the site's pages, and so nothing of any one."""

    @classmethod
    def of(cls, lookup: Lookup, word: str) -> Self:
        snapshot, sites = lookup.snapshot, lookup.snapshot.attribute("site")
        has_word = lookup.having([(word,)], [field for field in lookup.fields(None) if field.is_prominent])
        shares = sites.counts(has_word) / (sites.sizes + _PRIOR_PAGES)
        is_name = np.zeros(len(shares), bool)
        for site in np.flatnonzero(shares >= _NAME_SHARE) if len(shares) > 1 else ():
            piece, row = snapshot.locate(snapshot.home_pages[site])
            is_name[site] = word in map(snapshot.analyzer.fold, snapshot.analyzer.split(piece.value("title", row)))
        return cls(is_name, np.maximum(shares**2, _NAME_TOPICALITY * is_name))
