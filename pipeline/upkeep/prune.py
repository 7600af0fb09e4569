"""prune: deletes segments in which nothing current lives."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from cobnut.pipeline.files import remove
from cobnut.pipeline.storage.catalogue import reconcile, segments_on_disk
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store


@dataclass(frozen=True)
class PruneReport:
    pruned: list[str]
    freed_bytes: int
    in_grace: int
    """Segments with nothing current that are kept a little longer."""


def prune(store: Store, *, now: datetime, grace: bool = True) -> PruneReport:
    """A spent segment is kept for `segment.grace.hours`, or until newer spent ones outweigh the live ones."""
    with store.exclusive():
        with store.writing() as database:
            reconcile(store, database)
            spent_since = dict(database.run(Path(__file__).with_name("spent.sql"), now=now).fetchall())
        if not spent_since:
            return PruneReport([], 0, 0)
        sizes = {segment.name: _size(segment) for segment in segments_on_disk(store)}
        expired = now - timedelta(hours=store.settings.crawldb.grace_hours)
        doomed = list(_out_of_grace(spent_since, sizes, expired) if grace else spent_since)
        for name in doomed:
            remove(store.segment(name).path)
        with store.writing() as database:
            reconcile(store, database)
    return PruneReport(sorted(doomed), sum(sizes[name] for name in doomed), len(spent_since) - len(doomed))


def _out_of_grace(spent_since: dict[str, datetime], sizes: dict[str, int], expired: datetime) -> Iterator[str]:
    """`spent_since` starts with the most recently spent, which are kept whatever their size."""
    room = sum(size for name, size in sizes.items() if name not in spent_since)
    newest = max(spent_since.values())
    for name, since in spent_since.items():
        room -= sizes[name]
        if since <= expired or (room < 0 and since < newest):
            yield name


def _size(segment: Segment) -> int:
    return sum(path.stat().st_size for path in segment.path.rglob("*") if path.is_file())
