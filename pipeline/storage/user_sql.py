"""The crawldb as a user's own SQL may see it."""

import glob
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from cobnut.pipeline.errors import CobnutError, first_paragraph, with_remedy
from cobnut.pipeline.storage.database import Database, Engine
from cobnut.pipeline.storage.store import Store


@contextmanager
def reading_apart(store: Store) -> Iterator[Database]:
    """The crawldb in an engine of its own, which may be locked down."""
    engine = Engine(store.settings, spill_in=store.spill_folder)
    with closing(engine), store.reading(engine) as database, sql_errors():
        yield database


def lock_down(database: Database, folder: Path | None) -> None:
    """Put all files but those in `folder` out of reach. Even in read-only mode, some of DuckDB's functions write."""
    database.run(
        "SET allowed_directories = $folders; SET enable_external_access = false; SET lock_configuration = true",
        folders=[f"{folder}/", glob.escape(f"{folder}/")] if folder else [],
    )


@contextmanager
def sql_errors(advice: str = "") -> Iterator[None]:
    """Makes one line of DuckDB's complaint about a user's query, pattern or condition."""
    try:
        yield
    except duckdb.Error as error:
        raise CobnutError(advice + with_remedy(first_paragraph(error))) from None
