"""The jobs, and the way to run a segment's job from within a process."""

from datetime import UTC, datetime, timedelta
from itertools import count

import dagster as dg

from cobnut.assets import checks, crawldb, index, segment
from cobnut.assets.config import FinishConfig, RefreshConfig, RoundConfig, SplitConfig, overridden
from cobnut.assets.failures import plain_failures
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.runs import LOCK_TAG, Lock, crawl_tags, run_config
from cobnut.pipeline import cycle
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.crawldb.recrawl import bring_forward
from cobnut.pipeline.storage.segment import Segment

ASSETS = [a for a in dg.load_assets_from_modules([crawldb, segment, index]) if isinstance(a, dg.AssetsDefinition)]
CHECKS = dg.load_asset_checks_from_modules([checks])

# Stages bring their own worker processes. Dagster's would pay for their imports at every step.
EXECUTOR = dg.in_process_executor

# A job's page lists only the runs of its code location, which a run that Dagster did not launch has to name itself.
_LOCATION = {".dagster/repository": "__repository__@cobnut"}

inject_seeds = dg.define_asset_job(
    "inject_seeds", [crawldb.crawldb], executor_def=EXECUTOR, description="Adds the seeds in its config to the crawl."
)
process_segment = dg.define_asset_job(
    "process_segment",
    dg.AssetSelection.assets(*ASSETS) - dg.AssetSelection.assets(crawldb.crawldb),
    executor_def=EXECUTOR,
    description="Takes one segment from its fetch list to the index.",
)


class SegmentRunner:
    """Runs `process_segment` here and now, on an open crawl whose lock the caller holds."""

    def __init__(self, crawl: Crawl, instance: dg.DagsterInstance, *, no_clean: bool, tags: dict[str, str]) -> None:
        definitions = dg.Definitions(ASSETS, asset_checks=CHECKS, jobs=[process_segment], resources={"crawl": crawl})
        self._job = definitions.resolve_job_def(process_segment.name)
        self._crawl, self._instance = crawl, instance
        self._tags = tags | crawl_tags(crawl.store) | {LOCK_TAG: Lock.BORROWED} | _LOCATION
        self._config = run_config({segment.split.op.name: SplitConfig(noClean=no_clean)}, printing="CRITICAL")

    def __call__(self, segment: Segment) -> None:
        sync_partitions(self._instance, self._crawl.store)
        self._job.execute_in_process(self._config, self._instance, partition_key=segment.name, tags=self._tags)


@dg.op
def run_round(context: dg.OpExecutionContext, config: RoundConfig, crawl: dg.ResourceParam[Crawl]) -> None:
    """A run cannot give itself a partition, so this one generates each segment and starts another run for it."""
    if config.seeds or config.seed_files:
        injected = crawldb.inject_given(config, crawl)
        context.log_event(dg.AssetMaterialization(crawldb.crawldb.key, metadata=injected.metadata))
    with plain_failures():
        store = overridden(crawl.store, {"generate.top.n": config.topN, "generate.max.count": config.maxCount})
        due_by = datetime.now(UTC)
        if config.rounds == 1:
            due_by += timedelta(days=config.adddays)
        elif config.adddays:  # By a later date, the pages of one round would be due again in the next.
            bring_forward(store, now=due_by, add_days=config.adddays)
        tags = {"cobnut/started_by": context.run.run_id}
        process = SegmentRunner(crawl, context.instance, no_clean=config.noClean, tags=tags)
        segments = cycle.due_segments(store, crawl.executor, due_by=due_by)
        for _ in count() if config.rounds < 0 else range(config.rounds):
            if (due := next(segments, None)) is None:
                context.log.info("Nothing is due.")
                break
            context.log.info("Segment %s is processed in a run of its own.", due.name)
            process(due)
        _finish(context, crawl)


@dg.op
def finish(context: dg.OpExecutionContext, config: FinishConfig, crawl: dg.ResourceParam[Crawl]) -> None:
    with plain_failures():
        _finish(context, crawl, confirm_gone=config.confirm_gone)


@dg.op
def refresh(context: dg.OpExecutionContext, config: RefreshConfig, crawl: dg.ResourceParam[Crawl]) -> None:
    with plain_failures():
        bring_forward(crawl.store, now=datetime.now(UTC), refresh=config.everything)
        _finish(context, crawl)


def _finish(context: dg.OpExecutionContext, crawl: Crawl, *, confirm_gone: bool = False) -> None:
    cycle.finish(crawl.store, crawl.executor, confirm_gone=confirm_gone)
    sync_partitions(context.instance, crawl.store)
    status = crawl.status()
    context.add_output_metadata({"documents": status.documents, "segments": status.segments, "due": status.due})


@dg.job(executor_def=EXECUTOR)
def crawl_round() -> None:
    """Injects any seeds in its config, and then crawls one round, or as many as `rounds` says."""
    run_round()


@dg.job(executor_def=EXECUTOR)
def finish_crawl() -> None:
    """Brings the index fully in line with the crawldb, anchors included, and prunes old segments."""
    finish()


@dg.job(executor_def=EXECUTOR)
def refresh_crawl() -> None:
    """Makes folders and passing failures due again, and prunes old segments. The next rounds do the fetching."""
    refresh()
