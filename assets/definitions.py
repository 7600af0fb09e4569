"""The code location. It works on the crawl that COBNUT_DIR names."""

import os
from pathlib import Path

import dagster as dg

from cobnut.assets.jobs import ASSETS, crawl_round, process_segment
from cobnut.assets.resources import CrawlResource
from cobnut.pipeline.cli.options import DEFAULT_DIR

defs = dg.Definitions(
    assets=ASSETS,
    jobs=[process_segment, crawl_round],
    resources={"crawl": CrawlResource(directory=str(Path(os.environ.get("COBNUT_DIR") or DEFAULT_DIR).resolve()))},
)
