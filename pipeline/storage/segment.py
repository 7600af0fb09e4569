"""One round's files. Each sequence is a folder of immutable Parquet parts, which has its name only once it is whole."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from cobnut.pipeline.errors import CobnutError

NAME = re.compile(r"\d{14}")
NAME_FORMAT = "%Y%m%d%H%M%S"


class Sequence(StrEnum):
    FETCHLIST = "fetchlist"
    CONTENT = "content"
    FETCHER_OUTPUT = "fetcher_output"  # Published last by fetch.
    PARSER_UNSORTED = "parser.unsorted"
    PARSER_SORTED = "parser.sorted"
    PARSE_DATA = "parse_data"
    PARSE_TEXT = "parse_text"
    FETCHER = "fetcher"  # Published last by parse.
    INDEX = "index"
    MOVES = "moves"  # In a merged segment: where each entry came from.


@dataclass(frozen=True)
class Segment:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def is_fetched(self) -> bool:
        return self.has(Sequence.FETCHER_OUTPUT)

    @property
    def is_parsed(self) -> bool:
        return self.has(Sequence.FETCHER)

    def folder(self, sequence: Sequence) -> Path:
        return self.path / sequence

    def has(self, sequence: Sequence) -> bool:
        return self.folder(sequence).is_dir()

    def parts(self, sequence: Sequence) -> list[Path]:
        """A whole sequence has at least one part, even if that has no rows."""
        return sorted(self.folder(sequence).glob("*.parquet"))

    def require_fetched(self) -> None:
        if not self.is_fetched:
            raise CobnutError(f"Segment {self.name} is not fetched yet. Fetch it first.")

    def require_parsed(self) -> None:
        if not self.is_parsed:
            raise CobnutError(f"Segment {self.name} is not parsed yet. Parse it first.")


def segment_names(folder: Path) -> list[str]:
    """Oldest first. Every round asks several times, so this spares a Path for each of what may be thousands."""
    names = sorted(filter(NAME.fullmatch, os.listdir(folder))) if folder.is_dir() else []  # noqa: PTH208
    return [name for name in names if os.access(f"{folder}/{name}/{Sequence.FETCHLIST}", os.F_OK)]


def segments_in(folder: Path) -> list[Segment]:
    return [Segment(folder / name) for name in segment_names(folder)]
