"""How documents, URLs and facet values are worded on a page."""

from datetime import datetime
from itertools import pairwise
from urllib.parse import unquote

from markupsafe import Markup

from cobnut.pipeline.parse import media_types
from cobnut.pipeline.search.results import Hit, StoredPage
from cobnut.pipeline.terminal import printable

Shown = Hit | StoredPage

# Types whose usual file suffix would not do as a name.
_TYPES = {
    media_types.TEXT: "Text",
    media_types.MARKDOWN: "Markdown",
    media_types.EMAIL: "Email",
    media_types.ATOM: "Atom",
    media_types.JSON_LINES: "JSON Lines",
}
_LANGUAGE_PAIRS = """af:Afrikaans ak:Akan am:Amharic ar:Arabic az:Azerbaijani be:Belarusian bg:Bulgarian bn:Bengali
    ca:Catalan cs:Czech cy:Welsh da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish et:Estonian
    fa:Persian fi:Finnish fr:French gu:Gujarati he:Hebrew hi:Hindi hr:Croatian hu:Hungarian hy:Armenian id:Indonesian
    it:Italian ja:Japanese jv:Javanese ka:Georgian km:Khmer kn:Kannada ko:Korean la:Latin lt:Lithuanian lv:Latvian
    mk:Macedonian ml:Malayalam mr:Marathi my:Burmese nb:Bokmål ne:Nepali nl:Dutch no:Norwegian or:Odia pa:Punjabi
    pl:Polish pt:Portuguese ro:Romanian ru:Russian si:Sinhala sk:Slovak sl:Slovenian sn:Shona sr:Serbian sv:Swedish
    ta:Tamil te:Telugu th:Thai tk:Turkmen tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese
    yi:Yiddish zh:Chinese zu:Zulu"""
_LANGUAGES = dict(pair.split(":") for pair in _LANGUAGE_PAIRS.split())


def is_web_url(url: str) -> bool:
    """Only these become links. Browsers do not follow file: or ftp:, and other schemes could run something."""
    return url.startswith(("http://", "https://"))


def is_on_web(document: Shown) -> bool:
    return is_web_url(document.url) and not document.containers


def file_name(document: Shown) -> str:
    name = document.path or unquote(document.url.partition("?")[0])
    return printable(name).replace("\\", "/").rstrip("/").rpartition("/")[2]


def title(document: Shown) -> str:
    return printable(document.title).strip() or file_name(document) or document.url


def readable(url: str) -> str:
    """A URL as people read it, and a file's as its path."""
    return printable(unquote(url)).removeprefix("https://").removeprefix("http://").removeprefix("file://")


def trail(document: Shown) -> list[str]:
    """Where it lies: its URL, or that of its outermost container and then its path within each."""
    urls = [*document.containers, document.url]
    inner = (url.removeprefix(outer).lstrip(":") for outer, url in pairwise(urls))
    return [readable(urls[0]), *map(printable, inner)]


def highlighted(hit: Hit) -> Markup:
    text, parts, place = printable(hit.snippet), [], 0
    for start, end in hit.highlights:
        parts += [text[place:start], Markup("<mark>%s</mark>") % text[start:end]]
        place = end
    return Markup().join([*parts, text[place:]])


def type_name(content_type: str) -> str:
    suffix = media_types.suffix_of(content_type)
    return _TYPES.get(content_type) or (suffix[1:].upper() if suffix else content_type)


def facet_name(facet: str, value: str) -> str:
    if facet == "type":
        return type_name(value)
    return _LANGUAGES.get(value, value) if facet == "lang" else printable(value)


def day(date: datetime) -> str:
    return f"{date.day} {date:%b} {date.year}"
