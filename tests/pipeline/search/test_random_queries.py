"""Random queries over random pages, checked against a plain evaluation."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.corpus import ENGINES, Corpus, names, page

WORDS = ["ant", "bee", "cat", "gnu", "dog", "eel", "elk", "fox"]
dice = random.Random(7)
TEXTS = {str(n): " ".join(dice.choices(WORDS, k=dice.randint(1, 7))) for n in range(60)}


def having(text):
    return {name for name, own in TEXTS.items() if f" {text}" in f" {own}"}


word = st.sampled_from(WORDS)
leaves = st.one_of(
    word.map(lambda word: (word, having(word))),
    word.map(lambda word: (f"{word[0]}{word[1]}*", having(word[:2]))),
    st.lists(word, min_size=2, max_size=3).map(" ".join).map(lambda text: (f'"{text}"', having(text))),
)
queries = st.recursive(
    leaves,
    lambda parts: st.one_of(
        st.builds(lambda a, b: (f"({a[0]} AND {b[0]})", a[1] & b[1]), parts, parts),
        st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), parts, parts),
        st.builds(lambda a, b: (f"(+{a[0]} -{b[0]})", a[1] - b[1]), parts, parts),
        st.builds(lambda a: (f"(NOT {a[0]})", set(TEXTS) - a[1]), parts),
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def searchers(tmp_path_factory):
    """Each index has several pieces, and older copies of some pages."""
    corpora = [Corpus(tmp_path_factory.mktemp(engine), engine) for engine in ENGINES]
    pages = [page(name, text) for name, text in TEXTS.items()]
    for corpus in corpora:
        corpus.round([page(name, "fox ant") for name in list(TEXTS)[::4]])
        corpus.round([*pages[1::2], page("0", "bee")])
        corpus.round(pages[::2])
    return [corpus.searcher() for corpus in corpora]


@settings(max_examples=200)
@given(queries)
def test_both_engines_match_the_right_documents_in_the_same_order(searchers, case):
    query, expected = case

    whoosh, tantivy = (searcher.search(query, limit=100) for searcher in searchers)

    assert set(names(whoosh)) == expected
    assert whoosh == tantivy
