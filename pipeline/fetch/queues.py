"""The names by which URLs are grouped for politeness."""

import socket
from functools import cache
from typing import Any

from cobnut.pipeline.settings.fetch import QueueMode


def origin_of(url: str) -> str:
    """A normalized URL up to its path."""
    return "/".join(url.split("/", 3)[:3])


def queue_of(host: str, mode: QueueMode) -> str:
    """The name under which a host shares its delay and its connection limit."""
    if mode == "byHost" or not host:
        return host
    if mode == "byDomain":
        is_address = host.startswith("[") or host.replace(".", "").isdigit()
        return host if is_address else _suffixes().privatesuffix(host) or host
    try:
        return min(str(found[4][0]) for found in socket.getaddrinfo(host.strip("[]"), None))
    except (OSError, UnicodeError):
        return host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
