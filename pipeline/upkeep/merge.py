"""mergesegs: copies what is current in several segments into a new one, which leaves them spent."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.fetch.records import CONTENT, FETCHER_OUTPUT, FETCHLIST
from cobnut.pipeline.files import written_aside
from cobnut.pipeline.parse.records import FETCHER, PARSE_DATA, PARSE_TEXT
from cobnut.pipeline.storage.catalogue import new_segment, reconcile
from cobnut.pipeline.storage.parts import row_groups, write_part
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

_SQL = Path(__file__).parent
_SCHEMAS = {
    Sequence.FETCHLIST: FETCHLIST,
    Sequence.CONTENT: CONTENT,
    Sequence.FETCHER_OUTPUT: FETCHER_OUTPUT,
    Sequence.FETCHER: FETCHER,
    Sequence.PARSE_DATA: PARSE_DATA,
    Sequence.PARSE_TEXT: PARSE_TEXT,
}


def merge_segments(
    store: Store, segments: list[Segment], *, now: datetime, into: Path | None = None, size: int | None = None
) -> list[Segment]:
    """Returns the new segments, of up to `size` entries each: none if nothing is current.

    In a folder other than the crawl's `segments`, they take over from the old ones once they are moved there.
    """
    with store.exclusive():
        with store.writing() as database:
            reconcile(store, database)
            moves = database.table(_SQL / "moves.sql", names=[segment.name for segment in segments])
        folder, size = into or store.segments_folder, size or max(1, moves.num_rows)
        merged = [_write(store, moves.slice(start, size), folder, now) for start in range(0, moves.num_rows, size)]
        with store.writing() as database:
            reconcile(store, database)
    return merged


def merge_sparse_segments(store: Store, *, now: datetime) -> None:
    """Merge those that are past the grace period and less than half current, so that one page cannot pin a thousand."""
    with store.reading() as database:
        sparse = database.rows(_SQL / "sparse.sql", before=now - timedelta(hours=store.settings.crawldb.grace_hours))
    if sparse:
        merge_segments(store, [store.segment(row["name"]) for row in sparse], now=now)


def _write(store: Store, moves: pa.Table, folder: Path, now: datetime) -> Segment:
    with store.writing() as database:
        merged = new_segment(folder, database, now)
    moves = moves.append_column("new_entry", pa.array(range(moves.num_rows), pa.int64()))
    with written_aside(merged.path) as draft:
        for sequence, schema in {**_SCHEMAS, Sequence.MOVES: moves.schema}.items():
            (draft / sequence).mkdir(parents=True)
            rows = [moves] if sequence is Sequence.MOVES else _moved_rows(store, moves, sequence, draft / sequence)
            write_part(draft / sequence / "part-00000.parquet", schema, rows)
    return merged


def _moved_rows(store: Store, moves: pa.Table, sequence: Sequence, target: Path) -> Iterator[pa.Table]:
    """`moves` is in order of old segment and entry, so each row's is found by bisection."""
    if sequence is Sequence.CONTENT:
        moves = moves.filter(pc.field("has_bytes"))
    start = 0
    for run in pc.value_counts(moves["old_segment"]).to_pylist():
        source, ours = store.segment(run["values"]), moves.slice(start, run["counts"])
        start += run["counts"]
        old, new = ours["old_entry"].to_numpy(), ours["new_entry"].to_numpy()
        for rows in row_groups(source.parts(sequence)):
            entries = rows["entry"].to_numpy()
            places = old.searchsorted(entries).clip(max=len(old) - 1)
            rows = rows.set_column(rows.schema.get_field_index("entry"), "entry", pa.array(new[places]))
            if (rows := rows.filter(old[places] == entries)).num_rows:
                yield _with_blobs(rows, source.folder(sequence), target) if sequence is Sequence.CONTENT else rows


def _with_blobs(rows: pa.Table, source: Path, target: Path) -> pa.Table:
    names = []
    for entry, blob in zip(rows["entry"].to_pylist(), rows["blob"].to_pylist(), strict=True):
        names.append(blob and f"{entry}.blob")
        if blob:
            shutil.copyfile(source / blob, target / names[-1])
    return rows.set_column(rows.schema.get_field_index("blob"), "blob", pa.array(names, pa.string()))
