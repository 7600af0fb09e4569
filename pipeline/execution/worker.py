"""The program that a WorkerProcess runs."""

import os
import pickle
import select
import sys
import threading
import traceback
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name

from cobnut.pipeline.execution.garbage import collect_seldom
from cobnut.pipeline.execution.messages import Counts, Failed, Returned

_REPORT_SECONDS = 0.2


class _Parent:
    """The Watch that each call is given."""

    def __init__(self, connection: Connection) -> None:
        self.stopping = False
        self._connection = connection
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def count(self, name: str, amount: int = 1) -> None:
        with self._lock:
            self._counts[name] += amount

    def send(self, *messages: Returned | Failed) -> None:
        """Send the counts so far, and then the messages."""
        with self._lock:
            if self._counts:
                self._connection.send(Counts(dict(self._counts)))
                self._counts.clear()
            for message in messages:
                self._connection.send(message)

    def keep_in_touch(self) -> None:
        with suppress(OSError):
            while True:
                if not select.select([sys.stdin], [], [], _REPORT_SECONDS)[0]:
                    self.send()
                elif os.read(sys.stdin.fileno(), 1):
                    self.stopping = True
                else:
                    break
        os._exit(1)  # The parent is dead, and its locks are free: whatever we wrote now could clash with a new run.


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, or a stand-in if it would not survive the trip."""
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001
        error = RuntimeError(repr(error))
    error.add_note(f"In a worker process:\n{trace}")
    return error


def _serve(connection: Connection) -> None:
    parent = _Parent(connection)
    threading.Thread(target=parent.keep_in_touch, daemon=True).start()
    while True:
        call = connection.recv_bytes()
        try:
            function, argument = pickle.loads(call)
            parent.send(Returned(function(argument, parent)))
        except Exception as error:  # noqa: BLE001
            parent.send(Failed(_portable(error)))


if __name__ == "__main__":
    collect_seldom()
    for prepare in sys.argv[2:]:
        resolve_name(prepare)()
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
    os._exit(0)
