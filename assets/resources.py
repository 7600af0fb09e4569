"""The crawl that assets and jobs work on."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.segment import Segment, Sequence


class CrawlResource(dg.ConfigurableResource[Crawl]):
    """A crawl's folder. Its settings come from the cobnut.toml in there."""

    directory: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Crawl]:
        with Crawl(self.directory) as crawl:
            yield crawl


def segment_of(context: dg.AssetExecutionContext, crawl: Crawl) -> Segment:
    if not context.has_partition_key:
        raise CobnutError('Choose a segment: pick a partition, or tag the run {"dagster/partition": "NAME"}.')
    segment = crawl.store.segment(context.partition_key)
    if not segment.has(Sequence.FETCHLIST):
        raise CobnutError(f"There is no segment {segment.name} in {crawl.store.segments_folder}.")
    return segment
