"""Backs off from a site that fails, and decides when to stop trying."""

from collections import deque
from itertools import islice
from os.path import commonprefix
from typing import Any

from cobnut.pipeline.fetch.interfaces import Response, Trouble
from cobnut.pipeline.fetch.records import Entry, FetchStatus
from cobnut.pipeline.fetch.site import Answer, Site

MAX_BACK_OFF = 30.0

# For each kind of trouble: the first back-off, which doubles each time; then how many failures in a row, or how many
# seconds spent on them, show that the site is down.
_LIMITS = {
    Trouble.PAGE: (0.25, 6, 60.0),
    Trouble.THROTTLED: (1.0, 6, 60.0),
    Trouble.UNREACHABLE: (1.0, 3, 10.0),
}
_CANDIDATES = 1000


class SiteDownError(Exception):
    """It is no use asking the site for more in this crawl."""

    def __init__(self, response: Response) -> None:
        super().__init__(response.reason)
        self.response = response


class Health:
    """One site's run of failures, which carries over from round to round. The caller keeps threads apart."""

    def __init__(self, site: Site) -> None:
        self.has_served = False
        self._site = site
        self._seconds_lost = 0.0
        self._failed_at = 0.0

    def note(self, url: str, answer: Answer[Any]) -> bool:
        """Take an answer into account. Returns whether the site is still worth asking."""
        site, response = self._site, answer.response
        if site.protocol.is_local:
            return True
        if response.status is FetchStatus.RETRY:
            return self.note_failure(url, answer)
        if response.trouble is Trouble.UNREACHABLE:  # A guard refused it, and would again.
            return False
        self.has_served, self._seconds_lost = True, 0.0
        site.memory.failures, site.memory.served_at = [], answer.started_at
        return True

    def note_failure(self, url: str, answer: Answer[Any]) -> bool:
        site, response = self._site, answer.response
        if answer.started_at < self._failed_at:
            return True  # It was under way when another connection failed, and tells nothing new.
        self._failed_at = answer.started_at + answer.seconds
        self._seconds_lost += answer.seconds
        failures = site.memory.failures = [*site.memory.failures, url]
        first, most_failures, most_seconds = _LIMITS[response.trouble]
        is_down = len(failures) >= most_failures or self._seconds_lost >= most_seconds
        if is_down:
            site.memory.failures = []
        if not is_down or response.trouble is Trouble.THROTTLED:  # A server that was mended can be crawled at once.
            site.gate.pause(min(max(first, 2 * site.delay) * 2 ** (len(failures) - 1), MAX_BACK_OFF), response.reason)
        return not is_down

    def take_next(self, pending: deque[Entry]) -> Entry:
        """The best entry; or after failures the one least like them, since broken pages come in families."""
        failures = self._site.memory.failures
        if not failures:
            return pending.popleft()
        candidates = islice(pending, 0, None, len(pending) // _CANDIDATES + 1)
        entry = min(candidates, key=lambda each: max(_likeness(each.url, url) for url in failures))
        pending.remove(entry)
        return entry


def _likeness(url: str, other: str) -> int:
    return len(commonprefix([url, other]))  # noqa: RUF071
