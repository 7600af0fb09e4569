"""Turns the links that a parser found into those that the crawl may use."""

from contextlib import suppress
from dataclasses import dataclass

from ada_url import join_url

from cobnut.pipeline.parse.interfaces import Parsed
from cobnut.pipeline.urls.policy import MALFORMED, NO_BASE, NOFOLLOW, UrlPolicy
from cobnut.pipeline.urls.records import LinkKind, Outlink


@dataclass(frozen=True, slots=True)
class Place:
    """Where a document is, as far as its links are concerned."""

    url: str
    base_url: str | None  # None for a member: its relative links mean other members, which are read in any case.

    @property
    def is_local_folder(self) -> bool:
        """No file's URL ends in a slash, so what is stored under one that does is the fetcher's own listing."""
        return self.base_url is not None and self.url.startswith("file:") and self.url.endswith("/")


def outlinks_of(parsed: Parsed, place: Place, policy: UrlPolicy) -> list[Outlink]:
    base = _base(parsed, place)
    links = policy.outlinks(base, parsed.links)
    if parsed.nofollow:
        links = [link if link.kind is LinkKind.REDIRECT else _unfollowed(link) for link in links]
    if parsed.nofollow_links:
        followed = {link.url for link in links}
        links += [
            _unfollowed(link) for link in policy.outlinks(base, parsed.nofollow_links) if link.url not in followed
        ]
    if place.base_url is None:
        links = [link for link in links if link.refusal != MALFORMED]
    return [link if link.kind is LinkKind.LINK else _checked(link, place) for link in links if link.url != place.url]


def canonical_of(parsed: Parsed, place: Place, policy: UrlPolicy) -> str | None:
    """A member does not yield to the page that it is a copy of."""
    with suppress(ValueError):
        if parsed.canonical and place.base_url:
            return policy.normalize(parsed.canonical, _base(parsed, place))
    return None


def _base(parsed: Parsed, place: Place) -> str:
    base = place.base_url or NO_BASE
    with suppress(ValueError):
        if parsed.base_url and not (given := join_url(base, parsed.base_url)).startswith(("data:", "javascript:")):
            return str(given)
    return base


def _unfollowed(link: Outlink) -> Outlink:
    return link._replace(refusal=link.refusal or NOFOLLOW)


def _checked(link: Outlink, place: Place) -> Outlink:
    """Only a real folder vouches for local files, and a member cannot redirect its archive."""
    is_unvouched = link.url.startswith("file:") and link.kind is not LinkKind.REDIRECT and not place.is_local_folder
    is_from_member = link.kind is LinkKind.REDIRECT and place.base_url is None
    return link._replace(kind=LinkKind.LINK) if is_unvouched or is_from_member else link
