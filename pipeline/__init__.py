"""The crawler and the searcher in plain Python. `Crawl` is the way in."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cobnut.pipeline.crawl import Crawl
    from cobnut.pipeline.errors import CobnutError
    from cobnut.pipeline.search.searcher import Searcher

__all__ = ["CobnutError", "Crawl", "Searcher"]

_MODULES = {"CobnutError": "errors", "Crawl": "crawl", "Searcher": "search.searcher"}


def __getattr__(name: str) -> object:
    # On demand, so that `cobnut --help` and the searcher do not pay for importing the crawler.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
