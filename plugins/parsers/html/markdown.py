"""The main part of a page as Markdown, for export."""

import turbohtml
from turbohtml import Document, Markdown, Text
from turbohtml.clean import OnDisallowed, Policy, sanitize_node

from cobnut.plugins.parsers.html.article import article_markup
from cobnut.plugins.parsers.html.text import main_part, remove_unseen

# What Markdown cannot express, such as a cell that spans rows, stays HTML. So only harmless tags may reach the writer.
_TAGS = """a blockquote br caption code dd div dl dt em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td tfoot th
    thead tr ul"""
_HARMLESS = Policy(
    tags=frozenset(_TAGS.split()),
    attributes={
        "a": frozenset({"href"}),
        "code": frozenset({"class"}),  # Its language.
        "*": frozenset({"colspan", "rowspan", "start"}),
    },
    transform_tags={
        "b": "strong",
        "i": "em",
        **dict.fromkeys(["tt", "kbd", "samp"], "code"),
        **dict.fromkeys(["article", "aside", "details", "figcaption", "figure", "footer", "header", "section"], "div"),
        **dict.fromkeys(["address", "button", "center", "form", "label", "legend", "option", "summary"], "div"),
    },
    url_schemes=frozenset({"http", "https", "ftp", "file", "mailto"}),
    on_disallowed_tag=OnDisallowed.STRIP,
)
_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_LAYOUT_TABLES = ":is(table, tbody, tr, td):has(table, h1, h2, h3, pre)"  # A cell in Markdown is one line.


def markdown_of(document: Document, base_url: str, *, is_article: bool, is_narrowed: bool) -> str:
    """This changes the tree."""
    for anchor in document.select("a[href^='#']"):
        del anchor.attrs["href"]
    document.resolve_links(base_url)
    # trafilatura is for prose: it breaks up a sentence at each piece of code.
    if is_article and not is_narrowed and not document.select_one("pre, code") and (markup := article_markup(document)):
        document = turbohtml.parse(markup)
    remove_unseen(document.remove("head"))
    for image in document.select("img[alt]"):
        image.replace_with(Text(image.attr("alt") or ""))
    for element in document.select(_LAYOUT_TABLES):
        element.tag = "div"
    return sanitize_node(document if is_narrowed else main_part(document), _HARMLESS).to_markdown(_STYLE)
