"""Where a crawl's runs are recorded."""

import os
from pathlib import Path

import dagster as dg

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.files import written_aside
from cobnut.pipeline.storage.store import Store

_CONFIG = Path(__file__).with_name("dagster.yaml")


def dagster_home(store: Store) -> Path:
    """DAGSTER_HOME, or else the crawl's own instance, which is made on first use."""
    if named := os.environ.get("DAGSTER_HOME"):
        if not Path(named).expanduser().is_dir():
            raise CobnutError(f"DAGSTER_HOME names {named}, which is not a folder.")
        return Path(named).expanduser().resolve()
    home = store.root / "dagster"
    if not home.exists():
        # Dagster cannot open an instance whose creation was cut short.
        with store.exclusive(), written_aside(home) as draft:
            draft.mkdir()
            (draft / _CONFIG.name).write_bytes(_CONFIG.read_bytes())
            with dg.DagsterInstance.from_config(str(draft)) as instance:
                instance.get_runs_count()
                instance.all_asset_keys()
    return home


def open_instance(store: Store) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(dagster_home(store)))


def close_abandoned_runs(instance: dg.DagsterInstance, tags: dict[str, str]) -> None:
    """Dagster shows a killed run as started for ever. Call this while holding the lock that such runs hold."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(tags=dict(tags), statuses=unfinished)):
        instance.report_run_failed(run, "Its process ended before the run did.")
