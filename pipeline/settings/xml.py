"""Reads the XML files of a Nutch conf folder."""

from typing import Any


def xml_root(text: str, tag: str, url: str | None = None) -> Any:
    """The root, which must be `tag`, without comments. Raises ValueError. XIncludes are found relative to `url`."""
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    body = text.lstrip()
    if body.startswith("<?xml "):  # It must come first, and its encoding no longer holds. Lines keep their numbers.
        text = text.replace("<?xml ", "<?declaration ", 1)
    try:
        root = etree.fromstring(text.encode(), parser, base_url=url)
        if url:
            root.getroottree().xinclude()
    except (etree.XMLSyntaxError, etree.XIncludeError) as error:
        fault = error.error_log.last_error
        raise ValueError(f"line {max(fault.line, 1)}: {fault.message.strip()}") from None
    if root.tag != tag:
        raise ValueError(f"line {root.sourceline}: the outermost element must be <{tag}>")
    return root
