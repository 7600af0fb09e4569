"""The assets that fetch and parse a segment."""

from collections.abc import Iterator

import dagster as dg

from cobnut.assets.metadata import materialized
from cobnut.assets.partitions import segments
from cobnut.assets.resources import segment_of
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.fetch import stage as fetch_stage
from cobnut.pipeline.parse.stage import parse_unsorted, sort_parsed, split_parsed
from cobnut.pipeline.storage.segment import Sequence

_FETCHED = {
    Sequence.CONTENT: "The bytes and headers of each fetched file.",
    Sequence.FETCHER_OUTPUT: "What came of each request.",
}
_PARSED = {
    Sequence.FETCHER: "fetcher_output, with each file's parse status.",
    Sequence.PARSE_DATA: "Each document's title, outlinks and metadata.",
    Sequence.PARSE_TEXT: "Each document's visible text and main text.",
}


def _specs(sequences: dict[Sequence, str], deps: list[str]) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(name.value, deps=deps, description=text, kinds={"parquet"}) for name, text in sequences.items()
    ]


class SplitConfig(dg.Config):
    noClean: bool = False  # noqa: N815 (Nutch's name.)
    """Keep parser.unsorted and parser.sorted."""


@dg.multi_asset(partitions_def=segments, specs=_specs(_FETCHED, ["fetchlist"]), group_name="fetch")
def fetch(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> Iterator[dg.MaterializeResult[None]]:
    segment = segment_of(context, crawl)
    report = fetch_stage.fetch(crawl.store, segment, crawl.executor)
    for sequence in _FETCHED:
        yield materialized(report, segment.folder(sequence), sequence.value)


@dg.asset(partitions_def=segments, deps=["content"], group_name="parse", kinds={"parquet"})
def parser_unsorted(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """Parse results in the order in which they were finished. Removed after the split, unless noClean is set."""
    segment = segment_of(context, crawl)
    return materialized(parse_unsorted(crawl.store, segment, crawl.executor), segment.folder(Sequence.PARSER_UNSORTED))


@dg.asset(partitions_def=segments, deps=[parser_unsorted], group_name="parse", kinds={"duckdb", "parquet"})
def parser_sorted(context: dg.AssetExecutionContext, crawl: dg.ResourceParam[Crawl]) -> dg.MaterializeResult[None]:
    """Parse results in entry order. Removed after the split, unless noClean is set."""
    segment = segment_of(context, crawl)
    return materialized(sort_parsed(crawl.store, segment), segment.folder(Sequence.PARSER_SORTED))


@dg.multi_asset(partitions_def=segments, specs=_specs(_PARSED, ["parser_sorted", "fetcher_output"]), group_name="parse")
def split(
    context: dg.AssetExecutionContext, config: SplitConfig, crawl: dg.ResourceParam[Crawl]
) -> Iterator[dg.MaterializeResult[None]]:
    segment = segment_of(context, crawl)
    report = split_parsed(crawl.store, segment, keep_intermediates=config.noClean)
    for sequence in _PARSED:
        yield materialized(report, segment.folder(sequence), sequence.value)
