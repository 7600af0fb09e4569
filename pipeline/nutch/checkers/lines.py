"""The URLs that a checker is given on standard input."""

from collections.abc import Iterator

import click


def typed_lines() -> Iterator[str]:
    """Each as soon as it arrives, so that a checker can be talked to."""
    with click.open_file("-", "rb") as stream:
        for raw in stream:
            lines = raw.decode("utf-8-sig", "replace").split("\r")
            yield from filter(None, map(str.strip, lines))
