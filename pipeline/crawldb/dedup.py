"""dedup: of documents with the same content, or the same canonical page, one is kept."""

from dataclasses import dataclass

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.scopes import view_domains
from cobnut.pipeline.storage.store import Store


@dataclass(frozen=True)
class DedupReport:
    duplicates: int


def dedup(store: Store) -> DedupReport:
    """Judges the whole crawl afresh, so a duplicate comes back when the copy that was kept goes."""
    with store.exclusive(), store.writing() as database:
        group, order = store.settings.crawldb.dedup_group, store.settings.crawldb.dedup_order
        view_domains(database, "SELECT DISTINCT host FROM versions" if group == "domain" else None)
        return DedupReport(database.value(SQL / "dedup.sql", group=group, order=list(order)))
