"""The current documents, copied out of the crawldb so that a long export holds up no crawl."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from cobnut.pipeline.storage.database import Database, scratch_database
from cobnut.pipeline.storage.documents import view_documents
from cobnut.pipeline.storage.store import Store

COLUMNS = (
    *("url", "title", "text", "main_text", "content_type", "description", "headings", "author", "date", "language"),
    *("host", "container", "path", "md5", "size", "fetched_at", "score", "metadata", "segment"),
)
_DOCUMENTS = f"SELECT {', '.join(COLUMNS)} FROM documents"
_BATCH_ROWS = 128


@dataclass(frozen=True)
class Snapshot:
    """`database` has `documents`, `searchable`, and `files`: the fetched files that are or hold a document."""

    store: Store
    database: Database

    def batches(self, query: str = _DOCUMENTS) -> pa.RecordBatchReader:
        """In no set order: sorting would mean writing all the text once more."""
        return self.database.relation(query).to_arrow_reader(_BATCH_ROWS)

    def rows(self, query: str = _DOCUMENTS) -> Iterator[dict[str, Any]]:
        for batch in self.batches(query):
            yield from batch.to_pylist(maps_as_pydicts="lossy")


@contextmanager
def snapshot_of(store: Store, workspace: Path) -> Iterator[Snapshot]:
    """`workspace` is a folder for the copy, which says only where each document lies in the segments."""
    copies = {name: str(workspace / f"{name}.parquet") for name in ("searchable", "files")}
    with store.reading() as crawldb:
        crawldb.run(Path(__file__).with_suffix(".sql"), **copies)
    with scratch_database(store.settings, spill_in=workspace) as database:
        database.run("SET preserve_insertion_order = false")
        for name, copy in copies.items():
            database.run(
                f"CREATE TABLE {name} AS FROM read_parquet($copy, hive_partitioning = false)", copy=glob.escape(copy)
            )
        view_documents(store, database)
        yield Snapshot(store, database)
