"""Reads a body within the limits: into memory if it is small, and otherwise into a file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from cobnut.pipeline.errors import CobnutError, with_remedy
from cobnut.pipeline.fetch.interfaces import FetchError, Response
from cobnut.pipeline.fetch.records import Entry, FetchStatus
from cobnut.pipeline.parse.detection import HEAD_BYTES, file_name, worth_downloading
from cobnut.pipeline.settings import Settings

_MEMORY_BYTES = 512 * 1024  # A thousand threads may each hold this much.


@dataclass(frozen=True, slots=True)
class Download:
    content: bytes | Path
    size: int
    md5: str


def download(entry: Entry, response: Response, blob: Path, settings: Settings) -> Download:
    """Raises FetchError, and leaves no file, unless the body is whole and of use."""
    check_size(response.size or 0, settings)
    chunks = _limited(response, settings)
    head = _take(chunks, HEAD_BYTES)
    name = file_name(entry.url, response.metadata)
    if entry.kind == "page" and not worth_downloading(settings, name, response.content_type, head[:HEAD_BYTES]):
        error = FetchError("not downloaded: no parser takes this type of file", FetchStatus.SKIPPED)
        error.response.etag, error.response.last_modified = response.etag, response.last_modified  # To ask next time.
        raise error
    start = head + _take(chunks, _MEMORY_BYTES)
    if len(start) < _MEMORY_BYTES:
        return Download(start, len(start), hashlib.md5(start, usedforsecurity=False).hexdigest())
    try:
        return _spill(chain([start], chunks), blob)
    except BaseException:
        blob.unlink(missing_ok=True)
        raise


def check_size(size: int, settings: Settings) -> None:
    if 0 <= settings.fetch.max_size < size:
        reason = f"too large: over {settings.fetch.max_size:,} bytes (http.content.limit)"
        raise FetchError(reason, FetchStatus.SKIPPED)


def _limited(response: Response, settings: Settings) -> Iterator[bytes]:
    size = 0
    for chunk in response.body:
        size += len(chunk)
        check_size(size, settings)
        yield chunk


def _take(chunks: Iterator[bytes], size: int) -> bytes:
    """Whole chunks, up to the first that makes `size` bytes."""
    taken = []
    while size > 0 and (chunk := next(chunks, None)) is not None:
        taken.append(chunk)
        size -= len(chunk)
    return b"".join(taken)


def _spill(chunks: Iterator[bytes], blob: Path) -> Download:
    digest, size = hashlib.md5(usedforsecurity=False), 0
    for chunk in chunks:
        digest.update(chunk)
        try:  # Apart from the reading, so that a full disk is not blamed on the server.
            with blob.open("ab") as file:
                size += file.write(chunk)
        except OSError as error:
            raise CobnutError(with_remedy(f"{blob} cannot be written: {error.strerror}")) from None
    return Download(blob, size, digest.hexdigest())
