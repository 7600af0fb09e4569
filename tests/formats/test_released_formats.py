"""Crawls of the sample site, as released versions stored them. They are never made again."""

import tarfile
from pathlib import Path

import pytest

from support.command import cobnut
from support.crawls import found
from support.nutch import nutch


@pytest.mark.parametrize("stored", sorted(Path(__file__).parent.glob("version-*.tar.xz")), ids=lambda path: path.name)
def test_a_released_crawl_opens_whole(stored, crawl_with, tmp_path):
    with tarfile.open(stored) as archive:
        archive.extractall(tmp_path / "crawl", filter="data")
    crawl = crawl_with()
    [member] = crawl.sql("SELECT url FROM documents WHERE path = 'wands.txt'")

    for command in ("check", "mergesegs", "reindex"):
        assert crawl.status().by_status == {"db_fetched": 13, "db_gone": 1}
        assert len(crawl.sql("FROM documents")) == 15
        assert found(crawl, "weevil") == {"/growing/", "/growing/pests.html"}
        assert "thatching spars" in cobnut("open", member["url"], "--dir", crawl.store.root).stdout
        nutch(command, "--dir", crawl.store.root)
    assert found(crawl, "thatching") == {"/leaflets.zip::wands.txt"}
