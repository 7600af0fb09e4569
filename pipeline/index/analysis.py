"""Runs an analyzer over many documents at once. Python sees each distinct word once; Arrow and NumPy see the rest."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.index.arrays import bounds_of, integers, ranges, runs_of
from cobnut.pipeline.index.interfaces import Analyzer, Integers, Tokens

GAP = "\x01"
"""The term between the items of a list, which keeps phrases from spanning them."""

NAME_JOINT = "_"
MAX_NAME_WORDS = 8
_BATCH = 4096
_WORD_LISTS = pa.list_(pa.string())


def analyze(
    analyzer: Analyzer, fields: Mapping[str, Sequence[str | Sequence[str]]], languages: Sequence[str]
) -> tuple[dict[str, Tokens], pa.Table]:
    """The tokens of each field, given its value in each document, and their vocabulary in order of term."""
    texts = [_joined(value) for values in fields.values() for value in values]
    written, ids, bounds = _split(analyzer, texts)

    # A form is a written word in one language.
    tongues = pa.array(languages, pa.string()).dictionary_encode()
    ids += np.repeat(np.tile(integers(tongues.indices), len(fields)) * len(written), np.diff(bounds))
    forms = pa.array(ids).dictionary_encode()
    vocabulary = _vocabulary(analyzer, written, tongues.dictionary.to_pylist(), integers(forms.dictionary))
    vocabulary = vocabulary.append_column("count", pa.array(np.bincount(integers(forms.indices))))

    terms = pc.unique(vocabulary["term"]).sort()
    ids = integers(pc.index_in(vocabulary["term"], terms))[forms.indices.to_numpy()]
    tokens = {}
    for n, name in enumerate(fields):
        own = bounds[n * len(languages) : (n + 1) * len(languages) + 1]
        tokens[name] = Tokens(terms, ids[own[0] : own[-1]], own - own[0])
    return tokens, vocabulary.filter(pc.not_equal(vocabulary["term"], GAP)).sort_by("term")


def as_names(tokens: Tokens) -> Tokens:
    """The same field with each item as one term."""
    is_word = tokens.ids != pc.index(tokens.terms, GAP).as_py()
    documents = np.repeat(np.arange(len(tokens.bounds) - 1), np.diff(tokens.bounds))[is_word]
    items = runs_of(documents, np.cumsum(~is_word)[is_word])
    words = pa.LargeListArray.from_arrays(items, tokens.terms.take(tokens.ids[is_word]))
    is_short = np.diff(items) <= MAX_NAME_WORDS
    names = pc.binary_join(words, NAME_JOINT).filter(is_short)
    terms = pc.unique(names).sort()
    bounds = np.searchsorted(documents[items[:-1]][is_short], np.arange(len(tokens.bounds)))
    return Tokens(terms, integers(pc.index_in(names, terms)), bounds)


def _joined(value: str | Sequence[str]) -> str:
    return value if isinstance(value, str) else f" {GAP} ".join(value)


def _split(analyzer: Analyzer, texts: list[str]) -> tuple[list[str], Integers, Integers]:
    """The distinct written words, the texts as one run of indexes into them, and where each text starts in that run."""
    chunks = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    distinct = chunks.values.dictionary_encode()
    # A batch at a time, since a Python string takes ten times the memory of a short word in Arrow.
    batches = (distinct.dictionary[start : start + _BATCH] for start in range(0, len(distinct.dictionary), _BATCH))
    pieces = pa.chunked_array([_words_of(analyzer, batch) for batch in batches], _WORD_LISTS).combine_chunks()
    words = pieces.values.dictionary_encode()

    sizes = np.diff(integers(pieces.offsets))
    occurrences = distinct.indices.to_numpy()
    counts = sizes[occurrences]
    ids = integers(words.indices)[ranges(bounds_of(sizes)[occurrences], counts)]
    return words.dictionary.to_pylist(), ids, bounds_of(counts)[chunks.offsets.to_numpy()]


def _words_of(analyzer: Analyzer, chunks: pa.Array) -> pa.Array:
    return pa.array([[GAP] if chunk == GAP else analyzer.split(chunk) for chunk in chunks.to_pylist()], _WORD_LISTS)


def _vocabulary(analyzer: Analyzer, written: list[str], languages: list[str], forms: Integers) -> pa.Table:
    form_languages, form_words = np.divmod(forms, max(len(written), 1))
    folded = [word if word == GAP else analyzer.fold(word) for word in written]
    words = pa.array(folded, pa.string()).take(form_words)
    terms = np.empty(len(forms), object)
    for n, language in enumerate(languages):
        own = np.flatnonzero(form_languages == n)
        distinct = words.take(own).dictionary_encode()
        plain = distinct.dictionary.to_pylist()
        stems = [GAP if word == GAP else stem for word, stem in zip(plain, analyzer.stem(plain, language), strict=True)]
        terms[own] = np.array(stems, object)[distinct.indices.to_numpy()]
    return pa.table(
        {
            "term": pa.array(terms, pa.string()),
            "word": words,
            "written": pa.array(written, pa.string()).take(form_words),
        }
    )
