"""One Parquet file, with a row for each document."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cobnut.pipeline.export.snapshot import COLUMNS, Snapshot
from cobnut.pipeline.storage.parts import write_part

_MARK = b"cobnut.export"


def write(snapshot: Snapshot, path: Path) -> int:
    return write_part(path, snapshot.schema.with_metadata({_MARK: b"1"}), snapshot.tables())


def is_export(path: Path) -> bool:
    try:
        schema = pq.read_schema(path) if path.is_file() else pa.schema([])
    except (OSError, pa.ArrowException):
        return False
    # Arrow carries the mark along when a user adds columns and saves the table again.
    return _MARK in (schema.metadata or {}) and schema.names == list(COLUMNS)
