"""Lets go of pages that are gone, unless so many went at once that the site is more likely broken."""

from datetime import datetime, timedelta

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.storage.database import Database

# How many pages must go at once before the site is doubted: all that it has, most of it, and most of a sub-folder.
_FEW, _SEVERAL, _MANY = 2, 5, 50


def settle_losses(database: Database, settings: Settings, now: datetime, *, confirmed: bool = False) -> None:
    """Drop the held copies whose loss is beyond doubt; with `confirmed`, the user vouches for them all."""
    if database.value("SELECT 1 FROM versions WHERE held_since IS NOT NULL LIMIT 1"):
        database.run(
            SQL / "settle.sql",
            now=now,
            confirmed=confirmed,
            confirm_after=timedelta(days=settings.crawldb.confirm_days),
            few=_FEW,
            several=_SEVERAL,
            many=_MANY,
        )
