import os
import shutil

import pytest

from cobnut.plugins.protocols import file
from support.fetching import Fetcher


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my docs"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_text("Apples")
    return folder


@pytest.fixture
def root(folder):
    return f"{folder.as_uri()}/"


def listed(fetcher, url, root):
    return fetcher(url, root=root).body(url).decode().split()


def test_a_folder_lists_all_but_hidden_entries_and_crawls(fetcher, folder, root, tmp_path):
    for name in (".hidden", "~$report.docx", "Thumbs.db", "desktop.ini"):
        (folder / name).write_text("Hidden")
    os.mkfifo(folder / "pipe")
    (folder / "out").symlink_to(tmp_path)
    (folder / "loop").symlink_to(folder)
    assert Fetcher(folder / "crawl").store

    assert listed(fetcher, root, root) == [root + name for name in ("a.txt", "loop", "out", "pipe", "sub/")]
    assert fetcher(root, root=root).contents[root]["content_type"] == "text/uri-list"


def test_a_crawl_kept_in_the_seeded_folder_is_left_out(folder, root):
    (folder / "cobnut.toml").write_text("")
    assert listed(Fetcher(folder), root, root) == [f"{root}a.txt", f"{root}sub/"]


@pytest.mark.parametrize(
    "name", ["café 100%.txt", "a#b?c.txt", "a::b.txt", "two\nlines.txt", "back\\slash", "\udce9.txt"]
)
def test_any_name_survives_the_listing(fetcher, folder, root, name):
    (folder / "sub" / name).write_text("Odd")
    (url,) = listed(fetcher, f"{root}sub/", root)
    assert fetcher(url, root=root).body(url) == b"Odd"


def test_there_is_no_delay_and_no_robots_txt(fetcher, folder, root):
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /")
    fetcher.settings["fetcher.server.delay"] = 3600
    assert fetcher(root, f"{root}a.txt", root=root).report.success == 2


def test_an_unchanged_file_is_not_read(fetcher, root, monkeypatch):
    first = fetcher(f"{root}a.txt", root=root)
    monkeypatch.delattr(file, "_chunks")
    assert fetcher.again(first, f"{root}a.txt", root=root).report.not_modified == 1


def test_an_edit_is_seen_though_size_and_time_are_kept(fetcher, folder, root):
    first, before = fetcher(f"{root}a.txt", root=root), (folder / "a.txt").stat()
    (folder / "a.txt").write_text("Lemons")
    os.utime(folder / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fetcher.again(first, f"{root}a.txt", root=root).body(f"{root}a.txt") == b"Lemons"


@pytest.mark.parametrize("path", ["missing.txt", "missing/", "a.txt/", "sub", "pipe", "link", "out/secret.txt", "loop"])
def test_what_is_no_longer_an_ordinary_entry_is_gone(fetcher, folder, root, tmp_path, path):
    (tmp_path / "secret.txt").write_text("Secret")
    os.mkfifo(folder / "pipe")
    (folder / "link").symlink_to(tmp_path / "secret.txt")
    (folder / "out").symlink_to(tmp_path)
    (folder / "loop").symlink_to(folder / "loop")
    assert fetcher(root + path, root=root).report.gone == 1


def test_a_missing_root_is_a_passing_failure(fetcher, folder, root):
    shutil.rmtree(folder)
    assert fetcher(root, f"{root}a.txt", root=root).report.retry == 2


def test_nothing_outside_the_root_is_read(fetcher, root, tmp_path):
    (tmp_path / "secret.txt").write_text("Secret")
    outside = (tmp_path / "secret.txt").as_uri()
    assert fetcher(outside, f"{root}..%2Fsecret.txt", f"{root}a%00", root=root).report.denied == 3
    assert fetcher(outside).report.denied == 1


def test_the_seed_may_be_a_link_or_a_single_file(fetcher, folder, root, tmp_path):
    (tmp_path / "shortcut").symlink_to(folder)
    shortcut = f"{(tmp_path / 'shortcut').as_uri()}/"
    assert fetcher(shortcut, f"{shortcut}a.txt", root=shortcut).report.success == 2
    assert fetcher(f"{root}a.txt", root=f"{root}a.txt").report.success == 1
