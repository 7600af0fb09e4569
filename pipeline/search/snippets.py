"""Finds the passage of a document that shows most of the query.

Documents can be long, so the passage is found by a plain search for the words as the document's piece has seen them
written. Only that passage is analyzed.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice

import pyarrow as pa

from cobnut.pipeline.index.piece import Piece
from cobnut.pipeline.search.lookup import Lookup
from cobnut.pipeline.search.matching import Sought, spans

LENGTH = 220
_LEAD_BYTES = 60
_NEARBY_BYTES = 40
_PLACES_TRIED = 12  # For each spelling of a word.
_MAX_WORDS = 8
_MAX_VARIANTS = 20
# Lowers the case of ASCII letters, and blanks all else but digits.
_BARE = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


class Snippets:
    def __init__(self, lookup: Lookup, words: Mapping[Sought, float]) -> None:
        """`words` are given with their importance."""
        self._lookup, self._analyzer = lookup, lookup.snapshot.analyzer
        self._words = dict(sorted(words.items(), key=lambda item: -item[1]))
        self._spellings: dict[tuple[Piece, str], list[bytes]] = {}

    def of(self, document: int, language: str, description: str) -> tuple[str, list[tuple[int, int]]]:
        """A snippet, and the ranges in it to highlight."""
        piece, row = self._lookup.snapshot.locate(document)
        text, main_text = piece.texts(row)
        terms = [[self._lookup.term(variant, document) for variant, _ in word.variants] for word in self._words]
        wanted = [
            ([form for term in dict.fromkeys(own[:_MAX_VARIANTS]) for form in self._written(piece, term)], weight)
            for own, weight in islice(zip(terms, self._words.values(), strict=True), _MAX_WORDS)
        ]
        for candidate in filter(None, (main_text, text)):
            if (place := _best_place(candidate, wanted)) is not None:
                snippet = _passage(candidate, place)
                break
        else:
            snippet = _passage(description.encode() or main_text or text, 0)
        return snippet, self._highlights(snippet, language, {term for own in terms for term in own})

    def _written(self, piece: Piece, term: str) -> list[bytes]:
        if (piece, term) not in self._spellings:
            terms, written = (piece.vocabulary[name].chunk(0) for name in ("term", "written"))
            start = end = bisect_left(terms, term, key=pa.StringScalar.as_py)
            while end < len(terms) and terms[end].as_py() == term:
                end += 1
            self._spellings[piece, term] = sorted({form.encode().lower() for form in written[start:end].to_pylist()})
        return self._spellings[piece, term]

    def _highlights(self, snippet: str, language: str, terms: set[str]) -> list[tuple[int, int]]:
        words = list(spans(self._analyzer, snippet))
        stems = self._analyzer.stem([self._analyzer.fold(word) for word, _, _ in words], language)
        ranges: list[tuple[int, int]] = []
        for (_, start, end), stem in zip(words, stems, strict=True):
            if stem in terms:
                touches = ranges and ranges[-1][1] == start
                ranges.append((ranges.pop()[0] if touches else start, end))
        return ranges


def _best_place(text: bytes, wanted: list[tuple[list[bytes], float]]) -> int | None:
    """The offset of the word around which the other words are most complete and closest."""
    bare = b" " + text.translate(_BARE) + b" "
    lowered = b" " + text.lower() if not all(form.isascii() for forms, _ in wanted for form in forms) else b""
    words = []
    for forms, weight in wanted:
        needles = [(bare, b" %b " % form.translate(_BARE)) if form.isascii() else (lowered, form) for form in forms]
        if present := [(haystack, needle) for haystack, needle in needles if needle in haystack]:
            words.append((present, weight))

    def worth(place: int) -> float:
        total = 0.0
        for needles, weight in words:
            for haystack, needle in needles:
                if haystack.find(needle, max(place - _LEAD_BYTES, 0), place + LENGTH - _LEAD_BYTES) >= 0:
                    is_close = haystack.find(needle, max(place - _NEARBY_BYTES, 0), place + _NEARBY_BYTES) >= 0
                    total += weight * (1.25 if is_close else 1)
                    break
        return total

    best, most, ceiling = None, -1.0, sum(weight * 1.25 for _, weight in words)
    for place in sorted(place for needles, _ in words[:2] for pair in needles for place in _places(*pair)):
        if (value := worth(place)) > most:
            best, most = place, value
            if most >= ceiling:
                break
    return best


def _places(haystack: bytes, needle: bytes) -> Iterator[int]:
    place = -1
    for _ in range(_PLACES_TRIED):
        if (place := haystack.find(needle, place + 1)) < 0:
            return
        yield place


def _passage(text: bytes, place: int) -> str:
    """From the start of the line or sentence if that is near, and otherwise from a little before the place."""
    start = max(place - _LEAD_BYTES, 0)
    opening = max(text.rfind(b"\n", start, place), text.rfind(b". ", start, place))
    is_cut = start > 0 and opening < 0
    start = max(opening + 1, start) if not is_cut else max(text.find(b" ", start, place), start)
    window = text[start : start + 8 * LENGTH]
    passage = " ".join(_CONTROLS.sub(" ", window.decode(errors="ignore")).split())
    if len(passage) > LENGTH or start + len(window) < len(text):
        end = passage.rfind(" ", LENGTH - 30, LENGTH + 1)
        passage = passage[: end if end > 0 else LENGTH] + " …"
    return f"… {passage}" if is_cut else passage
