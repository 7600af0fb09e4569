"""The order of the stages: what happens before the rounds, in each, and after the last."""

import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from cobnut.pipeline.crawldb.dedup import dedup
from cobnut.pipeline.crawldb.generate import generate
from cobnut.pipeline.crawldb.invertlinks import invertlinks
from cobnut.pipeline.crawldb.losses import settle_losses
from cobnut.pipeline.crawldb.recrawl import first_pause_to_end
from cobnut.pipeline.crawldb.refreshes import end_refresh
from cobnut.pipeline.crawldb.updatedb import updatedb
from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.fetch.stage import fetch
from cobnut.pipeline.index.stage import finish_index, index_segment, merge_index
from cobnut.pipeline.parse.sandbox import start_sandbox
from cobnut.pipeline.parse.stage import parse
from cobnut.pipeline.storage.catalogue import unfinished_segments
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.upkeep.merge import merge_sparse_segments
from cobnut.pipeline.upkeep.prune import prune

log = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(seconds=75)


def prepare_worker() -> None:
    """For `Executor.warm_up`. To call it, a worker has to import every stage."""
    start_sandbox()


def due_segments(store: Store, executor: Executor, *, due_by: datetime) -> Iterator[Segment]:
    """Unfinished segments, and then new ones until nothing is due. Process each before asking for the next.

    `due_by` stays fixed, so that a crawl ends even if its first pages fall due again while it runs.
    """
    yield from unfinished_segments(store)
    while True:
        now = datetime.now(UTC)
        if segment := generate(store, parts=executor.workers, now=now, due_by=due_by):
            yield segment
        elif (pause := first_pause_to_end(store, now=now, due_by=due_by)) and pause.until - now < LONGEST_WAIT:
            seconds = (pause.until - now).total_seconds()
            log.info("Waiting %.0f s for %s: %s.", seconds, pause.host, pause.reason or "its delay between requests")
            time.sleep(seconds)
        else:
            return


def process_segment(store: Store, segment: Segment, executor: Executor) -> None:
    """Take a fetch list through to the index. Stages that are done already do nothing."""
    fetch(store, segment, executor)
    parse(store, segment, executor)
    updatedb(store, segment, now=datetime.now(UTC))
    invertlinks(store, segment)
    dedup(store)
    index_segment(store, segment, executor)
    merge_index(store, segment, executor)


def finish(store: Store, executor: Executor, *, confirm_gone: bool = False) -> None:
    """Bring the index fully in line with the crawldb, and reclaim old segments."""
    now = datetime.now(UTC)
    with store.exclusive():
        with store.writing() as database:
            settle_losses(database, store.settings, now, confirmed=confirm_gone)
        dedup(store)
        finish_index(store, executor)
        merge_sparse_segments(store, now=now)
        prune(store, now=now)
        end_refresh(store)
