"""URL normalizers and filters."""

from collections.abc import Iterable

from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.interfaces import UrlFilter, UrlNormalizer
from cobnut.plugins.urls.filters import excluding, repeat_limit
from cobnut.plugins.urls.normalizers import drop_credentials, dropping_parameters, merge_slashes, standard_escapes
from cobnut.plugins.urls.nutch_rules import rewrite_rules, rule_filters


@hookimpl
def url_normalizers(settings: Settings) -> Iterable[UrlNormalizer]:
    urls = settings.urls
    standard = [drop_credentials, standard_escapes, dropping_parameters(urls.dropped_parameters), merge_slashes]
    return [*standard, rewrite_rules(urls.rewrites)] if urls.rewrites else standard


@hookimpl
def url_filters(settings: Settings) -> Iterable[UrlFilter]:
    return [
        *map(excluding, settings.urls.exclude),
        repeat_limit(settings.urls.max_repeats),
        *rule_filters(settings.urls),
    ]
