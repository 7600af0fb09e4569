"""`-expr`: a user's SQL condition on pages, which stands in for Nutch's JEXL expression."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.database import Database, Engine
from cobnut.pipeline.storage.store import Store

# Even in read-only mode, some of DuckDB's functions write files.
_LOCK_DOWN = "SET allowed_directories = $folders; SET enable_external_access = false; SET lock_configuration = true"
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
    engine = Engine(store.settings, spill_in=store.crawldb_file.parent)  # Its own, since it gets locked down.
    with closing(engine), store.reading(engine) as database, sql_errors():
        database.run(_LOCK_DOWN, folders=[f"{workspace}/"] if workspace else [])
        with sql_errors("-expr takes one SQL condition, such as \"status = 'db_fetched' AND score > 1\". "):
            # DuckDB's parser takes one expression here and nothing more, so the text cannot become a statement.
            matching = database.connection.sql(_WITH_NUTCH_NAMES).filter(duckdb.SQLExpression(condition))
            database.connection.register("matching", matching.project(_COLUMNS_OF_PAGES))
        yield database


@contextmanager
def sql_errors(advice: str = "") -> Iterator[None]:
    """Makes one line of DuckDB's complaint about a user's pattern or condition."""
    try:
        yield
    except duckdb.Error as error:
        raise CobnutError(advice + " ".join(str(error).partition("\n\n")[0].split())) from None
