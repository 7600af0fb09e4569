"""What a stage needs to spread its work."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

OnCounts = Callable[[Mapping[str, int]], None]
"""Is told what running parts have counted since it was last called, which may be nothing."""


class Watch(Protocol):
    """A running part's line to whoever started it. Any thread may use it."""

    def count(self, name: str, amount: int = 1) -> None:
        """Add to a live counter: `fetched`, `failed`, `parsed` or `indexed`."""

    @property
    def stopping(self) -> bool:
        """Whether the part has a few seconds left to save its work. What it then returns is ignored."""


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    def warm_up(self, prepare: Callable[[], object]) -> None:
        """Have the workers start and call `prepare`, which must be importable, without waiting for them."""

    def map(self, function: Callable[[Part, Watch], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """Results in order of completion. The function must be importable, and safe to run again on the same part."""

    def close(self) -> None: ...
