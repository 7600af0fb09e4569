"""Settings for the index and the searcher."""

from dataclasses import dataclass

from cobnut.pipeline.settings.option import option


@dataclass(frozen=True)
class SearchSettings:
    engine: str = option("index.engine", "whoosh", "The index engine: `whoosh` or `tantivy`.")
