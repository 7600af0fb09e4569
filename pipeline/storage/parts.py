"""Writes and reads the Parquet parts of a sequence."""

import errno
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cobnut.pipeline.errors import DamagedFileError, first_paragraph
from cobnut.pipeline.files import written_aside

_FORMAT = {"compression": "zstd", "compression_level": 3, "write_page_checksum": True}
_BULKY = {"body", "text", "main_text"}  # Dictionaries and statistics of these take time and save nothing.


def write_part(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch | pa.Table]) -> int:
    """Stream batches into one part, a row group each, and publish it. Returns the number of rows."""
    rows, light = 0, [name for name in schema.names if name not in _BULKY]
    with (
        written_aside(path) as draft,
        pq.ParquetWriter(draft, schema, use_dictionary=light, write_statistics=light, **_FORMAT) as writer,
    ):
        for batch in batches:
            writer.write(batch.select(schema.names).cast(schema))
            rows += batch.num_rows
    return rows


@contextmanager
def open_part(path: Path) -> Iterator[pq.ParquetFile]:
    """Damage that shows while the block reads it is blamed on this file, which Arrow would not name."""
    try:
        with pq.ParquetFile(path, pre_buffer=False, page_checksum_verification=True) as file:
            yield file
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, errno.EIO):
            raise
        raise DamagedFileError(path, first_paragraph(error)) from None


def count_rows(parts: Iterable[Path]) -> int:
    rows = 0
    for part in parts:
        with open_part(part) as file:
            rows += file.metadata.num_rows
    return rows


def row_groups(parts: Iterable[Path], columns: list[str] | None = None) -> Iterator[pa.Table]:
    """The parts in the pieces in which they were written, each of which fits in memory."""
    for part in parts:
        with open_part(part) as file:
            for number in range(file.num_row_groups):
                yield file.read_row_group(number, columns)


def read_ahead(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Makes the next table on another core while the caller writes this one. Arrow lets go of the GIL for both."""
    with ThreadPoolExecutor(1) as thread:
        upcoming = thread.submit(next, tables, None)
        while (table := upcoming.result()) is not None:
            upcoming = thread.submit(next, tables, None)
            yield table
