"""inject: seeds into the crawldb."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Literal

import pyarrow as pa

from cobnut.pipeline.crawldb import SQL
from cobnut.pipeline.crawldb.admission import url_rules
from cobnut.pipeline.crawldb.scopes import add_scopes
from cobnut.pipeline.crawldb.seeds import Seed
from cobnut.pipeline.storage.store import Store

Known = Literal["keep", "update", "refetch", "overwrite"]
"""Nothing; take the seed's score, interval and metadata; fall due now; or lose their history."""

_BATCH = 50_000
_SEED = pa.schema(
    [
        ("url", pa.string()),
        ("score", pa.float64()),
        ("interval", pa.int64()),
        ("is_interval_fixed", pa.bool_()),
        ("metadata", pa.map_(pa.string(), pa.string())),
    ]
)


@dataclass(frozen=True)
class InjectReport:
    seeds: int
    new: int


def inject(store: Store, seeds: pa.Table, *, now: datetime, known: Known = "keep", kind: str = "page") -> InjectReport:
    """New URLs are due at once. Known ones become seeds, and `known` says what else becomes of them."""
    limits = store.settings.crawldb
    with store.exclusive(), store.writing() as database:
        database.connection.register("given", seeds)
        [counts] = database.rows(
            SQL / "inject.sql",
            now=now,
            known=known,
            kind=kind,
            score=limits.seed_score,
            interval=limits.interval,
            url_rules=url_rules(store.settings),
        )
        add_scopes(database, is_given=True)
    return InjectReport(**counts)


def seed_table(seeds: Iterable[Seed]) -> pa.Table:
    """Reads all the seeds, so that a bad one is found before any is injected."""
    batches, remaining = [], iter(seeds)
    while batch := list(islice(remaining, _BATCH)):
        columns = [[getattr(seed, name) for seed in batch] for name in _SEED.names]
        batches.append(pa.record_batch(columns, schema=_SEED))
    return pa.Table.from_batches(batches, _SEED)
