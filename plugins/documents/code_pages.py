"""Windows code pages, by which RTF and the binary Office formats name their encodings."""

import codecs

_MAC_ROMAN = 10000


def codec_of(code_page: int) -> str:
    """The name of Python's codec, or of the Western one if there is none."""
    try:
        return codecs.lookup("mac-roman" if code_page == _MAC_ROMAN else f"cp{code_page}").name
    except LookupError:
        return "cp1252"
