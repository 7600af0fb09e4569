"""A document as the index sees it, and how a piece stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

import pyarrow as pa


@dataclass(slots=True)
class Document:
    url: str
    revision: str = ""  # Changes with the content, and with the rules that it is parsed by.
    md5: str = ""
    page_url: str = ""  # The fetched URL: the document's own, or its outermost archive's.
    container: str = ""
    path: str = ""
    content_type: str = ""
    language: str = ""
    title: str = ""
    description: str = ""
    headings: str = ""  # One a line.
    author: str = ""
    date: datetime | None = None
    noarchive: bool = False
    metadata: dict[str, str] = field(default_factory=dict)
    text: str = ""
    main_text: str = ""  # Empty if all of the text is main text.
    anchors: dict[str, int] = field(default_factory=dict)  # How many pages link here with each text.

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        """From a row of Arrow's `to_pylist`, whose own way to turn maps into dicts takes four times as long."""
        values: dict[str, Any] = {name: dict(cell) if isinstance(cell, list) else cell for name, cell in row.items()}
        return cls(**{name: value for name, value in values.items() if value is not None})


ANCHORS = pa.map_(pa.string(), pa.int64())

# The attributes of a Document that a piece stores as they are. Its two texts are compressed together.
PLAIN_COLUMNS = pa.schema(
    [
        ("url", pa.string()),
        ("revision", pa.string()),
        ("md5", pa.string()),
        ("page_url", pa.string()),
        ("container", pa.string()),
        ("path", pa.string()),
        ("content_type", pa.string()),
        ("language", pa.string()),
        ("title", pa.string()),
        ("description", pa.string()),
        ("headings", pa.string()),
        ("author", pa.string()),
        ("date", pa.timestamp("us", "UTC")),
        ("noarchive", pa.bool_()),
        ("metadata", pa.map_(pa.string(), pa.string())),
        ("anchors", ANCHORS),
    ]
)

# The documents that count, in URL order. A slot is a document's number in all the pieces taken in a row.
LIVE = pa.schema([("slot", pa.int64()), ("link_slot", pa.int64()), ("link_score", pa.float64()), ("depth", pa.int32())])
