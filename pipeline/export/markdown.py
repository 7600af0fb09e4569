"""A folder of Markdown files: each document's main text, under front matter that says where it came from."""

import hashlib
import json
import re
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from cobnut.pipeline.export.snapshot import Snapshot
from cobnut.pipeline.terminal import printable

MANIFEST = ".cobnut-export"  # Lists the files, so that a later export can tell whether anything was added.

_FRONT_MATTER = ("url", "title", "description", "author", "date", "language", "content_type", "fetched_at")
# What would make crawled text a tag, link, image, heading, quotation or code block. Emphasis and lists do no harm.
_MARKUP = re.compile(r"<(?=[\w/!?])|(?<=\])[(:]|\\(?=[^\w\s]|_|$)|&(?=#?\w+;)|^(?:[#>]|[`~](?=[`~]{2})|[=-](?=[=-]*$))")
_SLUG_LENGTH = 80


def write(snapshot: Snapshot, folder: Path) -> int:
    folder.mkdir()
    count = 0
    with (folder / MANIFEST).open("w", encoding="utf-8") as manifest:
        for document in snapshot.rows():
            name = file_name(document["url"])
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(render(document), encoding="utf-8")
            manifest.write(f"{name}\n")
            count += 1
    return count


def is_export(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    manifest = folder / MANIFEST
    ours = {MANIFEST, *manifest.read_text(encoding="utf-8").splitlines()} if manifest.is_file() else set()
    ours |= {name.partition("/")[0] for name in ours}
    return all(path.relative_to(folder).as_posix() in ours for path in folder.rglob("*") if path.name != ".DS_Store")


def file_name(url: str) -> str:
    """`host/end-of-path-hash.md`: safe on any file system, distinct for each URL, and the same in every export."""
    parts = urlsplit(url)
    digest = hashlib.sha256(url.encode()).hexdigest()[:16]
    return f"{_slug(parts.netloc) or 'files'}/{_slug(f'{parts.path} {parts.query}') or 'index'}-{digest}.md"


def render(document: dict[str, Any]) -> str:
    fields = [f"{name}: {_quoted(document[name])}" for name in _FRONT_MATTER if document[name]]
    title, headings = document["title"], set((document["headings"] or "").splitlines())
    lines = [line.strip() for line in (document["main_text"] or document["text"] or "").splitlines()]
    if title and lines[:1] == [title]:
        del lines[0]
    blocks = [f"\n## {_escaped(line)}\n" if line and line in headings else _escaped(line) for line in lines]
    body = "\n".join([f"# {_escaped(printable(title))}\n" if title else "", *blocks])
    return "\n".join(["---", *fields, "---", "", re.sub(r"\n{3,}", "\n\n", body).strip(), ""])


def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", unquote(text)).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[-_SLUG_LENGTH:].strip("-")


def _quoted(value: str | datetime) -> str:
    """A JSON string is a YAML string too, once it is rid of the characters that YAML forbids."""
    text = value.isoformat() if isinstance(value, datetime) else re.sub("[\ufffe\uffff]", "", printable(value))
    return json.dumps(text, ensure_ascii=False)


def _escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", line)
