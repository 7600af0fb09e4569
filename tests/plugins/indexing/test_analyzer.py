import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.index.analysis import GAP, analyze
from cobnut.pipeline.search.matching import spans
from cobnut.plugins.indexing.analyzer import StandardAnalyzer

analyzer = StandardAnalyzer()


def words(text):
    return [analyzer.fold(word) for word, _, _ in spans(analyzer, text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and C++17; g++", "c++ c# and c++ 17 g++"),
        ("page.html#top i+j a#b", "page html top i j a b"),
        ("os.path.join(foo_bar)", "os path join foo bar"),
        ("Straße ŒUVRE İstanbul Łódź ﬁne Ｗｉｄｅ", "strasse oeuvre istanbul lodz fine wide"),
        ("hy\u00adphen no\u00a0break", "hyphen no break"),
        ("Ελλάδα ёлка йод", "ελλαδα елка йод"),
        ("مِيناء שָׁלוֹם", "ميناء שלום"),
        ("हिन्दी भाषा தமிழ்", "हिन्दी भाषा தமிழ்"),
        ("東京でPython3。ｶﾞｽ", "東 京 で python3 ガ ス"),
        ("한국어 น้ำ", "한 국 어 น้ ํา"),
    ],
)
def test_words_are_split_and_folded(text, expected):
    assert " ".join(words(text)) == expected


@given(st.text("aeAÉéñüßÅøйЁάがパ한국क़ि 1-"))
def test_composed_and_decomposed_text_give_the_same_words(text):
    assert words(unicodedata.normalize("NFD", text)) == words(unicodedata.normalize("NFC", text))


@given(
    st.lists(
        st.tuples(st.text().filter(lambda text: GAP not in text), st.sampled_from(["en", "de", "", "zz"])), min_size=1
    )
)
def test_documents_in_bulk_are_analyzed_as_queries_are_one_by_one(documents):
    texts, languages = zip(*documents, strict=True)

    tokens = analyze(analyzer, {"main": texts}, languages)[0]["main"]

    for n, (text, language) in enumerate(documents):
        terms = tokens.terms.take(tokens.ids[tokens.bounds[n] : tokens.bounds[n + 1]]).to_pylist()
        assert terms == analyzer.stem(words(text), language)
        assert all(term.split() == [term] for term in terms)


@given(st.text("aC1_+#.- "))
def test_ascii_is_split_as_any_other_text_is(text):
    assert [*analyzer.split(text), "é"] == analyzer.split(f"{text} é")
