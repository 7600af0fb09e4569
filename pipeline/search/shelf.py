"""Pieces with the same fields, read as one.

An engine numbers all the rows of its pieces straight through, removed ones too. That number is a *slot*. A snapshot
numbers only the current documents, and a shelf translates between the two.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from cobnut.pipeline.index.arrays import NO_POSTINGS, NONE, bounds_of
from cobnut.pipeline.index.interfaces import IndexReader, Integers, Postings
from cobnut.pipeline.index.manifest import Manifest
from cobnut.pipeline.index.piece import Piece
from cobnut.pipeline.index.recipe import Recipe

T = TypeVar("T")


class Shelf:
    def __init__(self, folders: list[Path], slots: Integers, manifest: Manifest, recipe: Recipe) -> None:
        """`slots` has each document's, or -1 if it has no row here."""
        self.pieces = [Piece(folder) for folder in folders]
        for piece in self.pieces:
            if not piece.is_whole(manifest.recipe):
                raise OSError(f"a file of {piece.folder.parent.name}/{piece.folder.name} is missing or cut short")
        self._reader = recipe.engine.open([piece.postings_folder for piece in self.pieces]) if folders else None
        self._bounds = bounds_of([len(piece.table) for piece in self.pieces]).tolist()
        self._slots = slots
        self._documents = np.full(self._bounds[-1], -1)
        self._documents[slots[slots >= 0]] = np.flatnonzero(slots >= 0)

    def find(self, field: str, terms: Sequence[str], among: Integers | None) -> Postings:
        wanted = None if among is None else self._slots[among]
        slots, counts = self._ask(lambda reader: reader.find(field, terms, wanted), NO_POSTINGS)
        if not len(slots):
            return NO_POSTINGS
        documents = self._documents[slots]
        return Postings(documents[documents >= 0], counts[documents >= 0])

    def near(self, field: str, first: str, second: str, slop: int, among: Integers) -> Integers:
        documents = self._documents[
            self._ask(lambda reader: reader.near(field, first, second, slop, self._slots[among]), NONE)
        ]
        return documents[documents >= 0]

    def _ask(self, question: Callable[[IndexReader], T], if_empty: T) -> T:
        try:
            return question(self._reader) if self._reader else if_empty
        except Exception as error:  # Engines raise whatever their decoders do.
            raise OSError(f"the engine cannot read its postings: {error}") from error

    def column(self, name: str, kind: pa.DataType) -> pa.Array:
        """With null for a document that has no row here."""
        whole = pa.concat_arrays([pa.array([], kind), *(piece.table[name].chunk(0) for piece in self.pieces)])
        return whole.take(pa.array(self._slots, mask=self._slots < 0))

    def locate(self, document: int) -> tuple[Piece, int] | None:
        slot = int(self._slots[document])
        number = bisect_right(self._bounds, slot) - 1
        return None if slot < 0 else (self.pieces[number], slot - self._bounds[number])
