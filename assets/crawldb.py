"""The assets that read and write the crawldb."""

from datetime import UTC, datetime

import dagster as dg

from cobnut.assets.metadata import materialized
from cobnut.assets.partitions import segments
from cobnut.assets.resources import segment_of
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.crawldb.dedup import dedup
from cobnut.pipeline.crawldb.generate import describe_fetch_list
from cobnut.pipeline.crawldb.invertlinks import invertlinks
from cobnut.pipeline.crawldb.updatedb import updatedb
from cobnut.pipeline.storage.segment import Sequence


class SeedConfig(dg.Config):
    seeds: list[str] = []  # noqa: RUF012 (Pydantic copies it.)
    """URLs, and paths of files or folders."""
    seed_file: str | None = None
    """A file with one URL on each line, or a folder of such files."""


@dg.asset(group_name="crawldb", kinds={"duckdb"})
def crawldb(config: SeedConfig, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """inject: the seeds, added to the crawldb."""
    return materialized(crawl.inject(config.seeds, seed_file=config.seed_file), crawl.store.crawldb_file)


@dg.asset(partitions_def=segments, deps=[crawldb], group_name="crawldb", kinds={"duckdb", "parquet"})
def fetchlist(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """generate: the URLs of one round. The list is written before the run, since its name is the run's partition."""
    segment = segment_of(context, crawl)
    return materialized(describe_fetch_list(segment), segment.folder(Sequence.FETCHLIST))


@dg.asset(partitions_def=segments, deps=["fetcher", "parse_data", "parse_text"], group_name="crawldb", kinds={"duckdb"})
def crawldb_update(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """updatedb: the segment's statuses, scores and new URLs, merged into the crawldb."""
    report = updatedb(crawl.store, segment_of(context, crawl), now=datetime.now(UTC))
    return materialized(report, crawl.store.crawldb_file)


@dg.asset(partitions_def=segments, deps=[crawldb_update, "parse_data"], group_name="crawldb", kinds={"duckdb"})
def linkdb(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """invertlinks: the segment's links and anchors."""
    return materialized(invertlinks(crawl.store, segment_of(context, crawl)), crawl.store.crawldb_file)


@dg.asset(partitions_def=segments, deps=[crawldb_update], group_name="crawldb", kinds={"duckdb"})
def duplicates(crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """dedup: documents that repeat another, marked so that the index leaves them out."""
    return materialized(dedup(crawl.store), crawl.store.crawldb_file)
