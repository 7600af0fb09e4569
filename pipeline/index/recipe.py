"""The plugins that an index is made with."""

from dataclasses import dataclass
from functools import cache

from cobnut.pipeline import hooks
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.index.interfaces import Analyzer, IndexEngine, IndexingFilter
from cobnut.pipeline.registry import first_by_key, provided
from cobnut.pipeline.settings import Settings


@dataclass(frozen=True)
class Recipe:
    engine: IndexEngine
    analyzer: Analyzer
    fields: tuple[IndexingFilter, ...]

    @property
    def label(self) -> str:
        """Pieces with different labels cannot be searched together."""
        return " ".join([self.engine.name, self.analyzer.name, *sorted(field.name for field in self.fields)])


@cache
def recipe_for(settings: Settings) -> Recipe:
    engines = provided(hooks.index_engines, settings)
    engine = next((engine for engine in engines if engine.name == settings.search.engine.lower()), None)
    if engine is None:
        names = " or ".join(engine.name for engine in engines)
        raise CobnutError(f"There is no index engine {settings.search.engine!r}. Choose {names}.")
    fields = first_by_key(hooks.indexing_filters, settings, lambda field: [field.name])
    return Recipe(engine, provided(hooks.analyzers, settings)[0], tuple(fields.values()))
