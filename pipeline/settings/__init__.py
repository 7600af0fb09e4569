"""Typed settings, grouped by subject. Users know each by a dotted name: Nutch's, where Nutch has one."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, fields, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings.crawldb import CrawlDbSettings
from cobnut.pipeline.settings.fetch import FetchSettings
from cobnut.pipeline.settings.nutch import NutchSettings
from cobnut.pipeline.settings.parse import ParseSettings
from cobnut.pipeline.settings.runtime import RuntimeSettings
from cobnut.pipeline.settings.search import SearchSettings
from cobnut.pipeline.settings.urls import UrlSettings


@dataclass(frozen=True, eq=False)
class Settings:
    """Immutable and hashable, so a worker can cache what it builds from them."""

    urls: UrlSettings = UrlSettings()
    crawldb: CrawlDbSettings = CrawlDbSettings()
    fetch: FetchSettings = FetchSettings()
    parse: ParseSettings = ParseSettings()
    search: SearchSettings = SearchSettings()
    runtime: RuntimeSettings = RuntimeSettings()
    nutch: NutchSettings = NutchSettings()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def _digest(self) -> bytes:
        """Those caches are asked for every page, and comparing a hundred fields each time would show."""
        return hashlib.sha256(repr(self).encode(errors="surrogatepass")).digest()

    def changed(self, values: Mapping[str, object]) -> Self:
        """A copy with the named settings changed. Raises CobnutError for an unknown name or a bad value."""
        settings = self
        for name, value in values.items():
            if not (declared_as := declared_name(name)):
                raise unknown_setting(name, OPTIONS)
            group_name, field = OPTIONS[declared_as]
            group = getattr(settings, group_name)
            if declared_as.endswith("*"):
                table = {**dict(getattr(group, field.name)), name[len(declared_as) - 1 :]: str(value)}
                value = tuple(sorted(table.items()))
            group = replace(group, **{field.name: field.metadata["option"].convert(value, field.type)})
            settings = replace(settings, **{group_name: group})
        return settings

    def value(self, name: str) -> Any:
        """The value of one of OPTIONS."""
        group_name, field = OPTIONS[name]
        return getattr(getattr(self, group_name), field.name)


OPTIONS: dict[str, tuple[str, Field[Any]]] = {
    field.metadata["option"].name: (group.name, field)
    for group in fields(Settings)
    for field in fields(getattr(Settings, group.name))
}
"""Each setting's group and field, by dotted name."""


def declared_name(name: str) -> str | None:
    """The key in OPTIONS for a name: itself, or its family."""
    families = (family for family in OPTIONS if family.endswith("*") and name.startswith(family[:-1]))
    return name if name in OPTIONS else next(families, None)


def unknown_setting(name: str, known: Iterable[str]) -> CobnutError:
    advice = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), list(known), n=1))
    return CobnutError(f"There is no setting {name}.{advice}")
