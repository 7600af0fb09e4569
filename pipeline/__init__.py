"""The crawler and the searcher in plain Python. `Crawl` is the way in."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cobnut.pipeline.crawl import Crawl

__all__ = ["Crawl"]


def __getattr__(name: str) -> object:
    # On demand, so that `cobnut --help` and the searcher do not pay for importing the crawler.
    if name == "Crawl":
        from cobnut.pipeline.crawl import Crawl

        return Crawl
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
