"""E-mail messages: their headers and bodies. A sub-crawler gives their attachments."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from cobnut.pipeline.decoding import decode_text
from cobnut.pipeline.parse import media_types as types
from cobnut.pipeline.parse.dates import parse_date
from cobnut.pipeline.parse.interfaces import Parsed, Source, UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.urls.records import Link
from cobnut.plugins.documents.properties import with_properties
from cobnut.plugins.parsers.html import read_html

_POLICY = policy.default.clone(refold_source="none")
_WORD = re.compile(r"\w+")
_URL = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?')\]]""")


def parse(source: Source) -> Parsed:
    message = read_message(source)
    if message.get_content_type() == "multipart/encrypted" or _is_enveloped(message):
        raise UnreadableError(ParseStatus.ENCRYPTED, "it needs its recipient's key")
    bodies = [_read_body(part) for part in leaves(message) if is_body(part)]
    main_text = "\n\n".join(_without_repeats(body.text for body in bodies))
    subject, sender, *recipients = (_header(message, name) for name in ("subject", "from", "to", "cc"))
    parsed = Parsed(
        text="\n".join(filter(None, [subject, sender, *recipients, main_text])),
        main_text=main_text or None,
        links=[link for body in bodies for link in body.links],
    )
    date, language = parse_date(_header(message, "date")), _header(message, "content-language")
    return with_properties(parsed, title=subject, author=sender, date=date, language=language)


def read_message(source: Source) -> EmailMessage:
    # An editor's byte-order mark or blank line would end the headers before they begin.
    return message_from_bytes(source.stream.read().removeprefix(BOM_UTF8).lstrip(), policy=_POLICY)


def leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that have content. An attached message is one, whatever it holds."""
    if part.is_multipart() and part.get_content_type() != types.EMAIL:
        for child in cast("list[EmailMessage]", part.get_payload()):
            yield from leaves(child)
    else:
        yield part


def is_body(part: EmailMessage) -> bool:
    # A multipart is a leaf only if its boundary is missing, and then it is best read as text.
    is_text = part.get_content_type() in (types.TEXT, types.HTML) or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def content_of(part: EmailMessage) -> bytes:
    if part.is_multipart():
        attached = cast("EmailMessage", part.get_payload(0))
        return attached.as_bytes()
    return cast("bytes", part.get_payload(decode=True))


def _read_body(part: EmailMessage) -> Parsed:
    charset = part.get_content_charset()
    text = decode_text(content_of(part), None if charset == "us-ascii" else charset)  # Mailers say so of anything.
    if part.get_content_type() == types.HTML:
        return read_html(text)
    return Parsed(text=text, links=[Link(url) for url in _URL.findall(text)])


def _without_repeats(texts: Iterable[str]) -> Iterator[str]:
    """Most mail says the same twice, as plain text and as HTML, but some has only a notice in one of the two."""
    seen: set[str] = set()
    for text in texts:
        if not seen.issuperset(words := _WORD.findall(text)):
            seen.update(words)
            yield text


def _header(message: EmailMessage, name: str) -> str:
    """Decoded, but not parsed: the parsers of addresses and dates fail on much real mail."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    data = raw.encode("ascii", "surrogateescape")
    return str(_POLICY.header_fetch_parse("comments", raw if data.isascii() else decode_text(data))).strip()


def _is_enveloped(message: EmailMessage) -> bool:
    return "pkcs7-mime" in message.get_content_type() and message.get_param("smime-type") != "signed-data"
