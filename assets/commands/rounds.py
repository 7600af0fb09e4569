"""One `cobnut crawl`: checks what the user gave, then runs a Dagster job for each round."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg

from cobnut.assets.crawldb import crawldb
from cobnut.assets.instance import dagster_home, open_instance
from cobnut.assets.instance.errors import storage_errors
from cobnut.assets.jobs import SegmentRunner
from cobnut.assets.partitions import sync_partitions
from cobnut.assets.runs import close_abandoned_runs, crawl_tags
from cobnut.pipeline import cycle
from cobnut.pipeline.cli.progress import Progress
from cobnut.pipeline.crawl import Crawl
from cobnut.pipeline.crawldb.inject import inject
from cobnut.pipeline.crawldb.seed_files import staged_seeds
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.index.recipe import recipe_for
from cobnut.pipeline.reports.status import Status, count_due
from cobnut.pipeline.settings.file import read_settings, save_settings
from cobnut.pipeline.storage.layout import SETTINGS_FILE
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    status: Status
    rounds: int
    requests: int
    seconds: float


def run_crawl(
    directory: Path,
    saved: Mapping[str, object],
    seeds: Sequence[str],
    seed_file: Path | None = None,
    *,
    top_n: int | None = None,
    dask: str | None = None,
    rounds: int | None = None,
    refresh: bool = False,
    adddays: float = 0,
    confirm_gone: bool = False,
    no_clean: bool = False,
) -> Outcome:
    # Bad input is refused before anything is written.
    settings = read_settings(directory.expanduser() / SETTINGS_FILE, saved)
    recipe_for(settings)
    progress = Progress()
    this_run = {name: value for name, value in (("generate.top.n", top_n), ("executor.dask.address", dask)) if value}
    with ExitStack() as stack:
        given = stack.enter_context(staged_seeds(settings, seeds, seed_file))
        if not given.count and not Store.exists(directory):
            raise CobnutError(f"There is no crawl in {directory} to resume. Give a URL, a folder or --seeds FILE.")

        crawl = stack.enter_context(Crawl(directory, {**saved, **this_run}, on_counts=progress.add))
        store = crawl.store
        stack.enter_context(store.exclusive())
        crawl.executor.warm_up(cycle.__name__)  # On the cores that are idle while Dagster starts.
        stack.enter_context(progress.shown())
        stack.enter_context(storage_errors(dagster_home(store)))
        instance = stack.enter_context(open_instance(store))
        save_settings(store.root / SETTINGS_FILE, saved)
        close_abandoned_runs(instance, crawl_tags(store))
        if given.count:
            report = inject(store, given, now=datetime.now(UTC))
            instance.report_runless_asset_event(dg.AssetMaterialization(crawldb.key, metadata=vars(report)))
        run_job = SegmentRunner(crawl, instance, no_clean=no_clean, tags={})

        def process(segment: Segment) -> None:
            with progress.round(lambda: count_due(store, now=datetime.now(UTC))):
                run_job(segment)

        try:
            status = crawl.run(
                rounds=rounds, refresh=refresh, add_days=adddays, confirm_gone=confirm_gone, process=process
            )
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            # Repeating either option would make the pages that were just checked due again.
            command = "`cobnut crawl` without --refresh or --adddays" if refresh or adddays else "the same command"
            log.warning("Stopped. Nothing is lost: %s goes on from here.", command)
            raise KeyboardInterrupt from None
        sync_partitions(instance, store)
    return Outcome(status, progress.rounds, progress.done, round(progress.seconds, 2))
