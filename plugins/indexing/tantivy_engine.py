"""The engine for large crawls. Each piece is a Tantivy index, and a reader splices their segments into one."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tantivy

from cobnut.pipeline.index.arrays import NO_POSTINGS, NONE, bounds_of
from cobnut.pipeline.index.interfaces import MAX_COUNT, IndexReader, Integers, Postings, Tokens

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# Our fields are the keys of one JSON field. Tantivy keeps no lengths for those, so a score depends on the count alone.
_FIELDS = "fields"
_SCHEMA = tantivy.SchemaBuilder().add_json_field(_FIELDS, tokenizer_name="whitespace").build()
_HEAP_BYTES = 1 << 30  # Only a ceiling, high enough that a piece becomes one segment with its documents in order.


class TantivyEngine:
    name = "tantivy"

    def write(self, folder: Path, fields: Mapping[str, Tokens]) -> None:
        writer = tantivy.Index(_SCHEMA, str(folder)).writer(_HEAP_BYTES, num_threads=1)
        for texts in zip(*map(_texts, fields.values()), strict=True):
            document = tantivy.Document()
            document.add_json(_FIELDS, dict(zip(fields, texts, strict=True)))
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()

    def open(self, folders: Sequence[Path]) -> IndexReader:
        return _Reader(folders)


def _texts(tokens: Tokens) -> list[str]:
    documents = pa.LargeListArray.from_arrays(tokens.bounds, tokens.terms.take(tokens.ids))
    texts: list[str] = pc.binary_join(documents, " ").to_pylist()
    return texts


class _Reader:
    def __init__(self, folders: Sequence[Path]) -> None:
        metas = [json.loads((folder / "meta.json").read_bytes()) for folder in folders]
        segments = [segment for meta in metas for segment in meta["segments"]]
        self._starts = bounds_of([segment["max_doc"] for segment in segments])
        # Tantivy maps the files as it opens them, so the links can go at once, and index/ may be read-only.
        with TemporaryDirectory(prefix="cobnut-index-") as spliced:
            for path in (path for folder in folders for path in folder.glob("[0-9a-f]*")):
                Path(spliced, path.name).symlink_to(path.absolute())
            Path(spliced, "meta.json").write_text(json.dumps(metas[0] | {"segments": segments}))
            index = tantivy.Index.open(spliced)
            index.config_reader(reload_policy="manual")
            self._searcher = index.searcher()

    def find(self, field: str, terms: Sequence[str], among: Integers | None = None) -> Postings:
        path = f"{_FIELDS}.{field}"
        if len(terms) == 1:
            query = tantivy.Query.term_query(_SCHEMA, path, terms[0], index_option="freq")
        else:
            query = tantivy.Query.phrase_query(_SCHEMA, path, list(terms))
        hits = self._hits(query)
        return Postings(self._documents(hits), self._counts(query, hits)) if hits else NO_POSTINGS

    def near(self, field: str, first: str, second: str, slop: int, among: Integers) -> Integers:
        hits = self._hits(tantivy.Query.phrase_query(_SCHEMA, f"{_FIELDS}.{field}", [first, second], slop))
        return self._documents(hits) if hits else NONE

    def _hits(self, query: tantivy.Query) -> list[tuple[float, tantivy.DocAddress]]:
        return self._searcher.search(query, int(self._starts[-1]), count=False).hits

    def _documents(self, hits: list[tuple[float, tantivy.DocAddress]]) -> Integers:
        starts = self._starts.tolist()
        return np.array([starts[address.segment_ord] + address.doc for _, address in hits], np.int64)

    def _counts(self, query: tantivy.Query, hits: list[tuple[float, tantivy.DocAddress]]) -> Integers:
        """Tantivy gives only scores: `ceiling * count / (count + k)`. One hit's explanation gives both constants."""
        score, address = hits[-1]
        factors = _factors(json.loads(query.explain(self._searcher, address).to_json()))
        k = factors["k1"] * (1 - factors["b"] + factors["b"] * factors["dl"] / factors["avgdl"])
        ceiling = score * (factors["freq"] + k) / factors["freq"]
        scores = np.array([score for score, _ in hits])
        counts = k * scores / np.maximum(ceiling - scores, k * scores / MAX_COUNT)
        return np.asarray(np.rint(counts), np.int64)


def _factors(explanation: dict[str, Any]) -> dict[str, float]:
    """The leaves of an explanation, by the name that their description starts with."""
    if "details" not in explanation:
        return {explanation["description"].partition(",")[0]: explanation["value"]}
    return {name: value for detail in explanation["details"] for name, value in _factors(detail).items()}
