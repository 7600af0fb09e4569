"""What a parsing process has done and is about to do, in a file that outlives the process.

A process that is killed is replaced by one that reads the journal, skips what is done, and fails the step at which its
predecessor died without trying it. So one bad document costs only itself, and no message is passed for a good one.
"""

import errno
import pickle
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from cobnut.pipeline.parse.interfaces import UnreadableError
from cobnut.pipeline.parse.records import ParseStatus

Row = dict[str, Any]
"""A row of PARSED, less its sub-entry and weight."""


OUT_OF_MEMORY = "parsing needs too much memory (parser.memory.limit.mb)"

_OUR_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE)  # These must stop the stage, not mark a good file as bad.


class Step(NamedTuple):
    """A piece of work that may hang, crash or use up the memory."""

    entry: int
    url: str
    action: str


class Death(NamedTuple):
    step: Step
    status: ParseStatus
    reason: str


def read_journal(path: Path) -> Iterator[tuple[Row | Step | Death, int]]:
    """Each record with its size. One that a kill has cut short is then cut off, so that others can be appended."""
    with path.open("a+b") as file:
        end = file.seek(0)
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                record, start, end = pickle.load(file), end, file.tell()
                yield record, end - start
        file.truncate(end)


def record_death(path: Path, death: Death) -> None:
    with path.open("ab") as file:
        pickle.dump(death, file)


class Journal:
    """The parsing process's side."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.done: set[tuple[int, str]] = set()
        self.deaths: dict[Step, Death] = {}
        for record, _ in read_journal(path):
            if isinstance(record, Death):
                self.deaths[record.step] = record
            elif isinstance(record, dict):
                self.done.add((record["entry"], record["url"]))
        self._timeout = max(timeout, 0)
        self._file = path.open("ab")

    def add(self, row: Row) -> None:
        if (row["entry"], row["url"]) not in self.done:
            self._write(row)

    @contextmanager
    def attempt(self, step: Step) -> Iterator[None]:
        """Run a step under the deadline. However it fails, it raises UnreadableError."""
        if death := self.deaths.get(step):
            raise UnreadableError(death.status, death.reason)
        self._write(step)
        # No handler is set, so the system ends the process: that stops native code too, even if our parent is gone.
        signal.setitimer(signal.ITIMER_REAL, self._timeout)
        try:
            yield
        except (UnreadableError, KeyboardInterrupt):
            raise
        except MemoryError:
            raise UnreadableError(ParseStatus.TOO_LARGE, OUT_OF_MEMORY) from None
        except BaseException as error:  # A panic in a Rust library is no Exception.
            if isinstance(error, OSError) and error.errno in _OUR_FAULTS:
                raise
            raise UnreadableError(ParseStatus.FAILED, f"damaged or unreadable ({_describe(error)})") from error
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def close(self) -> None:
        self._file.close()

    def _write(self, record: Row | Step) -> None:
        pickler = pickle.Pickler(self._file)
        pickler.fast = True  # A row has no cycles, and looking for them doubles the time.
        pickler.dump(record)
        self._file.flush()


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:200]
