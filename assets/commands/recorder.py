"""What `cobnut crawl` does through Dagster."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from cobnut.assets.crawldb import crawldb
from cobnut.assets.instance import dagster_home, open_instance
from cobnut.assets.instance.errors import storage_errors
from cobnut.assets.jobs import SegmentRunner
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.runs import close_abandoned_runs, crawl_tags
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.crawldb.inject import InjectReport
from cobnut.pipeline.storage.segment import Segment


class Recorder:
    def __init__(self, crawl: Crawl, instance: dg.DagsterInstance, *, no_clean: bool) -> None:
        self._instance = instance
        self._runner = SegmentRunner(crawl, instance, no_clean=no_clean, tags={})

    def run_job(self, segment: Segment) -> None:
        try:
            self._runner(segment)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None

    def note_injection(self, report: InjectReport) -> None:
        self._instance.report_runless_asset_event(dg.AssetMaterialization(crawldb.key, metadata=vars(report)))


@contextmanager
def recording(crawl: Crawl, *, no_clean: bool) -> Iterator[Recorder]:
    """The crawl's instance for the length of the block. The caller holds the crawl's lock."""
    with storage_errors(dagster_home(crawl.store)), open_instance(crawl.store) as instance:
        close_abandoned_runs(instance, crawl_tags(crawl.store))
        yield Recorder(crawl, instance, no_clean=no_clean)
        sync_partitions(instance, crawl.store)
