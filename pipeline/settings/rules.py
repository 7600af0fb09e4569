"""The formats of Nutch's URL rule files. Each reader raises ValueError, naming the line, for a bad rule."""

from __future__ import annotations

import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from cobnut.pipeline.settings.java import java_regex, java_replacement
from cobnut.pipeline.settings.xml import xml_root

if TYPE_CHECKING:
    from collections.abc import Iterator

    import regex

    from cobnut.pipeline.settings.option import RuleText

_CACHED = 4  # A long list is read to check it, and again to use it.
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"^\s*#.*|\s#[^\]]*$")  # Not within a character class such as [ #].
_WITH_PATH = re.compile(r"\w+://[^/]+/|file:/+[^/]")
_NOT_IN_A_HOST = re.compile(r"[\s/*@?,;\"']|^\.|:\d*$")


@dataclass(frozen=True)
class RegexRule:
    line: int
    accepts: bool
    pattern: regex.Pattern[str]
    site: str | None  # The host or domain to which it is limited.


@dataclass(frozen=True)
class Suffixes:
    endings: tuple[str, ...]
    are_refused: bool
    ignores_case: bool
    is_path_only: bool


@lru_cache(_CACHED)
def regex_rules(rules: RuleText) -> tuple[RegexRule, ...]:
    found, site = [], None
    for number, line in _lines(rules):
        sign, rest = line[0], line[1:].strip()
        with _at(number):
            if sign in "+-":
                found.append(RegexRule(number, sign == "+", java_regex(rest), site))
            elif sign in "><":
                site = _host(rest) if sign == ">" else None
            elif sign != " ":  # Nutch takes an indented line for a comment.
                raise ValueError(f"{line[:200]!r} does not start with +, - or #")
    return tuple(found)


def indented_rules(rules: RuleText) -> list[int]:
    """The lines that look like regex rules, but are not."""
    return [number for number, line in _lines(rules) if re.match(r" \s*[-+]", line)]


@lru_cache(_CACHED)
def hosts(rules: RuleText) -> frozenset[str]:
    found = set()
    for number, entry in _entries(rules):
        with _at(number):
            found.add(_host(entry))
    return frozenset(found)


def prefixes(rules: RuleText) -> tuple[str, ...]:
    """Those that go beyond the host are spelled as URLs are, or capitals and accents in them would never match."""
    from ada_url import URL

    entries = (entry for _, entry in _entries(rules))
    return tuple(URL(each).href if _WITH_PATH.match(each) and URL.can_parse(each) else each for each in entries)


def suffixes(rules: RuleText) -> Suffixes:
    entries = [entry for _, entry in _entries(rules)]
    modes = [entry for entry in entries if entry[0] in "+-"]
    flags = "".join(modes)
    endings = tuple(entry.lower() if "I" in flags else entry for entry in entries if entry[0] not in "+-")
    return Suffixes(endings, bool(modes) and modes[-1][0] == "+", "I" in flags, "P" in flags)


def rewrites(rules: RuleText) -> list[tuple[regex.Pattern[str], str]]:
    """Pairs of a pattern and what its `sub` takes."""
    found = []
    for rule in xml_root(rules.text, "regex-normalize") if rules.text.strip() else ():
        source, substitution = (rule.findtext("pattern") or "").strip(), rule.findtext("substitution")
        with _at(rule.sourceline):
            if rule.tag != "regex" or not source or substitution is None:
                raise ValueError("a rule is a <regex> that holds a <pattern> and a <substitution>")
            pattern = java_regex(source)
            found.append((pattern, java_replacement(substitution.strip(), pattern)))
    return found


def _lines(rules: RuleText) -> Iterator[tuple[int, str]]:
    """Numbered lines, less comments and empty ones. No URL holds a space or a #, so no rule loses by this."""
    for number, line in enumerate(_LINE_END.split(rules.text), 1):
        if line := _COMMENT.sub("", line).rstrip():
            yield number, line


def _entries(rules: RuleText) -> Iterator[tuple[int, str]]:
    return ((number, line.lstrip()) for number, line in _lines(rules))


def _host(text: str) -> str:
    """As it is spelled in a normalized URL."""
    from ada_url import URL

    if not _NOT_IN_A_HOST.search(text):
        with suppress(ValueError):
            return URL(f"http://{text}/").hostname
    raise ValueError(f"{text[:200]!r} is not one host or domain, such as example.com")


@contextmanager
def _at(line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from None
