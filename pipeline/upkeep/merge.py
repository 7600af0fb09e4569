"""mergesegs: copies what is current in several segments into a new one, which leaves them spent."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.fetch.records import CONTENT, FETCHER_OUTPUT, FETCHLIST
from cobnut.pipeline.parse.records import FETCHER, PARSE_DATA, PARSE_TEXT
from cobnut.pipeline.storage.catalogue import new_segment, reconcile, register
from cobnut.pipeline.storage.files import written_aside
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


def merge_segments(store: Store, *, now: datetime) -> Segment | None:
    """Merge all finished segments. Returns the new one, or None if they hold nothing current."""
    return _merge(store, now=now, sparse_before=None)


def merge_sparse_segments(store: Store, *, now: datetime) -> Segment | None:
    """Merge those that are past the grace period and less than half current, so that one page cannot pin a thousand."""
    return _merge(store, now=now, sparse_before=now - timedelta(hours=store.settings.crawldb.grace_hours))


def _merge(store: Store, *, now: datetime, sparse_before: datetime | None) -> Segment | None:
    with store.exclusive():
        with store.writing() as database:
            reconcile(store, database)
            moves = database.table(_SQL / "moves.sql", sparse_before=sparse_before)
            merged = new_segment(store, database, now)
        if not moves.num_rows:
            return None
        with written_aside(merged.path) as draft:
            for sequence, schema in _SCHEMAS.items():
                (draft / sequence).mkdir(parents=True)
                rows = _moved_rows(store, moves, sequence, draft / sequence)
                write_part(draft / sequence / "part-00000.parquet", schema, rows)
        # If we are killed here, the new segment is taken for an unfinished one with no news in it, and pruned.
        with store.writing() as database:
            register(database, merged)
            database.connection.register("moves", moves)
            database.run(_SQL / "moved.sql", merged=merged.name)
    return merged


def _moved_rows(store: Store, moves: pa.Table, sequence: Sequence, target: Path) -> Iterator[pa.Table]:
    for name in moves["segment"].unique().to_pylist():
        ours = moves.filter(pc.field("segment") == name)
        if sequence is Sequence.CONTENT:
            ours = ours.filter(pc.field("has_bytes"))
        for part in store.segment(name).parts(sequence):
            for rows in row_groups(part):
                entries = ours["new_entry"].take(pc.index_in(rows["entry"], ours["entry"]))
                rows = rows.set_column(rows.schema.get_field_index("entry"), "entry", entries)
                if (rows := rows.filter(entries.is_valid())).num_rows:
                    yield _with_blobs(rows, part.parent, target) if sequence is Sequence.CONTENT else rows


def _with_blobs(rows: pa.Table, source: Path, target: Path) -> pa.Table:
    names = []
    for entry, blob in zip(rows["entry"].to_pylist(), rows["blob"].to_pylist(), strict=True):
        names.append(blob and f"{entry}.blob")
        if blob:
            shutil.copyfile(source / blob, target / names[-1])
    return rows.set_column(rows.schema.get_field_index("blob"), "blob", pa.array(names, pa.string()))
