"""Runs the parse stage on content that a test gives it, with no fetching."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from cobnut.pipeline.fetch.records import CONTENT, FETCHER_OUTPUT
from cobnut.pipeline.parse.stage import parse
from cobnut.pipeline.storage.segment import Sequence

SITE = "http://example.test"


@dataclass
class Fetched:
    path: str
    body: bytes | str
    content_type: str | None = None
    headers: dict = field(default_factory=dict)
    kind: str = "page"

    @property
    def url(self):
        return SITE + self.path if self.path.startswith("/") else self.path


def fetched_segment(store, files, *, parts=1, unfetched=()):
    """A segment as fetch leaves it, with the files dealt into `parts` parts. `unfetched` are URLs without content."""
    segment = store.segment(f"2026010100{len(list(store.segments_folder.iterdir())):04}")
    for sequence in (Sequence.CONTENT, Sequence.FETCHER_OUTPUT):
        segment.folder(sequence).mkdir(parents=True)
    rows = []
    for entry, file in enumerate(files):
        body = file.body.encode() if isinstance(file.body, str) else file.body
        row = {"entry": entry, "url": file.url, "base_url": file.url, "kind": file.kind}
        row |= {"content_type": file.content_type, "metadata": file.headers, "body": body}
        row["md5"] = hashlib.md5(body).hexdigest()
        if len(body) > 2**20:
            (segment.folder(Sequence.CONTENT) / f"{entry}.blob").write_bytes(body)
            row |= {"body": None, "blob": f"{entry}.blob"}
        rows.append(row)
    for part in range(parts):
        path = segment.folder(Sequence.CONTENT) / f"part-{part:05}.parquet"
        pq.write_table(pa.Table.from_pylist(rows[part::parts], CONTENT), path)
    statuses = [(file.url, "fetch_success") for file in files] + [(url, "fetch_gone") for url in unfetched]
    output = [
        {"entry": entry, "url": url, "status": status, "fetched_at": datetime.now(UTC)}
        for entry, (url, status) in enumerate(statuses)
    ]
    pq.write_table(pa.Table.from_pylist(output, FETCHER_OUTPUT), segment.folder(Sequence.FETCHER_OUTPUT) / "0.parquet")
    return segment


def rows_of(segment, sequence):
    return [row for part in segment.parts(sequence) for row in pq.read_table(part).to_pylist(maps_as_pydicts="strict")]


def parsed_rows(store, executor, *files, settings=None):
    """Each row of parse_data with its text, by URL less SITE."""
    store = type(store)(store.root, store.settings.changed(settings or {}))
    segment = fetched_segment(store, files)
    parse(store, segment, executor)
    pairs = zip(rows_of(segment, Sequence.PARSE_DATA), rows_of(segment, Sequence.PARSE_TEXT), strict=True)
    return {data["url"].removeprefix(SITE): data | text for data, text in pairs}


def links_of(row, kind=None):
    """The links that would be followed, less SITE."""
    links = [link for link in row["outlinks"] if not link["refusal"] and kind in (None, link["kind"])]
    return [link["url"].removeprefix(SITE) for link in links]
