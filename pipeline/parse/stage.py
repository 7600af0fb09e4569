"""The three steps of the parse stage. Each does nothing if its work is done, and can be killed and run again."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import Executor
from cobnut.pipeline.files import aside, publish, remove, written_aside
from cobnut.pipeline.parse.intermediates import sorted_groups, write_intermediate
from cobnut.pipeline.parse.records import FETCHER, PARSE_DATA, PARSE_TEXT, ParseStatus
from cobnut.pipeline.parse.sandbox import Job
from cobnut.pipeline.parse.task import parse_part
from cobnut.pipeline.storage.parts import read_ahead, row_groups, write_part
from cobnut.pipeline.storage.segment import Segment, Sequence
from cobnut.pipeline.storage.store import Store

_PART = "part-00000.parquet"


@dataclass(frozen=True)
class ParseReport:
    """Rows by what became of them, as far as a step has got."""

    files: int
    members: int
    parsed: int
    unchanged: int
    failed: int  # Damaged, encrypted or too large.
    skipped: int  # Unsupported or ignored.


def parse(store: Store, segment: Segment, executor: Executor, *, keep_intermediates: bool = False) -> ParseReport:
    with store.exclusive():
        parse_unsorted(store, segment, executor)
        sort_parsed(store, segment)
        return split_parsed(store, segment, keep_intermediates=keep_intermediates)


def parse_unsorted(store: Store, segment: Segment, executor: Executor) -> ParseReport:
    """Parse `content` into `parser.unsorted`, whose rows are in the order of their completion."""
    with store.exclusive():
        segment.require_fetched()
        if _furthest(segment) is None:
            draft = aside(segment.folder(Sequence.PARSER_UNSORTED))
            draft.mkdir(exist_ok=True)  # The parts that a killed run finished are kept.
            known = draft / "known-members"
            _note_known_members(store, segment, known)
            parts = [part for part in segment.parts(Sequence.CONTENT) if not (draft / part.name).exists()]
            jobs = [Job(part, known, draft / f"{part.stem}.journal", store.settings) for part in parts]
            for _ in executor.map(parse_part, jobs):
                pass
            for leftover in {*draft.iterdir()} - {*draft.glob("*.parquet")}:
                remove(leftover)
            publish(draft, segment.folder(Sequence.PARSER_UNSORTED))
        return _report(segment)


def sort_parsed(store: Store, segment: Segment) -> ParseReport:
    """Sort `parser.unsorted` by entry into `parser.sorted`."""
    with store.exclusive():
        if _furthest(segment) is None:
            raise _missing(segment, Sequence.PARSER_UNSORTED)
        if _furthest(segment) is Sequence.PARSER_UNSORTED:
            with written_aside(segment.folder(Sequence.PARSER_SORTED)) as draft:
                draft.mkdir()
                write_intermediate(draft / _PART, sorted_groups(segment.parts(Sequence.PARSER_UNSORTED), draft))
        return _report(segment)


def split_parsed(store: Store, segment: Segment, *, keep_intermediates: bool) -> ParseReport:
    """Split `parser.sorted` into `parse_data` and `parse_text`, and join it to `fetcher_output` as `fetcher`."""
    with store.exclusive():
        if not segment.is_parsed:
            if not segment.has(Sequence.PARSER_SORTED):
                raise _missing(segment, Sequence.PARSER_SORTED)
            with ThreadPoolExecutor() as threads:  # Arrow lets go of the GIL.
                data = threads.submit(_write_columns, segment, Sequence.PARSE_DATA, PARSE_DATA)
                _write_columns(segment, Sequence.PARSE_TEXT, PARSE_TEXT)
                data.result()
            _write_fetcher(segment)
            pa.default_memory_pool().release_unused()  # Sorting's, which would otherwise add to indexing's peak.
        if not keep_intermediates:
            remove(segment.folder(Sequence.PARSER_UNSORTED))
            remove(segment.folder(Sequence.PARSER_SORTED))
        return _report(segment)


def _furthest(segment: Segment) -> Sequence | None:
    """The last of the three steps' outputs that exists."""
    if segment.is_parsed:
        return Sequence.PARSE_DATA
    return next(filter(segment.has, (Sequence.PARSER_SORTED, Sequence.PARSER_UNSORTED)), None)


def _missing(segment: Segment, sequence: Sequence) -> CobnutError:
    asset = sequence.replace(".", "_")
    return CobnutError(
        f"Segment {segment.name} has no {sequence} yet. Materialize {asset} first, or run `cobnut crawl`."
    )


def _note_known_members(store: Store, segment: Segment, path: Path) -> None:
    others = (store.segment(folder.name) for folder in store.segments_folder.iterdir())
    on_disk = [other.name for other in others if other.is_parsed]
    with store.reading() as database:
        database.view_parts(Sequence.FETCHER_OUTPUT, [segment.folder(Sequence.FETCHER_OUTPUT)])
        database.run(Path(__file__).with_name("known.sql"), segments=on_disk, path=str(path))


def _write_columns(segment: Segment, sequence: Sequence, schema: pa.Schema) -> None:
    with written_aside(segment.folder(sequence)) as draft:
        draft.mkdir()
        write_part(draft / _PART, schema, read_ahead(row_groups(segment.parts(Sequence.PARSER_SORTED), schema.names)))


def _write_fetcher(segment: Segment) -> None:
    columns = ["entry", "sub_entry", "status", "reason"]
    groups = row_groups(segment.parts(Sequence.PARSER_SORTED), columns)
    pages = [group.filter(pc.equal(group["sub_entry"], 0)) for group in groups]
    outcomes = pa.concat_tables([PARSE_DATA.empty_table().select(columns), *pages]).combine_chunks()
    entries = np.append(outcomes["entry"].to_numpy(), np.iinfo(np.int64).max)  # So that every search lands on a value.

    def with_outcomes(fetched: pa.Table) -> pa.Table:
        wanted = fetched["entry"].to_numpy()
        places = entries.searchsorted(wanted)
        found = outcomes.take(pa.array(places, mask=entries[places] != wanted))
        return fetched.append_column("parse_status", found["status"]).append_column("parse_reason", found["reason"])

    with written_aside(segment.folder(Sequence.FETCHER)) as draft:
        draft.mkdir()
        write_part(draft / _PART, FETCHER, map(with_outcomes, row_groups(segment.parts(Sequence.FETCHER_OUTPUT))))


def _report(segment: Segment) -> ParseReport:
    statuses: Counter[str] = Counter()
    members = 0
    for group in row_groups(segment.parts(_furthest(segment) or Sequence.PARSE_DATA), ["sub_entry", "status"]):
        statuses.update(group["status"].to_pylist())
        members += int(np.count_nonzero(group["sub_entry"].to_numpy()))
    return ParseReport(
        files=statuses.total() - members,
        members=members,
        parsed=statuses[ParseStatus.SUCCESS],
        unchanged=statuses[ParseStatus.UNCHANGED],
        failed=statuses[ParseStatus.FAILED] + statuses[ParseStatus.ENCRYPTED] + statuses[ParseStatus.TOO_LARGE],
        skipped=statuses[ParseStatus.UNSUPPORTED] + statuses[ParseStatus.IGNORED],
    )
