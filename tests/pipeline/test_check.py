import errno
import json
import os

import pytest

from cobnut.pipeline.errors import explained
from cobnut.pipeline.storage.catalogue import segments_on_disk
from support.command import cobnut
from support.crawls import fill, found
from support.nutch import nutch


@pytest.mark.parametrize(
    ("pattern", "refetched"),
    [
        ("segments/*/parse_text/*.parquet", 0),
        ("segments/*/content/*.parquet", 2),
        ("index/index.toc", 0),
        ("index/pieces/*/documents.arrow", 0),
    ],
)
def test_a_file_that_is_cut_short_is_found_and_repaired(site, crawl, pattern, refetched):
    paths = fill(site, 2)
    crawl.run(site.url())
    folder, requests = crawl.store.root, len(site.requests)
    assert "No damage" in nutch("check", "--dir", folder)
    os.truncate(damaged := max(folder.glob(pattern)), 20)

    [fault] = json.loads(nutch("check", "--json", "--dir", folder, status=1))["faults"]
    nutch("check", "--repair", "--dir", folder)

    assert damaged.is_relative_to(fault["path"])
    assert (found(crawl, "original"), len(site.requests)) == (set(paths), requests)
    assert "No damage" in nutch("check", "--dir", folder)
    crawl.run()
    assert (len(crawl.sql("FROM documents")), len(site.requests)) == (3, requests + refetched)


def test_a_command_that_meets_a_damaged_part_says_what_to_run(site, crawl):
    site.page("/", "home")
    crawl.run(site.url())
    for part in segments_on_disk(crawl.store)[0].path.glob("*/*.parquet"):
        os.truncate(part, 20)

    for command in (["open", site.url()], ["export", crawl.store.root / "out", "--format", "jsonl"]):
        [line] = cobnut(*command, "--dir", crawl.store.root, check=False).stderr.splitlines()
        assert "cobnut check" in line


def test_only_errors_that_are_not_our_own_are_put_in_one_line():
    assert "Free some disk" in explained(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "file"))
    assert explained(KeyError("oops")) is None
