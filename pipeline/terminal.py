"""Text for a terminal, on which nothing that was crawled may act."""

import re
from datetime import datetime
from urllib.parse import unquote

# Control characters, which start escape sequences, and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPED_LETTERS = re.compile("(%[89A-F][0-9A-F])+")


def printable(text: str) -> str:
    """The text on one line, with a space for each character that a terminal would act on."""
    return _ACTIVE.sub(" ", text)


def legible(url: str) -> str:
    """With letters beyond ASCII as they are written, as in a browser's address bar. It still names the same page."""

    def letters(escaped: re.Match[str]) -> str:
        text = unquote(escaped[0], errors="surrogateescape")
        return text if text.isprintable() else escaped[0]

    return printable(_ESCAPED_LETTERS.sub(letters, url))


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}"
