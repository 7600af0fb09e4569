"""`cobnut reindex`."""

from dataclasses import asdict
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.execution.executors import workers
from cobnut.pipeline.index import stage
from cobnut.pipeline.settings.file import save_settings
from cobnut.pipeline.storage.layout import SETTINGS_FILE
from cobnut.pipeline.storage.store import Store


@click.command()
@click.option("--engine", metavar="whoosh|tantivy", help="Switch the crawl to this engine.")
@json_option
@crawl_options
def reindex(engine: str | None, as_json: bool, directory: Path, overrides: dict[str, str]) -> None:
    """Rebuild the index without fetching. The old index answers until the new one is ready."""
    if engine:
        overrides["index.engine"] = engine
    store = Store.open(directory, overrides)
    with store.exclusive(), workers(store.settings) as executor:
        report = stage.reindex(store, executor)
        if "index.engine" in overrides:  # Or the next crawl would switch it back.
            save_settings(store.root / SETTINGS_FILE, {"index.engine": report.engine})
    if as_json:
        echo_json(asdict(report))
    else:
        click.echo(f"Indexed {counted(report.documents, 'document')} with {report.engine}.")
