"""Finds a file's type. Its content decides where it can; its header and then its name settle the rest."""

import re
from collections.abc import Container, Mapping
from email.message import Message
from typing import BinaryIO
from urllib.parse import unquote

from cobnut.pipeline.parse import media_types as types
from cobnut.pipeline.parse.packages import ole_type, zip_type
from cobnut.pipeline.parse.readers import readers
from cobnut.pipeline.settings import Settings

HEAD_BYTES = 4096

_SIGNATURES = {
    types.TAR: rb".{257}ustar(?:\x00| +\x00)",  # First, since a tar starts with a member's name, which may be anything.
    types.PDF: rb"(?:\xef\xbb\xbf)?\s*%PDF-",
    types.RTF: rb"(?:\xef\xbb\xbf)?\s*\{\\rtf",
    types.ZIP: rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
    types.OLE: rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    types.GZIP: rb"\x1f\x8b\x08",
    types.BZIP2: rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    types.XZ: rb"\xfd7zXZ\x00",
    types.ZSTD: rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    types.SEVEN_ZIP: rb"7z\xbc\xaf\x27\x1c",
    types.RAR: rb"Rar!\x1a\x07",
    types.POSTSCRIPT: rb"%!PS",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\x0b\x0c\r\x1a\x1b"))
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")

# The name of the doctype or the first element, after any XML declaration and comments.
_ROOT = re.compile(rb"(?is)(?:\s+|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+)?(?:[\w.-]+:)?([a-z][\w.-]*)")
_ROOTS = {
    b"html": types.HTML,
    b"head": types.HTML,
    b"rss": types.RSS,
    b"feed": types.ATOM,
    b"urlset": types.SITEMAP,
    b"sitemapindex": types.SITEMAP,
    b"svg": types.SVG,
}
_HTML_TAG = re.compile(rb"(?i)<(?:a|b|body|br|div|font|h[1-6]|iframe|meta|p|script|style|table|title)[\s/>]")
_MAIL_HEADERS = re.compile(rb"(From \S+ .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_MAIL_ONLY_HEADER = re.compile(rb"(?im)^(?:message-id|mime-version|received|return-path|delivered-to):")


def detect_type(stream: BinaryIO, name: str, declared_type: str | None, taken: Container[str] = ()) -> str:
    """The type of a seekable stream, which is left at its start. `taken` holds the types that plugins read."""
    found = type_of_head(stream.read(HEAD_BYTES), name, declared_type, taken)
    if look_inside := {types.ZIP: zip_type, types.OLE: ole_type}.get(found):
        stream.seek(0)
        found = look_inside(stream, types.type_of_name(name) or types.split_header(declared_type)[0])
    stream.seek(0)
    return found


def file_name(url: str, headers: Mapping[str, str]) -> str:
    """The name that a browser would save a download under. The headers' names are in lower case."""
    name = unquote(url.partition("?")[0].rpartition("/")[2])
    if disposition := headers.get("content-disposition"):
        message = Message()
        message["content-disposition"] = disposition
        name = (message.get_filename() or name).replace("\\", "/").rpartition("/")[2]
    return name


def worth_downloading(settings: Settings, name: str, declared_type: str | None, head: bytes) -> bool:
    """Whether a plugin may be able to read the file that starts with `head`: HEAD_BYTES of it, or all there is."""
    taken = readers(settings).types
    found = type_of_head(head[:HEAD_BYTES], name, declared_type, taken)
    return found in taken or found in (types.ZIP, types.OLE)


def type_of_head(head: bytes, name: str, declared_type: str | None, taken: Container[str]) -> str:
    """As far as a file's start can tell: a zip or an OLE file may yet turn out to be a document."""
    declared, charset = types.split_header(declared_type)
    if declared == types.URI_LIST:
        return declared
    labels = [label for label in (declared, types.type_of_name(name)) if label and label != types.UNKNOWN]
    # We know no signature for the types of other plugins, so their labels are believed. Such a format may be a zip.
    foreign = next((label for label in labels if label in taken and label not in types.BUILT_IN), None)
    if (match := _SIGNATURE.match(head)) and match.lastindex:
        signed = list(_SIGNATURES)[match.lastindex - 1]
        return foreign if foreign and signed in (types.ZIP, types.OLE) else signed
    if foreign and declared != types.HTML:
        return foreign
    if head.startswith(_UTF16_MARKS) or (charset or "").startswith("utf-16"):
        head = head.replace(b"\0", b"")  # Enough to read its markup by.
    is_binary = _is_binary(head, labels)
    if (is_binary or types.PDF in labels) and b"%PDF-" in head[:1024]:  # Viewers allow this much rubbish before it.
        return types.PDF
    if is_binary:
        return next((label for label in labels if label not in types.TEXTUAL), types.UNKNOWN)
    return _text_type(head.lstrip(b"\xef\xbb\xbf\xff\xfe"), labels)


def _is_binary(head: bytes, labels: list[str]) -> bool:
    """A tenth of compressed data is control bytes. Text may hold a stray few, above all if it is labelled as text."""
    allowed = len(head) // 32 + (0 if types.TEXTUAL.isdisjoint(labels) else 8)
    return len(head) - len(head.translate(None, _CONTROLS)) > allowed


def _text_type(head: bytes, labels: list[str]) -> str:
    root = match[1].lower() if (match := _ROOT.match(head)) else b""
    if root == b"rdf" and b"purl.org/rss/" in head:
        return types.RSS
    # Servers say text/plain of all they do not know, and scripts say text/html of all they send.
    specific = [label for label in map(_general, labels) if label in types.TEXTUAL and label != types.TEXT]
    if specific[1:] and specific[0] == types.HTML and not _HTML_TAG.search(head):
        del specific[0]
    if root in _ROOTS and not (root == b"svg" and {types.HTML, types.MARKDOWN} & {*specific}):
        return _ROOTS[root]
    return specific[0] if specific else _unlabelled_text_type(head.lstrip(), is_plain=types.TEXT in labels)


def _general(label: str) -> str:
    return label if label in types.TEXTUAL else {"xml": types.XML, "json": types.JSON}.get(label.split("+")[-1], label)


def _unlabelled_text_type(head: bytes, *, is_plain: bool) -> str:
    if head.startswith(b"<?xml"):
        return types.XML
    if (headers := _MAIL_HEADERS.match(head)) and _MAIL_ONLY_HEADER.search(headers[0]):
        return types.MBOX if headers[1] else types.EMAIL
    if not is_plain and head.startswith(b"<") and _HTML_TAG.search(head):
        return types.HTML
    return types.TEXT
