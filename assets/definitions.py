"""The code location. `defs` works on the crawl that COBNUT_DIR names."""

import warnings
from pathlib import Path

import dagster as dg

from cobnut.assets import jobs, sensors
from cobnut.assets.resources import CrawlResource, default_directory

# Dagster sets this parameter itself when it binds resources to a sensor's job, and then warns about it.
warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)


def crawl_definitions(directory: Path | str) -> dg.Definitions:
    """All the assets, checks, jobs, sensors and the schedule, on the crawl in `directory`."""
    return dg.Definitions(
        assets=jobs.ASSETS,
        asset_checks=jobs.CHECKS,
        jobs=[jobs.inject_seeds, jobs.crawl_round, jobs.process_segment, jobs.finish_crawl, jobs.refresh_crawl],
        sensors=[sensors.seed_files, sensors.urls_due, sensors.segments_unfinished],
        schedules=[sensors.nightly_refresh],
        resources={"crawl": CrawlResource(directory=str(Path(directory).expanduser().resolve()))},
        executor=jobs.EXECUTOR,
    )


defs = crawl_definitions(default_directory())
