"""A page's visible text, and the part of it that is not the site's furniture."""

from turbohtml import Document, Element, Node, PlainText, Text

from cobnut.pipeline.parse.interfaces import Parsed

_LAYOUT = PlainText(layout="strict", bullet="")
_UNSEEN = "script, style, iframe, noembed, datalist, rp, rt, svg title, svg desc, a.headerlink"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

# The renderer would pad a table into a grid, drop its caption, and run the others into their neighbours.
_LINES = ("table", "caption", "thead", "tbody", "tfoot", "tr", "center", "legend", "fieldset", "dialog")
_WORDS = "td, th, button, label, option, textarea, text"

_MAIN = "main, [role=main]"
_NAVIGATION = "nav, [role=navigation], [role=search], .breadcrumb, .breadcrumbs"
_FURNITURE = (
    f"{_NAVIGATION}, aside, [role=banner], [role=contentinfo], [role=complementary], "
    ":is(header, #header):not(article *, section *, :has(> h1)), footer:not(article *, section *), "
    "#footer, #sidebar, #nav, #menu, .footer, .sidebar, .navbar, .navheader, .navfooter"
)

_MOUNT_POINTS = ":is(#root, #app, #__next, #__nuxt, app-root):empty"
_FEW_CHARACTERS = 25  # "Loading, please wait..."
_NOTICE_CHARACTERS = 300  # "This site needs JavaScript", or a line of copyright.


def remove_unseen(document: Document) -> None:
    document.remove(f"{_UNSEEN}, template:not([shadowrootmode])").strip_tags("template")


def add_text(document: Document, parsed: Parsed) -> None:
    """Set the text and the headings. This flattens the tree."""
    remove_unseen(document)
    for element in list(document.iter_elements(_LINES)):
        element.tag = "div"
    for element in document.select(_WORDS):
        element.tag = "span"
        element.insert(0, Text(" "))
        element.append(Text(" "))
    for link in document.select("a + a"):
        if isinstance(link.previous_sibling, Element):  # A menu that only its style sheet spaces out.
            link.insert(0, Text(" "))
    parsed.text = document.to_text(_LAYOUT)
    parsed.headings = [element.to_text() for element in document.iter_elements(_HEADINGS)]


def text_less_furniture(document: Document) -> str | None:
    """The main text by the page's own structure, after `add_text`. This prunes the tree."""
    return main_part(document).to_text(_LAYOUT) or None


def main_part(document: Document) -> Node:
    """This prunes the tree."""
    main = document.select_one(f":is({_MAIN}):not([hidden])")
    part = main.remove(_NAVIGATION) if main else document.remove(f":is({_FURNITURE}):not(html, body)")
    # A lone article is the main part, unless it is so short that it may be a teaser.
    articles = part.select("article:not(article *)")
    return articles[0] if len(articles) == 1 and 2 * len(articles[0].text) > len(part.text) else part


def is_script_shell(document: Document, parsed: Parsed) -> bool:
    """Whether the page has next to nothing to show until its scripts have run. Call it after `add_links`."""
    is_mounted = document.select_one(_MOUNT_POINTS) is not None
    if (parsed.links and not is_mounted) or not document.select_one("script"):
        return False
    seen = len(document.to_text(_LAYOUT))
    notice = sum(len(element.to_text(_LAYOUT)) for element in document.select("body noscript"))
    return notice < _NOTICE_CHARACTERS and seen - notice < (_NOTICE_CHARACTERS if is_mounted else _FEW_CHARACTERS)
