"""Writes an export aside, and puts it in the place of nothing but an earlier one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.export import jsonl, markdown, parquet, receipts, warc
from cobnut.pipeline.export.snapshot import Snapshot, snapshot_of
from cobnut.pipeline.files import publish
from cobnut.pipeline.storage.scratch import scratch_folder
from cobnut.pipeline.storage.store import Store


@dataclass(frozen=True)
class Format:
    write: Callable[[Snapshot, Path], int]  # Returns the number of documents.
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "jsonl": Format(jsonl.write, (".jsonl", ".jsonl.gz")),
    "parquet": Format(parquet.write, (".parquet",)),
    "markdown": Format(markdown.write),
    "warc": Format(warc.write, (".warc", ".warc.gz")),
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
    try:
        _check_replaceable(store, out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(out.parent) as workspace:
            return _export(store, out, format_name, workspace)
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
    receipts.record(store, out, draft)
    _check_replaceable(store, out)  # Again, because an export takes a while.
    if out.is_dir() or (out.exists() and draft.is_dir()):
        out.rename(workspace / "old")
    publish(draft, out)
    return ExportReport(documents=written, missing=current - written)


def _check_replaceable(store: Store, out: Path) -> None:
    if out == Path.cwd():
        raise CobnutError("An export cannot replace the current folder. Name a new file or folder in it.")
    is_blank = not any(out.iterdir()) if out.is_dir() else out.is_file() and not out.stat().st_size
    if out.exists() and not is_blank and not receipts.is_untouched(store, out):
        raise CobnutError(
            f"{out} exists and is not an unchanged export of this crawl. Choose another name, or delete it."
        )
