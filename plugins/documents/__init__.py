"""Parsers for PDF, office documents, e-books, e-mail and structured text."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.parse import media_types as types

if TYPE_CHECKING:
    from collections.abc import Collection

    from cobnut.pipeline.parse.interfaces import Parsed, Parser, Source

_TYPES = {
    "pdf": [types.PDF],
    "office": [types.DOC, types.DOCX, types.XLS, types.XLSX, types.PPT, types.PPTX],
    "opendocument": [types.ODT, types.ODS, types.ODP, "application/vnd.oasis.opendocument.graphics"],
    "rtf": [types.RTF],
    "epub": [types.EPUB],
    "mail": [types.EMAIL],
    "markdown": [types.MARKDOWN],
    "xml": [types.XML],
    "csv": [types.CSV, types.TSV],
    "json": [types.JSON, types.JSON_LINES],
}


@dataclass(frozen=True)
class _LazyParser:
    """Imports a format's module, and so its library, only when a file of that format turns up."""

    module: str
    content_types: Collection[str]

    def parse(self, source: Source) -> Parsed:
        parsed: Parsed = resolve_name(f"{__name__}.{self.module}:parse")(source)
        return parsed


@hookimpl
def parsers() -> list[Parser]:
    return [_LazyParser(module, content_types) for module, content_types in _TYPES.items()]
