"""`cobnut prune` and `forget`."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.cli.options import crawl_options, echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.execution.executors import workers
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.upkeep.forget import forget as forget_target
from cobnut.pipeline.upkeep.prune import prune as prune_segments


@click.command()
@click.option("--now", "at_once", is_flag=True, help="Do not wait for the grace period.")
@crawl_options
@json_option
def prune(at_once: bool, directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Delete the segments in which nothing current lives. Every crawl ends by doing this."""
    report = prune_segments(Store.open(directory, overrides), now=datetime.now(UTC), grace=not at_once)
    if as_json:
        echo_json(asdict(report))
        return
    click.echo(f"Deleted {counted(len(report.pruned), 'segment')}, which freed {report.freed_bytes / 1e6:,.1f} MB.")
    if report.in_grace:
        click.echo(f"Kept {counted(report.in_grace, 'segment')} for the grace period; `cobnut prune --now` ends it.")


@click.command()
@click.argument("target", metavar="URL_OR_HOST")
@crawl_options
@json_option
def forget(target: str, directory: Path, overrides: dict[str, str], as_json: bool) -> None:
    """Remove a URL, a folder on disk or a whole host from the crawldb, the segments and the index."""
    store = Store.open(directory, overrides)
    with workers(store.settings) as executor:
        report = forget_target(store, target, executor)
    if as_json:
        echo_json(asdict(report))
    else:
        click.echo(f"Forgot {counted(report.urls, 'URL')} and erased {counted(report.stored_copies, 'stored file')}.")
        click.echo("A new link can bring it back; `cobnut crawl --exclude REGEX` keeps it out.")
