"""Keeps index/ equal to the crawldb's `searchable` view.

The work is always the difference between the two. That one rule covers new, changed and removed pages, a duplicate that
comes back, another engine, a kill at any point and a deleted index.
"""

import logging
from dataclasses import dataclass

from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.files import remove, written_aside
from cobnut.pipeline.index.draft import Draft
from cobnut.pipeline.index.piece import Piece
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IndexReport:
    indexed: int


@dataclass(frozen=True)
class MergeReport:
    documents: int
    pieces: int
    lost: int  # Documents whose text is in neither a segment nor the index.
    engine: str


def index_segment(store: Store, segment: Segment, executor: Executor) -> IndexReport:
    """Build pieces for the documents that the index lacks, in the segment's `index` folder."""
    segment.require_parsed()
    with store.exclusive():
        if segment.has(Sequence.INDEX):
            return IndexReport(indexed=0)
        with written_aside(segment.folder(Sequence.INDEX)) as folder:
            folder.mkdir()
            return IndexReport(indexed=Draft(store, executor).build_missing(into=folder))


def merge_index(store: Store, segment: Segment, executor: Executor) -> MergeReport:
    """Move the segment's pieces into index/, and publish them with the removals and the current link scores."""
    segment.require_parsed()
    with store.exclusive():
        draft = Draft(store, executor)
        draft.adopt(Piece.all_in(segment.folder(Sequence.INDEX)))
        _empty_index_folder(segment)
        draft.build_missing()
        draft.rewrite(draft.holdings.worth_compacting(at_rest=False))
        if draft.has_outgrown_anchors:
            draft.index_anchors()
        report = _publish(draft)
        with store.writing() as database:
            database.run("UPDATE segments SET is_indexed = true WHERE name = $name", name=segment.name)
        return report


def finish_index(store: Store, executor: Executor, *, purge: bool = False) -> MergeReport:
    """Make the index answer as a rebuilt one would. With `purge`, no file keeps any text of a removed document."""
    with store.exclusive():
        draft = Draft(store, executor)
        draft.build_missing()
        if purge:
            draft.rewrite(draft.holdings.with_removals())
            for folder in store.segments_folder.iterdir():
                _empty_index_folder(Segment(folder))
        return _finish(draft)


def reindex(store: Store, executor: Executor) -> MergeReport:
    """Build the whole index anew. The old one answers until the new one is ready."""
    with store.exclusive():
        draft = Draft(store, executor, from_scratch=True)
        draft.build_missing()
        return _finish(draft)


def _finish(draft: Draft) -> MergeReport:
    draft.rewrite(draft.holdings.worth_compacting(at_rest=True))
    draft.index_anchors()
    report = _publish(draft)
    if report.lost:
        log.warning(
            "%d documents cannot be searched until they are fetched again: their segments are gone.", report.lost
        )
    return report


def _publish(draft: Draft) -> MergeReport:
    draft.publish()
    holdings = draft.holdings
    lost = len(holdings.missing)
    return MergeReport(len(holdings.slots) - lost, len(holdings.pieces), lost, draft.recipe.engine.name)


def _empty_index_folder(segment: Segment) -> None:
    """The folder itself stays, to say that the segment was indexed."""
    for path in [*segment.path.glob(f"{Sequence.INDEX}/*"), *segment.path.glob(f"{Sequence.INDEX}.*")]:
        remove(path)
