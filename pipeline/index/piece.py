"""A piece of the index: a folder that is written once, with some documents, their vocabulary and their postings."""

import json
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.files import checksum, written_aside
from cobnut.pipeline.index.analysis import analyze, as_names
from cobnut.pipeline.index.interfaces import IndexingFilter, Integers
from cobnut.pipeline.index.recipe import Recipe
from cobnut.pipeline.index.records import PLAIN_COLUMNS, Document

FILE_SITE = "files"
_ZSTD = pa.Codec("zstd", compression_level=1)
_BATCH = 256
_ABOUT = "piece.json"


@dataclass(frozen=True)
class Piece:
    folder: Path

    @classmethod
    def write(cls, parent: Path, documents: Sequence[Document], recipe: Recipe, *, of_links: bool) -> Self:
        """A new piece with the documents' own fields, or with those that come from links to them."""
        fields = [field for field in recipe.fields if field.from_links == of_links]
        values = {field.name: [_extracted(field, document) for document in documents] for field in fields}
        tokens, vocabulary = analyze(recipe.analyzer, values, [document.language for document in documents])
        tokens |= {field.name: as_names(tokens[field.name]) for field in fields if field.is_name}
        pa.default_memory_pool().release_unused()  # Arrow would keep what analysis took, and the engine needs it.
        table = _stored(documents)
        for name, field_tokens in tokens.items():
            table = table.append_column(f"length.{name}", pa.array(np.diff(field_tokens.bounds)))

        piece = cls(parent / secrets.token_hex(8))
        with written_aside(piece.folder) as draft:
            (draft / "postings").mkdir(parents=True)
            recipe.engine.write(draft / "postings", tokens)
            write_table(draft / "documents.arrow", table)
            write_table(draft / "vocabulary.arrow", vocabulary)
            sizes = _sizes(draft)
            checksums = {name: checksum(draft / name) for name in sizes}
            (draft / _ABOUT).write_text(json.dumps({"recipe": recipe.label, "files": sizes, "checksums": checksums}))
        return piece

    @classmethod
    def all_in(cls, parent: Path) -> list[Self]:
        """The pieces whose documents can be read, whatever has become of their postings."""
        pieces = [cls(folder) for folder in sorted(parent.glob("*")) if not folder.suffix]
        return [piece for piece in pieces if piece._is_readable()]

    def is_whole(self, label: str) -> bool:
        """Whether it was made by the recipe with this label, and no file has been lost or cut since."""
        return not self.damaged_files(label, by_checksum=False)

    def damaged_files(self, label: str, *, by_checksum: bool) -> list[Path]:
        try:
            about = json.loads((self.folder / _ABOUT).read_bytes())
            if about["recipe"] != label:
                return [self.folder / _ABOUT]
            sizes = about["files"].items()
            checksums = about.get("checksums", {}) if by_checksum else {}  # The first release wrote none.
            return [
                self.folder / name for name, size in sizes if _differs(self.folder / name, size, checksums.get(name))
            ]
        except (OSError, ValueError, LookupError):
            return [self.folder / _ABOUT]

    @property
    def postings_folder(self) -> Path:
        return self.folder / "postings"

    @cached_property
    def table(self) -> pa.Table:
        """A row for each document: PLAIN_COLUMNS, its site, its packed texts and the length of each field."""
        return read_table(self.folder / "documents.arrow")

    @cached_property
    def vocabulary(self) -> pa.Table:
        """Each `written` word with its folded `word`, its `term` and its `count`, in order of term."""
        return read_table(self.folder / "vocabulary.arrow")

    def value(self, column: str, row: int) -> Any:
        return self._columns[column][row].as_py()

    def texts(self, row: int) -> tuple[bytes, bytes]:
        """A document's text and main text, in UTF-8."""
        texts = self._unpacked(row, None)
        return texts[self.value("main_size", row) :], texts[: self.value("main_size", row)]

    def main_text(self, row: int, most_bytes: int = sys.maxsize) -> bytes:
        """All of the text, if none of it is set apart as main text."""
        return self._unpacked(row, min(self.value("main_size", row) or self.value("size", row), most_bytes))

    def documents(self, rows: Integers) -> Iterator[Document]:
        plain = self.table.select(PLAIN_COLUMNS.names)
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            for row, values in zip(batch, plain.take(batch).to_pylist(), strict=True):
                text, main_text = self.texts(row)
                yield Document.of(values | {"text": text.decode(), "main_text": main_text.decode()})

    def _unpacked(self, row: int, size: int | None) -> bytes:
        with pa.input_stream(self._columns["texts"][row].as_buffer(), compression="zstd") as stream:
            return bytes(stream.read(size))

    @cached_property
    def _columns(self) -> dict[str, pa.Array]:
        return {name: self.table[name].chunk(0) for name in self.table.column_names}

    def _is_readable(self) -> bool:
        try:
            return len(self.table) > 0
        except (OSError, pa.ArrowException):
            return False


def write_table(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write(table.combine_chunks())


def read_table(path: Path) -> pa.Table:
    """Mapped into memory, so that opening costs nothing and the table outlives its file."""
    with pa.memory_map(str(path)) as source:
        return pa.ipc.open_file(source).read_all()


def _extracted(field: IndexingFilter, document: Document) -> str | Sequence[str]:
    try:
        return field.extract(document) or ""
    except Exception as error:
        raise CobnutError(f"The plugin for the index field {field.name} failed on {document.url}: {error!r}") from error


def _stored(documents: Sequence[Document]) -> pa.Table:
    plain = {name: [getattr(document, name) for document in documents] for name in PLAIN_COLUMNS.names}
    packed, sizes, main_sizes = [], [], []
    for document in documents:
        # In one frame the text is nearly free, since it repeats the main text.
        text, main_text = document.text.encode(), document.main_text.encode()
        packed.append(_ZSTD.compress(main_text + text, asbytes=True))
        sizes.append(len(text))
        main_sizes.append(len(main_text))
    return (
        pa.table(plain, PLAIN_COLUMNS)
        .append_column("site", pa.array([_site(document.url) for document in documents]))
        .append_column("texts", pa.array(packed, pa.large_binary()))
        .append_column("size", pa.array(sizes))
        .append_column("main_size", pa.array(main_sizes))
    )


def _site(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2] or FILE_SITE


def _sizes(folder: Path) -> dict[str, int]:
    """Hidden files are left out, because tools that copy folders often skip them."""
    return {
        path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("[!.]*") if path.is_file()
    }


def _differs(file: Path, size: int, crc: int | None) -> bool:
    return not file.is_file() or file.stat().st_size != size or (crc is not None and checksum(file) != crc)
