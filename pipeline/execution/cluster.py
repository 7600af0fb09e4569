"""The executor for a Dask cluster whose workers see the crawl's folder at the same path.

Dask only decides where a part runs. There it goes to a local executor, so it is run, watched and stopped by the same
code as on one machine, and does not share the Dask worker's interpreter lock.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import cast
from uuid import uuid4

import distributed

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import OnCounts, Part, Result, Watch
from cobnut.pipeline.execution.local import STOP_SECONDS, LocalExecutor

CONNECT_SECONDS = 5
WORKER_SECONDS = 30

_slot = threading.local()  # On a worker: each of its threads keeps one process.


class DaskExecutor:
    def __init__(self, address: str, on_counts: OnCounts) -> None:
        self._address, self._topic = address, f"cobnut-{uuid4().hex}"
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise CobnutError(f"The Dask scheduler at {address} cannot be reached: {error}") from None
        self._client.subscribe_topic(self._topic, lambda event: on_counts(event[1]))

    @property
    def workers(self) -> int:
        deadline = time.monotonic() + WORKER_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise CobnutError(f"The Dask scheduler at {self._address} has no workers.")
            time.sleep(0.2)
        return int(threads)

    def warm_up(self, prepare: Callable[[], object]) -> None:
        """A cluster's workers are running already."""

    def map(self, function: Callable[[Part, Watch], Result], parts: Iterable[Part]) -> Iterator[Result]:
        # A closure hides the part from Dask, which would take it apart in search of futures.
        futures = [self._client.submit(_call(function, part, self._topic), pure=False) for part in parts]
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                yield future.result()
        except distributed.KilledWorker as error:
            raise CobnutError(f"Dask workers died again and again on one part: {error}") from None
        except distributed.CancelledError as error:
            raise CobnutError(f"The Dask scheduler at {self._address} dropped the work: {error}") from None
        finally:
            if not all(future.done() for future in futures):
                self._client.cancel(futures)
                time.sleep(STOP_SECONDS + 1)  # The crawl's lock must outlast the parts, which are saving their work.

    def close(self) -> None:
        self._client.close()


def _call(function: Callable[[Part, Watch], Result], part: Part, topic: str) -> Callable[[], Result]:
    def cobnut_part() -> Result:
        return _run_here(function, part, topic)

    return cobnut_part


def _run_here(function: Callable[[Part, Watch], Result], part: Part, topic: str) -> Result:
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def report(counts: Mapping[str, int]) -> None:
        # Dask cannot stop a running task. It only marks one that nobody waits for, as after Ctrl-C or a kill.
        if task.state == "cancelled":
            raise distributed.CancelledError
        if counts:
            worker.log_event(topic, dict(counts))

    if not hasattr(_slot, "executor"):
        _slot.executor = LocalExecutor(1)
    _slot.executor.on_counts = report
    [result] = _slot.executor.map(function, [part])
    return cast("Result", result)
