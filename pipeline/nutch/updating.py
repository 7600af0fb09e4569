"""`updatedb`, `invertlinks` and `dedup`."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from cobnut.pipeline.crawldb import dedup as dedup_stage
from cobnut.pipeline.crawldb import invertlinks as invertlinks_stage
from cobnut.pipeline.crawldb import updatedb as updatedb_stage
from cobnut.pipeline.crawldb.revise import revise
from cobnut.pipeline.nutch.command import (
    echo_report,
    needless,
    nutch_command,
    revision_options,
    segments_options,
    setting,
)
from cobnut.pipeline.nutch.place import Place
from cobnut.pipeline.storage.catalogue import segments_on_disk
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store

log = logging.getLogger(__name__)

_force = needless("-force", "locks end with their process, and a live writer is never overridden")


@nutch_command()
@click.argument("paths", nargs=-1, metavar="[CRAWLDB] SEGMENT...")
@segments_options
@revision_options
@setting("-noAdditions", sets="db.update.additions.allowed", to=False, help="Add no new URLs.")
@_force
def updatedb(
    place: Place, paths: tuple[str, ...], folders: tuple[str, ...], every: bool, filter: bool, normalize: bool
) -> None:
    """Merge the results and links of parsed segments into the crawldb."""
    store, segments = place.crawldb_and_segments(paths, folders, every)
    with store.exclusive():
        for segment in fetched(segments, even_if_alone=True):
            echo_report("CrawlDb update", segment, updatedb_stage.updatedb(store, segment, now=datetime.now(UTC)))
        revise(store, normalize=normalize, filter=filter, now=datetime.now(UTC))


@nutch_command()
@click.argument("linkdb", type=Path)
@click.argument("named", nargs=-1, metavar="SEGMENT...")
@segments_options
@needless("-noFilter", "parse has judged the links")
@needless("-noNormalize", "parse has normalized the links")
@_force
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
        for segment in awaiting_updatedb(store):
            if segment.is_parsed:  # After mergedb, the documents of another crawl are in its segments alone.
                updatedb_stage.updatedb(store, segment, now=datetime.now(UTC))
        report = dedup_stage.dedup(store)
    click.echo(f"Deduplication: {report.duplicates} documents marked as duplicates")


def record_links(store: Store, segments: list[Segment], stand_in: Path) -> None:
    with store.exclusive():
        for segment in fetched(segments):
            echo_report("LinkDb", segment, invertlinks_stage.invertlinks(store, segment))
    stand_in.mkdir(exist_ok=True)  # Scripts test for it, and move it.


def awaiting_updatedb(store: Store) -> list[Segment]:
    with store.reading() as database:
        applied = {row["name"] for row in database.rows("SELECT name FROM segments WHERE is_updated")}
    return [segment for segment in segments_on_disk(store) if segment.name not in applied]


def fetched(segments: list[Segment], *, even_if_alone: bool = False) -> Iterator[Segment]:
    """Segments that are only generated are passed over, as in Nutch. A lone one is left for its stage to refuse."""
    for segment in segments:
        if segment.is_fetched or (len(segments) == 1 and not even_if_alone):
            yield segment
        else:
            log.warning("Skipped segment %s, which is not fetched yet.", segment.name)
