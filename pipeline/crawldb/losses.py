"""Lets go of pages that are gone, unless so many went at once that the site is more likely broken."""

from datetime import datetime

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.storage.database import Database


def settle_losses(database: Database, settings: Settings, now: datetime, *, confirmed: bool = False) -> None:
    """Drop the held copies whose loss is beyond doubt; with `confirmed`, the user vouches for them all."""
    if database.value("SELECT 1 FROM versions WHERE held_since IS NOT NULL LIMIT 1"):
        database.run(SQL / "settle.sql", now=now, confirmed=confirmed, confirm_days=settings.crawldb.confirm_days)
