"""Verifies a crawl's files, and rebuilds what can be derived."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

import duckdb
import pyarrow as pa

from cobnut.pipeline import cycle
from cobnut.pipeline.crawldb.reparse import discard_parse
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.index.stage import reindex
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.storage.catalogue import reconcile, segments_on_disk, unfinished_segments
from cobnut.pipeline.storage.parts import row_groups
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

_FETCHED = (Sequence.CONTENT, Sequence.FETCHER_OUTPUT)
_PARSED = (Sequence.FETCHER, Sequence.PARSE_DATA, Sequence.PARSE_TEXT)
_INTERMEDIATE = (Sequence.PARSER_UNSORTED, Sequence.PARSER_SORTED)


class Remedy(StrEnum):
    REINDEX = "rebuilds the index"
    REPARSE = "parses the segment again"
    REFETCH = "renames the segment to NAME.damaged, and makes its pages due"


@dataclass(frozen=True)
class Fault:
    path: Path
    problem: str
    remedy: Remedy
    segment: str | None = None


def check(store: Store) -> list[Fault]:
    """Reads everything. Raises CobnutError if the crawldb itself is damaged, since nothing can stand in for that."""
    _check_crawldb(store)
    faults = [fault for segment in segments_on_disk(store) for fault in _segment_faults(store, segment)]
    return [*faults, *_index_faults(store)]


def repair(store: Store, faults: list[Fault], executor: Executor) -> None:
    """Nothing is fetched, and the index keeps the text of pages whose segment is set aside."""
    lost = {fault.segment for fault in faults if fault.segment and fault.remedy is Remedy.REFETCH}
    with store.exclusive():
        for name in sorted(lost):
            with store.writing() as database:
                database.run(
                    """UPDATE pages SET next_fetch_at = $now
                    WHERE url IN (SELECT page_url FROM versions WHERE segment = $name)""",
                    name=name,
                    now=datetime.now(UTC),
                )
                store.segment(name).path.rename(store.segments_folder / f"{name}.damaged")
                reconcile(store, database)
        again = [store.segment(name) for name in sorted({fault.segment for fault in faults if fault.segment} - lost)]
        for segment in again:
            discard_parse(store, segment)
        for segment in again:
            cycle.process_segment(store, segment, executor)
        if faults:
            reindex(store, executor)


def _check_crawldb(store: Store) -> None:
    with store.reading() as database:
        try:
            for (table,) in database.run("SELECT table_name FROM duckdb_tables() WHERE NOT temporary").fetchall():
                database.value("SELECT bit_xor(hash(whole)) FROM query_table($table) whole", table=table)
        except duckdb.Error as error:
            raise CobnutError(f"{store.crawldb_file} is damaged ({error}). Restore it, or crawl anew.") from None


def _segment_faults(store: Store, segment: Segment) -> Iterator[Fault]:
    with store.reading() as database:
        used = database.table("SELECT entry FROM versions WHERE segment = $name AND sub_entry = 0", name=segment.name)
    expected = (Sequence.FETCHLIST, *_FETCHED * segment.is_fetched, *_PARSED * segment.is_parsed)
    for sequence in (*expected, *filter(segment.has, _INTERMEDIATE)):
        remedy = Remedy.REPARSE if sequence in (*_PARSED, *_INTERMEDIATE) else Remedy.REFETCH
        for path, problem in _sequence_problems(segment, sequence, set(used["entry"].to_pylist())):
            yield Fault(path, problem, remedy, segment.name)


def _sequence_problems(segment: Segment, sequence: Sequence, unseen: set[int]) -> Iterator[tuple[Path, str]]:
    folder, parts = segment.folder(sequence), segment.parts(sequence)
    for part in parts:
        try:
            for rows in row_groups([part]):
                unseen.difference_update(rows["entry"].to_pylist())
                blobs = rows["blob"].drop_null().to_pylist() if sequence is Sequence.CONTENT else ()
                yield from ((folder / blob, "is missing") for blob in blobs if not (folder / blob).is_file())
        except (OSError, pa.ArrowException) as error:
            unseen.clear()
            yield part, f"cannot be read ({' '.join(str(error).split())})"
    if unseen or not (parts or sequence in _INTERMEDIATE):
        yield folder, "has lost a part"


def _index_faults(store: Store) -> Iterator[Fault]:
    with store.reading() as database:
        wanted = database.value("SELECT count(*) FROM searchable")
    is_finished = not unfinished_segments(store)
    if not store.index_folder.exists() and not (wanted and is_finished):
        return
    try:
        searcher = Searcher(store.root, store.settings)
        searcher.search("a* OR e* OR the")
    except CobnutError as error:
        yield Fault(store.index_folder, f"cannot be searched ({error})", Remedy.REINDEX)
    else:
        if is_finished and searcher.documents > wanted:
            yield Fault(store.index_folder, f"has {searcher.documents} documents, not {wanted}", Remedy.REINDEX)
