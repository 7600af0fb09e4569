"""Reads what the index keeps of a document for display."""

from itertools import accumulate
from typing import Any

from cobnut.pipeline.search.results import Anchor, Hit, StoredPage
from cobnut.pipeline.search.snapshot import Snapshot
from cobnut.pipeline.search.snippets import Snippets
from cobnut.pipeline.urls.records import MEMBER_SEPARATOR


def hit(snapshot: Snapshot, document: int, snippets: Snippets, score: float, more_from_site: int) -> Hit:
    piece, row = snapshot.locate(document)
    snippet, highlights = snippets.of(document)
    return Hit(
        **_shown(snapshot, document),
        snippet=snippet,
        highlights=highlights,
        score=score,
        site=piece.value("site", row),
        more_from_site=more_from_site,
        is_cached=not piece.value("noarchive", row),
    )


def stored_page(snapshot: Snapshot, document: int) -> StoredPage:
    piece, row = snapshot.locate(document)
    text = None if piece.value("noarchive", row) else piece.texts(row)[0].decode()
    linked = snapshot.links.locate(document)
    anchors = linked[0].value("anchors", linked[1]) if linked else []
    return StoredPage(**_shown(snapshot, document), text=text, anchors=[Anchor(*anchor) for anchor in anchors])


def _shown(snapshot: Snapshot, document: int) -> dict[str, Any]:
    """What hits and pages both show."""
    piece, row = snapshot.locate(document)
    shown = {name: piece.value(name, row) for name in ("url", "title", "content_type", "language", "date", "path")}
    return shown | {"containers": _containers(piece.value("page_url", row), piece.value("container", row))}


def _containers(outermost: str, innermost: str) -> list[str]:
    if not innermost:
        return []
    paths = innermost.removeprefix(outermost).split(MEMBER_SEPARATOR)[1:]
    return list(accumulate(paths, lambda url, path: url + MEMBER_SEPARATOR + path, initial=outermost))
