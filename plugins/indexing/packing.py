"""`struct.pack` and `pickle.dumps` for whole columns. Each result is an Arrow array with the bytes of every row."""

import pickle

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.index.arrays import bounds_of, integers
from cobnut.pipeline.index.interfaces import Integers


def pickled(values: Integers) -> pa.Array:
    """The pickle instruction that pushes each value."""
    widths = 2 + (values > 0xFF).view(np.int8) + 2 * (values > 0xFFFF).view(np.int8)
    rows = np.empty((len(values), 5), np.uint8)
    rows[:, 0] = np.frombuffer(b".." + pickle.BININT1 + pickle.BININT2 + b"." + pickle.BININT, np.uint8)[widths]
    rows[:, 1:] = values.astype("<u4").view(np.uint8).reshape(-1, 4)
    return _binary(bounds_of(widths), rows[np.arange(5, dtype=np.int8) < widths[:, None]])


def pickled_tuple(*items: pa.Array) -> pa.Array:
    """A whole pickle for each row, given the instructions that push its items."""
    return joined(b"\x80\x03(", *items, b"t.")


def packed(layout: str, values: Integers) -> pa.Array:
    """Each value in the bytes of a NumPy type."""
    raw = values.astype(layout)
    return _binary(np.arange(len(values) + 1) * raw.itemsize, raw)


def regrouped(array: pa.Array, runs: Integers) -> pa.Array:
    """Each run of items as one item."""
    _, offsets, data = array.buffers()
    return _binary(np.frombuffer(offsets, np.int64, len(array) + 1)[runs], data)


def _binary(offsets: Integers, data: object) -> pa.Array:
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def joined(*parts: pa.Array | bytes) -> pa.Array:
    """Row by row, with constant bytes repeated in every row."""
    columns = (pa.scalar(part, pa.large_binary()) if isinstance(part, bytes) else part for part in (*parts, b""))
    return pc.binary_join_element_wise(*columns)


def sizes_of(array: pa.Array) -> Integers:
    return integers(pc.binary_length(array))
