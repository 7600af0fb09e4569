"""Tells documents that are packed as a zip or an OLE file from each other, and from plain archives."""

import re
from contextlib import suppress
from typing import BinaryIO
from zipfile import ZipFile

from cobnut.pipeline.parse import media_types as types

_OFFICE_FOLDERS = {"word/": types.DOCX, "xl/": types.XLSX, "ppt/": types.PPTX}
_OLE_STREAMS = {"WordDocument": types.DOC, "Workbook": types.XLS, "Book": types.XLS, "PowerPoint Document": types.PPT}
_PACKAGE_TYPE = re.compile(rb"application/(epub\+zip|vnd\.oasis\.opendocument\.[a-z]+)")  # Less any "-template".


def zip_type(stream: BinaryIO, claimed: str) -> str:
    with suppress(Exception), ZipFile(stream) as archive:
        names = archive.namelist()
        if "mimetype" in names and (found := _PACKAGE_TYPE.match(archive.open("mimetype").read(100).strip())):
            return found[0].decode()
        if "META-INF/container.xml" in names and claimed == types.EPUB:
            return claimed
        if "[Content_Types].xml" in names:
            for folder, office_type in _OFFICE_FOLDERS.items():
                if any(name.startswith(folder) for name in names):
                    return office_type
        return types.ZIP
    # It is damaged. The reader of what it claims to be is best placed to say how.
    return claimed if claimed in {*_OFFICE_FOLDERS.values(), types.ODT, types.ODS, types.ODP, types.EPUB} else types.ZIP


def ole_type(stream: BinaryIO, claimed: str) -> str:
    from olefile import OleFileIO

    with suppress(Exception):
        storage = OleFileIO(stream)
        if storage.exists("EncryptedPackage"):  # A docx, xlsx or pptx with a password. Only its label tells which.
            return claimed if claimed in _OFFICE_FOLDERS.values() else types.DOCX
        return next((found for name, found in _OLE_STREAMS.items() if storage.exists(name)), types.OLE)
    return claimed if claimed in _OLE_STREAMS.values() else types.OLE
