"""`updatedb`, `invertlinks` and `dedup`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.crawldb import dedup as dedup_stage
from cobnut.pipeline.crawldb import invertlinks as invertlinks_stage
from cobnut.pipeline.crawldb import updatedb as updatedb_stage
from cobnut.pipeline.crawldb.refreshes import end_refresh
from cobnut.pipeline.crawldb.revise import revise
from cobnut.pipeline.nutch.command import echo_report, nutch_command
from cobnut.pipeline.nutch.options import force_option, needless, revision_options, segments_options, setting
from cobnut.pipeline.nutch.place import Place
from cobnut.pipeline.nutch.segments import awaiting_updatedb, ensure_updated, fetched_or_lone, only_fetched
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store


@nutch_command()
@click.argument("paths", nargs=-1, metavar="[CRAWLDB] SEGMENT...")
@segments_options
@revision_options
@setting("-noAdditions", sets="db.update.additions.allowed", to=False, help="Add no new URLs.")
@force_option
def updatedb(
    place: Place, paths: tuple[str, ...], folders: tuple[str, ...], every: bool, filter: bool, normalize: bool
) -> None:
    """Merge the results and links of parsed segments into the crawldb."""
    store, segments = place.crawldb_and_segments(paths, folders, every)
    with store.exclusive():
        end_refresh(store)
        for segment in only_fetched(segments):
            echo_report("CrawlDb update", segment, updatedb_stage.updatedb(store, segment, now=datetime.now(UTC)))
        revise(store, normalize=normalize, filter=filter, now=datetime.now(UTC))


@nutch_command()
@click.argument("linkdb", type=Path)
@click.argument("named", nargs=-1, metavar="SEGMENT...")
@segments_options
@needless("-noFilter", "parse has judged the links")
@needless("-noNormalize", "parse has normalized the links")
@force_option
def invertlinks(place: Place, linkdb: Path, named: tuple[str, ...], folders: tuple[str, ...], every: bool) -> None:
    """Record the links and anchors of parsed segments. LINKDB stands for the links of the crawl that it lies in."""
    record_links(*place.segments(named, folders, every, place.crawl(linkdb)), linkdb)


@nutch_command(usage=1)
@click.argument("crawldb", required=False)
@setting("-group", sets="dedup.group", metavar="none|host|domain", help="What duplicates must share.")
@setting("-compareOrder", sets="dedup.compare.order", metavar="LIST", help="What decides which is kept.")
def dedup(place: Place, crawldb: str | None) -> None:
    """Mark pages that repeat another, so that the index leaves them out."""
    store = place.crawldb(crawldb)
    with store.exclusive():
        # After mergedb, the documents of another crawl are in its segments alone.
        ensure_updated(store, (segment for segment in awaiting_updatedb(store) if segment.is_parsed))
        report = dedup_stage.dedup(store)
    click.echo(f"Deduplication: {report.duplicates} documents marked as duplicates")


def record_links(store: Store, segments: list[Segment], stand_in: Path) -> None:
    with store.exclusive():
        for segment in fetched_or_lone(segments):
            echo_report("LinkDb", segment, invertlinks_stage.invertlinks(store, segment))
    stand_in.mkdir(exist_ok=True)  # Scripts test for it, and move it.
