"""The assets that index a segment."""

import dagster as dg

from cobnut.assets.metadata import materialized
from cobnut.assets.partitions import segments, working_on
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.index.stage import index_segment, merge_index
from cobnut.pipeline.storage.segment import Sequence


@dg.asset(partitions_def=segments, deps=["parse_text", "linkdb", "duplicates"], group_name="index", kinds={"whoosh"})
def index_piece(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """index: the segment's new and changed documents, indexed on their own."""
    with working_on(context, crawl.store) as segment:
        return materialized(index_segment(crawl.store, segment, crawl.executor), segment.folder(Sequence.INDEX))


@dg.asset(partitions_def=segments, deps=[index_piece], group_name="index", kinds={"whoosh"})
def index(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """merge and clean: the crawl's one index, with the segment's piece joined in and outdated documents taken out."""
    with working_on(context, crawl.store) as segment:
        return materialized(merge_index(crawl.store, segment, crawl.executor), crawl.store.index_folder)
