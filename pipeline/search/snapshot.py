"""One published state of the index, held open. Its documents are numbered in URL order, without the removed ones.

So all that is computed from it is the same however the documents are spread over pieces, and under either engine.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.index.arrays import integers, runs_of
from cobnut.pipeline.index.interfaces import IndexingFilter, Integers
from cobnut.pipeline.index.manifest import LINK_PIECES, PIECES, DamagedIndexError, Manifest
from cobnut.pipeline.index.piece import Piece, read_table
from cobnut.pipeline.index.recipe import Recipe, recipe_for
from cobnut.pipeline.search.forms import Forms
from cobnut.pipeline.search.lexicon import Lexicon
from cobnut.pipeline.search.recent import RecentPostings
from cobnut.pipeline.search.shelf import Shelf
from cobnut.pipeline.settings import Settings

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_COLUMNS = {"url": "url", "site": "site", "type": "content_type", "lang": "language"}
_SIZEABLE_PAGES = 25


@dataclass(frozen=True)
class Attribute:
    """A value that each document has, such as its site. The distinct ones are kept once."""

    values: list[str]
    codes: Integers  # Each document's place in `values`.

    def where(self, accepted: Sequence[object]) -> Mask:
        """The documents whose value is accepted, given a verdict for each value."""
        return np.array([bool(verdict) for verdict in accepted], bool)[self.codes]

    def counts(self, documents: Mask | Integers) -> Integers:
        """How many of these have each value."""
        return np.bincount(self.codes[documents], minlength=len(self.values))

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.codes)


@dataclass(frozen=True)
class Field:
    declared: IndexingFilter
    shelf: Shelf
    lengths: Integers
    worth: Floats  # Of one occurrence in each document, given the field's weight and its length there.


class Snapshot:
    def __init__(self, folder: Path, settings: Settings) -> None:
        """Opens every file at once, since the next round may delete them."""
        manifest = Manifest.read(folder)
        recipe = recipe_for(settings.changed({"index.engine": manifest.engine}))
        if recipe.analyzer.name != manifest.analyzer:
            raise CobnutError(
                f"The index in {folder} was made with the analyzer {manifest.analyzer}, but {recipe.analyzer.name} is "
                "installed. Install the other one, or run `cobnut reindex`."
            )
        self.engine, self.analyzer = manifest.engine, recipe.analyzer
        try:
            self._open(folder, manifest, recipe)
        except Exception as error:  # Engines raise whatever their decoders do.
            raise DamagedIndexError(folder, error) from error

    def _open(self, folder: Path, manifest: Manifest, recipe: Recipe) -> None:
        live = read_table(folder / manifest.live)
        self.size = len(live)
        self.link_scores: Floats = live["link_score"].to_numpy()
        self._depths = integers(live["depth"])
        folders = [folder / PIECES / name for name in manifest.pieces]
        self.own = Shelf(folders, integers(live["slot"]), manifest, recipe)
        folders = [folder / LINK_PIECES / name for name in manifest.link_pieces]
        self.links = Shelf(folders, integers(live["link_slot"]), manifest, recipe)
        self.fields = {field.name: self._field(field) for field in recipe.fields if field.name in manifest.fields}
        self.lexicon = Lexicon([piece.vocabulary for piece in (*self.own.pieces, *self.links.pieces)])
        self.postings = RecentPostings()
        self._attributes: dict[str, Attribute] = {}
        self.forms = Forms(self.analyzer, self.lexicon, self.attribute("lang").values)

    def _field(self, field: IndexingFilter) -> Field:
        shelf = self.links if field.from_links else self.own
        lengths = np.maximum(integers(shelf.column(f"length.{field.name}", pa.int64())), 0)
        relative = np.maximum(lengths, 1) / (lengths[lengths > 0].mean() if lengths.any() else 1)
        return Field(field, shelf, lengths, (field.weight or 1) / (1 + field.length_penalty * (relative - 1)))

    def attribute(self, name: str) -> Attribute:
        if name not in self._attributes:
            encoded = self.own.column(_COLUMNS[name], pa.string()).dictionary_encode()
            self._attributes[name] = Attribute(encoded.dictionary.to_pylist(), integers(encoded.indices))
        return self._attributes[name]

    @cached_property
    def dates(self) -> Floats:
        """Seconds since 1970, or NaN."""
        dates = self.own.column("date", pa.timestamp("us", "UTC")).cast(pa.int64())
        return np.asarray(dates.to_numpy(zero_copy_only=False) / 1e6)

    @cached_property
    def popularity(self) -> Floats:
        """The link score on a scale from 0 to 1, with the median page at one half, whatever the scoring's own scale."""
        scores = np.maximum(self.link_scores, 0)
        return np.asarray(scores / (scores + (np.median(scores[scores > 0]) if scores.any() else 1)))

    @cached_property
    def home_words(self) -> dict[str, list[int]]:
        """The words in the home page titles of sizeable sites, each with its sites.

        A home page is the one nearest to a seed, and of those the best linked.
        """
        sites, words = self.attribute("site"), defaultdict(list)
        order = np.lexsort([-self.link_scores, self._depths, sites.codes])
        homes = order[runs_of(sites.codes[order])[:-1]]  # The first of each site.
        for home in homes[sites.sizes >= _SIZEABLE_PAGES]:
            for word in self.title_words(home):
                words[word].append(sites.codes[home])
        return words

    @cached_property
    def is_translation(self) -> Mask:
        """Whether a document is in another language than its site's commonest."""
        sites, languages = self.attribute("site"), self.attribute("lang")
        # Each pair of a site and a language as one number, so that they can be counted.
        pairs, counts = np.unique(sites.codes * len(languages.values) + languages.codes, return_counts=True)
        site_of, language_of = np.divmod(pairs, len(languages.values))
        commonest = language_of[np.lexsort([-counts, site_of])[runs_of(site_of)[:-1]]]
        is_known = languages.where(languages.values)
        return is_known & np.not_equal(languages.codes, commonest[sites.codes])

    @property
    def language(self) -> str:
        """That of the most documents."""
        return self.attribute("lang").values[int(self.attribute("lang").sizes.argmax())]

    def number_of(self, url: str) -> int | None:
        urls = self.attribute("url").values
        number = bisect_left(urls, url)
        return number if urls[number : number + 1] == [url] else None

    def title_words(self, document: int) -> set[str]:
        """Folded, but not stemmed."""
        piece, row = self.locate(document)
        return set(map(self.analyzer.fold, self.analyzer.split(piece.value("title", row))))

    def locate(self, document: int) -> tuple[Piece, int]:
        place = self.own.locate(document)
        assert place
        return place
