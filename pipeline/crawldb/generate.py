"""generate: the URLs that are due, best first, into a new segment's fetch list."""

from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.admission import reconsider
from cobnut.pipeline.crawldb.queues import split_by_queue
from cobnut.pipeline.fetch.records import FETCHLIST
from cobnut.pipeline.storage.catalogue import new_segment, reconcile, register
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.files import written_aside
from cobnut.pipeline.storage.parts import write_part
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store


@dataclass(frozen=True)
class FetchListReport:
    urls: int
    hosts: int
    parts: int


def generate(store: Store, *, parts: int, now: datetime, due_by: datetime | None = None) -> Segment | None:
    """A segment of the URLs that are due by `due_by` (default: now), or None if none can be fetched."""
    with store.exclusive():
        with store.writing() as database:
            reconcile(store, database)
            reconsider(database, store.settings, now)
            view_due(store, database, due_by or now)
            selected = _select(store, database, now)
            segment = new_segment(store, database, now)
        if not selected.num_rows:
            return None
        with written_aside(segment.path) as draft:
            (draft / Sequence.FETCHLIST).mkdir(parents=True)
            for number, part in enumerate(split_by_queue(selected, store.settings.fetch.queue_mode, parts)):
                write_part(draft / Sequence.FETCHLIST / f"part-{number:05}.parquet", FETCHLIST, part.to_batches(50_000))
        with store.writing() as database:
            register(database, segment)
    return segment


def view_due(store: Store, database: Database, due_by: datetime) -> None:
    """Add the view `due`: pages that should be fetched, and that no unfinished segment has been handed."""
    pending = [store.segment(row["name"]) for row in database.rows("SELECT name FROM segments WHERE NOT is_updated")]
    database.view_parts("handed", [s.folder(Sequence.FETCHLIST) for s in pending if s.path.exists()], FETCHLIST)
    database.run(SQL / "due.sql", due_by=due_by, max_pages=store.settings.crawldb.max_pages)


def describe_fetch_list(segment: Segment) -> FetchListReport:
    parts = segment.parts(Sequence.FETCHLIST)
    hosts = pa.concat_tables(pq.ParquetFile(part).read(["host"]) for part in parts)["host"]
    return FetchListReport(urls=len(hosts), hosts=len(hosts.unique()), parts=len(parts))


def _select(store: Store, database: Database, now: datetime) -> pa.Table:
    limits = store.settings.crawldb
    return database.table(
        SQL / "generate.sql",
        now=now,
        top_n=limits.top_n,
        per_host=limits.per_host if limits.per_host > 0 else None,
        round_seconds=limits.round_seconds,
        delay=store.settings.fetch.delay,
    )
