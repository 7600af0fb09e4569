"""One Parquet file, with a row for each document."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cobnut.pipeline.export.snapshot import COLUMNS, Snapshot
from cobnut.pipeline.storage.parts import write_part

_MARK = b"cobnut.export"
_ROW_GROUP_BYTES = 32 << 20


def write(snapshot: Snapshot, path: Path) -> int:
    batches = snapshot.batches()
    return write_part(path, batches.schema.with_metadata({_MARK: b"1"}), _row_groups(batches))


def is_export(path: Path) -> bool:
    try:
        schema = pq.read_schema(path) if path.is_file() else pa.schema([])
    except (OSError, pa.ArrowException):
        return False
    # Arrow carries the mark along when a user adds columns and saves the table again.
    return _MARK in (schema.metadata or {}) and schema.names == list(COLUMNS)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        size += batch.nbytes
        if size >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)
