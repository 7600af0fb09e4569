"""What a run's config can say. Dagster stores it with the run, so it has no place for a secret."""

import dagster as dg
from pydantic import Field


class SeedConfig(dg.Config):
    seeds: list[str] = Field(default=[], description="URLs, and paths of files or folders to crawl.")
    seed_files: list[str] = Field(default=[], description="Files with one URL on each line, or folders of such files.")


class SplitConfig(dg.Config):
    noClean: bool = Field(default=False, description="Keep parser.unsorted and parser.sorted.")  # noqa: N815 (Nutch's name.)


class RoundConfig(SeedConfig, SplitConfig):
    pass


class FinishConfig(dg.Config):
    confirm_gone: bool = Field(default=False, description="Drop the old copies of pages that vanished all at once.")


class RefreshConfig(dg.Config):
    everything: bool = Field(default=False, description="Make every page due now.")
    add_days: float = Field(default=0, ge=0, le=36500, description="Act as if this many days had passed.")
