"""One partition for each segment, named as its folder is."""

import dagster as dg

from cobnut.pipeline.storage.catalogue import segments_on_disk
from cobnut.pipeline.storage.store import Store

segments = dg.DynamicPartitionsDefinition(name="segments")


def sync_partitions(instance: dg.DagsterInstance, store: Store) -> None:
    """Segments made outside Dagster gain a partition, and pruned ones lose theirs."""
    assert segments.name
    names = {segment.name for segment in segments_on_disk(store)}
    known = set(instance.get_dynamic_partitions(segments.name))
    if names - known:
        instance.add_dynamic_partitions(segments.name, sorted(names - known))
    for name in known - names:
        instance.delete_dynamic_partition(segments.name, name)
