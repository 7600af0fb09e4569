"""Settings for the index and the searcher."""

from dataclasses import dataclass

from cobnut.pipeline.settings.option import option


@dataclass(frozen=True)
class SearchSettings:
    engine: str = option("index.engine", "whoosh", "The index engine: `whoosh` or `tantivy`.")
    per_site: int = option(
        "searcher.hits.per.site", 2, "Hits shown for each site when several sites match; 0 shows all.", minimum=0
    )
