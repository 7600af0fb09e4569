"""Makes polite requests to one origin, by whichever protocol takes its scheme."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cobnut.pipeline import hooks
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.fetch.addresses import AddressGuard
from cobnut.pipeline.fetch.gate import Gate, PostponedError
from cobnut.pipeline.fetch.interfaces import Connection, FetchError, FetchProtocol, Origin, Request, Response
from cobnut.pipeline.fetch.memory import Memories
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.pipeline.registry import provided
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.storage.store import Store

Body = TypeVar("Body")


class Answer(NamedTuple, Generic[Body]):
    response: Response
    body: Body | None  # What the caller made of a SUCCESS.
    started_at: float
    seconds: float


class Web:
    """What the threads of one worker share."""

    def __init__(self, store: Store, *, last_request_at: float, holds_all_queues: bool) -> None:
        self.settings = store.settings
        self.memories = Memories(store)
        self.stop = threading.Event()
        self.holds_all_queues = holds_all_queues
        self._protocols = _protocols(store.settings)
        self._last_request_at = last_request_at
        self._gates: WeakValueDictionary[str, Gate] = WeakValueDictionary()
        self._lock = threading.Lock()

    def protocol(self, url: str) -> FetchProtocol | None:
        return self._protocols.get(url.partition(":")[0])

    def gate(self, queue: str) -> Gate:
        memory, connections = self.memories.of(queue), self.settings.fetch.per_host
        with self._lock:
            gate = self._gates.get(queue) or Gate(memory, connections, self.stop, last_request_at=self._last_request_at)
            return self._gates.setdefault(queue, gate)


class Site:
    def __init__(
        self, web: Web, protocol: FetchProtocol, origin: str, *, host: str, queue: str, is_seeded: bool, until: float
    ) -> None:
        self.web, self.protocol, self.origin, self.queue, self.until = web, protocol, origin, queue, until
        self.is_seeded = is_seeded
        self.gate = web.gate(queue)
        self.host = web.memories.of(host)
        self.memory = self.host.site(origin)
        self._guard = AddressGuard(self.host, is_seeded, web.settings.fetch.allow_private)

    @property
    def delay(self) -> float:
        if self.protocol.is_local:
            return 0.0
        crawl_delays = [site.robots.delay for site in self.host.sites.values() if site.robots]
        return max([self.web.settings.fetch.delay, *crawl_delays])

    def connect(self) -> Connection:
        return self.protocol.connect(Origin(self.origin, self._guard, self.memory.session))

    def ask(self, connection: Connection, request: Request, read: Callable[[Response], Body]) -> Answer[Body]:
        """Wait for the queue's turn, make one request and `read` its body. Raises PostponedError if no turn comes."""
        if self.web.stop.is_set():
            raise PostponedError
        with nullcontext() if self.protocol.is_local else self.gate.turn(self.delay, self.until):
            started_at = time.time()
            response, body = _exchange(connection, request, read)
            if response.retry_after:
                self.gate.pause(response.retry_after, response.reason)
                self.save()
            return Answer(response, body, started_at, time.time() - started_at)

    def save(self) -> None:
        self.web.memories.save(self.host)
        if self.gate.memory is not self.host:
            self.web.memories.save(self.gate.memory)


def _exchange(
    connection: Connection, request: Request, read: Callable[[Response], Body]
) -> tuple[Response, Body | None]:
    try:
        response = connection.fetch(request)
        return response, read(response) if response.status is FetchStatus.SUCCESS else None
    except CobnutError:
        raise
    except FetchError as error:
        failure = error.response
    except Exception as error:  # noqa: BLE001
        failure = Response(FetchStatus.RETRY, f"the request failed ({type(error).__name__})")  # Its text may be secret.
    connection.close()
    return failure, None


@lru_cache(maxsize=4)
def _protocols(settings: Settings) -> dict[str, FetchProtocol]:
    return {scheme: each for each in reversed(provided(hooks.protocols, settings)) for scheme in each.schemes}
