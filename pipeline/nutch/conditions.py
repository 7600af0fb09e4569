"""`-expr`: a user's SQL condition on pages, which stands in for Nutch's JEXL expression."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.storage.user_sql import lock_down, reading_apart, sql_errors

_WITH_NUTCH_NAMES = """
    SELECT *, epoch_ms(next_fetch_at) AS fetchTime, coalesce(epoch_ms(modified_at), 0) AS modifiedTime,
        fetch_interval AS "interval", md5 AS signature
    FROM pages"""
_COLUMNS_OF_PAGES = '* EXCLUDE (fetchTime, modifiedTime, "interval", signature)'


def urls_where(store: Store, condition: str) -> list[str]:
    with pages_where(store, condition) as database:
        return [url for (url,) in database.run("SELECT url FROM matching").fetchall()]


@contextmanager
def pages_where(store: Store, condition: str, *, workspace: Path | None = None) -> Iterator[Database]:
    """The crawldb, with the pages that meet the condition as the view `matching`.

    No file can be reached from it but those in `workspace`.
    """
    with reading_apart(store) as database:
        lock_down(database, workspace)
        with sql_errors("-expr takes one SQL condition, such as \"status = 'db_fetched' AND score > 1\". "):
            # DuckDB's parser takes one expression here and nothing more, so the text cannot become a statement.
            matching = database.connection.sql(_WITH_NUTCH_NAMES).filter(duckdb.SQLExpression(condition))
            database.connection.register("matching", matching.project(_COLUMNS_OF_PAGES))
        yield database
