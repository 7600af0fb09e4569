"""`mergesegs`, `mergedb` and `mergelinkdb`."""

from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import click

from cobnut.pipeline.cli.options import echo_json, json_option
from cobnut.pipeline.cli.wording import counted
from cobnut.pipeline.crawldb.combine import combine_links, combine_pages
from cobnut.pipeline.crawldb.revise import revise
from cobnut.pipeline.nutch.command import nutch_command
from cobnut.pipeline.nutch.options import (
    folders_option,
    revision_options,
)
from cobnut.pipeline.nutch.place import Place
from cobnut.pipeline.nutch.segments import ensure_updated, fetched_or_lone
from cobnut.pipeline.storage.catalogue import segments_on_disk, unfinished_segments
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.upkeep.merge import merge_segments
from cobnut.pipeline.upkeep.prune import prune


@nutch_command()
@click.argument("out", type=Path, required=False)
@click.argument("named", nargs=-1, metavar="[SEGMENT]...")
@folders_option
@click.option("-slice", "size", type=click.IntRange(1), metavar="N", help="Most URLs in each new segment.")
@revision_options
@json_option
def mergesegs(
    place: Place,
    out: Path | None,
    named: tuple[str, ...],
    folders: tuple[str, ...],
    size: int | None,
    filter: bool,
    normalize: bool,
    as_json: bool,
) -> None:
    """Copy what is current into one new segment.

    Without paths, it compacts the crawl and deletes the old segments. With OUT, it writes there and deletes nothing.
    """
    if bool(out) != bool(named or folders):
        raise click.UsageError("Give OUT and segments, or neither.")
    # The segments may lie in several crawls, each of which is merged on its own.
    sources = [place.segments([], [folder]) for folder in folders]
    sources += [place.segments([*paths]) for _, paths in groupby(named, lambda path: Path(path).resolve().parent)]
    merged: list[Segment] = []
    replaced: list[str] = []
    for store, segments in sources or [_finished(place.crawl())]:
        with store.exclusive():
            ensure_updated(store, fetched_or_lone(segments))
            now = datetime.now(UTC)
            revise(store, normalize=normalize, filter=filter, now=now)
            if out:
                out.mkdir(parents=True, exist_ok=True)
            merged += merge_segments(store, segments, now=now, into=out, size=size)
            if not out:
                replaced = prune(store, now=now, grace=False).pruned
    if as_json:
        echo_json({"segments": [segment.name for segment in merged], "replaced": replaced})
    else:
        for segment in merged:
            click.echo(f"SegmentMerger: segment: {segment.path}")
        click.echo(f"Wrote {counted(len(merged), 'segment')}, and deleted {len(replaced)}.")


def _finished(store: Store) -> tuple[Store, list[Segment]]:
    unfinished = unfinished_segments(store)
    return store, [segment for segment in segments_on_disk(store) if segment not in unfinished]


@nutch_command()
@click.argument("out")
@click.argument("crawldbs", nargs=-1, required=True)
@revision_options
def mergedb(place: Place, out: str, crawldbs: tuple[str, ...], filter: bool, normalize: bool) -> None:
    """Combine crawldbs into OUT. Of two records for a URL, the one that was fetched last wins."""
    sources = [place.crawldb(path, any_name=True) for path in crawldbs]
    target = place.crawldb(out, create=True, any_name=True)
    for source in sources:
        combine_pages(source, target)
    revise(target, normalize=normalize, filter=filter, now=datetime.now(UTC))
    click.echo(f"CrawlDb merge: {counted(len(sources), 'crawldb')} merged into {out}")


@nutch_command()
@click.argument("out", type=Path)
@click.argument("linkdbs", nargs=-1, required=True)
@revision_options
def mergelinkdb(place: Place, out: Path, linkdbs: tuple[str, ...], filter: bool, normalize: bool) -> None:
    """Combine the links of crawls into the crawl in which OUT lies."""
    sources = [place.crawl(path) for path in linkdbs]
    target = place.crawl(out, create=True)
    for source in sources:
        combine_links(source, target)
    revise(target, normalize=normalize, filter=filter, now=datetime.now(UTC), links_only=True)
    out.mkdir(exist_ok=True)
    click.echo(f"LinkDb merge: {counted(len(sources), 'linkdb')} merged into {out}")
