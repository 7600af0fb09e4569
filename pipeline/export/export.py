"""Writes an export aside, and puts it in the place of nothing but an earlier one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.export import jsonl, markdown, parquet, warc
from cobnut.pipeline.export.snapshot import Snapshot, snapshot_of
from cobnut.pipeline.storage.files import publish
from cobnut.pipeline.storage.store import Store


@dataclass(frozen=True)
class Format:
    write: Callable[[Snapshot, Path], int]  # Returns the number of documents.
    is_export: Callable[[Path], bool]
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "jsonl": Format(jsonl.write, jsonl.is_export, (".jsonl", ".jsonl.gz")),
    "parquet": Format(parquet.write, parquet.is_export, (".parquet",)),
    "markdown": Format(markdown.write, markdown.is_export),
    "warc": Format(warc.write, warc.is_export, (".warc", ".warc.gz")),
}


@dataclass(frozen=True)
class ExportReport:
    documents: int
    missing: int  # Documents that are in the index, but whose segment was deleted.


def export(store: Store, out: Path | str, format_name: str | None = None) -> ExportReport:
    """Write the current documents to `out`. Without `format_name`, the end of its name tells the format."""
    out = Path(out).expanduser().resolve()
    format_name = format_name or next((name for name, each in FORMATS.items() if out.name.endswith(each.suffixes)), "")
    if format_name not in FORMATS:
        raise CobnutError(f"Give the format of {out.name} with --format: one of {', '.join(FORMATS)}.")
    _check_replaceable(out, format_name)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".cobnut-export-", dir=out.parent) as workspace:
            return _export(store, out, format_name, Path(workspace))
    except (OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise CobnutError(f"{out} was not written: {error}") from error


def _export(store: Store, out: Path, format_name: str, workspace: Path) -> ExportReport:
    draft = workspace / "new" / out.name
    draft.parent.mkdir()
    with snapshot_of(store, workspace) as snapshot:
        written = FORMATS[format_name].write(snapshot, draft)
        current = snapshot.database.value("SELECT count(*) FROM searchable")
    if current and not written:
        raise CobnutError("The segments that held the documents were deleted. Crawl again with --refresh.")
    _check_replaceable(out, format_name)  # Again, because an export takes a while.
    if out.is_dir():
        out.rename(workspace / "old")
    publish(draft, out)
    return ExportReport(documents=written, missing=current - written)


def _check_replaceable(out: Path, format_name: str) -> None:
    if out == Path.cwd():
        raise CobnutError("An export cannot replace the current folder. Name a new file or folder in it.")
    is_blank = out.is_file() and not out.stat().st_size
    if out.exists() and not is_blank and not FORMATS[format_name].is_export(out):
        raise CobnutError(f"{out} exists and is not just an earlier {format_name} export. Choose another name.")
