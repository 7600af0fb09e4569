"""One task of the parse stage: a part of `content` into a part of `parser.unsorted`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from cobnut.pipeline.execution.interfaces import Watch
from cobnut.pipeline.files import naming, written_aside
from cobnut.pipeline.parse.intermediates import GROUP_BYTES, write_intermediate
from cobnut.pipeline.parse.journal import Row, read_journal
from cobnut.pipeline.parse.records import PARSED
from cobnut.pipeline.parse.sandbox import Job, fill_journal

_DEFAULTS = {
    "text": "",
    "noindex": False,
    "noarchive": False,
    "needs_javascript": False,
    "outlinks": (),
    "metadata": {},
}


def parse_part(job: Job, watch: Watch) -> None:
    job.journal.unlink(missing_ok=True)  # One that a killed run left may have been made under other settings.
    with naming(job.journal):
        is_complete = fill_journal(job, watch)
    if is_complete:
        with written_aside(job.journal.with_suffix(".parquet")) as draft:
            write_intermediate(draft, _batches(job.journal))
    job.journal.unlink(missing_ok=True)
    pa.default_memory_pool().release_unused()  # The worker lives on, and indexing needs the room.


def _batches(journal: Path) -> Iterator[pa.RecordBatch]:
    members: Counter[int] = Counter()
    rows: list[Row] = []
    total = 0
    for record, weight in read_journal(journal):
        if not isinstance(record, dict):
            continue
        if is_member := "container" in record:
            members[record["entry"]] += 1
        rows.append(
            {**_DEFAULTS, **record, "sub_entry": members[record["entry"]] if is_member else 0, "weight": weight}
        )
        total += weight
        if total >= GROUP_BYTES:
            yield pa.RecordBatch.from_pylist(rows, PARSED)
            rows, total = [], 0
    if rows:
        yield pa.RecordBatch.from_pylist(rows, PARSED)
