"""Filters and a normalizer that follow Nutch's rule files."""

from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import urlsplit

from ada_url import normalize_url

from cobnut.pipeline.settings import rules
from cobnut.pipeline.settings.option import RuleText
from cobnut.pipeline.settings.urls import UrlSettings
from cobnut.pipeline.urls.domains import domain_of
from cobnut.pipeline.urls.interfaces import Rejected, UrlFilter, UrlNormalizer

# A crawled URL can keep an innocent pattern backtracking for hours.
_RULE_SECONDS = 1.0


def rule_filters(settings: UrlSettings) -> Iterator[UrlFilter]:
    """The quick ones first."""
    if rules.hosts(settings.domains):  # As in Nutch, an empty list allows all.
        yield site_rules(settings.domains, is_refused=False)
    if rules.hosts(settings.denied_domains):
        yield site_rules(settings.denied_domains, is_refused=True)
    if settings.prefixes:
        yield prefix_rules(settings.prefixes)
    if settings.suffixes:
        yield suffix_rules(settings.suffixes)
    if settings.regex_rules:
        yield regex_rules(settings.regex_rules)


def site_rules(text: RuleText, *, is_refused: bool) -> UrlFilter:
    sites, rejected = rules.hosts(text), Rejected(f"{'listed' if is_refused else 'not listed'} in {text.name}")
    return lambda url: None if sites.isdisjoint(_site_names(url)) == is_refused else rejected


def prefix_rules(text: RuleText) -> UrlFilter:
    prefixes, rejected = frozenset(rules.prefixes(text)), Rejected(f"starts with no prefix in {text.name}")
    lengths = set(map(len, prefixes))  # A long list costs no more than a short one.
    return lambda url: None if any(url[:length] in prefixes for length in lengths) else rejected


def suffix_rules(text: RuleText) -> UrlFilter:
    suffixes = rules.suffixes(text)
    rejected = Rejected(f"ends with {'a' if suffixes.are_refused else 'no'} suffix in {text.name}")

    def check(url: str) -> Rejected | None:
        tested = urlsplit(url).path if suffixes.is_path_only else url
        is_listed = (tested.lower() if suffixes.ignores_case else tested).endswith(suffixes.endings)
        return rejected if is_listed == suffixes.are_refused else None

    return check


def regex_rules(text: RuleText) -> UrlFilter:
    ordered = rules.regex_rules(text)
    has_sections = any(rule.site for rule in ordered)

    def check(url: str) -> Rejected | None:
        sites = (None, *_site_names(url)[:2]) if has_sections else (None,)
        for rule in ordered:
            try:
                if rule.site in sites and rule.pattern.search(url, timeout=_RULE_SECONDS):
                    return None if rule.accepts else Rejected(f"excluded by line {rule.line} of {text.name}")
            except TimeoutError:
                return Rejected(f"line {rule.line} of {text.name} takes too long")
        return Rejected(f"matches no rule in {text.name}")

    return check


def rewrite_rules(text: RuleText) -> UrlNormalizer:
    """A URL stays as it was if the rules take too long, or make something that is no URL."""
    rewrites = rules.rewrites(text)

    def rewrite(url: str) -> str:
        try:
            rewritten = url
            for pattern, replacement in rewrites:
                rewritten = pattern.sub(replacement, rewritten, timeout=_RULE_SECONDS)
            return url if rewritten == url else normalize_url(rewritten).partition("#")[0]
        except (TimeoutError, ValueError):
            return url

    return rewrite


def _site_names(url: str) -> tuple[str, str, str]:
    """The host, its registered domain and its public suffix."""
    return _names_of(url.partition("//")[2].partition("/")[0].rpartition("@")[2])


@lru_cache(10_000)
def _names_of(authority: str) -> tuple[str, str, str]:
    host = authority if authority.endswith("]") else authority.rpartition(":")[0] or authority
    domain = domain_of(host.removesuffix("."))
    return host.removesuffix("."), domain, domain.partition(".")[2]
