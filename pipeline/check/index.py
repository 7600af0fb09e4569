"""Reads every file of the index, and compares its documents with the crawldb's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from cobnut.pipeline.check.faults import Fault, Remedy
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.index.manifest import LINK_PIECES, MANIFEST, PIECES, Manifest
from cobnut.pipeline.index.piece import Piece, read_table
from cobnut.pipeline.search.searcher import Searcher
from cobnut.pipeline.storage.catalogue import unfinished_segments
from cobnut.pipeline.storage.segment import segment_names
from cobnut.pipeline.storage.store import Store

_KEY = pa.schema([("url", pa.string()), ("revision", pa.string())])


@dataclass(frozen=True)
class Differences:
    documents: int
    missing: int
    outdated: int


def index_differences(store: Store) -> Differences:
    """A document whose segment is gone does not count as missing, since nothing could index it."""
    with store.reading() as database:
        database.connection.register("indexed", _indexed(store.index_folder))
        [counts] = database.rows(Path(__file__).with_suffix(".sql"), on_disk=segment_names(store.segments_folder))
    return Differences(**counts)


def index_faults(store: Store) -> Iterator[Fault]:
    folder, is_finished = store.index_folder, not unfinished_segments(store)
    # The first round may have been killed before it published anything.
    is_published = (folder / MANIFEST).exists() or (is_finished and folder.exists())
    if is_published and (problems := list(_file_problems(store))):
        yield from (Fault(path, problem, Remedy.REINDEX) for path, problem in problems)
    elif is_finished and ((found := index_differences(store)).missing or found.outdated):
        problem = f"differs from the crawldb: {found.missing} documents missing, {found.outdated} outdated"
        yield Fault(folder, problem, Remedy.REINDEX)


def _file_problems(store: Store) -> Iterator[tuple[Path, str]]:
    folder = store.index_folder
    try:
        manifest = Manifest.read(folder)
    except (CobnutError, FileNotFoundError):
        yield folder / MANIFEST, "is missing or cannot be read"
        return
    pieces = [folder / PIECES / name for name in manifest.pieces]
    pieces += [folder / LINK_PIECES / name for name in manifest.link_pieces]
    if changed := [path for piece in pieces for path in Piece(piece).damaged_files(manifest.recipe, by_checksum=True)]:
        yield from ((path, "is missing or not as it was written") for path in changed)
        return
    try:
        Searcher(store.root, store.settings).search("a* OR e* OR the")
    except CobnutError as error:
        yield folder, f"cannot be searched ({error.__cause__ or error})"


def _indexed(folder: Path) -> pa.Table:
    """The documents that a searcher would see."""
    if not (folder / MANIFEST).exists():
        return _KEY.empty_table()
    manifest = Manifest.read(folder)
    held = [Piece(folder / PIECES / name).table.select(_KEY.names) for name in manifest.pieces]
    return pa.concat_tables([_KEY.empty_table(), *held]).take(read_table(folder / manifest.live)["slot"])
