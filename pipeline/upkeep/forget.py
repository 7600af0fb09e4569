"""forget: takes a URL, a folder on disk or a host out of the crawldb, the index and every segment."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.crawldb.dedup import dedup
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.fetch.memory import forget_host
from cobnut.pipeline.files import remove
from cobnut.pipeline.index.stage import finish_index
from cobnut.pipeline.storage.catalogue import reconcile, segments_on_disk
from cobnut.pipeline.storage.parts import open_part, row_groups, write_part
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.urls.typed import is_url, typed_url, url_spellings


@dataclass(frozen=True)
class ForgetReport:
    urls: int
    stored_copies: int


def forget(store: Store, target: str, executor: Executor) -> ForgetReport:
    """Every step goes by the URL alone, so running it again finishes the work of one that was killed."""
    pattern = _pattern(target, store)
    with store.exclusive():
        with store.writing() as database:
            reconcile(store, database)
            members = "SELECT page_url FROM versions WHERE url IN $urls AND sub_entry > 0"
            if archive := database.value(members, urls=url_spellings(target, store.settings)):
                raise CobnutError(f"That file is stored inside {archive}, so forget the archive.")
            urls = database.value(Path(__file__).with_suffix(".sql"), pattern=pattern)
            for row in database.rows("FROM forgotten_hosts"):
                forget_host(store, row["host"])
        copies = sum(_erase(segment, _entries(store, segment, pattern)) for segment in segments_on_disk(store))
        dedup(store)
        finish_index(store, executor, purge=True)
    if not urls and not copies:
        raise CobnutError(f"The crawl holds nothing of {target}.")
    return ForgetReport(urls, copies)


def _pattern(target: str, store: Store) -> str:
    """A regular expression for the whole of each URL to forget."""
    if is_url(target) or _is_path(target, store):
        url = typed_url(target, store.settings)
        # A folder that has been deleted cannot be told from a file.
        return re.escape(url.removesuffix("/")) + "(/.*)?" if url.startswith("file:") else re.escape(url)
    host, _, path = typed_url(f"http://{target}", store.settings)[len("http://") :].partition("/")
    if path:
        raise CobnutError(f"{target} is neither a host nor a URL. Start a URL with https:// and a path with ./")
    return rf"[a-z]+://{re.escape(host)}(:\d+)?/.*"


def _is_path(target: str, store: Store) -> bool:
    """A name such as example.com may be both a host and a folder here. The crawl's hosts come first."""
    if target.startswith((".", "/", "~")):
        return True
    with store.reading() as database:
        is_host = database.value("SELECT 1 FROM pages WHERE host = lower($target) LIMIT 1", target=target)
    return not is_host and os.path.exists(target)  # noqa: PTH110 (Path.exists raises for a name that is too long.)


def _entries(store: Store, segment: Segment, pattern: str) -> pa.Array:
    with store.scratch() as database:
        database.view_parts("fetchlist", [segment.folder(Sequence.FETCHLIST)])
        return database.table("SELECT entry FROM fetchlist WHERE url ~ $pattern", pattern=pattern)["entry"]


def _erase(segment: Segment, entries: pa.Array) -> int:
    """Rewrite each part that holds one of the entries, unfinished parts too. Returns the number of bodies erased."""
    if not len(entries):
        return 0
    remove(segment.folder(Sequence.INDEX))
    doomed, bodies = pc.field("entry").isin(entries), 0
    # The fetch list goes last, since it tells a second run what is left to do.
    parts = (part for part in segment.path.glob("*/*.parquet") if part.parent.name != Sequence.MOVES)
    for part in sorted(parts, key=lambda path: path.parent.name == Sequence.FETCHLIST):
        with open_part(part) as file:
            schema = file.schema_arrow
            found = file.read([name for name in ("entry", "blob") if name in schema.names]).filter(doomed)
        if found.num_rows:
            if "blob" in schema.names:
                bodies += found.num_rows
                for blob in found["blob"].drop_null().to_pylist():
                    remove(part.with_name(blob))
            write_part(part, schema, (rows.filter(~doomed) for rows in row_groups([part])))
    return bodies
