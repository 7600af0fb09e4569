"""check --repair: makes anew what can be derived, and sets aside what cannot."""

from datetime import UTC, datetime

from cobnut.pipeline import cycle
from cobnut.pipeline.check.faults import Fault, Remedy
from cobnut.pipeline.crawldb.reparse import discard_parse
from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.index.stage import reindex
from cobnut.pipeline.storage.catalogue import reconcile
from cobnut.pipeline.storage.segment import Segment
from cobnut.pipeline.storage.store import Store


def repair_faults(store: Store, faults: list[Fault], executor: Executor) -> None:
    """Nothing is fetched, and the index keeps the text of pages whose segment is set aside."""
    if not faults:
        return
    lost = {fault.segment for fault in faults if fault.segment and fault.remedy is Remedy.REFETCH}
    misparsed = {fault.segment for fault in faults if fault.segment} - lost
    with store.exclusive():
        for name in sorted(lost):
            _set_aside(store, store.segment(name))
        # All go first, so that no segment takes an archive's members for known that lie in another damaged one.
        again = [store.segment(name) for name in sorted(misparsed)]
        for segment in again:
            discard_parse(store, segment)
        for segment in again:
            cycle.process_segment(store, segment, executor)
        reindex(store, executor)


def _set_aside(store: Store, segment: Segment) -> None:
    with store.writing() as database:
        database.run(
            "UPDATE pages SET next_fetch_at = $now WHERE url IN (SELECT page_url FROM versions WHERE segment = $name)",
            name=segment.name,
            now=datetime.now(UTC),
        )
    segment.path.rename(segment.path.with_suffix(".damaged"))
    with store.writing() as database:
        reconcile(store, database)
