import pyromark
import pytest
import turbohtml

from cobnut.pipeline.settings import Settings
from cobnut.plugins.parsers.html import HtmlParser
from support.documents import source_of

PROSE = "<p>" + "Hazels flower in late winter, long before their leaves. " * 8


def markdown(page):
    return HtmlParser(Settings()).markdown(source_of("a.html", page), "http://example.com/docs/a.html")


@pytest.mark.parametrize("wrapper", ["main", "article", "div", "table><tr><td"])
def test_links_headings_and_tables_are_kept_and_menus_are_not(wrapper):
    table = "<table><tr><th>Nut</th><th>Grams</th></tr><tr><td>Cob</td><td>3</td></tr></table>"
    text = markdown(f"<nav>Menu</nav><{wrapper}>{PROSE}<a href=b.html>More</a></p><h3>Sizes</h3>{table}{PROSE}")
    for expected in ("[More](http://example.com/docs/b.html)", "### Sizes", "| Cob | 3 |"):
        assert expected in text
    assert "Menu" not in text


def test_code_is_kept_as_it_is():
    text = markdown(f"<article>{PROSE}Call <code>crack()</code> first.<pre>if a &lt; b:\n    crack()</pre>")
    assert "Call `crack()` first." in text
    assert "```\nif a < b:\n    crack()\n```" in text


def test_nothing_in_it_runs_or_loads():
    text = markdown(
        "<p>&lt;script&gt; ![a](b) <a href=' JavaScript:x()'>c</a> <img src=d.png alt=e><script>f</script>"
        "<table><tr><td><ul><li onclick=g>h</ul></table>"
        "<table onclick=i><tr><td rowspan=2><img src=j.png><a href=javascript:k>l</a><td>m<tr><td>n</table>"
    )
    assert not turbohtml.parse(pyromark.html(text)).select("script, img, [href], [onclick]")
