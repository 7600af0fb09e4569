"""Words that pick a site rather than a page, as the first one does in "postgresql vacuum"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.snapshot import Floats, Mask

_PRIOR_PAGES = 50  # Keeps a site of a few pages from being about every word on them.
_NAME_SHARE = 1 / 3
_NAME_TOPICALITY = 0.9
_SHORT_FORM_LETTERS = 5


@dataclass(frozen=True)
class SiteWord:
    """What one word is to each site."""

    is_name: Mask
    """Whether, among several sites, it is in this one's home page title and on many of its pages, or is short for that.

    It then counts as being on every page there. A logo often says it where the text does not.
    """
    topicality: Floats
    """From 0 to 1, how far it says something of all the site's pages, and so nothing of any one."""

    @classmethod
    def of(cls, lookup: Lookup, word: str) -> Self:
        shares = _shares(lookup, word)
        is_name = np.zeros(len(shares), bool)
        for name, sites in lookup.snapshot.home_words.items() if len(shares) > 1 else ():
            if name == word or (name.startswith(word) and len(word) >= _SHORT_FORM_LETTERS):
                is_name[sites] |= _shares(lookup, name)[sites] >= _NAME_SHARE
        return cls(is_name, np.maximum(shares**2, _NAME_TOPICALITY * is_name))


def _shares(lookup: Lookup, word: str) -> Floats:
    sites = lookup.snapshot.attribute("site")
    has_word = lookup.having([(word,)], [field for field in lookup.fields(None) if field.is_prominent])
    return sites.counts(has_word) / (sites.sizes + _PRIOR_PAGES)
