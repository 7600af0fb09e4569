"""A folder as content: the URLs of its entries."""

from collections.abc import Iterable
from urllib.parse import quote

from cobnut.pipeline.fetch.interfaces import Response
from cobnut.pipeline.fetch.records import FetchStatus

_UNESCAPED = "/!$&'()*+,;=@"


def listing(url: str, names: Iterable[bytes]) -> Response:
    """`names` end in a slash if they are folders. They are sorted, so that an unchanged folder has the same MD5."""
    base = url.removesuffix("/")
    lines = [f"{base}/{quote(name, _UNESCAPED)}\r\n" for name in sorted(names) if not name.startswith(b".")]
    return Response(FetchStatus.SUCCESS, body=["".join(lines).encode()], content_type="text/uri-list")
