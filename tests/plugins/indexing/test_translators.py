import mimetypes

import pytest

from cobnut.pipeline.search.clauses import Words
from cobnut.plugins.indexing.translators import TRANSLATORS


def accepts(field, typed, value):
    [translator] = (each for each in TRANSLATORS if each.name == field)
    return bool(translator.translate(Words(typed)).accepts(value))


@pytest.mark.parametrize(
    ("typed", "site"), [("Straße.de", "xn--strae-oqa.de"), ("http://münchen.de:8080/", "www.xn--mnchen-3ya.de:8080")]
)
def test_a_site_is_found_as_the_crawl_spells_it(typed, site):
    assert accepts("site", typed, site)


def test_extensions_are_known_without_the_systems_table(monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: (None, None))
    assert accepts("type", "docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document")
    assert not accepts("type", "docx", "application/pdf")
