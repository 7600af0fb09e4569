"""Keeps crawled text from acting on a terminal."""

import re

# Control characters, which start escape sequences, and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with a space for each character that a terminal would act on."""
    return _ACTIVE.sub(" ", text)
