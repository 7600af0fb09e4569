from datetime import UTC, datetime

import pytest

from cobnut.pipeline.parse.interfaces import UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.urls.records import Link
from support.documents import parsed, pdf_of


def test_text_and_properties():
    info = "/Title <FEFF00C900740065> /Author (Finance) /Subject (Figures) /CreationDate (D:20200131093000+01'30')"
    found = parsed("a.pdf", pdf_of("A hyphen-\nated word\nand more", info=info, catalog="/Lang (de)"))
    assert found.text.split() == ["A", "hyphenated", "word", "and", "more"]
    assert (found.title, found.author, found.description, found.language) == ("Éte", "Finance", "Figures", "de")
    assert found.date == datetime(2020, 1, 31, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "day"), [("D:2019", (2019, 1, 1)), ("20190203", (2019, 2, 3)), ("D:20190203000000Z", (2019, 2, 3))]
)
def test_short_dates(written, day):
    assert parsed("a.pdf", pdf_of("x", info=f"/ModDate ({written})")).date == datetime(*day, tzinfo=UTC)


def test_placeholders_are_no_properties():
    found = parsed("a.pdf", pdf_of("x", info="/Title (untitled) /Author (anonymous) /ModDate (D:00000000)"))
    assert (found.title, found.author, found.date) == ("", "", None)


def test_links_notes_and_form_fields():
    annotations = """<< /Subtype /Link /Rect [40 695 300 715] /A << /S /URI /URI (next.pdf) >> >>
        << /Subtype /Link /Rect [0 0 9 9] /Dest [3 0 R /Fit] >>
        << /Subtype /Text /Rect [0 0 9 9] /Contents (remark) >>
        << /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /V (answer) >>"""
    found = parsed("a.pdf", pdf_of("onward", annotations=annotations))
    assert found.links == [Link("next.pdf", "onward")]
    assert found.text.split() == ["onward", "remark", "answer"]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (pdf_of("x")[:60], ParseStatus.FAILED),
        (
            pdf_of("x", trailer=f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>"),
            ParseStatus.ENCRYPTED,
        ),
    ],
    ids=["cut", "password"],
)
def test_unreadable_files_say_why(content, status):
    with pytest.raises(UnreadableError) as raised:
        parsed("a.pdf", content)
    assert raised.value.status == status
