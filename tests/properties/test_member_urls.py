"""The URL that a crawl gives an archive's member leads back to that member's bytes."""

import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline import Crawl
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.parse.stored import stored_bytes, stored_url
from support.archives import tar_of, zip_of
from support.effort import examples

PIECES = [*"a:/.~2%?#& \\é\n'[*", "::", "%3A", "%41", "A", "../", "e\u0301", "日本", "b.zip", ".tar"]
NAMES = st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: "".join(pieces) + "x.txt")
INNER = st.lists(NAMES, min_size=8, max_size=12)


def crawl_of(folder, executor, outer, inner):
    """A zip of the `outer` names and of a tar of the `inner` ones, each with a text of its own."""
    tar = tar_of([(name, f"inner {number}") for number, name in enumerate(inner)], format=tarfile.PAX_FORMAT)
    files = [(name, f"outer {number}") for number, name in enumerate(outer)]
    (archive := folder / "my a::b é.zip").write_bytes(zip_of([*files, (f"{outer[0]}.tar", tar)]))
    crawl = Crawl(folder / "crawl", {"subcrawler.ignore": []})
    crawl.executor = executor
    crawl.run(archive)
    return crawl


def opened(crawl, typed):
    return b"".join(stored_bytes(crawl.store, stored_url(crawl.store, typed))).decode()


@pytest.mark.filterwarnings("ignore:Duplicate name")
@examples(2)
@given(INNER, INNER)
def test_each_member_is_found_by_its_url(tmp_path_factory, executor, outer, inner):
    crawl = crawl_of(tmp_path_factory.mktemp("members"), executor, outer, inner)

    members = crawl.sql("SELECT url, text FROM documents WHERE content_type = 'text/plain'")

    assert len(members) == len(outer) + len(inner)
    assert [opened(crawl, member["url"]) for member in members] == [member["text"] for member in members]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, executor):
    return crawl_of(tmp_path_factory.mktemp("members"), executor, ["a", "b"], ["c"])


@examples(25)
@given(
    st.sampled_from(["", "http://", "http://[::1]", "file:", "~", None]),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2) | st.just("\udc80\0")).map("".join),
)
def test_whatever_is_typed_is_opened_or_refused_in_one_line(crawled, start, rest):
    start = f"{crawled.store.root.parent}/my a::b é.zip::" if start is None else start
    try:
        text = opened(crawled, start + rest)
    except CobnutError:
        return
    assert text.startswith(("outer", "inner"))
