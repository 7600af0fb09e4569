"""Reads what the index keeps of a document for display."""

from itertools import accumulate
from typing import Any

from cobnut.pipeline.search.results import Anchor, Hit, StoredPage
from cobnut.pipeline.search.snapshot import Snapshot
from cobnut.pipeline.search.snippets import Snippets

_SHOWN = ("url", "title", "content_type", "language", "date", "path")
_NESTING = "::"


def hit(snapshot: Snapshot, document: int, snippets: Snippets, score: float, more_from_site: int) -> Hit:
    shown, (site, description, noarchive) = _read(snapshot, document, "site", "description", "noarchive")
    snippet, highlights = snippets.of(document, shown["language"], description)
    return Hit(
        **shown,
        snippet=snippet,
        highlights=highlights,
        score=score,
        site=site,
        more_from_site=more_from_site,
        is_cached=not noarchive,
    )


def stored_page(snapshot: Snapshot, document: int) -> StoredPage:
    shown, (noarchive,) = _read(snapshot, document, "noarchive")
    piece, row = snapshot.locate(document)
    linked = snapshot.links.locate(document)
    anchors = linked[0].table["anchors"][linked[1]].as_py() if linked else []
    text = None if noarchive else piece.texts(row)[0].decode()
    return StoredPage(**shown, text=text, anchors=[Anchor(*anchor) for anchor in anchors])


def _read(snapshot: Snapshot, document: int, *extra: str) -> tuple[dict[str, Any], list[Any]]:
    """What hits and pages both show, and some more columns."""
    piece, row = snapshot.locate(document)
    (values,) = piece.table.select([*_SHOWN, "page_url", "container", *extra]).slice(row, 1).to_pylist()
    shown = {name: values[name] for name in _SHOWN}
    return shown | {"containers": _containers(values["page_url"], values["container"])}, [
        values[name] for name in extra
    ]


def _containers(outermost: str, innermost: str) -> list[str]:
    if not innermost:
        return []
    paths = innermost.removeprefix(outermost).split(_NESTING)[1:]
    return list(accumulate(paths, lambda url, path: url + _NESTING + path, initial=outermost))
