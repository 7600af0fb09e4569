"""Turns what a parser found into clean columns, so that no parser has to tidy up after itself."""

import re

from cobnut.pipeline.parse import media_types
from cobnut.pipeline.parse.dates import in_utc, parse_date
from cobnut.pipeline.parse.interfaces import Parsed, Source
from cobnut.pipeline.parse.journal import Row
from cobnut.pipeline.parse.languages import language_of
from cobnut.pipeline.parse.outlinks import Place, canonical_of, outlinks_of
from cobnut.pipeline.reasons import META_REFRESH
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.policy import url_policy
from cobnut.pipeline.urls.records import LinkKind

MAX_LINE = 1000  # Characters in a title, a description, a heading or a metadata value.
MAX_HEADINGS = 1000

_LISTS = (media_types.SITEMAP, media_types.URI_LIST)
_SURROGATE = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # In a log, it would stick to the word that it colours.
_REPLACEMENTS = (("\0", " "), ("\xad", ""), ("\r\n", "\n"), ("\r", "\n"))  # U+00AD is the soft hyphen.


def columns_of(parsed: Parsed, source: Source, place: Place, settings: Settings) -> Row:
    policy, max_text = url_policy(settings), settings.parse.max_text
    links = outlinks_of(parsed, place, policy)
    is_list = source.content_type in _LISTS
    max_links = len(links) if is_list or settings.parse.max_outlinks < 0 else settings.parse.max_outlinks
    is_redirect = any(link.kind is LinkKind.REDIRECT and not link.refusal for link in links)
    text, main_text = clean(parsed.text[:max_text]), clean((parsed.main_text or "")[:max_text])
    remarks = {
        "marked noindex": parsed.noindex and not is_list,
        META_REFRESH: is_redirect,
        "text cut short (parser.text.max)": len(parsed.text) > max_text,
        "links cut short (db.max.outlinks.per.page)": len(links) > max_links,
    }
    return {
        "reason": "; ".join(remark for remark, applies in remarks.items() if applies) or None,
        "text": text,
        "main_text": main_text if main_text and main_text != text else None,
        "title": one_line(parsed.title),
        "description": one_line(parsed.description),
        "headings": "\n".join(filter(None, map(one_line, parsed.headings[:MAX_HEADINGS]))),
        "author": one_line(parsed.author),
        "date": in_utc(parsed.date) or parse_date(source.metadata.get("last-modified")),
        "language": language_of(parsed.language or source.metadata.get("content-language"), main_text or text),
        "canonical": canonical_of(parsed, place, policy),
        "noindex": parsed.noindex or is_redirect,
        "noarchive": parsed.noarchive,
        "needs_javascript": parsed.needs_javascript,
        "outlinks": [(url, _encodable(anchor), str(kind), refusal) for url, anchor, kind, refusal in links[:max_links]],
        "metadata": {one_line(name): one_line(str(value)) for name, value in parsed.metadata.items()},
    }


def clean(text: str) -> str:
    for old, new in _REPLACEMENTS:
        if old[0] in text:  # One character is found many times faster than two.
            text = text.replace(old, new)
    return _encodable(_COLOUR.sub("", text) if "\x1b" in text else text).strip()


def one_line(text: str) -> str:
    return " ".join(clean(text[: 10 * MAX_LINE]).split())[:MAX_LINE]


def _encodable(text: str) -> str:
    if text.isascii():
        return text
    try:
        text.encode()  # Many times faster than the search.
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text
