"""Reads member names that an archiver wrote in its computer's code page, without saying which."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from turbohtml.detect import Detection, detect

# Names are too short to tell all encodings apart, so only those that file systems have used are considered.
_OTHER_SCRIPTS = Detection(allowed=frozenset({"Big5", "EUC-KR", "GBK", "IBM866", "Shift_JIS", "windows-1251"}))
# The detector knows no DOS code page for Latin letters. Read as Latin, names in another code page have symbols, runs of
# accented letters or capitals in the middle of words, and katakana has an â before every other letter.
_NOT_LATIN = re.compile(r"[^\x00-\x7fÀ-ÖØ-öø-žºª°–’€]|[^\x00-\x7f]{3}|[a-zà-ÿ][À-Þ]|â[A-Z\\]|(?:â.){3}")
_SAMPLE_NAMES = 500

DOS_FIRST = ("cp850", "cp1252")
UNIX_FIRST = ("cp1252", "cp850")


def name_encoding(names: Iterable[bytes], latin: Sequence[str] = DOS_FIRST) -> str:
    """The likeliest encoding of those names that are not UTF-8. The more names, the surer it is."""
    sample = list(islice((name for name in names if _as_utf8(name) is None), _SAMPLE_NAMES))

    def misfits(encoding: str) -> int:
        return sum(bool(_NOT_LATIN.search(name.decode(encoding, "replace"))) for name in sample)

    best = min(latin, key=misfits)
    if misfits(best) <= len(sample) // 3:
        return best
    return detect(b"\n".join(sample), _OTHER_SCRIPTS).codec or best


def decode_name(name: bytes, encoding: str) -> str:
    """As UTF-8 if it is that, since many archivers use it unannounced."""
    return _as_utf8(name) or name.decode(encoding, "replace")


def _as_utf8(name: bytes) -> str | None:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return None
