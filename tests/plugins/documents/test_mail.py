from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from cobnut.pipeline.parse.interfaces import UnreadableError
from support.documents import parsed


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_headers_and_body(start):
    found = parsed(
        "a.eml",
        start
        + b"From: =?utf-8?q?B=C3=BCro?= <a@example.com>\r\nTo: <<broken\r\nSubject: Gr\xc3\xbc\xc3\x9fe\r\n vom See\r\n"
        b"Date: Mon, 3 Feb 2020 05:00:00 +0100\r\nContent-Type: text/plain; charset=koi8-r\r\n"
        b"Content-Transfer-Encoding: quoted-printable\r\n\r\n=C4=\r\n=C1 (http://example.com/a).",
    )
    assert (found.title, found.author) == ("Grüße vom See", "Büro <a@example.com>")
    assert found.date == datetime(2020, 2, 3, 4, tzinfo=UTC)
    assert found.main_text == "да (http://example.com/a)."
    assert "broken" in found.text
    assert [link.href for link in found.links] == ["http://example.com/a"]


@pytest.mark.parametrize(("plain", "words"), [("Come over", "Come over"), ("See HTML", "See HTML Come over")])
def test_alternative_bodies_count_once_unless_they_differ(plain, words):
    mail = EmailMessage()
    mail.set_content(plain)
    mail.add_alternative('<p>Come <a href="http://example.com/">over</a>', subtype="html")
    found = parsed("a.eml", mail.as_bytes())
    assert found.text.split() == words.split()
    assert [link.href for link in found.links] == ["http://example.com/"]


@pytest.mark.parametrize("content_type", ["multipart/mixed", "text/plain; charset=us-ascii", "text/plain; charset=x-y"])
def test_a_wrongly_labelled_body_is_read(content_type):
    assert parsed("a.eml", f"Date: never\nContent-Type: {content_type}\n\nGrüße").text == "Grüße"


@pytest.mark.parametrize("content_type", ["multipart/encrypted", "application/pkcs7-mime; smime-type=enveloped-data"])
def test_encryption_is_reported(content_type):
    with pytest.raises(UnreadableError, match="key"):
        parsed("a.eml", f"Content-Type: {content_type}\n\nAAAA")
