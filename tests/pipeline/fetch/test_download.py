import hashlib
import random
from types import SimpleNamespace

import pytest

from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.registry import plugin_manager
from cobnut.pipeline.storage.segment import Sequence
from support.fetching import pages, raw

NOISE = random.Random(1).randbytes(100_000)
TEXT_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n"


@pytest.mark.parametrize(("size", "is_blob"), [(0, False), (1_000_000, False), (8_000_000, True)])
def test_a_body_of_any_size_is_stored_whole(site, fetcher, size, is_blob):
    body = b"word " * (size // 5)
    site.serve("/", body, content_type="text/plain")

    result = fetcher(site.url())

    assert result.body(site.url()) == body
    assert bool(result.contents[site.url()]["blob"]) == is_blob
    assert (result[site.url()]["md5"], result[site.url()]["size"]) == (hashlib.md5(body).hexdigest(), size)


@pytest.mark.parametrize("size", [100, 1_000_000])
def test_the_same_bytes_are_not_stored_again(site, fetcher, size):
    site.serve("/", b"a" * size, content_type="text/plain")

    result = fetcher.again(fetcher(site.url()), site.url())

    assert result.report.not_modified == 1
    assert [path.name for path in result.segment.folder(Sequence.CONTENT).iterdir()] == ["empty.parquet"]


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_body_over_the_limit_is_skipped_and_leaves_nothing(site, fetcher, is_declared):
    body = b"word " * 400_000
    site.routes["/"] = (lambda handler: handler.reply(body)) if is_declared else raw(TEXT_HEAD, body)
    fetcher.settings["http.content.limit"] = 1_000_000

    result = fetcher(site.url(), *pages(site, 1))

    assert list(result.statuses.values()) == ["fetch_skipped", "fetch_success"]
    assert "http.content.limit" in result[site.url()]["reason"]
    assert {path.suffix for path in result.segment.path.glob("*/*")} == {".parquet"}


@pytest.mark.parametrize(
    ("path", "content_type"),
    [("/film.mp4", "video/mp4"), ("/disk.iso", "application/octet-stream"), ("/a", "image/png")],
)
def test_a_file_that_no_parser_takes_is_not_downloaded(site, fetcher, path, content_type):
    pieces = iter([NOISE] * 2000)
    site.routes[path] = raw(f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n\r\n".encode(), pieces)

    assert fetcher(site.url(path)).report.skipped == 1
    assert len(list(pieces)) > 1500


@pytest.mark.parametrize("content_type", ["application/octet-stream", "image/png"])
def test_a_mislabelled_document_gets_through(site, fetcher, content_type):
    site.serve("/report", b"%PDF-1.7\n" + NOISE, content_type=content_type)
    assert fetcher(site.url("/report")).report.success == 1


def test_a_parser_plugin_turns_the_download_on(site, fetcher):
    class Pictures:
        @hookimpl
        def parsers(self, settings):
            return [SimpleNamespace(content_types=["image/png"])]

    site.serve("/a.png", b"\x89PNG" + NOISE, content_type="image/png")
    fetcher.settings["plugin.pictures"] = "on"  # Parsers are cached by their settings.
    plugin_manager().register(plugin := Pictures())
    try:
        assert fetcher(site.url("/a.png")).report.success == 1
    finally:
        plugin_manager().unregister(plugin)
