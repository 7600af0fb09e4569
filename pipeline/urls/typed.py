"""The URL that a user means."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.policy import UrlPolicy, url_policy

_URL = re.compile(r"[a-z][a-z0-9+.-]*://|file:", re.IGNORECASE)


def is_url(text: str) -> bool:
    return bool(_URL.match(text.strip()))


def local_path(url: str) -> Path:
    """The file that a normalized file: URL names."""
    return Path(unquote(url.removeprefix("file://"), errors="surrogateescape"))


def typed_url(text: str, settings: Settings) -> str:
    """A URL or a path, spelled as the crawldb would have it."""
    return judged_url(text, url_policy(settings))[0]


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
