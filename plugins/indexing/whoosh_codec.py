"""All that depends on the insides of Whoosh's W3 codec, whose version is pinned.

Whoosh's writer handles each token and posting in Python. Here a field is inverted by one sort, and the pickles that
make up its blocks of postings are put together by Arrow, all at once. A test compares them with the stock writer's.
"""

import mmap
import pickle
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from whoosh.analysis import SpaceSeparatedTokenizer
from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec, W3LeafMatcher, W3Segment, W3TermsReader
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.filetables import HashWriter, OrderedHashWriter, _hash_functions, crc_hash
from whoosh.filedb.structfile import StructFile
from whoosh.formats import Positions
from whoosh.index import TOC
from whoosh.reading import TermNotFound
from whoosh.util.numeric import _length_byte_cache
from whoosh.util.numlists import GrowableArray

from cobnut.pipeline.index.arrays import bounds_of, runs_of
from cobnut.pipeline.index.interfaces import Integers, Tokens
from cobnut.plugins.indexing.packing import joined, packed, pickled, pickled_tuple, regrouped, sizes_of

_INDEX = "MAIN"
_BLOCK_POSTINGS = 1024
_SLICE_TOKENS = 1 << 17
_WORTH_COMPRESSING_BYTES = 1024
_POSITIONS = Positions()


def write_segment(folder: Path, fields: Mapping[str, Tokens]) -> None:
    storage, codec = FileStorage(str(folder)), W3Codec()
    schema = Schema(**{name: TEXT(SpaceSeparatedTokenizer()) for name in fields})
    lengths = {name: np.diff(fields[name].bounds).tolist() for name in sorted(fields)}
    segment = W3Segment(codec, _INDEX, doccount=len(next(iter(lengths.values()))))

    documents = codec.per_document_writer(storage, segment)
    for number, own in enumerate(zip(*lengths.values(), strict=True)):
        documents.start_doc(number)
        for name, length in zip(lengths, own, strict=True):
            documents.add_field(name, None, None, length)
        documents.finish_doc()
    documents.close()
    storage.temp_storage(f"{_INDEX}.tmp").destroy()

    terms = _TermDictionary(segment.create_file(storage, codec.TERMS_EXT))
    terms.extras["fieldmap"] = {name: number for number, name in enumerate(lengths)}
    with segment.create_file(storage, codec.POSTS_EXT) as postings:
        postings.write(b"\0")  # An empty file could not be mapped into memory.
        for name, number in terms.extras["fieldmap"].items():
            for occurrences in _by_term(fields[name]):
                texts, infos = _write_postings(postings, fields[name], occurrences)
                terms.extend(joined(number.to_bytes(2), texts), infos)
    terms.close()
    TOC(schema, [segment], generation=0).write(storage, _INDEX)


class _TermDictionary(OrderedHashWriter):  # type: ignore[misc]
    def __init__(self, file: StructFile) -> None:
        HashWriter.__init__(self, file, hashtype=_hash_functions.index(crc_hash))
        self.index = GrowableArray("q")

    def extend(self, keys: pa.Array, values: pa.Array) -> None:
        """As `add` does for each pair."""
        records = joined(packed(">i4", sizes_of(keys)), packed(">i4", sizes_of(values)), keys, values)
        offsets = _write(self.dbfile, records)[:-1].tolist()
        self.index.array.extend(offsets)
        for entry in zip(map(zlib.crc32, keys.to_pylist()), offsets, strict=True):
            self.buckets[entry[0] & 255].append(entry)


def _write(file: StructFile, items: pa.Array) -> Integers:
    """Returns the bounds of the items in the file."""
    start, bounds = int(file.tell()), bounds_of(sizes_of(items))
    file.write(items.buffers()[2][: bounds[-1]])
    return start + bounds


def _by_term(tokens: Tokens) -> list[Integers]:
    """`term << 32 | place` for each token, in order, and cut between terms into slices that take little memory."""
    occurrences = tokens.ids << 32
    occurrences |= np.arange(len(occurrences), dtype=np.int32)
    occurrences.sort()
    starts = np.unique(np.searchsorted(occurrences, occurrences[::_SLICE_TOKENS] >> 32 << 32))
    return np.split(occurrences, starts)[1:]


@dataclass(frozen=True)
class _Postings:
    """A row for each document of each term, in order."""

    terms: Integers
    documents: Integers
    counts: Integers
    length_bytes: Integers  # The field's length in that document, on Whoosh's scale of one byte.
    values: pa.Array  # The count and the pickled gaps between the positions.

    @classmethod
    def of(cls, tokens: Tokens, occurrences: Integers) -> Self:
        terms, places = occurrences >> 32, occurrences & 0xFFFFFFFF
        documents = np.searchsorted(tokens.bounds, places, "right") - 1
        runs = runs_of(terms, documents)
        positions = regrouped(pickled(_gaps(places - tokens.bounds[documents], runs)), runs)
        documents, counts = documents[runs[:-1]], np.diff(runs)
        length_bytes = np.minimum(np.searchsorted(_length_byte_cache, np.diff(tokens.bounds)), 255)[documents]
        values = joined(packed(">u4", counts), b"\x80\x02](", positions, b"e.")
        return cls(terms[runs[:-1]], documents, counts, length_bytes, values)


def _write_postings(file: StructFile, tokens: Tokens, occurrences: Integers) -> tuple[pa.Array, pa.Array]:
    """Write some of a field's terms. Returns them, and the W3TermInfo of each."""
    postings = _Postings.of(tokens, occurrences)
    lists = runs_of(postings.terms)
    place_in_list = np.arange(len(postings.terms)) - np.repeat(lists[:-1], np.diff(lists))
    blocks = runs_of(postings.terms, place_in_list // _BLOCK_POSTINGS)
    bodies, first_blocks = _block_bodies(postings, blocks), np.searchsorted(blocks, lists)
    sizes = sizes_of(bodies)
    sizes[first_blocks[1:] - 1] *= -1  # The mark of a term's last block.
    extents = _write(file, joined(WHOOSH3_HEADER_MAGIC, regrouped(joined(packed(">i4", sizes), bodies), first_blocks)))
    return tokens.terms.take(postings.terms[lists[:-1]]).cast(pa.large_binary()), _term_infos(postings, lists, extents)


def _block_bodies(postings: _Postings, blocks: Integers) -> pa.Array:
    """Each block as two pickles: its summary, and its documents, counts and values."""
    values = joined(pickle.BINBYTES, packed("<u4", sizes_of(postings.values)), postings.values)
    columns = (pickled(_gaps(postings.documents, blocks)), pickled(postings.counts), values)
    data = pickled_tuple(*(joined(pickle.MARK, regrouped(column, blocks), pickle.TUPLE) for column in columns))
    is_large = sizes_of(data) >= _WORTH_COMPRESSING_BYTES
    compressed = pa.array([zlib.compress(block, 1) for block in data.filter(is_large).to_pylist()], pa.large_binary())
    summary = (
        np.diff(blocks),
        postings.documents[blocks[1:] - 1],
        _each(blocks, np.maximum, postings.counts),
        is_large.astype(np.int64),
        _each(blocks, np.minimum, postings.length_bytes),
        _each(blocks, np.maximum, postings.length_bytes),
    )
    return joined(pickled_tuple(*map(pickled, summary)), pc.replace_with_mask(data, is_large, compressed))


def _term_infos(postings: _Postings, lists: Integers, extents: Integers) -> pa.Array:
    return joined(
        b"\0",  # The postings are not inlined.
        packed(">f4", _each(lists, np.add, postings.counts)),
        packed(">u4", np.diff(lists)),
        packed("u1", _each(lists, np.minimum, postings.length_bytes)),
        packed("u1", _each(lists, np.maximum, postings.length_bytes)),
        packed(">f4", _each(lists, np.maximum, postings.counts)),
        packed(">u4", postings.documents[lists[:-1]]),
        packed(">u4", postings.documents[lists[1:] - 1]),
        packed(">i8", extents[:-1]),
        packed(">i4", np.diff(extents)),
    )


def _each(runs: Integers, function: np.ufunc, column: Integers) -> Integers:
    return np.asarray(function.reduceat(column, runs[:-1]))


def _gaps(values: Integers, runs: Integers) -> Integers:
    """Each value less the one before it in its run."""
    gaps = np.diff(values, prepend=0)
    gaps[runs[:-1]] = values[runs[:-1]]
    return gaps


class SegmentTerms:
    """The term dictionary and postings of one piece."""

    def __init__(self, folder: Path) -> None:
        (segment,) = TOC.read(FileStorage(str(folder)), _INDEX).segments
        terms, postings = (folder / segment.make_filename(kind) for kind in (W3Codec.TERMS_EXT, W3Codec.POSTS_EXT))
        self.documents: int = segment.doc_count_all()
        self._reader = W3TermsReader(segment.codec(), _mapped(terms), terms.stat().st_size, _mapped(postings))

    def blocks(self, field: str, term: str) -> Iterable[Any]:
        """Each block's document gaps, counts and encoded positions."""
        try:
            matcher: W3LeafMatcher = self._reader.matcher(field, term.encode(), _POSITIONS)
        except TermNotFound:
            return
        while matcher.is_active():
            matcher._read_data()
            yield matcher._data
            matcher._next_block()


def _mapped(path: Path) -> StructFile:
    with path.open("rb") as file:
        return StructFile(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


@dataclass(frozen=True)
class PostingList:
    documents: Integers  # In order.
    counts: Integers
    values: list[bytes]

    @classmethod
    def read(cls, field: str, term: str, segments: Iterable[tuple[SegmentTerms, int]]) -> Self:
        """One term in several segments, each given with the number of its first document."""
        gaps: list[int] = []
        counts: list[int] = []
        values: list[bytes] = []
        starts, sizes = [], []
        for segment, start in segments:
            for block_gaps, block_counts, block_values in segment.blocks(field, term):
                gaps += block_gaps
                counts += block_counts
                values += block_values
                starts.append(start)
                sizes.append(len(block_gaps))
        return cls(
            _summed(gaps, np.array(sizes, np.int64), np.array(starts, np.int64)), np.array(counts, np.int64), values
        )

    def places(self, documents: Integers) -> Integers:
        """`document << 32 | position` for each occurrence in some of the documents, which are given in order."""
        rows = np.searchsorted(self.documents, documents)
        gaps = chain.from_iterable(pickle.loads(self.values[row][4:]) for row in rows.tolist())
        return _summed(gaps, self.counts[rows], documents << 32)


def _summed(gaps: Iterable[int], sizes: Integers, bases: Integers) -> Integers:
    """Undoes `_gaps`, and adds a base to each run."""
    totals = bounds_of(np.fromiter(gaps, np.int64, sizes.sum()))
    return totals[1:] + np.repeat(bases - totals[bounds_of(sizes)[:-1]], sizes)
