"""Follows the one kind of redirect that cannot wait for the next round: a site's check that we take cookies."""

from collections.abc import Callable

from cobnut.pipeline.fetch.interfaces import Connection, Request
from cobnut.pipeline.fetch.queues import origin_of
from cobnut.pipeline.fetch.site import Answer, Body, Site
from cobnut.pipeline.urls.policy import url_policy
from cobnut.pipeline.urls.records import Link

MAX_HOPS = 5


def through_cookie_check(
    site: Site,
    connection: Connection,
    url: str,
    first: Answer[Body],
    ask_again: Callable[[], Answer[Body]],
    robots_allow: Callable[[str], bool],
) -> Answer[Body]:
    """The page's own answer if the redirects lead back to it, and otherwise the first redirect.

    A hop stays on the origin, and passes robots.txt and the URL filters. It may lie outside the seed's folder, as such
    checks do, so its body is never read: a target that is a page of its own waits for the next round like any other.
    """
    policy = url_policy(site.web.settings)
    at, location, visited = url, first.response.location, set()
    for _ in range(MAX_HOPS):
        targets = policy.outlinks(at, [Link(location)]) if location else []
        if not targets or targets[0].refusal:
            break
        at = targets[0].url
        if at == url:
            return ask_again()
        if at in visited or origin_of(at) != site.origin or not robots_allow(at):
            break
        visited.add(at)
        location = site.ask(connection, Request(at), lambda _: connection.close()).response.location
    return first
