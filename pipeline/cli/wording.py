"""Small helpers for what commands print."""

from collections.abc import Iterator, Sequence

from cobnut.pipeline.terminal import printable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Rows as lines with their columns aligned. One long cell does not widen its whole column."""
    widths = [min(100, max(map(len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(printable(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
