"""The next state of index/, worked out from what the crawldb wants and what the folder holds."""

import hashlib
import logging
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.files import flush, remove, written_aside
from cobnut.pipeline.index.arrays import integers
from cobnut.pipeline.index.build import Builder
from cobnut.pipeline.index.holdings import Holdings
from cobnut.pipeline.index.manifest import LINK_PIECES, MANIFEST, PIECES, DamagedIndexError, Manifest
from cobnut.pipeline.index.piece import Piece, write_table
from cobnut.pipeline.index.recipe import recipe_for
from cobnut.pipeline.index.records import LIVE
from cobnut.pipeline.index.sources import LinkTargets, Source, parsed_rows
from cobnut.pipeline.storage.store import Store

log = logging.getLogger(__name__)

MAX_ANCHORS = 100
_ANCHORS_FRESH_SECONDS = 30
_SQL = Path(__file__).parent


class Draft:
    """Its steps only add files, which no searcher sees until `publish`. The next draft deals with what a kill left."""

    def __init__(self, store: Store, executor: Executor, *, from_scratch: bool = False) -> None:
        self._store, self._executor, self._folder = store, executor, store.index_folder
        self.recipe = recipe_for(store.settings)
        self._published = self._read_manifest()
        with store.reading() as database:
            self._wanted = database.table(_SQL / "wanted.sql")

        self._found = Piece.all_in(self._folder / PIECES)
        self.holdings = Holdings(self._wanted, [] if from_scratch else filter(self._is_whole, self._found))

        self._link_pieces: list[Piece] = []
        self._links = ""
        if self._published and not from_scratch:
            pieces = [Piece(self._folder / LINK_PIECES / name) for name in self._published.link_pieces]
            if all(map(self._is_whole, pieces)):
                self._link_pieces, self._links = pieces, self._published.links

    def adopt(self, pieces: list[Piece]) -> None:
        """Move in pieces that were built elsewhere."""
        (self._folder / PIECES).mkdir(parents=True, exist_ok=True)
        usable = filter(self._is_whole, pieces)
        self._add([Piece(piece.folder.rename(self._folder / PIECES / piece.folder.name)) for piece in usable])

    def build_missing(self, into: Path | None = None) -> int:
        """Index what is wanted and not held: from its segment, or else from a piece that can no longer be searched."""
        missing = self.holdings.missing
        segments = map(self._store.segment, sorted(pc.unique(missing["segment"]).to_pylist()))
        present = [segment for segment in segments if segment.is_parsed]
        sources: list[Source] = [parsed_rows(segment, missing) for segment in present]
        names = pa.array([segment.name for segment in present], pa.string())
        sources += Holdings(missing.filter(pc.invert(pc.is_in(missing["segment"], names))), self._found).rows.values()
        pieces = Builder(self._store.settings, into or self._folder / PIECES).build(sources, self._executor)
        self._add(pieces)
        return sum(len(piece.table) for piece in pieces)

    def rewrite(self, pieces: list[Piece]) -> None:
        """Replace pieces by as few as will hold their wanted documents."""
        builder = Builder(self._store.settings, self._folder / PIECES, is_rewrite=True)
        self._add(builder.build([self.holdings.rows[piece] for piece in pieces], self._executor), dropping=pieces)

    @property
    def has_outgrown_anchors(self) -> bool:
        """Waiting for the index to double keeps a long crawl's cost linear. A quick one can wait for its finish."""
        if any(time.time() - piece.folder.stat().st_mtime < _ANCHORS_FRESH_SECONDS for piece in self._link_pieces):
            return False
        return len(self._wanted) > 2 * sum(len(piece.table) for piece in self._link_pieces)

    def index_anchors(self) -> None:
        """Bring the link pieces up to date. They have a row for every document, linked or not."""
        with self._store.reading() as database:
            links = f"{database.value(_SQL / 'links_digest.sql')} {len(self.holdings.missing)}"
            if links == self._links:
                return
            anchors = database.table(_SQL / "anchors.sql", per_document=MAX_ANCHORS)
        sources = []
        for piece, held in self.holdings.rows.items():
            targets = piece.table.select(["url", "language"]).take(held.rows)
            theirs = anchors.take(pc.index_in(targets["url"], anchors["url"]))
            targets = targets.append_column("anchors", theirs["anchors"])
            sources.append(LinkTargets(targets.append_column("size", theirs["size"].fill_null(0))))
        builder = Builder(self._store.settings, self._folder / LINK_PIECES, of_links=True)
        self._link_pieces, self._links = builder.build(sources, self._executor), links

    def publish(self) -> None:
        """Switch searchers to this state, and delete what it does not need."""
        self.holdings = Holdings(self._wanted, self.holdings.rows)
        (self._folder / PIECES).mkdir(parents=True, exist_ok=True)
        manifest = Manifest(
            engine=self.recipe.engine.name,
            analyzer=self.recipe.analyzer.name,
            recipe=self.recipe.label,
            fields=[field.name for field in self.recipe.fields],
            pieces=[piece.folder.name for piece in self.holdings.pieces],
            link_pieces=[piece.folder.name for piece in self._link_pieces],
            links=self._links,
            live=self._write_live(),
        )
        if manifest != self._published:
            for folder in (self._folder / PIECES, self._store.root):  # The names of adopted pieces, and of the index.
                flush(folder)
            manifest.write(self._folder)
        needed = {piece.folder for piece in (*self.holdings.pieces, *self._link_pieces)} | {
            self._folder / manifest.live
        }
        for pattern in (f"{PIECES}/*", f"{LINK_PIECES}/*", "live-*"):
            for path in set(self._folder.glob(pattern)) - needed:
                remove(path)

    def _write_live(self) -> str:
        linked = [chunk for piece in self._link_pieces for chunk in piece.table["url"].chunks]
        link_slots = integers(pc.index_in(self._wanted["url"], pa.chunked_array(linked, pa.string())))
        columns = [self.holdings.slots, link_slots, self._wanted["score"].to_numpy(), self._wanted["depth"].to_numpy()]
        # Named for its content, so that an index that has not changed keeps its manifest.
        name = f"live-{hashlib.sha256(b''.join(map(bytes, columns))).hexdigest()[:16]}.arrow"
        with written_aside(self._folder / name) as draft:
            write_table(draft, pa.table(columns, schema=LIVE).filter(self.holdings.slots >= 0))
        return name

    def _add(self, pieces: list[Piece], dropping: list[Piece] | None = None) -> None:
        if pieces:
            self.holdings = Holdings(self._wanted, {*self.holdings.pieces, *pieces}.difference(dropping or ()))

    def _is_whole(self, piece: Piece) -> bool:
        return piece.is_whole(self.recipe.label)

    def _read_manifest(self) -> Manifest | None:
        try:
            return Manifest.read(self._folder)
        except FileNotFoundError:
            return None
        except DamagedIndexError:
            log.warning("%s was damaged, and is being written anew.", self._folder / MANIFEST)
            return None
