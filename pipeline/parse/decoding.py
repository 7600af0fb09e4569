"""The one way from bytes to text, for pages, files and members alike. It is the decoder of the HTML parser."""

from contextlib import suppress

from turbohtml.detect import detect


def decode_text(data: bytes, charset: str | None = None) -> str:
    """By the byte-order mark, else the declared `charset`, else the content. Bad bytes become U+FFFD."""
    found = detect(data)
    codec = None if found.bom else known_charset(charset)
    return data.decode(f"whatwg-{codec}" if codec else found.codec or "utf-8").removeprefix("\ufeff")


def known_charset(charset: str | None) -> str | None:
    """The label, if the WHATWG Encoding Standard has it. Browsers ignore any other."""
    with suppress(LookupError, ValueError):
        if charset:
            b" ".decode(f"whatwg-{charset}")
            return charset
    return None
