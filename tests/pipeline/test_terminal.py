from urllib.parse import quote

import pytest
from ada_url import normalize_url
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.terminal import legible


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("file:///a%20b/%D0%BE%D1%82%D1%87%D1%91%D1%82%20%231.pdf", "file:///a%20b/отчёт%20%231.pdf"),
        ("file:///caf%E9", "file:///caf%E9"),  # Not UTF-8.
        ("http://example.com/%E2%80%AEfdp.exe", "http://example.com/%E2%80%AEfdp.exe"),  # It would reverse the text.
    ],
)
def test_letters_are_shown_and_all_else_stays_escaped(url, shown):
    assert legible(url) == shown


@given(st.text() | st.binary())
def test_a_legible_url_names_the_same_page(name):
    url = f"http://example.com/x{quote(name, safe='')}"
    assert normalize_url(legible(url)) == url
