"""Zip archives."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, cast

from cobnut.pipeline.parse.interfaces import Member, Source, UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.plugins.documents.errors import damaged
from cobnut.plugins.subcrawlers.entries import calendar_date, is_special, refuse_encrypted, refuse_special
from cobnut.plugins.subcrawlers.names import decode_name, name_encoding

if sys.version_info >= (3, 14):
    from zipfile import BadZipFile, ZipFile, ZipInfo
else:  # The same module, which reads Zstandard members and Info-ZIP's Unicode names.
    from backports.zstd.zipfile import BadZipFile, ZipFile, ZipInfo

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_DEFLATE64 = 9


def members(source: Source) -> Iterator[Member]:
    try:
        archive = ZipFile(source.stream)
    except BadZipFile:
        raise damaged("archive") from None
    with archive:
        encoding = name_encoding(filter(None, map(_legacy_name, archive.infolist())))
        for entry in archive.infolist():
            legacy_name = _legacy_name(entry)
            # Backslashes go only after decoding: in Shift JIS and Big5 that byte is also half of a letter.
            path = (decode_name(legacy_name, encoding) if legacy_name else entry.filename).replace("\\", "/")
            if not path.endswith("/") or entry.file_size:
                yield Member(path, partial(_open, archive, entry), entry.file_size, calendar_date(entry.date_time))


def _legacy_name(entry: ZipInfo) -> bytes | None:
    """The name as stored, unless the archive gives it in Unicode."""
    is_unicode = entry.flag_bits & _UTF8_FLAG or entry.filename != entry.orig_filename
    return None if is_unicode else entry.orig_filename.encode("cp437")


def _open(archive: ZipFile, entry: ZipInfo) -> BinaryIO:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        refuse_encrypted()
    if is_special(entry.external_attr >> 16):
        refuse_special()
    try:
        return cast("BinaryIO", archive.open(entry))
    except NotImplementedError:
        method = "Deflate64" if entry.compress_type == _DEFLATE64 else entry.compress_type
        raise UnreadableError(ParseStatus.UNSUPPORTED, f"zip compression method {method} is not supported") from None
