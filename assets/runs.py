"""How Dagster's runs are tied to a crawl, and what their tags tell."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import dagster as dg

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.store import Store

BACKFILL_TAG = "dagster/backfill"
PARTITION_TAG = "dagster/partition"
LOCK_TAG = "cobnut/lock"

_START_SECONDS = 300
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


class Lock:
    """The values of LOCK_TAG. A run that still waits for the crawl's lock has none."""

    HELD = "held"
    RELEASED = "released"
    BORROWED = "borrowed"  # The run takes place within a command or another run, which holds the lock.


def crawl_tags(store: Store) -> dict[str, str]:
    """One instance may serve several crawls."""
    return {"cobnut/crawl": str(store.root)}


def run_config(ops: Mapping[str, dg.Config] | None = None, *, printing: str = "WARNING") -> dg.RunConfig:
    """For a run that nobody launched by hand. By default, Dagster prints some fifty lines about each."""
    return dg.RunConfig(dict(ops or {}), loggers={"console": {"config": {"log_level": printing}}})


@contextmanager
def lock_if_free(store: Store, *, wait: float) -> Iterator[bool]:
    """Yields whether the crawl's lock could be taken."""
    with ExitStack() as stack:
        try:
            stack.enter_context(store.exclusive(wait=wait))
            is_taken = True
        except CobnutError:
            is_taken = False
        yield is_taken


def unfinished_runs(instance: dg.DagsterInstance, tags: dict[str, str]) -> Sequence[dg.RunRecord]:
    return instance.get_run_records(dg.RunsFilter(tags=dict(tags), statuses=_UNFINISHED))


def close_abandoned_runs(instance: dg.DagsterInstance, tags: dict[str, str]) -> None:
    """Dagster shows a killed run as started for ever. Call this on taking the lock, which no live run then has."""
    for record in unfinished_runs(instance, tags):
        if record.dagster_run.tags.get(LOCK_TAG) in (Lock.HELD, Lock.BORROWED):
            instance.report_run_failed(record.dagster_run, "Its process ended before the run did.")


def is_run_pending(instance: dg.DagsterInstance, store: Store) -> bool:
    """Whether a run is about to take the free lock, or has just let go of it. One that takes too long has died."""
    return any(
        record.dagster_run.status is dg.DagsterRunStatus.QUEUED
        or time.time() - record.update_timestamp.timestamp() < _START_SECONDS
        for record in unfinished_runs(instance, crawl_tags(store))
    )
