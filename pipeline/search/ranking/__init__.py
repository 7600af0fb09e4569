"""Scores documents. Each signal has a module: the words, the page's name and proximity add up, and bonuses multiply."""

import numpy as np

from cobnut.pipeline.search.matching import Matcher
from cobnut.pipeline.search.ranking.bm25 import weigh
from cobnut.pipeline.search.ranking.bonuses import bonuses
from cobnut.pipeline.search.ranking.names import name_part
from cobnut.pipeline.search.ranking.proximity import proximity_parts
from cobnut.pipeline.search.results import ScorePart
from cobnut.pipeline.search.snapshot import Floats, Mask

_RESCORED = 50  # Proximity costs most, so it only reorders this many of the best documents.


class Ranking:
    def __init__(self, matcher: Matcher, matching: Mask) -> None:
        lookup, self._snapshot = matcher.lookup, matcher.lookup.snapshot
        meaningful = dict.fromkeys(matcher.meaningful(matcher.words))
        weighed = {word: weigh(lookup, word, matcher.site_word(word.folded)) for word in meaningful}
        self.idfs = {word: each.idf for word, each in weighed.items()}
        """The words that carry the query's meaning, with their inverse document frequencies."""

        self._bonuses = bonuses(self._snapshot, weighed.values())
        self._factor = sum(self._bonuses.values(), np.ones(self._snapshot.size))
        self._parts = [each.part for each in weighed.values()]
        if weighed:
            self._parts.append(name_part(lookup, matcher.words, weighed))
        candidates = np.flatnonzero(matching)
        best = np.sort(candidates[np.argsort(-self._total()[candidates], kind="stable")[:_RESCORED]])
        self._parts += proximity_parts(lookup, matcher.words, weighed, best)
        self.scores = self._total()

    def explain(self, document: int) -> list[ScorePart]:
        """Parts that add up to the document's score."""
        parts = [part.explain(document) for part in self._parts if part.scores[document]]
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
