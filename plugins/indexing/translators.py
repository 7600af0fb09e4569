"""What `site:`, `url:`, `title:`, `type:`, `lang:` and `date:` mean."""

import re
from datetime import MAXYEAR, UTC, datetime, timedelta

from cobnut.pipeline.index.interfaces import QueryTranslator
from cobnut.pipeline.parse.media_types import type_of_name
from cobnut.pipeline.search.clauses import Clause, Dated, Where, Words
from cobnut.pipeline.urls.sites import typed_site

_RANGES = [
    re.compile(r"\[?\s*(\S*?)\s*(?:\.\.|\bTO\b)\s*([^\s\]]*)\s*\]?", re.IGNORECASE),
    re.compile(r"(\d{8})-(\d{8})"),  # Nutch's form.
]
_PERIOD = re.compile(r"(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?")
_DATE_ADVICE = "write a date as 2024, 2024-05 or 2024-05-31, and a range as [2024-01 TO 2024-06]"


def _site(words: Words) -> Clause:
    """A host and those below it, on any port unless one is given, and within a path if one is given."""
    host, path = typed_site(words.text)
    site = rf"([^/]*\.)?{re.escape(host)}(:\d+)?"
    if path.strip("/"):
        return Where("url", re.compile(rf"[a-z]+://{site}{re.escape(path)}").match)
    return Where("site", re.compile(site).fullmatch)


def _type(words: Words) -> Clause:
    """A media type, either half of one, or a file extension."""
    name = words.text.lower().lstrip(".")
    names = {name, type_of_name(f".{name}") or name}
    return Where("type", lambda value: not names.isdisjoint([value, *re.split("[/+]", value)]))


def _language(words: Words) -> Clause:
    code = re.split("[-_]", words.text.lower())[0]
    return Where("lang", lambda value: value == code)


def _date(words: Words) -> Clause:
    """Both ends of a range are included whole: up to 2024 means up to its last moment."""
    found = next(filter(None, (pattern.fullmatch(words.text) for pattern in _RANGES)), None)
    first, last = found.groups() if found else (words.text, words.text)
    return Dated(None if first in ("", "*") else _period(first)[0], None if last in ("", "*") else _period(last)[1])


def _period(text: str) -> tuple[datetime, datetime]:
    """The first moment of a year, month or day, and of the next."""
    found = _PERIOD.fullmatch(text)
    if not found:
        raise ValueError(_DATE_ADVICE)
    year, month, day = found.groups()
    start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
    if start.year == MAXYEAR:
        return start, datetime.max.replace(tzinfo=UTC)
    if day:
        return start, start + timedelta(days=1)
    return start, (start + timedelta(days=31 if month else 366)).replace(day=1)


TRANSLATORS = [
    QueryTranslator("site", _site),
    QueryTranslator("url", lambda words: words.within("url")),
    QueryTranslator("title", lambda words: words.within("title")),
    QueryTranslator("type", _type),
    QueryTranslator("lang", _language),
    QueryTranslator("date", _date),
]
