"""Shows a CobnutError as one line, where Dagster would show a chain of tracebacks."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from cobnut.pipeline.errors import CobnutError, explained
from cobnut.pipeline.terminal import printable


class CrawlError(dg.Failure, CobnutError):
    """Dagster shows a Failure as it is, and the command line does the same with a CobnutError."""


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (line := explained(error)) is None:
            raise
        raise CrawlError(printable(line)) from None
