"""What a word of a query comes to in each language of the index, and how documents write it."""

from functools import lru_cache

from cobnut.pipeline.index.interfaces import Analyzer
from cobnut.pipeline.search.lexicon import Lexicon

_WORDS_KEPT = 4096


class Forms:
    """`stems` and `written` are its cached look-ups."""

    def __init__(self, analyzer: Analyzer, lexicon: Lexicon, languages: list[str]) -> None:
        @lru_cache(_WORDS_KEPT)
        def stems(word: str) -> list[str]:
            """One for each language."""
            return [analyzer.stem([word], language)[0] for language in languages]

        @lru_cache(_WORDS_KEPT)
        def written(word: str, language: str) -> frozenset[str]:
            """All that counts as this word in documents of one language."""
            (term,) = analyzer.stem([word], language)
            forms = lexicon.written(term)
            own = analyzer.stem([analyzer.fold(form) for form in forms], language)
            return frozenset(form for form, stem in zip(forms, own, strict=True) if stem == term)

        # Cached methods would form a cycle, which keeps a replaced snapshot's files open until the next collection.
        self.stems, self.written = stems, written
        self._analyzer, self._lexicon = analyzer, lexicon

    def spelling(self, word: str) -> str:
        """A folded word in lower case, with the accents that it has in the documents."""
        forms = (form for stem in set(self.stems(word)) for form in self._lexicon.written(stem))
        spellings = {form.lower() for form in forms if self._analyzer.fold(form) == word}
        return word if word in spellings else min(spellings, key=lambda each: (len(each), each), default=word)
