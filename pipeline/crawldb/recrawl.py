"""What starting a crawl by hand makes due, and how long it is worth waiting for the rest."""

import logging
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.generate import view_due
from cobnut.pipeline.fetch.memory import forget_robots
from cobnut.pipeline.files import naming, remove
from cobnut.pipeline.registry import rules_digest
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.settings.crawldb import CrawlDbSettings
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.store import Store

log = logging.getLogger(__name__)

_RESUMABLE_FOR = timedelta(days=1)


class Pause(NamedTuple):
    host: str
    reason: str | None
    until: datetime


def bring_forward(store: Store, *, now: datetime, refresh: bool = False, add_days: float = 0) -> None:
    """Make folders and passing failures due, and with `refresh` everything. `add_days` acts as if they had passed.

    Until `end_refresh`, asking for the same again only resumes it. Otherwise a crawl that is stopped and repeated would
    start over each time.
    """
    parse_rules = rules_digest((store.settings.parse, store.settings.runtime.plugin))
    fetch_rules = _fetch_rules(store.settings)
    request = rules_digest((refresh, float(add_days), parse_rules, fetch_rules)).encode()
    with store.exclusive():
        if _was_stopped(store, request, now):
            log.info("Going on with the refresh that was stopped. Pages that it has checked are not checked again.")
            refresh, add_days = False, 0
        with store.writing() as database:
            follow_default_interval(database, store.settings)
            database.run(
                SQL / "bring_forward.sql",
                now=now,
                refresh=refresh,
                added=timedelta(days=add_days),
                parse_rules=parse_rules,
                fetch_rules=fetch_rules,
            )
            if refresh or add_days >= 1:
                forget_robots(store)
        if refresh or add_days:
            with naming(marker := _refresh_marker(store)):
                marker.write_bytes(request)  # If it is cut short or lost, the refresh only starts over.


def end_refresh(store: Store) -> None:
    remove(_refresh_marker(store))


def _refresh_marker(store: Store) -> Path:
    return store.crawldb_file.with_name("refresh.unfinished")


def _was_stopped(store: Store, request: bytes, now: datetime) -> bool:
    """Whether this refresh is under way, and was at work so lately that what it found still counts."""
    marker = _refresh_marker(store)
    if not marker.exists() or marker.read_bytes() != request:
        return False
    with store.reading() as database:
        last_work: datetime = database.value(
            "SELECT greatest(max(fetched_at), $began) FROM pages",
            began=datetime.fromtimestamp(marker.stat().st_mtime, UTC),
        )
    return now - last_work < _RESUMABLE_FOR


def follow_default_interval(database: Database, settings: Settings) -> None:
    database.run(SQL / "follow_interval.sql", interval=settings.crawldb.interval, built_in=CrawlDbSettings().interval)


def _fetch_rules(settings: Settings) -> str:
    """Changes with what can be had of a server. Not even a digest of a secret is stored: only who gets one."""
    fetch = settings.fetch
    secrets = (fetch.basic, fetch.bearer, fetch.cookies, fetch.headers, fetch.ftp_logins)
    origins = [[origin for origin, _ in table] for table in secrets]
    return rules_digest((origins, fetch.agent, fetch.max_size, fetch.allow_private, settings.parse.open_archives))


def first_pause_to_end(store: Store, *, now: datetime, due_by: datetime) -> Pause | None:
    """Of the paused hosts that have URLs due."""
    with store.reading() as database:
        view_due(store, database, due_by)
        pauses = database.rows(
            """SELECT host, reason, paused_until AS until FROM hosts SEMI JOIN due USING (host)
            WHERE paused_until > $now AND coalesce(given_up_until <= paused_until, true)
            ORDER BY paused_until LIMIT 1""",
            now=now,
        )
    return Pause(**pauses[0]) if pauses else None
