"""The text boxes, headers and footers of an Excel 97-2003 workbook, which office-oxide leaves out ([MS-XLS] 2.4)."""

import re
import struct
from collections.abc import Iterator

_HEADER, _FOOTER, _CONTINUE, _TEXT_OBJECT = 0x14, 0x15, 0x3C, 0x1B6
_RECORD_START = struct.Struct("<HH")
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')  # Fonts, colours, places, page numbers.


def extra_texts(workbook: bytes) -> Iterator[str]:
    """From the `Workbook` stream. Comments are stored as text boxes, so they come too."""
    box, missing = "", 0
    for kind, data in _records(workbook):
        if kind in (_HEADER, _FOOTER):
            yield _HEADER_CODE.sub(" ", _string(data[2:])).strip()
        elif kind == _TEXT_OBJECT:
            box, missing = "", int.from_bytes(data[10:12], "little")
        elif kind == _CONTINUE and missing > 0:  # The box's text follows it, in as many records as it takes.
            piece = _string(data)
            box += piece
            missing -= len(piece.encode("utf-16-le")) // 2
            if missing <= 0:
                yield box


def _records(workbook: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + _RECORD_START.size <= len(workbook):
        kind, size = _RECORD_START.unpack_from(workbook, position)
        position += _RECORD_START.size + size
        yield kind, workbook[position - size : position]


def _string(data: bytes) -> str:
    """The first byte says whether a character takes one byte or two."""
    return data[1:].decode("utf-16-le" if data[:1] == b"\1" else "latin-1", "replace")
