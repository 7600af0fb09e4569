"""Looks words up for one query: in each document's own language, and within a budget."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cobnut.pipeline.index.analysis import NAME_JOINT
from cobnut.pipeline.index.arrays import NO_POSTINGS, NONE
from cobnut.pipeline.index.interfaces import Integers, Postings
from cobnut.pipeline.search.clauses import QueryError
from cobnut.pipeline.search.snapshot import Field, Mask, Snapshot

MAX_CPU_SECONDS = 5.0

Phrase = tuple[str, ...]
"""Folded words in a row; often just one."""


class Lookup:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._deadline, self._cpu_deadline = time.monotonic() + MAX_CPU_SECONDS, time.thread_time() + MAX_CPU_SECONDS
        self._languages = snapshot.attribute("lang")
        self._readings_of: dict[Phrase, list[tuple[Phrase, Mask]]] = {}

    def check_budget(self) -> None:
        # Only CPU time is fair on a busy machine, but it is slow to read.
        if time.monotonic() > self._deadline and time.thread_time() > self._cpu_deadline:
            raise QueryError("This query is too much work. Use fewer phrases, prefixes or fuzzy words.")

    def fields(self, name: str | None) -> list[Field]:
        """The named field, or all those that plain words are sought in."""
        fields = self.snapshot.fields
        if name is None:
            return [field for field in fields.values() if field.declared.weight and not field.declared.is_name]
        if name not in fields:
            raise QueryError(f"The index has no field {name}. If its plugin is new, run `cobnut reindex`.")
        return [fields[name]]

    @property
    def prominent_fields(self) -> list[Field]:
        """Those in which a plain word counts at least as much as in the main text."""
        return [field for field in self.fields(None) if field.declared.weight >= 1]

    def having(self, phrases: Sequence[Phrase], fields: Sequence[Field]) -> Mask:
        """The documents with any of the phrases in any of the fields."""
        mask = np.zeros(self.snapshot.size, bool)
        for field in fields:
            for phrase in phrases:
                mask[self.find(field, phrase).documents] = True
        return mask

    def find(self, field: Field, phrase: Phrase, among: Integers | None = None) -> Postings:
        """With `among`, other documents may be left out."""
        key = (field.declared.name, phrase, None if among is None else among.tobytes())
        return self.snapshot.postings.get(key, lambda: self._find(field, phrase, among))

    def near(self, field: Field, pair: Phrase, slop: int, among: Integers) -> Integers:
        parts = [NONE]
        for (first, second), is_meant in self._readings(pair, among):
            documents = field.shelf.near(field.declared.name, first, second, slop, among)
            parts.append(documents[is_meant[self._languages.codes[documents]]])
        return np.concatenate(parts)

    def _find(self, field: Field, phrase: Phrase, among: Integers | None) -> Postings:
        parts = []
        for terms, is_meant in self._readings(phrase, among):
            sought = [NAME_JOINT.join(terms)] if field.declared.is_name else terms
            documents, counts = field.shelf.find(field.declared.name, sought, among)
            if len(documents):
                keep = is_meant[self._languages.codes[documents]]
                parts.append(Postings(documents[keep], counts[keep]))
        if len(parts) > 1:
            return Postings(*map(np.concatenate, zip(*parts, strict=True)))
        return parts[0] if parts else NO_POSTINGS

    def _readings(self, phrase: Phrase, among: Integers | None) -> list[tuple[Phrase, Mask]]:
        """Each way of stemming the phrase, with the languages that stem it so."""
        self.check_budget()
        if phrase not in self._readings_of:
            readings: dict[Phrase, Mask] = defaultdict(lambda: np.zeros(len(self._languages.values), bool))
            for code, terms in enumerate(zip(*map(self.snapshot.forms.stems, phrase), strict=True)):
                readings[terms][code] = True
            self._readings_of[phrase] = list(readings.items())
        if among is None:
            return self._readings_of[phrase]
        return [reading for reading in self._readings_of[phrase] if reading[1][self._languages.codes[among]].any()]
