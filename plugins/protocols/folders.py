"""A folder as content: the URLs of its entries."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from cobnut.pipeline.fetch.interfaces import Response
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.pipeline.parse.media_types import URI_LIST

_UNESCAPED = "/!$&'()*+,;=@"
# Unix hides by name. Windows hides the others by an attribute that a share or a copy loses; ~$ is Office's lock file.
_HIDDEN = re.compile(rb"\.|~\$|(thumbs\.db|desktop\.ini)\Z", re.IGNORECASE)


def listing(url: str, names: Iterable[bytes]) -> Response:
    """`names` end in a slash if they are folders. They are sorted, so that an unchanged folder has the same MD5."""
    base = url.removesuffix("/")
    lines = [f"{base}/{quote(name, _UNESCAPED)}\r\n" for name in sorted(names) if not _HIDDEN.match(name)]
    return Response(FetchStatus.SUCCESS, body=["".join(lines).encode()], content_type=URI_LIST)
