"""Looks words up for one query: in each document's own language, each only once, and within a budget."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from cobnut.pipeline.index.interfaces import Integers, Postings
from cobnut.pipeline.search.clauses import QueryError
from cobnut.pipeline.search.snapshot import Field, Mask, Snapshot

MAX_CPU_SECONDS = 5.0

Phrase = tuple[str, ...]
"""Folded words in a row; often just one."""


class Lookup:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._deadline = time.thread_time() + MAX_CPU_SECONDS
        self._languages = snapshot.attribute("lang")
        self._found: dict[tuple[str, Phrase], Postings] = {}
        self._stems: dict[str, list[str]] = {}

    def fields(self, name: str | None) -> list[Field]:
        """The named field, or all those that plain words are sought in."""
        fields = self.snapshot.fields
        if name is None:
            return [field for field in fields.values() if field.declared.weight]
        if name not in fields:
            raise QueryError(f"The index has no field {name}. If its plugin is new, run `cobnut reindex`.")
        return [fields[name]]

    def having(self, phrases: Sequence[Phrase], field_name: str | None = None) -> Mask:
        """The documents with any of the phrases."""
        mask = np.zeros(self.snapshot.size, bool)
        for field in self.fields(field_name):
            for phrase in phrases:
                mask[self.find(field, phrase).documents] = True
        return mask

    def find(self, field: Field, phrase: Phrase, among: Integers | None = None) -> Postings:
        key = (field.declared.name, phrase)
        if key in self._found:
            return self._found[key]
        parts = []
        for terms, is_meant in self._readings(phrase):
            documents, counts = field.shelf.find(field.declared.name, terms, among)
            keep = is_meant[self._languages.codes[documents]]
            parts.append((documents[keep], counts[keep]))
        postings = Postings(*map(np.concatenate, zip(*parts, strict=True)))
        if among is None:
            self._found[key] = postings
        return postings

    def near(self, field: Field, pair: Phrase, slop: int, among: Integers) -> Integers:
        parts = []
        for (first, second), is_meant in self._readings(pair):
            documents = field.shelf.near(field.declared.name, first, second, slop, among)
            parts.append(documents[is_meant[self._languages.codes[documents]]])
        return np.concatenate(parts)

    def term(self, word: str, document: int) -> str:
        """What the word is indexed as in one document."""
        return self._stemmed(word)[int(self._languages.codes[document])]

    def _readings(self, phrase: Phrase) -> Iterator[tuple[Phrase, Mask]]:
        """Each way of stemming the phrase, with the languages that stem it so. A query need not state its own."""
        if time.thread_time() > self._deadline:
            raise QueryError("This query is too much work. Use fewer phrases, prefixes or fuzzy words.")
        readings: dict[Phrase, Mask] = defaultdict(lambda: np.zeros(len(self._languages.values), bool))
        for language, terms in enumerate(zip(*map(self._stemmed, phrase), strict=True)):
            readings[terms][language] = True
        return iter(readings.items())

    def _stemmed(self, word: str) -> list[str]:
        if word not in self._stems:
            stem = self.snapshot.analyzer.stem
            self._stems[word] = [stem([word], language)[0] for language in self._languages.values]
        return self._stems[word]
