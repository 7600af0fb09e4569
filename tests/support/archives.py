"""Builds archives in memory. `files` maps names to contents, or is a list of such pairs."""

import io
import struct
import tarfile
import zipfile

import py7zr
import rars


def _pairs(files):
    pairs = files.items() if isinstance(files, dict) else files
    return [(name, content.encode() if isinstance(content, str) else content) for name, content in pairs]


def zip_of(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _pairs(files):
            entry = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6))
            archive.writestr(entry, content, compression)
    return buffer.getvalue()


def with_first_entry_marked(zipped, *, flags=0, method=zipfile.ZIP_DEFLATED):
    """The zip as if its first member were encrypted (`flags=1`) or packed by another method."""
    data = bytearray(zipped)
    for offset in (6, data.index(b"PK\x01\x02") + 8):
        struct.pack_into("<HH", data, offset, flags, method)
    return bytes(data)


def tar_of(files, **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for name, content in _pairs(files):
            entry = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def seven_zip_of(files, *, onto=b"", **options):
    """`onto` is an archive to which the files are added as a block of their own."""
    buffer = io.BytesIO(onto)
    options.setdefault("filters", None if "password" in options else [{"id": py7zr.FILTER_LZMA2, "preset": 1}])
    with py7zr.SevenZipFile(buffer, "a" if onto else "w", **options) as archive:
        for name, content in _pairs(files):
            archive.writestr(content, name)
    return buffer.getvalue()


def seven_zip_with_bcj2(odd_files, files):
    """A block that claims the BCJ2 method, which py7zr cannot write, and then an ordinary block."""
    buffer = io.BytesIO(seven_zip_of(odd_files))
    with py7zr.SevenZipFile(buffer, "a") as archive:
        archive.header.main_streams.unpackinfo.folders[0].coders[0]["method"] = b"\x03\x03\x01\x1b"
        for name, content in _pairs(files):
            archive.writestr(content, name)
    return buffer.getvalue()


def rar_of(files, **options):
    builder = rars.RarBuilder(**options)
    for name, content in _pairs(files):
        builder.add_bytes(content, name)
    return builder.to_bytes()
