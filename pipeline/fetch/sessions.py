"""Follows the redirects that cannot wait for the next round, since they lead back to the page and start a session."""

from collections.abc import Callable
from contextlib import suppress

from ada_url import join_url

from cobnut.pipeline.fetch.interfaces import Connection, Request, Response
from cobnut.pipeline.fetch.queues import origin_of
from cobnut.pipeline.fetch.site import Site
from cobnut.pipeline.urls.policy import url_policy
from cobnut.pipeline.urls.records import Link

MAX_HOPS = 5


def way_back(
    site: Site, connection: Connection, url: str, answer: Response, allows: Callable[[str], bool]
) -> str | None:
    """The URL at which a page that has answered with a redirect is worth asking for once more, if there is one."""
    if answer.opens_session:
        return url if _leads_back(site, connection, url, answer, allows) else None
    # The server may insist on a spelling that the normalizers undo, such as one with a session id.
    with suppress(ValueError):
        target: str = join_url(url, answer.location).partition("#")[0] if answer.location else url
        if target != url and origin_of(target) == site.origin and allows(target):
            return target if url_policy(site.web.settings).normalize(target) == url else None
    return None


def _leads_back(
    site: Site, connection: Connection, url: str, redirect: Response, allows: Callable[[str], bool]
) -> bool:
    """Whether a redirect that set a cookie comes round to the page again, as a check that we take cookies does.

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
