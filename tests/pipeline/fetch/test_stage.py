import os
import signal
import threading
import time
from collections import Counter

import pyarrow.parquet as pq
import pytest

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.local import LocalExecutor
from cobnut.pipeline.fetch import chunks, task
from cobnut.pipeline.fetch.interfaces import FetchError, Response
from cobnut.pipeline.fetch.records import FetchStatus
from cobnut.pipeline.files import aside
from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.registry import plugin_manager
from cobnut.pipeline.storage.segment import Sequence
from support.fetching import Fetcher, InProcess, gaps, own_pid, pages


def entries(result, sequence):
    return sorted(row["entry"] for row in result.rows(sequence))


def test_both_sequences_are_written_in_small_sorted_parts(sites, fetcher, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 500)
    monkeypatch.setattr(task, "WINDOW", 20)
    urls = [url for pair in zip(pages(sites(), 25), pages(sites(), 25), strict=True) for url in pair]

    result = fetcher(*urls)

    for sequence in (Sequence.CONTENT, Sequence.FETCHER_OUTPUT):
        parts = [pq.ParquetFile(part).read()["entry"].to_pylist() for part in result.segment.parts(sequence)]
        assert len(parts) > 5
        assert all(part == sorted(part) for part in parts)
        assert entries(result, sequence) == list(range(50))
    assert result.report.bytes == sum(len(result.body(url)) for url in urls)
    assert b"Page 0" in result.body(urls[0])


def test_a_fetched_segment_is_left_alone(site, fetcher):
    first = fetcher(*pages(site, 2))
    assert fetcher.run(first.segment).report.success == 2
    assert len(site.requests) == 3


def test_an_empty_list_gives_whole_sequences(fetcher):
    segment = fetcher().segment
    assert segment.parts(Sequence.CONTENT)
    assert segment.parts(Sequence.FETCHER_OUTPUT)


def test_a_segment_without_a_list_is_refused(fetcher):
    with pytest.raises(CobnutError, match="no fetch list"):
        fetcher.run(fetcher.store.segment("20300101000000"))


def test_a_stopped_fetch_resumes_where_it_was(site, fetcher):
    class Interrupted(InProcess):
        stopping = property(lambda self: len(site.requests) > 4)

        def map(self, function, parts):
            list(super().map(function, parts))
            raise KeyboardInterrupt

    fetcher.settings["fetcher.server.delay"] = 0.1
    segment = fetcher.segment(*pages(site, 12))
    with pytest.raises(KeyboardInterrupt):
        Fetcher(fetcher.folder, fetcher.settings, Interrupted()).run(segment)
    assert not segment.is_fetched

    assert entries(fetcher.run(segment), Sequence.CONTENT) == list(range(12))
    assert len(site.requests) <= 14  # robots.txt, and at most one request that was under way.


def test_a_killed_worker_loses_only_its_last_seconds(site, tmp_path):
    executor = LocalExecutor(workers=1)
    (pid,) = executor.map(own_pid, [None])
    fetcher = Fetcher(tmp_path, {"fetcher.server.delay": 0.1}, executor)
    segment = fetcher.segment(*pages(site, 40))
    saved = []

    def kill_after_a_chunk():
        while not (parts := list(aside(segment.folder(Sequence.FETCHER_OUTPUT)).glob("*.parquet"))):
            time.sleep(0.02)
        saved.extend(pq.ParquetFile(parts[0]).read()["entry"].to_pylist())
        time.sleep(0.3)
        os.kill(pid, signal.SIGKILL)

    threading.Thread(target=kill_after_a_chunk, daemon=True).start()
    try:
        result = fetcher.run(segment)
    finally:
        executor.close()

    asked = Counter(site.requested_paths)
    assert entries(result, Sequence.CONTENT) == entries(result, Sequence.FETCHER_OUTPUT) == list(range(40))
    assert {asked[f"/{entry}"] for entry in saved} == {1}
    assert min(gaps(site.requests)) >= 0.1


def test_a_kill_between_any_two_renames_doubles_and_loses_nothing(site, tmp_path, monkeypatch):
    site.serve("/large", "word " * 200_000, content_type="text/plain")
    urls = [*pages(site, 2), site.url("/large")]
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 100)
    replace, fatal = os.replace, 0

    def replace_or_die(source, target):
        renames.append(target)
        if len(renames) >= fatal and not is_resumed:
            raise CobnutError("killed")
        replace(source, target)

    fetcher = Fetcher(tmp_path)
    while fatal := fatal + 1:
        segment, renames, is_resumed = fetcher.segment(*urls), [], False
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", replace_or_die)
            try:
                fetcher.run(segment)
                break
            except CobnutError:
                is_resumed = True
        result = fetcher.run(segment)
        assert entries(result, Sequence.CONTENT) == entries(result, Sequence.FETCHER_OUTPUT) == [0, 1, 2]
        assert len(result.body(urls[2])) == 1_000_000
        assert [path.suffix for path in segment.path.glob("*/*") if path.suffix != ".parquet"] == [".blob"]
    assert fatal > 8


class Memo:
    """A third party's protocol."""

    schemes, is_local = ("memo",), True

    @hookimpl
    def protocols(self, settings):
        return [self]

    def connect(self, origin):
        return self

    def close(self):
        pass

    def fetch(self, request):
        if request.url.endswith("gone"):
            raise FetchError("thrown away", FetchStatus.GONE)
        if request.url.endswith("bug"):
            raise RuntimeError("the password is hunter2")
        return Response(FetchStatus.SUCCESS, body=[b"Buy ", b"milk"], content_type="text/plain")


def test_a_plugin_adds_a_scheme_and_tells_gone_from_retry(fetcher):
    plugin_manager().register(plugin := Memo())
    fetcher.settings["plugin.memo"] = "on"  # Protocols are cached by their settings.
    try:
        result = fetcher("memo://desk/note", "memo://desk/gone", "memo://desk/bug", "gopher://hole/")
    finally:
        plugin_manager().unregister(plugin)

    assert list(result.statuses.values()) == ["fetch_success", "fetch_gone", "fetch_retry", "fetch_denied"]
    assert result.body("memo://desk/note") == b"Buy milk"
    assert result["memo://desk/bug"]["reason"] == "the request failed (RuntimeError)"
