"""One `cobnut crawl`: checks what the user gave, then runs a Dagster job for each round."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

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
        crawl.executor.warm_up(cycle.prepare_worker)
        from cobnut.assets.commands.recorder import recording  # Dagster loads on one core, the workers on the others.

        stack.enter_context(progress.shown())
        recorder = stack.enter_context(recording(crawl, no_clean=no_clean))
        save_settings(store.root / SETTINGS_FILE, saved)
        if given.count:
            recorder.note_injection(inject(store, given, now=datetime.now(UTC)))

        def process(segment: Segment) -> None:
            with progress.round(lambda: count_due(store, now=datetime.now(UTC))):
                recorder.run_job(segment)

        try:
            status = crawl.run(
                rounds=rounds, refresh=refresh, add_days=adddays, confirm_gone=confirm_gone, process=process
            )
        except KeyboardInterrupt:
            log.warning("Stopped. Nothing is lost: the same command goes on from here.")
            raise
    return Outcome(status, progress.rounds, progress.done, round(progress.seconds, 2))
