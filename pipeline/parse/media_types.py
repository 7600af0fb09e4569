"""The names of the types that detection knows, and what a header or a file name claims."""

import re
from functools import cache
from mimetypes import MimeTypes

HTML = "text/html"
TEXT = "text/plain"
MARKDOWN = "text/markdown"
CSV = "text/csv"
TSV = "text/tab-separated-values"
JSON = "application/json"
JSON_LINES = "application/x-ndjson"
XML = "application/xml"
RSS = "application/rss+xml"
ATOM = "application/atom+xml"
SITEMAP = "application/x-sitemap+xml"
URI_LIST = "text/uri-list"
EMAIL = "message/rfc822"
MBOX = "application/mbox"

PDF = "application/pdf"
RTF = "application/rtf"
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
EPUB = "application/epub+zip"

ZIP = "application/zip"
TAR = "application/x-tar"
GZIP = "application/gzip"
BZIP2 = "application/x-bzip2"
XZ = "application/x-xz"
ZSTD = "application/zstd"
SEVEN_ZIP = "application/x-7z-compressed"
RAR = "application/vnd.rar"

OLE = "application/x-ole-storage"
SVG = "image/svg+xml"
POSTSCRIPT = "application/postscript"
UNKNOWN = "application/octet-stream"

_TEXT_SUFFIXES = {
    HTML: "html htm xhtml shtml",
    TEXT: "txt text log",
    MARKDOWN: "md markdown mdown mkd mdx",
    CSV: "csv",
    TSV: "tsv tab",
    JSON: "json geojson ipynb",
    JSON_LINES: "jsonl ndjson",
    XML: "xml",
    RSS: "rss",
    ATOM: "atom",
    EMAIL: "eml mht mhtml",
    MBOX: "mbox",
}
_BINARY_SUFFIXES = {
    PDF: "pdf",
    RTF: "rtf",
    DOC: "doc",
    XLS: "xls",
    PPT: "ppt pps",
    DOCX: "docx docm dotx",
    XLSX: "xlsx xlsm xltx",
    PPTX: "pptx pptm ppsx",
    ODT: "odt",
    ODS: "ods",
    ODP: "odp",
    EPUB: "epub",
    ZIP: "zip",
    TAR: "tar",
    GZIP: "gz tgz",
    BZIP2: "bz2 tbz2",
    XZ: "xz txz",
    ZSTD: "zst",
    SEVEN_ZIP: "7z",
    RAR: "rar",
}
_ALIASES = {
    "application/xhtml+xml": HTML,
    "application/csv": CSV,
    "application/jsonl": JSON_LINES,
    "text/json": JSON,
    "text/x-markdown": MARKDOWN,
    "text/xml": XML,
}
_MEDIA_TYPE = re.compile(r"\s*([\w.+-]{1,127}/[\w.+-]{1,127})", re.ASCII)
_CHARSET = re.compile(r"""charset\s*=[\s"']*([\w.:-]+)""", re.ASCII)

TEXTUAL = frozenset(_TEXT_SUFFIXES)
BUILT_IN = frozenset({*_TEXT_SUFFIXES, *_BINARY_SUFFIXES, SITEMAP, URI_LIST})
COMPRESSED = frozenset({GZIP, BZIP2, XZ, ZSTD})


def split_header(header: str | None) -> tuple[str, str | None]:
    """The type and the charset in a Content-Type header, however untidy."""
    header = (header or "").lower()
    media_type = match[1] if (match := _MEDIA_TYPE.match(header)) else ""
    return _ALIASES.get(media_type, media_type), match[1] if (match := _CHARSET.search(header)) else None


def type_of_name(name: str) -> str:
    """The type that a file name's suffix stands for, or an empty string."""
    return _types_by_suffix().get(name[name.rfind(".") :].lower(), "")


def suffix_of(media_type: str) -> str:
    """The usual suffix with its dot, or an empty string."""
    ours = (_TEXT_SUFFIXES | _BINARY_SUFFIXES).get(_ALIASES.get(media_type, media_type))
    return f".{ours.split()[0]}" if ours else _python_types().guess_extension(media_type) or ""


@cache
def _python_types() -> MimeTypes:
    """A new MimeTypes holds Python's own table and not the system's, so all machines agree."""
    return MimeTypes()


@cache
def _types_by_suffix() -> dict[str, str]:
    ours = {**_TEXT_SUFFIXES, **_BINARY_SUFFIXES}
    return _python_types().types_map[True] | {f".{end}": name for name, ends in ours.items() for end in ends.split()}
