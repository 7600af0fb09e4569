"""A document's language as an ISO 639-1 code."""

import re

from turbohtml.detect import LanguageDetection, detect_language

_SAMPLE_CHARACTERS = 1000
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
    """From a tag such as `en-GB`, or else from the middle of the text, which is clear of menus and title pages."""
    if (tag := _TAG.match((declared or "").lower())) and len(code := _SHORT_CODES.get(tag[1], tag[1])) == 2:
        return code
    if len(text) < _FEWEST_CHARACTERS:
        return None
    start = max(0, len(text) - _SAMPLE_CHARACTERS) // 2
    return _SHORT_CODES.get(detect_language(text[start : start + _SAMPLE_CHARACTERS], _CONFIDENT).language or "")
