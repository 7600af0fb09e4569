"""The one way from bytes to text, for pages, files and members alike. It is the decoder of the HTML parser."""

from turbohtml import parse
from turbohtml.detect import detect


def decode_text(data: bytes, charset: str | None = None) -> str:
    """By the byte-order mark, else the declared `charset`, else the content. Bad bytes become U+FFFD."""
    found = detect(data)
    codec = None if found.bom else known_charset(charset)
    return data.decode(f"whatwg-{codec}" if codec else found.codec or "utf-8").removeprefix("\ufeff")


def known_charset(charset: str | None) -> str | None:
    """The encoding that the WHATWG Encoding Standard means by a label. Browsers ignore a label that it lacks."""
    try:  # Not `codecs.lookup`, which respells a label first, and so takes `utf_8` and refuses `iso_8859-1:1987`.
        return parse(b"", encoding=charset).encoding if charset else None
    except (LookupError, ValueError):
        return None
