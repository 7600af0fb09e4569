"""What the fetcher remembers of each host across rounds and kills.

Workers cannot write to the crawldb, and a pause must outlive a kill. So each host has a small file, which only the
worker that holds its queue writes. A file that is lost or damaged costs no more than a fresh robots.txt.
"""

import hashlib
import json
import os
import threading
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from cobnut.pipeline.fetch.robots import RobotsTxt
from cobnut.pipeline.files import aside, naming, written_aside
from cobnut.pipeline.storage.store import Store

ROBOTS_SECONDS = 24 * 60 * 60  # RFC 9309, 2.4


@dataclass
class SiteMemory:
    """Of one origin. Fields are replaced and never changed in place, since another thread may be saving them."""

    robots: RobotsTxt | None = None
    robots_hops: list[str] = field(default_factory=list)  # Where an unfinished request for it was redirected.
    sitemaps_told_in: str | None = None  # The segment that got its Sitemap lines.
    failures: list[str] = field(default_factory=list)  # The URLs that failed since the last good answer.
    unreached: int = 0  # How many of those failures made no connection.
    served_at: float = 0.0  # When it last gave a good answer.
    session: dict[str, Any] = field(default_factory=dict)

    def clear_failures(self) -> None:
        self.failures, self.unreached = [], 0


@dataclass
class HostMemory:
    """Of a host, or of the domain or address that names a queue. The times count for the queue of this name."""

    name: str
    last_request_at: float = 0.0
    paused_until: float = 0.0
    pause_reason: str | None = None
    network: str | None = None  # The kind of address at which a seeded host was first reached.
    sites: dict[str, SiteMemory] = field(default_factory=dict)

    def site(self, origin: str) -> SiteMemory:
        if origin not in self.sites:
            self.sites = {**self.sites, origin: SiteMemory()}
        return self.sites[origin]


class Memories:
    """The hosts' files. Threads that ask for one host at the same time share one object."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_use: WeakValueDictionary[str, HostMemory] = WeakValueDictionary()
        self._lock = threading.Lock()
        try:
            self._robots_forgotten_at = float(_robots_mark(store).read_text())
        except (FileNotFoundError, ValueError):
            self._robots_forgotten_at = 0.0

    def of(self, name: str) -> HostMemory:
        memory = self._in_use.get(name) or self._load(name)
        with self._lock:
            return self._in_use.setdefault(name, memory)

    def save(self, memory: HostMemory) -> None:
        path = _file(self._store, memory.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock, naming(path):
            # It may hold session cookies. It is not flushed to disk, which would cost more than its loss.
            with open(aside(path), "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(json.dumps(asdict(memory)))
            aside(path).replace(path)

    def is_fresh(self, robots: RobotsTxt) -> bool:
        now = time.time()
        is_ours = robots.agent == self._store.settings.fetch.agent
        return is_ours and max(now - ROBOTS_SECONDS, self._robots_forgotten_at) < robots.fetched_at <= now

    def _load(self, name: str) -> HostMemory:
        try:
            saved = json.loads(_file(self._store, name).read_bytes())
            sites = {
                origin: SiteMemory(**site | {"robots": site["robots"] and RobotsTxt(**site["robots"])})
                for origin, site in saved["sites"].items()
            }
            return HostMemory(**saved | {"sites": sites})
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return HostMemory(name)


def forget_robots(store: Store) -> None:
    """Have every robots.txt read again before its site's next page."""
    with written_aside(_robots_mark(store)) as draft:
        draft.write_text(str(time.time()))


def forget_host(store: Store, host: str) -> None:
    for path in (_file(store, host), aside(_file(store, host))):
        path.unlink(missing_ok=True)


def _robots_mark(store: Store) -> Path:
    return store.crawldb_file.with_name("robots-forgotten-at")


def _file(store: Store, name: str) -> Path:
    digest = hashlib.sha256(name.encode()).hexdigest()  # A host's name may be too long, or unsafe, for a file.
    return store.crawldb_file.parent.joinpath("hosts", digest[:2], f"{digest[2:32]}.json")
