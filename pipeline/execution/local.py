"""The executor for one machine."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import wait

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import OnCounts, Part, Result, Watch
from cobnut.pipeline.execution.messages import Counts, Failed, Returned
from cobnut.pipeline.execution.process import WorkerDiedError, WorkerProcess

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
MAX_DEFAULT_WORKERS = 16
STOP_SECONDS = 3.0
_QUIET_SECONDS = 0.25


class LocalExecutor:
    """Maps parts over worker processes, which live until `close` so that a round does not pay for their imports."""

    def __init__(self, workers: int = 0, on_counts: OnCounts = lambda _: None) -> None:
        self.workers = workers or min(_cores(), MAX_DEFAULT_WORKERS)
        self.on_counts = on_counts
        self._idle: list[WorkerProcess] = []

    def warm_up(self, prepare: Callable[[], object]) -> None:
        self._idle += [WorkerProcess(prepare) for _ in range(self.workers - len(self._idle))]

    def map(self, function: Callable[[Part, Watch], Result], parts: Iterable[Part]) -> Iterator[Result]:
        waiting = deque((part, 1) for part in parts)
        running: dict[WorkerProcess, tuple[Part, int]] = {}
        try:
            while waiting or running:
                while waiting and len(running) < self.workers:
                    worker = self._free_worker()
                    running[worker] = waiting.popleft()
                    worker.start(function, running[worker][0])
                while not (ready := wait([worker.connection for worker in running], _QUIET_SECONDS)):
                    self.on_counts({})
                worker = next(worker for worker in running if worker.connection in ready)
                try:
                    message = worker.receive()
                except WorkerDiedError as death:
                    part, attempt = running.pop(worker)
                    waiting.appendleft((part, _next_attempt(attempt, death)))
                    continue
                if isinstance(message, Counts):
                    self.on_counts(message.amounts)
                    continue
                del running[worker]
                self._idle.append(worker)
                if isinstance(message, Failed):
                    raise message.error
                yield message.value
        finally:
            _stop(list(running))

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _free_worker(self) -> WorkerProcess:
        """One that was killed while idle must not count against a part."""
        while self._idle:
            if not (worker := self._idle.pop()).has_ended:
                return worker
            worker.kill()
        return WorkerProcess()


def _next_attempt(attempt: int, death: WorkerDiedError) -> int:
    if attempt == MAX_ATTEMPTS:
        raise CobnutError(f"Worker processes died {attempt} times on one part ({death}). Is memory short?")
    log.warning("A worker process died (%s); another takes over its part.", death)
    return attempt + 1


def _stop(busy: list[WorkerProcess]) -> None:
    """Give unfinished parts a moment to save their work, then end their processes."""
    deadline = time.monotonic() + STOP_SECONDS
    try:
        for worker in busy:
            worker.ask_to_stop()
        for worker in busy:
            with suppress(WorkerDiedError):
                while (left := deadline - time.monotonic()) > 0 and worker.connection.poll(left):
                    if isinstance(worker.receive(), Returned | Failed):
                        break
    finally:
        for worker in busy:
            worker.kill()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
