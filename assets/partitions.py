"""One partition for each segment, named as its folder is."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from cobnut.assets.failures import plain_failures
from cobnut.assets.runs import PARTITION_TAG
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.storage.catalogue import segments_on_disk
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

_NAME = "segments"

segments = dg.DynamicPartitionsDefinition(name=_NAME)


def sync_partitions(instance: dg.DagsterInstance, store: Store) -> None:
    """Segments made outside Dagster gain a partition, and pruned ones lose theirs."""
    names = {segment.name for segment in segments_on_disk(store)}
    if new := names.difference(instance.get_dynamic_partitions(_NAME)):
        instance.add_dynamic_partitions(_NAME, sorted(new))
    # Other crawls may have partitions in this instance, so it remembers which came from this one.
    memory, key = instance.daemon_cursor_storage, f"cobnut/segments:{store.root}"
    ours = set(memory.get_cursor_values({key}).get(key, "").split())
    for name in ours - names:
        instance.delete_dynamic_partition(_NAME, name)
    if ours != names:
        memory.set_cursor_values({key: " ".join(names)})


def named_segment(store: Store, name: str | None) -> Segment:
    if name is None:
        raise CobnutError(f'Choose a segment: pick a partition, or tag the run {{"{PARTITION_TAG}": "NAME"}}.')
    if not (name.isdigit() and store.segment(name).has(Sequence.FETCHLIST)):
        raise CobnutError(f"There is no segment {name} in {store.segments_folder}.")
    return store.segment(name)


@contextmanager
def working_on(context: dg.AssetExecutionContext, store: Store) -> Iterator[Segment]:
    """The run's segment, for the length of a stage."""
    with plain_failures():
        yield named_segment(store, context.partition_key if context.has_partition_key else None)
