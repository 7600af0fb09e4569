"""The sequences that parse writes. Sub-entry 0 is the fetched file itself, and the rest are its members."""

from enum import StrEnum

import pyarrow as pa

from cobnut.pipeline.fetch.records import FETCHER_OUTPUT
from cobnut.pipeline.urls.records import OUTLINK


class ParseStatus(StrEnum):
    SUCCESS = "success"
    UNCHANGED = "unchanged"  # A member whose version from an earlier segment stands.
    FAILED = "failed"
    ENCRYPTED = "encrypted"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    IGNORED = "ignored"


_KEY = [("entry", pa.int64()), ("sub_entry", pa.int32()), ("url", pa.string())]

# One row for each fetched file and each member, whatever its status.
PARSE_DATA = pa.schema(
    [
        *_KEY,
        ("container", pa.string()),  # For a member: the URL of what holds it, and its path in there.
        ("path", pa.string()),
        ("status", pa.string()),
        ("reason", pa.string()),  # Why it failed, was cut short or is not to be indexed.
        ("md5", pa.string()),
        ("size", pa.int64()),
        ("content_type", pa.string()),  # As detected, without parameters.
        ("title", pa.string()),
        ("description", pa.string()),
        ("headings", pa.string()),  # One a line.
        ("author", pa.string()),
        ("date", pa.timestamp("us", "UTC")),
        ("language", pa.string()),  # ISO 639-1
        ("canonical", pa.string()),  # Normalized.
        ("noindex", pa.bool_()),  # Also set for sitemaps, folder listings and meta refresh pages.
        ("noarchive", pa.bool_()),
        ("needs_javascript", pa.bool_()),
        ("outlinks", pa.list_(OUTLINK)),
        ("metadata", pa.map_(pa.string(), pa.string())),
    ]
)

# The same rows as PARSE_DATA. `main_text` is null if it is all of `text`.
PARSE_TEXT = pa.schema([*_KEY, ("text", pa.large_string()), ("main_text", pa.large_string())])

# The same rows as FETCHER_OUTPUT.
FETCHER = pa.schema([*FETCHER_OUTPUT, ("parse_status", pa.string()), ("parse_reason", pa.string())])

# The two intermediates. `weight` is about a row's size in bytes, by which rows are grouped to bound memory.
PARSED = pa.schema([*PARSE_DATA, *list(PARSE_TEXT)[len(_KEY) :], ("weight", pa.int64())])
