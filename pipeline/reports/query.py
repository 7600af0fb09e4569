"""A user's own SQL."""

import glob
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.database import Engine
from cobnut.pipeline.storage.store import Store

_LOCK_DOWN = "SET allowed_directories = $folders; SET enable_external_access = false; SET lock_configuration = true"


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        """A column whose name is taken gets a number, so that no value is lost."""
        seen: Counter[str] = Counter()
        names = []
        for column in self.columns:
            names.append(f"{column}_{seen[column]}" if seen[column] else column)
            seen[column] += 1
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def query(store: Store, text: str) -> Answer:
    """The whole answer, so that a slow reader of it does not keep the crawldb locked."""
    engine = Engine(store.settings, spill_in=store.crawldb_file.parent)  # Its own, since it gets locked down.
    with closing(engine), store.reading(engine) as database:
        try:
            statements = database.connection.extract_statements(text)
            # Even in read-only mode, DuckDB lets COPY and some functions write files.
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise CobnutError("Give one statement that only reads, such as SELECT, DESCRIBE or SUMMARIZE.")
            if re.search("documents|show|information_schema|duckdb_", text, re.IGNORECASE):
                from cobnut.pipeline.storage.documents import view_documents  # It opens every segment: only on demand.

                view_documents(store, database)
            folder = f"{store.segments_folder}/"
            database.run(_LOCK_DOWN, folders=[folder, glob.escape(folder)])
            result = database.connection.execute(statements[0])
            return Answer([column[0] for column in result.description], result.fetchall())
        except duckdb.Error as error:
            raise CobnutError(" ".join(str(error).partition("\n\n")[0].split())) from None
