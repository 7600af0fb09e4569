"""Splits a fetch list so that all URLs which share a delay go to one worker."""

import heapq
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from cobnut.pipeline.fetch.queues import queue_of
from cobnut.pipeline.settings.fetch import QueueMode

_RESOLVERS = 32


def split_by_queue(urls: pa.Table, mode: QueueMode, parts: int) -> Iterator[pa.Table]:
    """Adds the columns `entry` and `queue`, and yields up to `parts` tables of about one size, order kept."""
    hosts = urls["host"].combine_chunks().dictionary_encode()
    host_of_row = hosts.indices.to_numpy()
    queues = _queues(hosts.dictionary.to_pylist(), mode)
    sizes: Counter[str] = Counter()
    for queue, size in zip(queues, np.bincount(host_of_row).tolist(), strict=True):
        sizes[queue] += size
    part_of_queue = _balance(sizes, parts)
    part_of_row = np.array([part_of_queue[queue] for queue in queues])[host_of_row]
    urls = urls.append_column("entry", pa.array(np.arange(urls.num_rows)))
    urls = urls.append_column("queue", pa.array(queues).take(hosts.indices))
    for part in np.unique(part_of_row):
        yield urls.filter(part_of_row == part)


def _queues(hosts: list[str], mode: QueueMode) -> list[str]:
    if mode != "byIP":
        return [queue_of(host, mode) for host in hosts]
    with ThreadPoolExecutor(_RESOLVERS) as pool:
        return list(pool.map(lambda host: queue_of(host, mode), hosts))


def _balance(sizes: Counter[str], parts: int) -> dict[str, int]:
    """The longest queue left goes to the shortest part."""
    loads = [(0, part) for part in range(parts)]
    assigned = {}
    for queue, size in sizes.most_common():
        load, assigned[queue] = loads[0]
        heapq.heapreplace(loads, (load + size, assigned[queue]))
    return assigned
