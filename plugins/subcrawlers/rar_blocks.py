"""Finds where the last whole block of a RAR ends. The library refuses a cut-off archive, but reads that much of it."""

import struct
from typing import BinaryIO

_RAR4, _RAR5 = b"Rar!\x1a\x07\x00", b"Rar!\x1a\x07\x01\x00"
_RAR4_HEADER = struct.Struct("<3xHHL")  # Flags, the header's size and, with the flag below, the data's.
_RAR4_HAS_DATA = 0x8000
_RAR5_HAS_EXTRA, _RAR5_HAS_DATA = 0x1, 0x2


def whole_blocks_end(stream: BinaryIO, size: int) -> int:
    stream.seek(0)
    is_rar5 = stream.read(len(_RAR5)) == _RAR5
    end, block_end = (len(_RAR5), _rar5_block_end) if is_rar5 else (len(_RAR4), _rar4_block_end)
    while end < (next_end := block_end(stream, end)) <= size:
        end = next_end
    return end


def _rar4_block_end(stream: BinaryIO, start: int) -> int:
    stream.seek(start)
    flags, header_size, data_size = _RAR4_HEADER.unpack(stream.read(_RAR4_HEADER.size).ljust(_RAR4_HEADER.size, b"\0"))
    return start + int(header_size + (data_size if flags & _RAR4_HAS_DATA else 0))


def _rar5_block_end(stream: BinaryIO, start: int) -> int:
    stream.seek(start + 4)  # Past the checksum.
    header_size = _varint(stream)
    header_end = stream.tell() + header_size
    _kind, flags = _varint(stream), _varint(stream)
    if flags & _RAR5_HAS_EXTRA:
        _varint(stream)
    return header_end + (_varint(stream) if flags & _RAR5_HAS_DATA else 0) if header_size else start


def _varint(stream: BinaryIO) -> int:
    """Seven bits a byte, the lowest first, for as long as the top bit is set. Past the end of the file it is huge."""
    value = 0
    for shift in range(0, 64, 7):
        byte = (stream.read(1) or b"\xff")[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
