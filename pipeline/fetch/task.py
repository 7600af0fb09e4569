"""One worker's share of a fetch: many queues at once, each on a thread of its own."""

import math
import resource
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.execution.interfaces import Watch
from cobnut.pipeline.fetch.chunks import Chunks, committed_entries
from cobnut.pipeline.fetch.hosts import HostNews
from cobnut.pipeline.fetch.interfaces import Response
from cobnut.pipeline.fetch.queues import origin_of
from cobnut.pipeline.fetch.recorder import Recorder
from cobnut.pipeline.fetch.records import Entry, FetchStatus
from cobnut.pipeline.fetch.robots_request import DetourError
from cobnut.pipeline.fetch.site import Site, Web
from cobnut.pipeline.fetch.visit import Visit, unasked
from cobnut.pipeline.storage.locks import locked
from cobnut.pipeline.storage.parts import open_part
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store

LOCKS = "fetch.locks"  # A folder of the segment with a file for each task that has started.
WINDOW = 100_000  # Entries in memory at once.
_POLL_SECONDS = 0.1
_MIN_QUEUE_SECONDS = 10.0
_SPARE_FILES = 128


@dataclass(frozen=True)
class FetchTask:
    store: Store
    segment: Segment
    name: str
    parts: list[Path]
    only: frozenset[str] | None = None  # Origins. A task that is given some runs alone, so it may use any queue.


@dataclass
class TaskResult:
    news: list[HostNews] = field(default_factory=list)
    detours: set[str] = field(default_factory=set)  # Origins whose robots.txt lies in another queue.


def run_task(task: FetchTask, watch: Watch) -> TaskResult:
    mark = task.segment.path / LOCKS / task.name
    mark.parent.mkdir(exist_ok=True)
    is_resumed = mark.exists()
    # A cluster may start a task again while its first run still lives.
    busy = f"Another worker is still fetching part {task.name} of segment {task.segment.name}"
    with (
        locked(mark, wait=task.store.settings.runtime.lock_wait, busy=busy),
        closing(Chunks(task.segment, task.name)) as chunks,
    ):
        # When a killed run last asked each host is not known, only that it was before now.
        web = Web(task.store, last_request_at=time.time() if is_resumed else 0.0, holds_all_queues=bool(task.only))
        fetcher = _Fetcher(web, chunks, Recorder(task.segment.name, chunks, web.settings, watch), watch)
        try:
            for window in _windows(task, committed_entries(task.segment) if is_resumed or task.only else None):
                if not fetcher.fetch(window):
                    break
        finally:
            web.stop.set()
        return fetcher.result


def _windows(task: FetchTask, done: pa.Array | None) -> Iterator[list[Entry]]:
    window: list[Entry] = []
    for batch in _batches(task.parts):
        if done is not None:
            batch = batch.filter(pc.invert(pc.is_in(batch["entry"], done)))
        entries = map(Entry, *(batch[name].to_pylist() for name in Entry._fields))
        window += (entry for entry in entries if not task.only or origin_of(entry.url) in task.only)
        if len(window) >= WINDOW:
            yield window
            window = []
    if window:
        yield window


def _batches(parts: list[Path]) -> Iterator[pa.RecordBatch]:
    for part in parts:
        with open_part(part) as file:
            yield from file.iter_batches(WINDOW // 10, use_threads=False)


class _Fetcher:
    def __init__(self, web: Web, chunks: Chunks, recorder: Recorder, watch: Watch) -> None:
        self.result = TaskResult()
        self._web, self._chunks, self._recorder, self._watch = web, chunks, recorder, watch
        minutes = web.settings.fetch.round_minutes
        self._until = time.time() + 60 * minutes if minutes > 0 else math.inf

    def fetch(self, entries: list[Entry]) -> bool:
        """Returns whether there is time for more."""
        by_queue = _grouped(entries, lambda entry: entry.queue)
        queues = deque(sorted(by_queue.values(), key=len, reverse=True))  # The longest must not start last.
        settings = self._web.settings.fetch
        threads = min(len(queues), max(1, _connections_allowed(settings.threads) // settings.per_host))
        pool = ThreadPoolExecutor(threads)
        try:
            running = {pool.submit(self._fetch_queues, queues) for _ in range(threads)}
            while running and not self._watch.stopping:
                ended, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
                for each in ended:
                    each.result()
                self._chunks.write_if_due()
            return not running and self._has_time()
        finally:
            pool.shutdown(wait=False)  # A request under way is not worth waiting for.

    def _has_time(self) -> bool:
        return time.time() < self._until and not self._web.stop.is_set()

    def _fetch_queues(self, queues: deque[list[Entry]]) -> None:
        while self._has_time():
            try:
                entries = queues.popleft()
            except IndexError:
                return
            self._fetch_queue(entries)

    def _fetch_queue(self, entries: list[Entry]) -> None:
        until = min(self._until, time.time() + self._seconds_for(len(entries)))
        by_origin = _grouped(entries, lambda entry: origin_of(entry.url))
        visits = [self._visit(origin, each, until) for origin, each in by_origin.items() if time.time() < until]
        self.result.news.extend([visit.conclude() for visit in visits if visit])

    def _seconds_for(self, entries: int) -> float:
        """How long a queue may keep the round waiting, should it be slower than generate knew."""
        settings = self._web.settings
        return max(_MIN_QUEUE_SECONDS, 1.5 * settings.crawldb.round_seconds, 1.5 * entries * settings.fetch.delay)

    def _visit(self, origin: str, entries: list[Entry], until: float) -> Visit | None:
        web, first, protocol = self._web, entries[0], self._web.protocol(origin)
        if not protocol:
            refusal = Response(FetchStatus.DENIED, f"no protocol plugin takes {origin.partition(':')[0]}: URLs")
            for entry in entries:
                self._recorder.record(entry, unasked(refusal), [])
            return None
        site = Site(web, protocol, origin, host=first.host, queue=first.queue, is_seeded=first.is_seeded, until=until)
        visit = Visit(site, entries, self._recorder)
        try:
            visit.run()
        except DetourError:
            self.result.detours.add(origin)
        return visit


def _grouped(entries: list[Entry], key: Callable[[Entry], str]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups


def _connections_allowed(wanted: int) -> int:
    """Raises the process's limit on open files if it can. A connection may need two."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = 2 * wanted + _SPARE_FILES
    if 0 <= soft < needed:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed if hard < 0 else min(needed, hard), hard))
        return min(wanted, (resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_FILES) // 2)
    return wanted
