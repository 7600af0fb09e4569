"""The main part of a page as Markdown, for export."""

import turbohtml
from turbohtml import Document, Markdown

from cobnut.plugins.parsers.html.article import article_markup
from cobnut.plugins.parsers.html.text import main_part, remove_unseen

# No tag is kept and no image is embedded, so that whoever views the export loads and runs nothing.
_STYLE = Markdown(images=Markdown.Images(mode="alt"), tables=Markdown.Tables(cell_blocks="text"))
_LINK_SCHEMES = ("http:", "https:", "ftp:", "file:", "mailto:")
_LAYOUT_TABLES = ":is(table, tbody, tr, td):has(table, h1, h2, h3, pre)"  # A cell in Markdown is one line.


def markdown_of(document: Document, base_url: str, *, is_article: bool, is_narrowed: bool) -> str:
    """This changes the tree."""
    for anchor in document.select("a[href^='#']"):
        del anchor.attrs["href"]
    document.resolve_links(base_url)
    # trafilatura is for prose: it breaks up a sentence at each piece of code.
    if is_article and not is_narrowed and not document.select_one("pre, code") and (markup := article_markup(document)):
        document = turbohtml.parse(markup)
    remove_unseen(document)
    for link in document.select("a[href]"):
        if not (link.attr("href") or "").startswith(_LINK_SCHEMES):
            del link.attrs["href"]
    for element in document.select(_LAYOUT_TABLES):
        element.tag = "div"
    return (document if is_narrowed else main_part(document)).to_markdown(_STYLE)
