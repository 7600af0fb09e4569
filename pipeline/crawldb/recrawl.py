"""What starting a crawl by hand makes due, and how long it is worth waiting for the rest."""

from datetime import datetime, timedelta
from typing import NamedTuple

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.generate import view_due
from cobnut.pipeline.fetch.memory import forget_robots
from cobnut.pipeline.registry import rules_digest
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.settings.crawldb import CrawlDbSettings
from cobnut.pipeline.storage.database import Database
from cobnut.pipeline.storage.store import Store


class Pause(NamedTuple):
    host: str
    reason: str | None
    until: datetime


def bring_forward(store: Store, *, now: datetime, refresh: bool = False, add_days: float = 0) -> None:
    """Make folders and passing failures due, and with `refresh` everything. `add_days` acts as if they had passed."""
    with store.exclusive(), store.writing() as database:
        follow_default_interval(database, store.settings)
        database.run(
            SQL / "bring_forward.sql",
            now=now,
            refresh=refresh,
            added=timedelta(days=add_days),
            parse_rules=parse_rules(store.settings),
            fetch_rules=fetch_rules(store.settings),
        )
        if refresh or add_days >= 1:
            forget_robots(store)


def follow_default_interval(database: Database, settings: Settings) -> None:
    database.run(SQL / "follow_interval.sql", interval=settings.crawldb.interval, built_in=CrawlDbSettings().interval)


def parse_rules(settings: Settings) -> str:
    return rules_digest((settings.parse, settings.runtime.plugin))


def fetch_rules(settings: Settings) -> str:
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
