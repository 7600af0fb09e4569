"""Gives an origin its own cookies back, from any connection and in any round."""

import threading
from http.cookiejar import Cookie, CookieJar
from typing import Any
from urllib.request import Request

from urllib3.response import HTTPResponse

_MAX_COOKIES = 50
_MAX_COOKIE_LENGTH = 4096
_lock = threading.Lock()


def add_cookies(session: dict[str, Any], url: str, headers: dict[str, str]) -> None:
    """The server's value for a cookie is the newer, and replaces one from the settings."""
    if not session.get("cookies"):
        return
    request = Request(url)
    _jar(session).add_cookie_header(request)
    if theirs := _pairs(request.get_header("Cookie", "")):
        names = {pair.partition("=")[0] for pair in theirs}
        ours = [pair for pair in _pairs(headers.get("Cookie", "")) if pair.partition("=")[0] not in names]
        headers["Cookie"] = "; ".join(ours + theirs)


def keep_cookies(session: dict[str, Any], url: str, response: HTTPResponse) -> bool:
    """Returns whether the response changed them."""
    with _lock:
        jar = _jar(session)
        before = {(cookie.name, cookie.value) for cookie in jar}
        jar.extract_cookies(response._original_response, Request(url))  # type: ignore[arg-type]
        kept = [each for each in jar if len(each.name) + len(each.value or "") <= _MAX_COOKIE_LENGTH][-_MAX_COOKIES:]
        session["cookies"] = [{name: value for name, value in vars(each).items() if name != "_rest"} for each in kept]
    return before != {(cookie.name, cookie.value) for cookie in kept}


def _jar(session: dict[str, Any]) -> CookieJar:
    jar = CookieJar()
    for fields in session.get("cookies", ()):
        jar.set_cookie(Cookie(**fields, rest={}))
    return jar


def _pairs(header: str) -> list[str]:
    return [pair.strip() for pair in header.split(";") if pair.strip()]
