"""The public test sets, which are kept beside the checkout and not in it."""

from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public test sets are not beside the checkout")
