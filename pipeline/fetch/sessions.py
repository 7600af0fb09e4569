"""Follows the one kind of redirect that cannot wait for the next round: a site's check that we take cookies."""

from collections.abc import Callable

from cobnut.pipeline.fetch.interfaces import Connection, Request, Response
from cobnut.pipeline.fetch.queues import origin_of
from cobnut.pipeline.fetch.site import Site
from cobnut.pipeline.urls.policy import url_policy
from cobnut.pipeline.urls.records import Link

MAX_HOPS = 5


def leads_back(site: Site, connection: Connection, url: str, redirect: Response, allows: Callable[[str], bool]) -> bool:
    """Whether a page's redirect comes round to the page again, which is then worth asking once more.

    A hop stays on the origin, and passes robots.txt and the URL filters. It may lie outside the seed's folder, as such
    checks do, so its body is never read: a target that is a page of its own waits for the next round like any other.
    """
    policy, visited = url_policy(site.web.settings), [url]
    while redirect.location and (targets := policy.outlinks(visited[-1], [Link(redirect.location)])):
        target = targets[0].url
        if target == url:
            return True
        is_allowed = not targets[0].refusal and origin_of(target) == site.origin and allows(target)
        if not is_allowed or target in visited or len(visited) > MAX_HOPS:
            break
        visited.append(target)
        redirect = site.ask(connection, Request(target), lambda _: connection.close()).response
    return False
