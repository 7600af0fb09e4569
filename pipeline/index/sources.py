"""Where documents to be indexed lie. A source only points at them, so it is cheap to hand to a worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.index.arrays import integers
from cobnut.pipeline.index.interfaces import Integers
from cobnut.pipeline.index.piece import Piece
from cobnut.pipeline.index.records import PLAIN_COLUMNS, Document
from cobnut.pipeline.parse.records import PARSE_DATA
from cobnut.pipeline.storage.parts import open_part
from cobnut.pipeline.storage.segment import Segment, Sequence

_DESCRIPTION = [name for name in PLAIN_COLUMNS.names if name in PARSE_DATA.names]
_KEY = ["entry", "sub_entry"]
_BATCH = 256
_ROW_BYTES = 200  # What a document costs beside its text.


class Source(Protocol):
    def sizes(self) -> Integers:
        """Roughly the bytes of text in each document."""

    def part(self, start: int, stop: int) -> "Source": ...

    def documents(self) -> Iterator[Document]: ...


@dataclass(frozen=True)
class StoredRows:
    """Documents in a piece that is to be replaced."""

    folder: Path
    rows: Integers

    def sizes(self) -> Integers:
        return integers(Piece(self.folder).table["size"])[self.rows] + _ROW_BYTES

    def part(self, start: int, stop: int) -> "StoredRows":
        return StoredRows(self.folder, self.rows[start:stop])

    def documents(self) -> Iterator[Document]:
        return Piece(self.folder).documents(self.rows)


@dataclass(frozen=True)
class ParsedRows:
    """Documents in a segment."""

    segment: Segment
    wanted: pa.Table  # Rows of `searchable`, in order of entry.

    def sizes(self) -> Integers:
        sizes, keys = np.full(len(self.wanted), _ROW_BYTES), _keys(self.wanted)
        for file, group, rows, places in self._row_groups(Sequence.PARSE_TEXT, keys):
            about = file.metadata.row_group(group)
            text = about.column(file.schema_arrow.get_field_index("text"))
            sizes[places[rows]] += text.total_uncompressed_size // about.num_rows
        return sizes

    def part(self, start: int, stop: int) -> "ParsedRows":
        # Unlike a slice, this does not drag the whole table along when it is pickled.
        return ParsedRows(self.segment, self.wanted.take(np.arange(start, stop)))

    def documents(self) -> Iterator[Document]:
        known = self.wanted.select(["url", "revision", "page_url"]).to_pylist()
        descriptions = self._rows(Sequence.PARSE_DATA, _DESCRIPTION)
        texts = self._rows(Sequence.PARSE_TEXT, ["text", "main_text"])
        for (place, description), (_, text) in zip(descriptions, texts, strict=True):
            yield Document.of(description | text | known[place])

    def _rows(self, sequence: Sequence, columns: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        """The wanted rows, each with its place in `wanted`."""
        for file, group, rows, places in self._row_groups(sequence, _keys(self.wanted)):
            table = file.read_row_group(group, columns, use_threads=False)
            for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
                values = table.take(batch).to_pylist()
                yield from zip(places[batch].tolist(), values, strict=True)

    def _row_groups(self, sequence: Sequence, keys: Integers) -> Iterator[tuple[Any, int, Integers, Integers]]:
        """Each row group with wanted rows: which they are, and every row's place in `keys`."""
        for path in self.segment.parts(sequence):
            with open_part(path) as file:
                for group in range(file.num_row_groups):
                    found = _keys(file.read_row_group(group, _KEY, use_threads=False))
                    places = np.minimum(np.searchsorted(keys, found), len(keys) - 1)
                    if len(rows := np.flatnonzero(keys[places] == found)):
                        yield file, group, rows, places


@dataclass(frozen=True)
class LinkTargets:
    """Documents of which only the incoming anchors are to be indexed."""

    table: pa.Table

    def sizes(self) -> Integers:
        return integers(self.table["size"]) + _ROW_BYTES

    def part(self, start: int, stop: int) -> "LinkTargets":
        return LinkTargets(self.table.take(np.arange(start, stop)))

    def documents(self) -> Iterator[Document]:
        for batch in self.table.drop_columns("size").to_batches(_BATCH):
            yield from map(Document.of, batch.to_pylist())


def parsed_rows(segment: Segment, wanted: pa.Table) -> ParsedRows:
    own = wanted.filter(pc.equal(wanted["segment"], segment.name))
    return ParsedRows(segment, own.take(np.argsort(_keys(own))))


def _keys(table: pa.Table) -> Integers:
    return integers(table["entry"]) << 32 | integers(table["sub_entry"])
