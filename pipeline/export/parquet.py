"""One Parquet file, with a row for each document."""

from pathlib import Path

from cobnut.pipeline.export.snapshot import Snapshot
from cobnut.pipeline.storage.parts import write_part


def write(snapshot: Snapshot, path: Path) -> int:
    return write_part(path, snapshot.schema, snapshot.tables())
