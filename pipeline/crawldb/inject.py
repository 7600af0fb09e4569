"""inject: seeds into the crawldb."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.admission import url_rules
from cobnut.pipeline.crawldb.recrawl import follow_default_interval
from cobnut.pipeline.crawldb.scopes import add_scopes
from cobnut.pipeline.crawldb.seed_files import StagedSeeds
from cobnut.pipeline.storage.store import Store

Known = Literal["keep", "update", "refetch", "overwrite"]
"""Nothing; take the seed's score, interval and metadata; fall due now; or lose their history."""


@dataclass(frozen=True)
class InjectReport:
    seeds: int
    new: int


def inject(
    store: Store, seeds: StagedSeeds, *, now: datetime, known: Known = "keep", kind: str = "page"
) -> InjectReport:
    """New URLs are due at once. Known ones become seeds, and `known` says what else becomes of them."""
    limits = store.settings.crawldb
    with store.exclusive(), store.writing() as database:
        if not database.value("SELECT 1 FROM pages LIMIT 1"):  # Notes the default that the first pages get.
            follow_default_interval(database, store.settings)
        database.view_parts("given", [seeds.folder])
        new = database.value(
            SQL / "inject.sql",
            now=now,
            known=known,
            kind=kind,
            score=limits.seed_score,
            interval=limits.interval,
            url_rules=url_rules(store.settings),
        )
        add_scopes(database, is_given=True)
        return InjectReport(database.value("SELECT count(*) FROM seeds"), new)
