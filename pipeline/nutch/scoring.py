"""`webgraph`, `linkrank` and `scoreupdater`. The graph is the crawl's links, so `linkrank` alone does it all."""

from dataclasses import asdict
from pathlib import Path

import click

from cobnut.pipeline.cli.options import echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.crawldb.linkrank import linkrank as rank_pages
from cobnut.pipeline.execution.executors import workers
from cobnut.pipeline.index.stage import finish_index
from cobnut.pipeline.nutch.command import nutch_command
from cobnut.pipeline.nutch.options import (
    needless,
)
from cobnut.pipeline.nutch.place import Place
from cobnut.pipeline.nutch.updating import record_links

_GRAPH_FAILED = 254
_webgraphdb = click.option("-webgraphdb", type=Path, metavar="PATH", help="Stands for the crawl that it lies in.")


@nutch_command(failure=_GRAPH_FAILED)
@_webgraphdb
@click.option("-segment", "named", multiple=True, metavar="SEGMENT", help="A segment; may be repeated.")
@click.option("-segmentDir", "folders", multiple=True, metavar="SEGMENTS", help="Every segment in this folder.")
@needless("-filter", "parse has judged the links")
@needless("-normalize", "parse has normalized the links")
def webgraph(place: Place, webgraphdb: Path | None, named: tuple[str, ...], folders: tuple[str, ...]) -> None:
    """Record the links of parsed segments, as invertlinks does."""
    store, segments = place.segments(named, folders, store=place.crawl(webgraphdb))
    record_links(store, segments, webgraphdb or store.root / "webgraphdb")


@nutch_command(failure=_GRAPH_FAILED)
@_webgraphdb
@json_option
def linkrank(place: Place, webgraphdb: Path | None, as_json: bool) -> None:
    """Score pages by PageRank, links within a site included. Search uses the new scores at once."""
    store = place.crawl(webgraphdb)
    with store.exclusive(), workers(store.settings) as executor:
        report = rank_pages(store)
        finish_index(store, executor)
    if as_json:
        echo_json(asdict(report))
    else:
        graph = f"{counted(report.pages, 'page')} by {counted(report.links, 'link')}"
        click.echo(f"Scored {graph}, in {counted(report.iterations, 'iteration')}.")


@nutch_command()
@click.option("-crawldb", metavar="PATH", help="The crawldb.")
@_webgraphdb
def scoreupdater(place: Place, crawldb: str | None, webgraphdb: Path | None) -> None:
    """Nothing is left to do: linkrank writes its scores straight to the crawldb."""
    store = place.crawldb(crawldb)
    if webgraphdb and place.crawl(webgraphdb).root != store.root:
        raise click.UsageError("The crawldb and the webgraphdb must lie in one crawl.")
    click.echo(f"ScoreUpdater: linkrank writes its scores straight to {store.crawldb_file}")
