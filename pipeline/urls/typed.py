"""The URL that a user means."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.policy import UrlPolicy, url_policy
from cobnut.pipeline.urls.records import MEMBER_SEPARATOR

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|file:", re.IGNORECASE)
# A compressed tar is one archive, but `a.tgz::a.tar::b.txt` is a fair way to ask for `a.tgz::b.txt`.
_INNER_TAR = re.compile(r"(?i)(\.(?:gz|z|bz2|xz|zst|tgz|tbz2?|txz|tzst))::[^/:]+\.tar(?=::)")


def is_url(text: str) -> bool:
    return bool(_URL.match(text.strip()))


def local_path(url: str) -> Path:
    """The file that a normalized file: URL names."""
    return Path(unquote(url.removeprefix("file://"), errors="surrogateescape"))


def typed_url(text: str, settings: Settings) -> str:
    """A URL or a path, spelled as the crawldb would have it."""
    return judged_url(text, url_policy(settings))[0]


def url_spellings(typed: str, settings: Settings) -> list[str]:
    """How the crawldb may spell a URL or path that may go on into an archive, the likeliest first."""
    typed = typed.encode(errors="replace").decode()
    # The separator may also be part of an IPv6 address or a page's name, so each place that it could be is tried.
    ends = [match.start() for match in re.finditer(MEMBER_SEPARATOR, typed)]
    guesses = [typed]
    for end in (*ends, len(typed)):
        with suppress(CobnutError):
            page, path = typed_url(typed[:end], settings), typed[end:]
            guesses += [page + path, page + unquote(path)]  # Browsers and WARC files escape a member's path.
    return [*guesses, *(_INNER_TAR.sub(r"\1", guess) for guess in guesses)]


def judged_url(text: str, policy: UrlPolicy) -> tuple[str, str | None]:
    """As `typed_url`, with why the filters refuse it, if they do."""
    try:
        if is_url(text):
            judged = policy.judge(text)
            if not judged[0].startswith("file:///"):
                return judged
            path = local_path(judged[0])
        else:
            path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user.)
        # A folder that has been deleted is still known by its slash.
        is_folder = path.is_dir() or text.endswith("/")
        return policy.judge(path.resolve().as_uri().removesuffix("/") + "/" * is_folder)
    except ValueError:
        raise CobnutError(f"{text[:200]} is not a valid URL.") from None
