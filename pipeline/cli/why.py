"""`cobnut why`."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.reports.why import story_of
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.terminal import printable


@click.command()
@click.argument("url")
@crawl_options
@json_option
def why(url: str, directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Tell what became of a URL or file: who linked it, what stopped it, and whether it is indexed."""
    story = story_of(Store.open(directory, overrides), url, now=datetime.now(UTC))
    if as_json:
        echo_json(asdict(story))
    else:
        click.echo("\n  ".join(map(printable, [f"{story.url} ({story.status})", *story.sentences])))
