"""The crawl that assets, jobs and sensors work on."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field

from cobnut.assets.failures import plain_failures
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.runs import LOCK_TAG, Lock, close_abandoned_runs, crawl_tags
from cobnut.pipeline.cli.options import DEFAULT_DIR
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.store import Store


def default_directory() -> Path:
    return Path(os.environ.get("COBNUT_DIR") or DEFAULT_DIR)


class CrawlResource(dg.ConfigurableResource[Crawl]):
    """A crawl. Its settings come from its cobnut.toml, so that no credential is ever part of a run's config."""

    directory: str = Field(description="The crawl's folder, which is made if need be.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Crawl]:
        with ExitStack() as stack:
            with plain_failures():
                crawl = Crawl(self.directory)
            if context.instance and context.run:  # A sensor has no run.
                stack.enter_context(_turn(context.instance, context.run, crawl.store))
            yield stack.enter_context(crawl)


@contextmanager
def _turn(instance: dg.DagsterInstance, run: dg.DagsterRun, store: Store) -> Iterator[None]:
    """Wait for the crawl's lock and keep it to the end of the run, so that nothing comes between two stages."""
    with ExitStack() as stack:
        try:
            stack.enter_context(store.exclusive(wait=0))
        except CobnutError:
            instance.report_engine_event("Waiting for another command or run to finish with the crawl.", run)
            stack.enter_context(store.exclusive(wait=math.inf))
        close_abandoned_runs(instance, crawl_tags(store))
        instance.add_run_tags(run.run_id, crawl_tags(store) | {LOCK_TAG: Lock.HELD})
        stack.callback(instance.add_run_tags, run.run_id, {LOCK_TAG: Lock.RELEASED})
        sync_partitions(instance, store)
        yield
