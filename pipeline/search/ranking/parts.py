"""What one signal adds to the score of every document."""

from dataclasses import dataclass, field

from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.search.results import ScorePart
from cobnut.pipeline.search.snapshot import Floats

K1 = 1.5
"""BM25's. A word gives up to K1 + 1 times its idf, and the other signals' weights are multiples of an idf too."""

Counts = tuple[Integers, Integers | Floats]
"""Documents, and how often each has a word."""


@dataclass(frozen=True)
class Part:
    label: str
    scores: Floats
    counts: dict[str, Counts] = field(default_factory=dict)  # By field, the weightiest last.

    def explain(self, document: int) -> ScorePart:
        found = [(name, counts[having == document].sum()) for name, (having, counts) in self.counts.items()]
        detail = ", ".join(f"{count:g} in {name}" for name, count in reversed(found) if count)
        return ScorePart(self.label, float(self.scores[document]), detail)


def saturated(frequency: Floats, k: float = K1) -> Floats:
    """From 0 towards 1, and one half at `k`: each further occurrence adds less."""
    return frequency / (frequency + k)
