"""Words for any script: folded for case, accents and Unicode form, and stemmed by Snowball."""

import re
import unicodedata
from collections.abc import Sequence

import regex
import Stemmer

MAX_WORD_LENGTH = 64

# Scripts that put no space between words, or none before a particle. Each character is a word, and phrases do the rest.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_COMBINING = r"[\p{M}\uff9e\uff9f\u1160-\u11ff]"  # With half-width voicing marks, and the rest of a Hangul syllable.
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_INVISIBLE = r"[\u00ad\u200c\u200d\u2060\ufeff\ufe00-\ufe0f\u0640]"  # They change how a word is set, not the word.
_SIGNED = r"[A-Za-z](?:\+\+|[#])(?![A-Za-z])"  # C++, C# and the C++ of C++17.
_POSSESSIVE = r"(?:['’][sS]\b)?"  # It is skipped, so that "user's" finds "user".
# What _WORD comes to in ASCII, at four times the speed.
_ASCII_WORD = re.compile(rf"({_SIGNED}|[A-Za-z0-9]+){_POSSESSIVE}")
_WORD = regex.compile(
    rf"""(?V1x)
    ( {_SIGNED}
    | {_LETTER} [{_LETTER}\p{{M}}{_INVISIBLE}]*
    | [{_UNSPACED}&&[\p{{L}}\p{{N}}]] {_COMBINING}*
    ) {_POSSESSIVE}
    """
)
# Other scripts' marks are vowels, or make letters that readers tell apart, such as the Cyrillic short i.
_IGNORED = regex.compile(
    rf"(?V1)(?<=[\p{{Latin}}\p{{Greek}}\p{{Hebrew}}\p{{Arabic}}е])\p{{M}}+|{_INVISIBLE}|[\s\p{{Cc}}]"
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})

_STOP_WORDS = frozenset(
    """a an the this that these those some any each every another several such i me my we our you your it its they them
    their there am is are was were be been has have had do does did can could will would should how what when where
    which who why whether and or but so than then as at by for from in into of on to with without about
    between""".split()  # noqa: SIM905
)


class StandardAnalyzer:
    name = f"standard-1-snowball-{Stemmer.version().partition('.')[0]}"

    def split(self, text: str) -> list[str]:
        if text.isascii():
            return [text] if text.isalnum() else _ASCII_WORD.findall(text)
        return _WORD.findall(text)

    def fold(self, word: str) -> str:
        if word.isascii():
            return word.lower()[:MAX_WORD_LENGTH]
        decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
        plain = unicodedata.normalize("NFC", _IGNORED.sub("", decomposed)).translate(_PLAIN_LETTERS)
        return (plain or word)[:MAX_WORD_LENGTH]

    def stem(self, words: Sequence[str], language: str) -> list[str]:
        # A Stemmer is cheap to make and not safe to share between threads.
        try:
            stemmer = Stemmer.Stemmer(language, 0)
        except (KeyError, UnicodeError):  # Where text in such a language has Latin words, they are mostly English.
            stemmer = Stemmer.Stemmer("en", 0)
        return [stem or word for stem, word in zip(stemmer.stemWords(words), words, strict=True)]

    def is_stop_word(self, written: str) -> bool:
        """Capitals mark a name or a keyword: IT, AS, vitamin A."""
        return written.lower() in _STOP_WORDS and (written == "I" or not written.isupper())
