"""The installed parsers and sub-crawlers, by the type that each takes, and the parse filters."""

from functools import lru_cache

from cobnut.pipeline import hooks
from cobnut.pipeline.parse.interfaces import Parsed, Source
from cobnut.pipeline.registry import provided
from cobnut.pipeline.settings import Settings


class Readers:
    def __init__(self, settings: Settings) -> None:
        # Reversed, so that the first plugin to take a type keeps it.
        parsers, sub_crawlers = provided(hooks.parsers, settings), provided(hooks.sub_crawlers, settings)
        self.parsers = {name: each for each in reversed(parsers) for name in each.content_types}
        self.sub_crawlers = {name: each for each in reversed(sub_crawlers) for name in each.content_types}
        self._filters = provided(hooks.parse_filters, settings)
        self.types = frozenset(self.parsers).union(self.sub_crawlers if settings.parse.open_archives else ())

    def filtered(self, source: Source, parsed: Parsed) -> Parsed:
        for amend in self._filters:
            source.stream.seek(0)
            parsed = amend(source, parsed)
        return parsed


@lru_cache(maxsize=4)
def readers(settings: Settings) -> Readers:
    return Readers(settings)
