"""Conditional requests.

A server can add or lift `X-Robots-Tag: noindex` without changing a file's ETag or bytes. So that this is noticed, a
restricting tag is stored on the lines after the ETag.
"""

import re
from collections.abc import Mapping

from cobnut.pipeline.fetch.interfaces import Request, Response

_RESTRICTING = re.compile(r"\b(?:noindex|nofollow|none|noarchive)\b", re.IGNORECASE)


def conditions(request: Request) -> dict[str, str]:
    """The headers that let the server answer 304."""
    headers = {"If-None-Match": (request.etag or "").partition("\n")[0], "If-Modified-Since": request.last_modified}
    # A value that no header can hold would fail every later fetch of the page.
    return {name: value for name, value in headers.items() if value and value.isprintable()}


def note_validators(request: Request, headers: Mapping[str, str], response: Response) -> None:
    tag = headers.get("x-robots-tag", "")
    tag = tag if _RESTRICTING.search(tag) else ""
    response.is_outdated = tag != (request.etag or "").partition("\n")[2]
    response.etag = f"{headers.get('etag', '')}\n{tag}".rstrip("\n") or None
    response.last_modified = headers.get("last-modified")
