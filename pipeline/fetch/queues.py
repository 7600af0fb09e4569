"""The names by which URLs are grouped for politeness."""

import socket

from cobnut.pipeline.settings.fetch import QueueMode
from cobnut.pipeline.urls.domains import domain_of


def origin_of(url: str) -> str:
    """A normalized URL up to its path."""
    return "/".join(url.split("/", 3)[:3])


def queue_of(host: str, mode: QueueMode) -> str:
    """The name under which a host shares its delay and its connection limit."""
    host = host.removesuffix(".")
    if mode == "byHost" or not host:
        return host
    if mode == "byDomain":
        return domain_of(host)
    try:
        return min(str(found[4][0]) for found in socket.getaddrinfo(host.strip("[]"), None))
    except (OSError, UnicodeError):
        return host
