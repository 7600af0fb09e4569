import gzip
import os
import pty
import shutil
import subprocess

import pytest

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.parse.stored import stored_bytes, stored_url
from support.archives import tar_of, zip_of
from support.command import COBNUT, cobnut

NOTE = "caf\xe9 \x1b[2Jnote\r\n".encode("cp1252")
PICTURE = bytes(range(256)) * 9000


@pytest.fixture
def crawled(site, crawl):
    inner = zip_of({"doc/my note.txt.gz": gzip.compress(NOTE), "picture.png": PICTURE})
    site.page("/", "Home", ["a.zip", "std::vector.html", "old"])
    site.serve(
        "/a.zip",
        zip_of({"b.zip": inner, "c.tgz": gzip.compress(tar_of({"d.txt": NOTE}))}),
        content_type="application/zip",
    )
    site.serve("/std::vector.html", "<p>A vector")
    site.redirect("/old", "/std::vector.html")
    crawl.run([site.url("/")])
    return crawl


def opened(crawl, typed):
    return b"".join(stored_bytes(crawl.store, stored_url(crawl.store, typed)))


def test_pages_and_members_at_any_depth_come_back_exactly(site, crawled):
    assert opened(crawled, site.url("/a.zip::b.zip::doc/my note.txt.gz::my note.txt")) == NOTE
    assert opened(crawled, site.url("/a.zip::b.zip::doc/my%20note.txt.gz::my%20note.txt")) == NOTE
    for path in ("c.tgz::d.txt", "c.tgz::c.tar::d.txt"):
        assert opened(crawled, site.url(f"/a.zip::{path}")) == NOTE
    assert opened(crawled, site.url("/x/../a.zip::b.zip::picture.png")) == PICTURE
    assert opened(crawled, site.url("/std::vector.html#top")) == opened(crawled, site.url("/old")) == b"<p>A vector"


def test_a_member_of_a_local_file_is_found_by_its_path(crawl, tmp_path):
    folder = tmp_path / "my files"
    folder.mkdir()
    (folder / "a.zip").write_bytes(zip_of({"b c.txt": "first"}))
    crawl.run([folder])
    (folder / "a.zip").write_bytes(zip_of({"new.txt": "new", "b c.txt": "first"}))
    crawl.run(refresh=True)

    assert opened(crawl, f"{folder}/a.zip::b c.txt") == b"first"


def test_what_is_not_stored_gets_one_clear_line(site, crawled):
    with pytest.raises(CobnutError, match="no copy"):
        opened(crawled, site.url("/a.zip::missing.txt"))
    shutil.rmtree(crawled.store.segments_folder)
    with pytest.raises(CobnutError, match="which is gone"):
        opened(crawled, site.url("/"))


def test_the_command_writes_exact_bytes_to_a_pipe_or_a_new_file(site, crawled, tmp_path):
    command = ("open", site.url("/a.zip::b.zip::picture.png"), "--dir", crawled.store.root)

    assert cobnut(*command, text=False).stdout == PICTURE
    cobnut(*command, "-o", tmp_path / "out")
    assert "exists already" in cobnut(*command, "-o", tmp_path / "out", check=False).stderr
    assert (tmp_path / "out").read_bytes() == PICTURE


@pytest.mark.parametrize(
    ("member", "shown"), [("doc/my note.txt.gz::my note.txt", "café  [2Jnote"), ("picture.png", "not text")]
)
def test_a_terminal_gets_no_raw_bytes(site, crawled, member, shown):
    ours, theirs = pty.openpty()
    command = [COBNUT, "open", site.url(f"/a.zip::b.zip::{member}"), "--dir", crawled.store.root]
    subprocess.run(command, stdout=theirs, stderr=theirs, check=False)
    output = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)

    assert shown in output
    assert "\x1b" not in output
