"""JSON Lines: one object for each document, in UTF-8."""

import gzip
import json
from datetime import datetime
from pathlib import Path

from cobnut.pipeline.export.snapshot import Snapshot

# Python's `splitlines`, among others, ends a line at these, and JSON leaves them unescaped.
_LINE_BREAKS = "\x85\u2028\u2029"


def write(snapshot: Snapshot, path: Path) -> int:
    count = 0
    with gzip.GzipFile(path, "wb", compresslevel=6) if path.suffix == ".gz" else path.open("wb") as file:
        for document in snapshot.rows():
            line = json.dumps(document, ensure_ascii=False, default=datetime.isoformat)
            for character in _LINE_BREAKS:
                line = line.replace(character, f"\\u{ord(character):04x}")
            file.write(f"{line}\n".encode())
            count += 1
    return count
