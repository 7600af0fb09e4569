"""A crawl's totals, and its trouble by host and reason."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cobnut.pipeline.storage.store import Store

_SQL = Path(__file__).parent


@dataclass(frozen=True)
class Trouble:
    host: str
    reason: str
    urls: int
    example: str


@dataclass(frozen=True)
class Status:
    urls: int
    by_status: dict[str, int]
    hosts: int
    documents: int
    duplicates: int
    segments: int
    due: int
    next_due: datetime | None
    links_left_out: dict[str, int]
    """Distinct URLs, by reason."""
    has_reached_seed: bool
    trouble: list[Trouble]
    """Up to 1,000 groups: first those that may need the user to act, and then the largest."""


def crawl_status(store: Store, *, now: datetime) -> Status:
    with store.reading() as database:
        [totals] = database.rows(_SQL / "totals.sql", now=now)
        trouble = database.rows(
            _SQL / "trouble.sql", now=now, on_disk=[p.name for p in store.segments_folder.glob("*")]
        )
    return Status(**totals, trouble=[Trouble(**group) for group in trouble])


def count_due(store: Store, *, now: datetime) -> int:
    with store.reading() as database:
        return int(database.value("SELECT count(*) FROM pages WHERE barred IS NULL AND next_fetch_at <= $now", now=now))
