"""A crawl's folder, opened with its settings. This is all that a stage knows of the world."""

from __future__ import annotations

import os
import re
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.files import aside, flush, remove, written_aside
from cobnut.pipeline.settings.file import read_configuration
from cobnut.pipeline.settings.ignored import report_once
from cobnut.pipeline.storage.database import Database, Engine, kept_engine, scratch_database
from cobnut.pipeline.storage.layout import CRAWLDB_FILE, CRAWLDB_FOLDER, INDEX_FOLDER, SEGMENTS_FOLDER, SETTINGS_FILE
from cobnut.pipeline.storage.locks import locked, patiently
from cobnut.pipeline.storage.segment import Segment

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from cobnut.pipeline.settings import Settings

FORMAT_VERSION = 1
_WRITER_SECONDS = 3
_SQL = Path(__file__).parent
_DAMAGE = re.compile(
    r"Corrupt (database|WAL) file|not a valid DuckDB database file|Failure while replaying WAL"
    r'|Could not read enough bytes(?= from file ".*\.duckdb")'
)


@dataclass(frozen=True)
class Store:
    root: Path
    settings: Settings
    crawldb_name: str = CRAWLDB_FOLDER  # Nutch's mergedb writes a second crawldb beside the first.

    @classmethod
    def open(
        cls,
        root: Path | str,
        overrides: Mapping[str, object] | None = None,
        *,
        create: bool = False,
        crawldb_name: str = CRAWLDB_FOLDER,
    ) -> Self:
        """The crawl in `root`, under its Nutch conf folder, its cobnut.toml and then `overrides`."""
        root = Path(root).expanduser().resolve()
        if "?" in str(root):  # DuckDB takes the rest for a URL's query, and puts its log in the wrong place.
            raise CobnutError(f"A crawl's path cannot have a question mark in it, and {root} does.")
        configuration = read_configuration(root / SETTINGS_FILE, overrides)
        store = cls(root, configuration.settings, crawldb_name)
        if not store.crawldb_file.is_file():
            if not create:
                raise CobnutError(f"There is no crawl in {root}. Start one with `cobnut crawl URL`, or give --dir.")
            store._create()
        report_once(configuration.ignored, store.crawldb_file.with_name("ignored.txt"))
        return store

    @staticmethod
    def exists(root: Path) -> bool:
        return (root.expanduser() / CRAWLDB_FOLDER / CRAWLDB_FILE).is_file()

    @property
    def crawldb_file(self) -> Path:
        return self.root / self.crawldb_name / CRAWLDB_FILE

    @property
    def segments_folder(self) -> Path:
        return self.root / SEGMENTS_FOLDER

    @property
    def index_folder(self) -> Path:
        return self.root / INDEX_FOLDER

    @property
    def spill_folder(self) -> Path | None:
        """For what outgrows memory: the crawl's own disk is likely to have room, unless it is read-only."""
        return self.crawldb_file.parent if os.access(self.crawldb_file.parent, os.W_OK) else None

    def segment(self, name: str) -> Segment:
        return Segment(self.segments_folder / name)

    def exclusive(self, wait: float = _WRITER_SECONDS) -> AbstractContextManager[None]:
        """The right to change the crawl. A stage runs under it, which also keeps two fetchers off one host."""
        return self._writer_lock(shared=False, wait=wait)

    def unchanging(self) -> AbstractContextManager[None]:
        """Keeps writers out, without needing the right to write."""
        return self._writer_lock(shared=True, wait=_WRITER_SECONDS)

    def reading(self, engine: Engine | None = None) -> AbstractContextManager[Database]:
        """The crawldb and its views. Even a reader keeps writers out, so hold it briefly, and do not nest it."""
        return self._connected(engine or self._engine, read_only=True)

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """The crawldb in one transaction, which commits if the block ends without an error."""
        with self._connected(self._engine, read_only=False) as database:
            database.connection.begin()
            yield database
            database.connection.commit()

    def scratch(self) -> AbstractContextManager[Database]:
        return scratch_database(self.settings, spill_in=self.spill_folder)

    @property
    def _engine(self) -> Engine:
        return kept_engine(self.settings, spill_in=self.spill_folder)

    def _writer_lock(self, *, shared: bool, wait: float) -> AbstractContextManager[None]:
        busy = f"Another command or run is changing the crawl in {self.root}"
        return locked(self.crawldb_file.with_name("writer.lock"), shared=shared, wait=wait, busy=busy)

    @contextmanager
    def _connected(self, engine: Engine, *, read_only: bool) -> Iterator[Database]:
        wait, busy = self.settings.runtime.lock_wait, f"Another program has {self.crawldb_file} open"

        def attach() -> Database:
            try:
                return stack.enter_context(engine.attached(self.crawldb_file, read_only=read_only))
            except duckdb.Error as error:
                if "Could not set lock" in str(error):  # Such as the user's own DuckDB shell.
                    raise BlockingIOError from error
                raise

        # DuckDB's own lock does not keep the threads of one process apart.
        lock = locked(self.crawldb_file.with_name("crawl.lock"), shared=read_only, wait=wait, busy=busy)
        with lock, self._naming_damage(), ExitStack() as stack:
            database = patiently(attach, wait=wait, busy=busy)
            self._check_format(database)
            database.run(_SQL / "views.sql")
            yield database

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, CobnutError) as error:
            if damage := _DAMAGE.search(str(error)):
                raise CobnutError(
                    f"{self.crawldb_file} is damaged ({damage[0]}). Restore it from a backup, or crawl anew into "
                    "another folder. Search does not need it."
                ) from error
            raise

    def _check_format(self, database: Database) -> None:
        version = database.value("SELECT version FROM format")
        if version > FORMAT_VERSION:
            raise CobnutError(
                f"The crawl in {self.root} has format version {version}, and this Cobnut reads up to {FORMAT_VERSION}. "
                "Upgrade Cobnut."
            )

    def _create(self) -> None:
        # Cobnut deletes from these two folders, so it must not adopt somebody else's.
        for folder in (self.segments_folder, self.index_folder):
            if any(folder.glob("*")) and not self.exists(self.root):
                raise CobnutError(f"{folder} is not empty, yet {self.root} holds no crawldb. Choose another folder.")
        try:
            self.crawldb_file.parent.mkdir(parents=True, exist_ok=True)
            self.segments_folder.mkdir(exist_ok=True)
        except OSError as error:
            raise CobnutError(f"A crawl cannot be made in {self.root}: {error.strerror}") from None
        with self.exclusive():
            if self.crawldb_file.exists():
                return
            for folder in (self.root, self.root.parent):
                with suppress(PermissionError):  # A folder may be open to passing through only.
                    flush(folder)
            remove(Path(f"{aside(self.crawldb_file)}.wal"))
            with written_aside(self.crawldb_file) as draft, self._engine.attached(draft) as database:
                database.run(_SQL / "schema.sql", version=FORMAT_VERSION)
