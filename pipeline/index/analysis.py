"""Runs an analyzer over many documents at once. Python sees each distinct word once; Arrow and NumPy see the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.index.arrays import integers, runs_of
from cobnut.pipeline.index.interfaces import Analyzer, Integers, Tokens

GAP = "\x01"
"""The term between the items of a list, which keeps phrases from spanning them."""

NAME_JOINT = "_"
MAX_NAME_WORDS = 8
_BATCH = 4096
_WORD = pa.string()
_WORD_LISTS = pa.list_(_WORD)


def analyze(
    analyzer: Analyzer, fields: Mapping[str, Sequence[str | Sequence[str]]], languages: Sequence[str]
) -> tuple[dict[str, Tokens], pa.Table]:
    """The tokens of each field, given its value in each document, and their vocabulary in order of term."""
    texts = [_joined(value) for values in fields.values() for value in values]
    words, word_ids, bounds = _split(analyzer, texts)
    pa.default_memory_pool().release_unused()  # NumPy cannot reuse what Arrow keeps.

    # A form is a written word in one language. Its number is `language * len(words) + word`.
    tongues = pa.array(languages, pa.string()).dictionary_encode()
    word_ids += np.repeat(np.tile(integers(tongues.indices), len(fields)) * len(words), np.diff(bounds))
    forms = pa.array(word_ids).dictionary_encode()
    del word_ids
    vocabulary = _vocabulary(analyzer, words, tongues.dictionary.to_pylist(), integers(forms.dictionary))
    vocabulary = vocabulary.append_column("count", pa.array(np.bincount(forms.indices.to_numpy())))

    vocabulary, terms, term_of_form = _in_term_order(vocabulary)
    term_ids = term_of_form[forms.indices.to_numpy()]
    tokens = {}
    for n, name in enumerate(fields):
        own = bounds[n * len(languages) : (n + 1) * len(languages) + 1]
        tokens[name] = Tokens(terms, term_ids[own[0] : own[-1]], own - own[0])
    return tokens, vocabulary.filter(pc.not_equal(vocabulary["term"], GAP))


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


def _split(analyzer: Analyzer, texts: list[str]) -> tuple[pa.Array, Integers, Integers]:
    """The distinct written words, the texts as one run of indexes into them, and where each text starts in that run."""
    chunks = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    starts, distinct = integers(chunks.offsets), chunks.values.dictionary_encode()
    del chunks
    pieces = _mapped(
        lambda batch: [[GAP] if each == GAP else analyzer.split(each) for each in batch],
        distinct.dictionary,
        _WORD_LISTS,
    )
    words = pieces.values.dictionary_encode()
    occurrences = pa.ListArray.from_arrays(pieces.offsets, words.indices).take(distinct.indices)
    return words.dictionary, integers(occurrences.values), occurrences.offsets.to_numpy()[starts].astype(np.int64)


def _mapped(function: Callable[[list[str]], Sequence[object]], words: pa.Array, kind: pa.DataType = _WORD) -> pa.Array:
    """A batch at a time, since a Python string takes ten times the memory of a short word in Arrow."""
    batches = (words[start : start + _BATCH].to_pylist() for start in range(0, len(words), _BATCH))
    return pa.concat_arrays([pa.array([], kind), *(pa.array(function(batch), kind) for batch in batches)])


def _vocabulary(analyzer: Analyzer, written: pa.Array, languages: list[str], forms: Integers) -> pa.Table:
    def stems(language: str, batch: list[str]) -> list[str]:
        return [GAP if word == GAP else stem for word, stem in zip(batch, analyzer.stem(batch, language), strict=True)]

    form_languages, form_words = np.divmod(forms, max(len(written), 1))
    folded = _mapped(lambda batch: [word if word == GAP else analyzer.fold(word) for word in batch], written)
    words, terms = folded.take(form_words), [pa.array([], _WORD)]
    for n, language in enumerate(languages):
        distinct = words.filter(form_languages == n).dictionary_encode()
        terms.append(_mapped(partial(stems, language), distinct.dictionary).take(distinct.indices))
    places = np.argsort(np.argsort(form_languages, kind="stable"))
    return pa.table({"term": pa.concat_arrays(terms).take(places), "word": words, "written": written.take(form_words)})


def _in_term_order(vocabulary: pa.Table) -> tuple[pa.Table, pa.Array, Integers]:
    """The vocabulary sorted, its distinct terms, and for each of its former rows the number of that row's term."""
    order = integers(pc.sort_indices(vocabulary["term"]))
    vocabulary = vocabulary.take(order)
    runs = pc.run_end_encode(vocabulary["term"].combine_chunks())
    term_numbers = np.empty_like(order)
    term_numbers[order] = np.searchsorted(runs.run_ends.to_numpy(), np.arange(len(order)), "right")
    return vocabulary, runs.values, term_numbers
