"""Gives an origin its own cookies back, from any connection and in any round."""

import threading
from http.cookiejar import Cookie, CookieJar
from typing import Any
from urllib.request import Request

from urllib3.response import HTTPResponse

_MAX_COOKIES = 50
_MAX_COOKIE_LENGTH = 4096
_lock = threading.Lock()


def cookie_header(session: dict[str, Any], url: str) -> str | None:
    if not session.get("cookies"):
        return None
    request = Request(url)
    _jar(session).add_cookie_header(request)
    return request.get_header("Cookie")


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
