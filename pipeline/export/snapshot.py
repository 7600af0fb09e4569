"""The current documents, listed outside the crawldb so that a long export holds up no crawl."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.parse.content import Content, read_content
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.documents import view_documents
from cobnut.pipeline.storage.parts import row_groups
from cobnut.pipeline.storage.segment import Sequence
from cobnut.pipeline.storage.store import Store

COLUMNS = (
    *("url", "title", "text", "main_text", "content_type", "description", "headings", "author", "date", "language"),
    *("host", "container", "path", "md5", "size", "fetched_at", "score", "metadata", "segment"),
)
_KEY_BITS = 32  # A row's key is its entry, followed by its sub-entry in this many bits.
_WITHOUT_TEXT = f"""
    CREATE TABLE listed AS
    SELECT d.* EXCLUDE (text, main_text), s.page_url, s.entry, (s.entry << {_KEY_BITS}) + s.sub_entry AS key
    FROM documents d JOIN searchable s USING (url)"""


@dataclass(frozen=True)
class Snapshot:
    """`database` has the crawldb's `searchable` and `documents`, and two tables of its own.

    `listed` is the documents without their text, and `files` the fetched files that are or hold a document.
    """

    store: Store
    database: Database

    @property
    def schema(self) -> pa.Schema:
        return self.database.table("FROM documents LIMIT 0").select(COLUMNS).schema

    def tables(self) -> Iterator[pa.Table]:
        """The rows of `documents` with their `page_url`, a few megabytes at a time, oldest segment first.

        The text goes round DuckDB, which needs room for 2,048 rows at once: a row can be a whole book.
        """
        for (name,) in self.database.run("SELECT DISTINCT segment FROM listed ORDER BY ALL").fetchall():
            listed = self.database.table("FROM listed WHERE segment = $name ORDER BY key", name=name).combine_chunks()
            keys = listed["key"].to_numpy()
            for group in row_groups(self.store.segment(name).parts(Sequence.PARSE_TEXT)):
                found = (group["entry"].to_numpy() << _KEY_BITS) + group["sub_entry"].to_numpy()
                places = keys.searchsorted(found).clip(max=len(keys) - 1)
                if (is_listed := keys[places] == found).any():
                    texts = group.filter(is_listed)
                    table = listed.take(places[is_listed]).append_column("text", texts["text"])
                    yield table.append_column("main_text", pc.coalesce(texts["main_text"], texts["text"]))

    def rows(self, columns: tuple[str, ...] = COLUMNS) -> Iterator[dict[str, Any]]:
        for table in self.tables():
            yield from table.select(columns).to_pylist(maps_as_pydicts="lossy")

    def stored_files(self, query: str) -> Iterator[tuple[Content, dict[str, Any]]]:
        """Each row of a query that has `segment` and `entry`, with the fetched file there if it is still on disk."""
        for (name,) in self.database.run(f"SELECT DISTINCT segment FROM ({query}) ORDER BY ALL").fetchall():
            rows = self.database.rows(f"FROM ({query}) WHERE segment = $name", name=name)
            wanted = {row["entry"]: row for row in rows}
            for content in read_content(self.store.segment(name)):
                if content.entry in wanted:
                    yield content, wanted[content.entry]


@contextmanager
def snapshot_of(store: Store, workspace: Path) -> Iterator[Snapshot]:
    """`workspace` is a folder for the list, which says only where each document lies in the segments."""
    copies = {name: str(workspace / f"{name}.parquet") for name in ("searchable", "files")}
    with store.reading() as crawldb:
        crawldb.run(Path(__file__).with_suffix(".sql"), **copies)
    with store.scratch() as database:
        for name, copy in copies.items():
            statement = f"CREATE TABLE {name} AS FROM read_parquet($copy, hive_partitioning = false)"
            database.run(statement, copy=glob.escape(copy))
        view_documents(store, database)
        database.run(_WITHOUT_TEXT)
        yield Snapshot(store, database)
