"""Reads seeds as people type them and save them."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path

from cobnut.pipeline import hooks
from cobnut.pipeline.crawldb.seed_rows import Row, seed_rows
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.parse.decoding import decode_text
from cobnut.pipeline.registry import provided
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.policy import NOT_INCLUDED, url_policy
from cobnut.pipeline.urls.typed import is_url, local_path, typed_url

log = logging.getLogger(__name__)

_CREDENTIALS = re.compile(r"[^/]*//[^/?#]*@")
_HOST_NAME = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?(/|$)")
_SECOND_URL = re.compile(r"\s(https?|ftp)://", re.IGNORECASE)
_MAX_WARNINGS = 10
_MAX_INTERVAL = 100 * 365 * 24 * 60 * 60


@dataclass(slots=True)
class Seed:
    url: str
    score: float | None = None
    interval: int | None = None
    is_interval_fixed: bool = False
    metadata: dict[str, str] = field(default_factory=dict)


class SeedReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._policy = url_policy(settings)
        self._schemes = {scheme for protocol in provided(hooks.protocols, settings) for scheme in protocol.schemes}

    def read(self, typed: Iterable[str | Path], seed_file: Path | None = None) -> Iterator[Seed]:
        yield from map(self._typed, typed)
        if seed_file:
            yield from self._listed(seed_file.expanduser())

    def _typed(self, text: str | Path) -> Seed:
        """A URL, or the path of a file or folder. Raises CobnutError if it is neither."""
        try:
            return Seed(self._url(str(text)))
        except ValueError as error:
            raise CobnutError(f"Bad seed: {error}.") from None

    def _listed(self, path: Path) -> Iterator[Seed]:
        """The seeds in a file, or in the files of a folder. Other lines, such as a title, are reported and skipped."""
        found = skipped = 0
        for file in _seed_files(path):
            for number, fields in _rows(file):
                try:
                    if seed := self._row(fields):
                        found += 1
                        yield seed
                except CobnutError as error:
                    raise CobnutError(f"Bad seed on line {number} of {file}: {error}") from None
                except ValueError as error:
                    skipped += 1
                    if skipped <= _MAX_WARNINGS:
                        log.warning("Skipped line %d of %s: %s.", number, file, error)
        if skipped > _MAX_WARNINGS:
            log.warning("Skipped %d lines in all.", skipped)
        if not found:
            raise CobnutError(f"There are no seeds in {path}. Write one URL on each line.")

    def _row(self, fields: list[str]) -> Seed | None:
        if not fields or fields[0].startswith("#"):
            return None
        fields = sorted(fields, key=lambda field: not is_url(field))  # The URL may be in any column.
        if any(map(is_url, fields[1:])) or _SECOND_URL.search(fields[0]):
            raise ValueError("it holds several URLs; write one on each line")
        if not (is_url(fields[0]) or fields[0].startswith(("/", "~"))):
            raise ValueError(f"{fields[0][:200]!r} is not a URL{_scheme_hint(fields[0])}")
        seed = Seed(self._url(fields[0]))
        for key, equals, value in (item.partition("=") for item in fields[1:]):
            if equals:
                _set(seed, key.strip(), value.strip())
        return seed

    def _url(self, text: str) -> str:
        if _CREDENTIALS.match(text):
            raise ValueError("the URL holds a user name or password; give those as settings, which keep them secret")
        try:
            url = typed_url(text, self._settings)
        except CobnutError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        if url.startswith("file:") and not (text and local_path(url).exists()):
            raise ValueError(f"{text[:200]!r} is neither a web URL nor an existing file or folder{_scheme_hint(text)}")
        if (scheme := url.partition(":")[0]) not in self._schemes:
            raise ValueError(f"{scheme}: URLs cannot be fetched, only {', '.join(sorted(self._schemes))}")
        if (refusal := self._policy.refusal(url)) not in (None, NOT_INCLUDED):
            raise ValueError(f"{url[:200]} is refused: {refusal}")
        return url


def _scheme_hint(text: str) -> str:
    return f"; for a site, write https://{text[:200]}" if _HOST_NAME.match(text) else ""


def _seed_files(path: Path) -> list[Path]:
    if not path.exists():
        raise CobnutError(f"There is no seed file or folder {path}.")
    return sorted(file for file in path.glob("[!.]*") if file.is_file()) if path.is_dir() else [path]


def _rows(file: Path) -> Iterator[Row]:
    try:
        yield from seed_rows(decode_text(file.read_bytes()), is_csv=file.suffix.lower() == ".csv")
    except csv.Error as error:
        raise CobnutError(f"{file} looks like a table, but cannot be read as one: {error}.") from None


def _set(seed: Seed, key: str, value: str) -> None:
    match re.sub("[ _-]", "", key.lower()):
        case "nutch.score":
            seed.score = _number(key, value)
        case "nutch.fetchinterval.fixed" if value.startswith("-"):
            pass  # Nutch's way to say that it is not fixed.
        case "nutch.fetchinterval" | "nutch.fetchinterval.fixed":
            seed.interval = min(int(_number(key, value)), _MAX_INTERVAL) or None
            seed.is_interval_fixed = key.lower().endswith(".fixed")
        case _:
            seed.metadata[key] = value


def _number(key: str, value: str) -> float:
    with suppress(ValueError):
        if isfinite(number := float(value)) and number >= 0:
            return number
    raise CobnutError(f"{key}={value} is not a number such as 10 or 2.5.")
