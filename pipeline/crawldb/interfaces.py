"""What a scoring plugin provides."""

from collections.abc import Callable

import pyarrow as pa

Scoring = Callable[[pa.Table], pa.Array]
"""Takes newly parsed pages (url, score, depth, outlinks) and returns the score that each gives to each of its links."""
