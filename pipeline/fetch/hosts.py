"""What a round tells the crawldb about each host, so that the next can be planned."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from cobnut.pipeline.storage.store import Store

GIVE_UP_SECONDS = 60 * 60


class HostNews(NamedTuple):
    """From one of the host's origins. Times are in seconds since 1970."""

    host: str
    pace: float | None = None
    paused_until: float | None = None
    given_up_until: float | None = None
    reason: str | None = None


_SCHEMA = pa.schema(
    zip(HostNews._fields, (pa.string(), pa.float64(), pa.float64(), pa.float64(), pa.string()), strict=True)
)


def merge_hosts(store: Store, news: Iterable[HostNews]) -> None:
    table = pa.Table.from_pylist([each._asdict() for each in news], _SCHEMA)
    with store.writing() as database:
        database.connection.register("news", table)
        database.run(Path(__file__).with_suffix(".sql"), delay=store.settings.fetch.delay)
