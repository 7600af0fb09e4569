"""What Nutch prints for a segment's Content, ParseData and ParseText."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from io import TextIOWrapper

from cobnut.pipeline.decoding import decode_text
from cobnut.pipeline.nutch.readers.sequences import Row
from cobnut.pipeline.parse.content import Content
from cobnut.pipeline.parse.media_types import split_header
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.terminal import printable
from cobnut.pipeline.urls.records import LinkKind

_CHUNK_CHARACTERS = 1 << 20
_RECODED_BYTES = 64 << 20  # Finding a file's encoding takes all of it into memory.
_STATUSES = {
    ParseStatus.SUCCESS: "success(1,0)",
    ParseStatus.FAILED: "failed(2,200)",
    ParseStatus.ENCRYPTED: "failed(2,200)",
    ParseStatus.TOO_LARGE: "failed(2,202)",
    ParseStatus.UNSUPPORTED: "failed(2,203)",
}


def content_block(content: Content, *, recode: bool) -> Iterator[str]:
    """In pieces, since a body need not fit in memory. It is read as UTF-8, or with `recode` in its own encoding."""
    media_type, charset = split_header(content.content_type)
    yield _lines(
        "Version: -1",
        f"url: {content.url}",
        f"base: {content.base_url}",
        f"contentType: {media_type}",
        f"metadata: {_pairs(content.metadata)}",
        "Content:",
    )
    with content.open() as body:
        if recode and content.size <= _RECODED_BYTES:
            yield text_block(decode_text(body.read(), charset))
        else:
            text = TextIOWrapper(body, "utf-8", "replace")
            yield from map(text_block, iter(partial(text.read, _CHUNK_CHARACTERS), ""))
    yield "\n"


def parse_data_block(row: Row) -> str:
    """Of a row from `parse_data_rows`."""
    status = _STATUSES.get(row["status"], "notparsed(0,0)")
    if row["status"] != ParseStatus.SUCCESS:
        status += f": {row['reason'] or row['status']}"
    elif any(link["kind"] == LinkKind.REDIRECT for link in row["outlinks"]):
        status = "success(1,100)"
    return _lines(
        "Version: 5",
        f"Status: {status}",
        f"Title: {row['title'] or ''}",
        f"Outlinks: {len(row['outlinks'])}",
        *(f"  outlink: toUrl: {link['url']} anchor: {link['anchor']}" for link in row["outlinks"]),
        f"Content Metadata: {_pairs(row['content_meta'])}",
        f"Parse Metadata: {_pairs(row['parse_meta'])}",
    )


def text_block(text: str | None) -> str:
    """Crawled text that keeps its lines and tabs, and cannot act on a terminal."""
    return re.sub(r"[^\t\n]+", lambda run: printable(run[0]), (text or "").replace("\r\n", "\n"))


def _lines(*lines: str) -> str:
    return "".join(f"{printable(line)}\n" for line in lines)


def _pairs(metadata: Mapping[str, str]) -> str:
    return "".join(f"{name}={value} " for name, value in metadata.items())
