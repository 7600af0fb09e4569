"""The index's table of contents. Replacing this one file publishes a change; all else in the folder is immutable."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.files import written_aside

FORMAT_VERSION = 1
MANIFEST = "index.toc"
PIECES = "pieces"  # Of the documents' own fields.
LINK_PIECES = "anchors"  # Of the fields that come from links.


class DamagedIndexError(CobnutError):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(f"The index in {folder} is damaged ({cause}). `cobnut reindex` rebuilds it without fetching.")


@dataclass(frozen=True)
class Manifest:
    engine: str
    analyzer: str
    recipe: str
    fields: list[str]
    pieces: list[str]
    link_pieces: list[str]
    links: str  # A digest of what the link pieces were made from.
    live: str  # The file that lists the documents that count.

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Raises FileNotFoundError if there is none."""
        try:
            values = json.loads((folder / MANIFEST).read_bytes())
            version = values.pop("format")
            if version > FORMAT_VERSION:
                raise CobnutError(
                    f"The index in {folder} has format version {version}, and this Cobnut reads up to "
                    f"{FORMAT_VERSION}. Upgrade Cobnut."
                )
            return cls(**values)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise DamagedIndexError(folder, f"{MANIFEST} cannot be read") from None

    def write(self, folder: Path) -> None:
        with written_aside(folder / MANIFEST) as draft:
            draft.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1))
