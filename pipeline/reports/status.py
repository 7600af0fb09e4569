"""A crawl's totals, and its trouble by host and reason."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from cobnut.pipeline.reasons import META_REFRESH, OUT_OF_SCOPE
from cobnut.pipeline.reports.backlog import backlog
from cobnut.pipeline.storage.catalogue import unfinished_segments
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
    unfinished_segments: int
    due: int
    past_max_pages: int
    """URLs that would be due but for --max-pages."""
    next_due: datetime | None
    links_left_out: dict[str, int]
    """Distinct URLs, by reason."""
    has_reached_seed: bool
    trouble: list[Trouble]
    """Up to 1,000 groups: first those that may need the user to act, and then the largest."""


def crawl_status(store: Store, *, now: datetime) -> Status:
    on_disk = [path.name for path in store.segments_folder.glob("*")]
    with store.reading() as database:
        [totals] = database.rows(_SQL / "totals.sql", now=now)
        waiting = backlog(database, store.settings, now)
        groups = database.rows(
            _SQL / "trouble.sql", now=now, on_disk=on_disk, out_of_scope=OUT_OF_SCOPE, meta_refresh=META_REFRESH
        )
    trouble = [Trouble(**group) for group in groups]
    return Status(**totals, **asdict(waiting), unfinished_segments=len(unfinished_segments(store)), trouble=trouble)


def count_due(store: Store, *, now: datetime) -> int:
    with store.reading() as database:
        return backlog(database, store.settings, now).due
