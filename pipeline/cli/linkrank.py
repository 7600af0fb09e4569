"""`cobnut linkrank`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.crawldb.linkrank import linkrank as rank_pages
from cobnut.pipeline.execution.local import LocalExecutor
from cobnut.pipeline.index.stage import finish_index
from cobnut.pipeline.storage.store import Store


@click.command()
@crawl_options
@json_option
def linkrank(directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Score pages by PageRank, links within a site included. Search uses the new scores at once."""
    store = Store.open(directory, overrides)
    with store.exclusive(), closing(LocalExecutor(store.settings.runtime.workers)) as executor:
        report = rank_pages(store)
        finish_index(store, executor)
    if as_json:
        echo_json(asdict(report))
    else:
        graph = f"{counted(report.pages, 'page')} by {counted(report.links, 'link')}"
        click.echo(f"Scored {graph}, in {counted(report.iterations, 'iteration')}.")
