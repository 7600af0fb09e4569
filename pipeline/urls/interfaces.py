"""What URL plugins provide."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rejected:
    reason: str
    """Plain words that name the setting, if there is one. URLs are counted by reason, so leave the URL out."""


UrlNormalizer = Callable[[str], str]
"""Takes and returns a valid absolute URL in WHATWG form, without a fragment."""

UrlFilter = Callable[[str], Rejected | None]
"""Takes a normalized URL."""
