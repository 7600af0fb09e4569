"""The shares of its score that a page gets on top, whatever words it has."""

from collections.abc import Iterable

import numpy as np

from cobnut.pipeline.search.ranking.bm25 import Weighed
from cobnut.pipeline.search.snapshot import Floats, Snapshot

LINK_SHARE = 0.1  # Any more, and index pages win.
SITE_SHARE = 0.15
LANGUAGE_SHARE = 0.05


def bonuses(snapshot: Snapshot, words: Iterable[Weighed]) -> dict[str, Floats]:
    """By their labels, in which `{link_score}` stands for the page's."""
    sites = snapshot.attribute("site")
    is_named = np.zeros(len(sites.values), bool)
    for word in words:
        is_named |= word.to_sites.is_name
    return {
        "links to the page (link score {link_score:.3g})": LINK_SHARE * snapshot.popularity,
        "the query names its site": SITE_SHARE * is_named[sites.codes],
        "its site's main language": np.where(snapshot.is_translation, 0, LANGUAGE_SHARE),
    }
