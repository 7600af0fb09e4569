"""Undoes gzip and deflate. urllib3 would too, but it lets a stream that stops half way pass as whole."""

import zlib
from collections.abc import Callable, Iterable, Iterator

from cobnut.pipeline.fetch.interfaces import FetchError
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.plugins.protocols.network import CHUNK

ENCODINGS = ("gzip", "x-gzip", "deflate")
_MAX_RATIO = 200
_ANY_RATIO_BYTES = 64 * 1024 * 1024
_GZIP = b"\x1f\x8b"


def inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """In pieces of bounded size, however well the stream is packed."""
    stream, data = None, b""
    for chunk in chunks:
        data += chunk
        while data:
            if stream is None or stream.eof:
                if len(data) < len(_GZIP):
                    break
                if stream and not data.startswith(_GZIP):  # Not a further member, but padding.
                    return
                stream = zlib.decompressobj(_window(data))
            try:
                yield stream.decompress(data, CHUNK)
            except zlib.error:
                raise FetchError("the compressed body is damaged") from None
            data = stream.unused_data if stream.eof else stream.unconsumed_tail
    if stream:
        yield stream.flush()
    is_whole = stream.eof if stream else not data  # An empty body is whole, though it has no stream.
    if not is_whole:
        raise FetchError("the body was cut short")


def unless_a_bomb(chunks: Iterable[bytes], packed_size: Callable[[], int]) -> Iterator[bytes]:
    """A few packed megabytes must not cost gigabytes of disk, though the size limit allows as much for archives."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > max(_ANY_RATIO_BYTES, _MAX_RATIO * packed_size()):
            raise FetchError(f"too large: it unpacks to over {_MAX_RATIO} times its size", FetchStatus.SKIPPED)
        yield chunk


def _window(start: bytes) -> int:
    """zlib's number for the wrapping. Servers send `deflate` both with zlib's header and bare."""
    is_zlib = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    return zlib.MAX_WBITS | 32 if is_zlib or start.startswith(_GZIP) else -zlib.MAX_WBITS
