"""updatedb: what a segment fetched and found, merged into the crawldb in one transaction."""

from dataclasses import dataclass
from datetime import datetime

from cobnut.pipeline import hooks
from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.admission import FILE_LINK, LONG_STEP, TOO_DEEP, admit
from cobnut.pipeline.crawldb.losses import settle_losses
from cobnut.pipeline.crawldb.scopes import add_scopes
from cobnut.pipeline.parse.media_types import ATOM, RSS, SITEMAP
from cobnut.pipeline.registry import provided
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.settings.crawldb import DAY, CrawlDbSettings
from cobnut.pipeline.storage.catalogue import reconcile
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.urls.policy import NOT_INCLUDED


@dataclass(frozen=True)
class UpdateReport:
    updated: int = 0
    new: int = 0
    refused: int = 0


def updatedb(store: Store, segment: Segment, *, now: datetime) -> UpdateReport:
    """Applying a segment a second time, or after a newer fetch of the same pages, changes nothing."""
    segment.require_parsed()
    with store.exclusive(), store.writing() as database:
        reconcile(store, database)
        if database.value("SELECT is_updated FROM segments WHERE name = $name", name=segment.name):
            return UpdateReport()
        for sequence in (Sequence.FETCHER, Sequence.PARSE_DATA, Sequence.PARSE_TEXT):
            database.view_parts(sequence, [segment.folder(sequence)])
        updated = database.value(SQL / "results.sql")
        database.run(SQL / "parsed.sql")
        database.run(SQL / "update_versions.sql", segment=segment.name)
        _discover(database, store.settings)
        new = admit(database, store.settings, now) if store.settings.crawldb.allow_additions else 0
        _schedule(database, store.settings.crawldb)
        settle_losses(database, store.settings, now)
        database.run("UPDATE segments SET is_updated = true WHERE name = $name", name=segment.name)
        return UpdateReport(updated, new, database.value("SELECT count(*) FROM candidates") - new)


def _discover(database: Database, settings: Settings) -> None:
    """Pass score along the segment's links, and gather the unknown URLs as `candidates`."""
    givers = database.table(SQL / "outlinks.sql", not_included=NOT_INCLUDED, file_link=FILE_LINK)
    scoring = provided(hooks.scorings, settings)[0]
    database.connection.register("shares", givers.append_column("share", scoring(givers)))
    database.run(SQL / "credit_targets.sql", too_deep=TOO_DEEP)
    database.run(SQL / "trap_signs.sql", long_step=LONG_STEP)
    database.run(SQL / "candidates.sql", long_step=LONG_STEP)
    add_scopes(database, is_given=False)


def _schedule(database: Database, limits: CrawlDbSettings) -> None:
    """Set each fetched page's status and next fetch time."""
    database.run(
        SQL / "update_pages.sql",
        day=DAY,
        daily=[SITEMAP, RSS, ATOM],
        max_retries=limits.max_retries,
        schedule=limits.schedule,
        min_interval=limits.min_interval,
        max_interval=limits.max_interval,
        increase=limits.increase,
        decrease=limits.decrease,
    )
    if database.value("SELECT 1 FROM pages WHERE redirect_to IS NOT NULL LIMIT 1"):
        database.run(SQL / "redirect_loops.sql")
