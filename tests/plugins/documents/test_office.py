import struct
from datetime import UTC, datetime

import pytest
from office_oxide import PptxWriter, XlsxWriter

from cobnut.pipeline.parse.interfaces import UnreadableError
from cobnut.pipeline.urls.records import Link
from cobnut.plugins.documents.xls_extras import extra_texts
from support.documents import docx_of, paragraph, parsed, text_box
from support.shared import SHARED, needs_shared

PUBLIC = SHARED / "public/documents"


def test_docx_text_links_and_properties():
    table = f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>"
    link = '<w:p><w:hyperlink r:id="link"><w:r><w:t>onward</w:t></w:r></w:hyperlink></w:p>'
    properties = """<dc:title>Plan</dc:title><dc:creator>Finance</dc:creator><dc:language>de-CH</dc:language>
        <dcterms:created>2019-01-01T00:00:00Z</dcterms:created><dcterms:modified>2020-02-03T04:00:00Z</dcterms:modified>"""
    found = parsed("a.zip", docx_of(text_box("boxed") + table + link, properties=properties))
    assert found.text.split() == ["boxed", "left", "right", "onward"]
    assert found.links == [Link("http://example.com/", "onward")]
    assert (found.title, found.author, found.language) == ("Plan", "Finance", "de-CH")
    assert found.date == datetime(2020, 2, 3, 4, tzinfo=UTC)


def test_a_long_sheet_is_read_to_its_end_and_gives_no_title():
    book = XlsxWriter()
    book.add_sheet("Sheet1")
    for row in range(12_000):
        book.set_cell(0, row, 0, f"row{row}")
    found = parsed("a.xlsx", book.to_bytes())
    assert (found.text.split()[-1], found.title) == ("row11999", "")


def test_slides_without_properties_go_by_their_first_title():
    slides = PptxWriter()
    slides.set_slide_title(slides.add_slide(), "Roadmap")
    slides.add_slide_text(0, "Details")
    found = parsed("a.pptx", slides.to_bytes())
    assert (found.title, found.text.split()) == ("Roadmap", ["Roadmap", "Details"])


def test_a_cut_file_says_that_it_cannot_be_read():
    with pytest.raises(UnreadableError, match="docx file cannot be read"):
        parsed("a.docx", docx_of(paragraph("x"))[:300])


@needs_shared
@pytest.mark.parametrize("name", ["testWORD_various.doc", "testWORD_various.docx"])
def test_word_asides_are_text(name):
    found = parsed(name, (PUBLIC / name).read_bytes())
    for phrase in ("Here is a text box", "This is a footnote", "the header text", "the footer text"):
        assert phrase in found.text
    assert Link("http://tika.apache.org/", "This is a hyperlink") in found.links


@needs_shared
def test_binary_properties_are_read_in_their_code_page():
    content = (PUBLIC / "testWORD.doc").read_bytes().replace(b"Sample Word Document\0", b"\x93ample Word Documen\x94\0")
    found = parsed("a.doc", content)
    assert (found.title, found.date) == ("“ample Word Documen”", datetime(2010, 11, 12, 16, 22, tzinfo=UTC))


def test_xls_text_boxes_headers_and_footers():
    records = [
        (0x14, b"\x11\0\0" + b'&C&"Arial"&12Top&P'),
        (0x1B6, bytes(10) + b"\5\0"),
        (0x3C, b"\0bo"),
        (0x3C, b"\1" + "xéд".encode("utf-16-le")),
        (0x3C, b"\0formatting"),
        (0x15, b"\4\0\0Foot"),
    ]
    workbook = b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records)
    assert list(extra_texts(workbook)) == ["Top", "boxéд", "Foot"]


def test_a_long_text_overrules_the_default_language():
    body = paragraph("Die Sitzung beginnt am Morgen und endet, wenn alle Fragen geklärt sind. " * 10)
    assert parsed("a.docx", docx_of(body, properties="<dc:language>en-US</dc:language>")).language == "de"
