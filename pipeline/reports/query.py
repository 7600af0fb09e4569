"""A user's own SQL."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Any

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.storage.user_sql import lock_down, reading_apart


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        """A column whose name is taken gets a number, so that no value is lost."""
        names: list[str] = []
        for column in self.columns:
            numbered = (f"{column}_{number}" if number else column for number in count())
            names.append(next(name for name in numbered if name not in names))
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def query(store: Store, text: str) -> Answer:
    """The whole answer, so that a slow reader of it does not keep the crawldb locked."""
    with reading_apart(store) as database:
        statements = database.connection.extract_statements(text)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise CobnutError("Give one statement that only reads, such as SELECT, DESCRIBE or SUMMARIZE.")
        if re.search("documents|show|information_schema|duckdb_", text, re.IGNORECASE):
            from cobnut.pipeline.storage.documents import view_documents  # It opens every segment: only on demand.

            view_documents(store, database)
        lock_down(database, store.segments_folder)
        result = database.connection.execute(statements[0])
        return Answer([column[0] for column in result.description], result.fetchall())
