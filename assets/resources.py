"""The crawl that assets, jobs and sensors work on."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dagster as dg
from pydantic import Field

from cobnut.assets.failures import plain_failures
from cobnut.assets.jobs import crawl_round, process_segment
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.runs import LOCK_TAG, Lock, close_abandoned_runs, crawl_tags, lock_if_free
from cobnut.pipeline import cycle
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.storage.store import Store


class CrawlResource(dg.ConfigurableResource[Crawl]):
    """A crawl. Its settings come from its cobnut.toml, so that no credential is ever part of a run's config."""

    directory: str = Field(description="The crawl's folder, which is made if need be.")
    dask_address: str | None = Field(default=None, description="A Dask scheduler, in place of executor.dask.address.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Crawl]:
        with ExitStack() as stack:
            with plain_failures():
                crawl = Crawl(self.directory, {"executor.dask.address": self.dask_address} if self.dask_address else {})
            stack.enter_context(crawl)
            if context.instance and context.run:  # A sensor has no run.
                stack.enter_context(_locked_for(context.instance, context.run, crawl.store))
                if context.run.job_name in (crawl_round.name, process_segment.name):
                    crawl.executor.warm_up(cycle.prepare_worker)  # While Dagster gets to the first step.
            yield crawl


@contextmanager
def _locked_for(instance: dg.DagsterInstance, run: dg.DagsterRun, store: Store) -> Iterator[None]:
    """Wait for the crawl's lock and keep it to the end of the run, so that nothing comes between two stages."""
    with lock_if_free(store, wait=0) as is_taken:
        if not is_taken:
            instance.report_engine_event("Waiting for another command or run to finish with the crawl.", run)
        with store.exclusive(wait=math.inf):
            close_abandoned_runs(instance, crawl_tags(store))
            instance.add_run_tags(run.run_id, crawl_tags(store) | {LOCK_TAG: Lock.HELD})
            try:
                sync_partitions(instance, store)
                yield
            finally:
                instance.add_run_tags(run.run_id, {LOCK_TAG: Lock.RELEASED})
