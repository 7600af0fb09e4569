"""Which of the wanted documents some pieces hold, and which pieces are worth rewriting."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.index.arrays import bounds_of, integers
from cobnut.pipeline.index.build import PIECE_BYTES
from cobnut.pipeline.index.piece import Piece
from cobnut.pipeline.index.sources import StoredRows

_FAN_IN = 8
_SMALL_BYTES = PIECE_BYTES // 2
_SMALL_AT_REST = 4
_CHEAP_BYTES = 1 << 20
_MAX_DEAD_SHARE = 0.25


class Holdings:
    """A document is known by its URL and revision alone, since its place in the segments may change."""

    def __init__(self, wanted: pa.Table, pieces: Iterable[Piece]) -> None:
        # A kill can leave two copies of a document. The larger piece wins, so that the leftovers go.
        self.pieces = sorted(pieces, key=lambda piece: (-len(piece.table), piece.folder.name))
        keys = pa.chunked_array([chunk for piece in self.pieces for chunk in _keys(piece.table).chunks], pa.string())
        self.slots = integers(pc.index_in(_keys(wanted), keys))
        self.missing = wanted.filter(self.slots < 0)

        bounds = bounds_of([len(piece.table) for piece in self.pieces])
        held = np.sort(self.slots[self.slots >= 0])
        runs = np.split(held, np.searchsorted(held, bounds[1:]))
        self.rows = {
            piece: StoredRows(piece.folder, run - start)
            for piece, run, start in zip(self.pieces, runs, bounds, strict=False)
            if len(run)
        }
        """The wanted rows of each piece that has any."""

    def with_removals(self) -> list[Piece]:
        return [piece for piece, held in self.rows.items() if len(held.rows) < len(piece.table)]

    def worth_compacting(self, *, at_rest: bool) -> list[Piece]:
        """Small pieces are merged eight at a time with others of their size, so that no text is rewritten often."""
        sizes = {piece: int(held.sizes().sum()) for piece, held in self.rows.items()}
        small = sorted((piece for piece in sizes if sizes[piece] < _SMALL_BYTES), key=sizes.__getitem__)
        tiers: dict[int, list[Piece]] = defaultdict(list)
        for piece in small:
            tiers[int(math.log(_SMALL_BYTES / sizes[piece], _FAN_IN))].append(piece)
        chosen = [piece for tier in tiers.values() if len(tier) >= _FAN_IN for piece in tier]
        if at_rest:
            chosen += small[: 1 - _SMALL_AT_REST] if len(small) > _SMALL_AT_REST else []
            chosen += [piece for piece in self.with_removals() if sizes[piece] < _CHEAP_BYTES or self._is_hollow(piece)]
        return list(dict.fromkeys(chosen))

    def _is_hollow(self, piece: Piece) -> bool:
        return 1 - len(self.rows[piece].rows) / len(piece.table) > _MAX_DEAD_SHARE


def _keys(table: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table["url"], table["revision"], " ")
