"""JSON Lines: one object for each document, in UTF-8."""

import gzip
import json
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

from cobnut.pipeline.export.snapshot import COLUMNS, Snapshot

# Python's `splitlines`, among others, ends a line at these, and JSON leaves them unescaped.
_LINE_BREAKS = "\x85\u2028\u2029"
_MAX_LINE_BYTES = 1 << 28


def write(snapshot: Snapshot, path: Path) -> int:
    count = 0
    with _open(path, "wb") as file:
        for document in snapshot.rows():
            line = json.dumps(document, ensure_ascii=False, default=datetime.isoformat)
            for character in _LINE_BREAKS:
                line = line.replace(character, f"\\u{ord(character):04x}")
            file.write(f"{line}\n".encode())
            count += 1
    return count


def is_export(path: Path) -> bool:
    """The format has no place for a mark, so the first line must have exactly our columns."""
    if not path.is_file():
        return False
    try:
        with _open(path, "rb") as file:
            line = file.readline(_MAX_LINE_BYTES)
        return not line or list(json.loads(line)) == list(COLUMNS)
    except (OSError, EOFError, ValueError, TypeError):
        return False


def _open(path: Path, mode: Literal["rb", "wb"]) -> gzip.GzipFile | IO[bytes]:
    return gzip.GzipFile(path, mode, compresslevel=6) if path.suffix == ".gz" else path.open(mode)
