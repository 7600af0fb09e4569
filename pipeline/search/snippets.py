"""Finds the passage of a document that shows most of the query.

Analyzing a long document would take too long, so its text is searched for the ways in which the index has seen the
query's terms written.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from os.path import commonprefix

from cobnut.pipeline.search.snapshot import Snapshot
from cobnut.pipeline.search.words import QueryWord, spans

LENGTH = 220
_LEAD_BYTES = 60  # Of context before the word that a snippet is built around.
_NEARBY_BYTES = 40
_NEARBY_BONUS = 1.25  # For another word of the query that follows it so closely.
_WORDS_TRIED = 2  # The rarest.
_PLACES_TRIED = 12  # For each of those.
_OPENING_BYTES = 128 << 10  # One compressed block. The rest is read only if this lacks one of those words.
_TITLE_WITHIN_BYTES = 600
_MAX_WORDS = 8
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")

_Weighted = list[tuple[re.Pattern[bytes], float]]


@dataclass(frozen=True)
class _Needles:
    """The query's words, as documents in one language write them."""

    patterns: _Weighted  # To find a passage by: one for each word, with its idf.
    wholes: frozenset[str]  # To highlight wherever they stand.
    parts: frozenset[str]  # The words of phrases and identifiers.


class Snippets:
    def __init__(self, snapshot: Snapshot, words: list[QueryWord], idfs: Mapping[QueryWord, float]) -> None:
        """`idfs` has those of the `words` that carry the query's meaning."""
        self._snapshot = snapshot
        self._words = sorted(idfs.items(), key=lambda item: -item[1])  # The rarest first.
        self._parts = [word for word in words if word.is_part]
        self._needles: dict[str, _Needles] = {}

    def of(self, document: int) -> tuple[str, list[tuple[int, int]]]:
        """A snippet, and the ranges in it to highlight."""
        piece, row = self._snapshot.locate(document)
        needles, title = self._needles_in(piece.value("language", row)), piece.value("title", row)
        text = piece.main_text(row, _OPENING_BYTES)
        if len(text) == _OPENING_BYTES and not _has_rarest(text, needles.patterns):
            text = piece.main_text(row)
        text = main_text = _after_title(text, title)
        place = _best_place(text, needles.patterns)
        if place is None:
            text = piece.texts(row)[0]
            place = _best_place(text, needles.patterns)
        if place is None:
            text, place = piece.value("description", row).encode() or main_text, 0
        snippet = _passage(text, place)
        return snippet, self._highlights(snippet, needles)

    def _needles_in(self, language: str) -> _Needles:
        if language not in self._needles:
            forms = ((self._written([word], language), weight) for word, weight in self._words)
            self._needles[language] = _Needles(
                patterns=[(_pattern(own), weight) for own, weight in forms if own][:_MAX_WORDS],
                wholes=self._written((word for word, _ in self._words if not word.is_part), language),
                parts=self._written(self._parts, language),
            )
        return self._needles[language]

    def _written(self, words: Iterable[QueryWord], language: str) -> frozenset[str]:
        variants = (variant for word in words for variant, _ in word.variants)
        return frozenset().union(*(self._snapshot.forms.written(variant, language) for variant in variants))

    def _highlights(self, snippet: str, needles: _Needles) -> list[tuple[int, int]]:
        """Part of a phrase counts only beside another part, unless there is nothing else to show."""
        words = list(spans(self._snapshot.analyzer, snippet.replace("…", " ")))  # ASCII is quicker to split.
        parts = {n for n, (word, _, _) in enumerate(words) if word in needles.parts}
        marked = {n for n, (word, _, _) in enumerate(words) if word in needles.wholes}
        marked |= {n for n in parts if n - 1 in parts or n + 1 in parts}
        ranges: list[tuple[int, int]] = []
        for _, start, end in (words[n] for n in sorted(marked or parts)):
            touches = ranges and ranges[-1][1] == start
            ranges.append((ranges.pop()[0] if touches else start, end))
        return ranges


@lru_cache(maxsize=1024)
def _pattern(forms: frozenset[str]) -> re.Pattern[bytes]:
    """For UTF-8 in ASCII lower case. The look-behind comes after the common start, so it does not slow the scan."""
    words = sorted({form.encode().lower() for form in forms})
    start = commonprefix(words) or b""  # noqa: RUF071 (These are no paths.)
    starts_here = rb"(?<![a-z0-9]%b)" % re.escape(start) if words[0][:1].isalnum() else b""
    ends_here = b"(?![a-z0-9])" if any(word[-1:].isalnum() for word in words) else b""
    ends = b"|".join(re.escape(word[len(start) :]) for word in words)
    return re.compile(b"%b%b(?:%b)%b" % (re.escape(start), starts_here, ends, ends_here))


def _after_title(text: bytes, title: str) -> bytes:
    """The title is shown already, and what stands above it is mostly menus."""
    end, words = 0, title.split()
    for line in text[:_TITLE_WITHIN_BYTES].split(b"\n")[:-1]:
        own = line.decode().split()
        if own and own == (words if end else words[: len(own)]):  # A first line may lack the site's name.
            return text[end + len(line) :].lstrip()
        end += len(line) + 1
    return text


def _has_rarest(text: bytes, patterns: _Weighted) -> bool:
    text = text.lower()
    return all(pattern.search(text) for pattern, _ in patterns[:_WORDS_TRIED])


def _best_place(text: bytes, patterns: _Weighted) -> int | None:
    """The offset of the word around which the other words are most complete and closest."""
    text = text.lower()
    best_possible = sum(weight * _NEARBY_BONUS for _, weight in patterns)
    best_place, best_worth, words_tried = None, 0.0, 0
    for pattern, _ in patterns:
        for found in islice(pattern.finditer(text), _PLACES_TRIED):
            if (worth := _worth(text, found.start(), patterns)) > best_worth:
                best_place, best_worth = found.start(), worth
                if worth >= best_possible:
                    return best_place
        words_tried += best_place is not None
        if words_tried == _WORDS_TRIED:
            break
    return best_place


def _worth(text: bytes, place: int, patterns: _Weighted) -> float:
    total = 0.0
    for pattern, weight in patterns:
        if found := pattern.search(text, max(place - _LEAD_BYTES, 0), place + LENGTH - _LEAD_BYTES):
            total += weight * (_NEARBY_BONUS if found.start() < place + _NEARBY_BYTES else 1)
    return total


def _passage(text: bytes, place: int) -> str:
    """From the start of the line or sentence if that is near, and otherwise from a little before the place."""
    start = max(place - _LEAD_BYTES, 0)
    opening = max(text.rfind(b"\n", start, place), text.rfind(b". ", start, place))
    is_cut = start > 0 and opening < 0
    start = max(text.find(b" ", start, place) if is_cut else opening + 1, start)
    window = text[start : start + 4 * LENGTH]  # A character takes up to four bytes.
    passage = " ".join(_CONTROLS.sub(" ", window.decode(errors="ignore")).split())
    if len(passage) > LENGTH or start + len(window) < len(text):
        end = passage.rfind(" ", LENGTH - 30, LENGTH + 1)
        passage = passage[: end if end > 0 else LENGTH] + " …"
    return f"… {passage}" if is_cut else passage
