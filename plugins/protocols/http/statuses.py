"""What each HTTP status means for a page."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import responses
from urllib.parse import quote

from cobnut.pipeline.fetch.interfaces import Response, Trouble
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.pipeline.parse.dates import parse_date

_BY_CODE = {
    200: FetchStatus.SUCCESS,
    203: FetchStatus.SUCCESS,
    204: FetchStatus.SKIPPED,
    301: FetchStatus.REDIRECT_PERMANENT,
    304: FetchStatus.NOT_MODIFIED,
    308: FetchStatus.REDIRECT_PERMANENT,
    404: FetchStatus.GONE,
    407: FetchStatus.RETRY,
    408: FetchStatus.RETRY,
    410: FetchStatus.GONE,
    425: FetchStatus.RETRY,
    429: FetchStatus.RETRY,
}
_BY_CLASS = {3: FetchStatus.REDIRECT_TEMPORARY, 4: FetchStatus.DENIED}
_ADVICE = {401: " (http.auth.basic.* or http.auth.bearer.*)", 407: " (http.proxy.username)"}
_ASCII = bytes(range(0x20, 0x7F))


def judged(code: int, headers: Mapping[str, str], *, is_conditional: bool) -> Response:
    status = _BY_CODE.get(code) or _BY_CLASS.get(code // 100, FetchStatus.RETRY)
    if status is FetchStatus.SUCCESS or (status is FetchStatus.NOT_MODIFIED and is_conditional):
        return Response(status, code=code)
    # The standard phrase and not the server's, which could say anything.
    reason = f"HTTP {code} {responses.get(code, '')}".rstrip() + _ADVICE.get(code, "")
    if status is FetchStatus.NOT_MODIFIED:
        return Response(FetchStatus.RETRY, f"{reason}, though no copy is stored", code)
    if status in (FetchStatus.REDIRECT_PERMANENT, FetchStatus.REDIRECT_TEMPORARY):
        if not headers.get("location"):
            return Response(FetchStatus.DENIED, f"{reason} without a Location", code)
        # Headers are read as Latin-1, so this escapes the very bytes that were sent.
        return Response(status, reason, code, location=quote(headers["location"], _ASCII, "latin-1"))
    pause = _retry_after(headers) if code >= 400 else 0.0
    is_throttled = code == 429 or (code == 503 and "retry-after" in headers)
    return Response(
        status, reason, code, retry_after=pause, trouble=Trouble.THROTTLED if is_throttled else Trouble.PAGE
    )


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value)
    if not (until := parse_date(value)):
        return 0.0
    now = parse_date(headers.get("date")) or datetime.now(UTC)  # The server's own clock may differ from ours.
    return max(0.0, (until - now).total_seconds())
