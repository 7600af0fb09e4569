"""The two jobs, and the way to run a segment's job from within a process."""

from datetime import UTC, datetime

import dagster as dg

from cobnut.assets import crawldb, index, segment
from cobnut.assets.crawldb import SeedConfig
from cobnut.assets.partitions import sync_partitions
from cobnut.pipeline import cycle
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.storage.segment import Segment

ASSETS = [a for a in dg.load_assets_from_modules([crawldb, segment, index]) if isinstance(a, dg.AssetsDefinition)]

# Stages bring their own worker processes. Dagster's would pay for their imports at every step.
process_segment = dg.define_asset_job(
    "process_segment",
    selection=dg.AssetSelection.assets(*ASSETS) - dg.AssetSelection.assets(crawldb.crawldb),
    executor_def=dg.in_process_executor,
    description="Takes one segment from its fetch list to the index.",
)


class SegmentRunner:
    """Runs `process_segment` here and now, on an open crawl, and records the run in `instance`."""

    def __init__(self, crawl: Crawl, instance: dg.DagsterInstance, *, no_clean: bool, tags: dict[str, str]) -> None:
        definitions = dg.Definitions(ASSETS, jobs=[process_segment], resources={"crawl": crawl})
        self._job = definitions.resolve_job_def(process_segment.name)
        self._crawl, self._instance, self._tags = crawl, instance, tags
        self._config = {
            "ops": {segment.split.op.name: {"config": {"noClean": no_clean}}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }

    def __call__(self, segment: Segment) -> None:
        sync_partitions(self._instance, self._crawl.store)
        self._job.execute_in_process(self._config, self._instance, partition_key=segment.name, tags=self._tags)


class RoundConfig(SeedConfig, segment.SplitConfig):
    pass


@dg.op
def run_round(context: dg.OpExecutionContext, config: RoundConfig, crawl: dg.ResourceParam[Crawl]) -> None:
    """A run cannot give itself a partition, so this one generates the segment and starts a second run for it."""
    with crawl.store.exclusive():
        if config.seeds or config.seed_file:
            report = crawl.inject(config.seeds, seed_file=config.seed_file)
            context.log_event(dg.AssetMaterialization(crawldb.crawldb.key, metadata=vars(report)))
        if due := next(cycle.due_segments(crawl.store, crawl.executor, due_by=datetime.now(UTC)), None):
            tags = {"cobnut/started_by": context.run.run_id}
            SegmentRunner(crawl, context.instance, no_clean=config.noClean, tags=tags)(due)
        else:
            context.log.info("Nothing is due.")
        cycle.finish(crawl.store, crawl.executor)
        sync_partitions(context.instance, crawl.store)


@dg.job(executor_def=dg.in_process_executor)
def crawl_round() -> None:
    """Injects any seeds in its config, and then crawls one round."""
    run_round()
