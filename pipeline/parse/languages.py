"""A document's language as an ISO 639-1 code."""

import heapq
import re

from turbohtml.detect import LanguageDetection, detect_language

_MIDDLE_CHARACTERS, _SAMPLE_LINES, _LINE_CHARACTERS, _SAMPLE_CHARACTERS = 20_000, 8, 250, 750
_FEWEST_CHARACTERS = 20
_CONFIDENT = LanguageDetection(threshold=0.5)
_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")

# From ISO 639-3, for the languages that the detector knows.
_PAIRS = """afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el
    eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn
    kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa
    pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk
    tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu"""
_SHORT_CODES = {pair[:3]: pair[4:] for pair in _PAIRS.split()}


def language_of(declared: str | None, text: str) -> str | None:
    """From a tag such as `en-GB`, or else from the text."""
    if (tag := _TAG.match((declared or "").lower())) and len(code := _SHORT_CODES.get(tag[1], tag[1])) == 2:
        return code
    if len(text) < _FEWEST_CHARACTERS:
        return None
    # In wrapped text the longest lines are not prose, but rules, tables or URLs.
    return _detected(_prose(text)) or _detected(_middle(text, _SAMPLE_CHARACTERS))


def _detected(sample: str) -> str | None:
    return _SHORT_CODES.get(detect_language(sample, _CONFIDENT).language or "")


def _prose(text: str) -> str:
    """The longest lines of the middle, which is clear of title pages. Menus, tables and code have short lines."""
    lines = heapq.nlargest(_SAMPLE_LINES, _middle(text, _MIDDLE_CHARACTERS).split("\n"), key=len)
    return " ".join(_middle(line, _LINE_CHARACTERS) for line in lines)[:_SAMPLE_CHARACTERS]


def _middle(text: str, characters: int) -> str:
    start = max(0, len(text) - characters) // 2
    return text[start : start + characters]
