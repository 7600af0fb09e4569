"""Tables and charts about a stage's output. They are made in every round, so each reads only a few small columns."""

from pathlib import Path
from typing import Any

from cobnut.assets.metadata import bar_chart, table
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

SQL = Path(__file__).with_name("sql")

_ANSWER_SECONDS = {"< 0.1 s": 0.1, "< 0.3 s": 0.3, "< 1 s": 1, "< 3 s": 3, "< 10 s": 10, "longer": float("inf")}


def fetch_summary(store: Store, segment: Segment) -> dict[str, Any]:
    with store.scratch() as database:
        for sequence in (Sequence.FETCHLIST, Sequence.FETCHER_OUTPUT):
            database.view_parts(sequence, [segment.folder(sequence)])
        [found] = database.rows(SQL / "fetch_summary.sql", bounds=list(_ANSWER_SECONDS.values()))
    times = dict(zip(_ANSWER_SECONDS, found["times"] or [0] * len(_ANSWER_SECONDS), strict=True))
    return {
        # From the stored times, so that they stay true when a finished stage is run again.
        "seconds": round(found["seconds"], 3),
        "pages_per_second": round(found["urls"] / found["seconds"], 1) if found["seconds"] else 0.0,
        "top_hosts": table(found["hosts"]),
        "top_errors": table(found["errors"]),
        "response_times": bar_chart(times),
    }


def parse_summary(store: Store, segment: Segment) -> dict[str, Any]:
    with store.scratch() as database:
        database.view_parts(Sequence.PARSE_DATA, [segment.folder(Sequence.PARSE_DATA)])
        [found] = database.rows(SQL / "parse_summary.sql")
    return {"content_types": table(found["types"]), "top_errors": table(found["errors"])}


def pages_by_status(store: Store) -> dict[str, int]:
    with store.reading() as database:
        return dict(database.run("SELECT status, count(*) FROM pages GROUP BY ALL ORDER BY ALL").fetchall())
