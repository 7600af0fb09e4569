import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.crawldb.seeds import Seed, SeedReader
from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import Settings

CLEAN = "http://example.com/café\tnutch.score=2.5\tteam=docs\nhttps://example.org/a,b\n"
SEEDS = [Seed("http://example.com/caf%C3%A9", 2.5, metadata={"team": "docs"}), Seed("https://example.org/a,b")]


def read(tmp_path, data):
    (tmp_path / "seeds.txt").write_bytes(data.encode() if isinstance(data, str) else data)
    return list(SeedReader(Settings()).read([], tmp_path))


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\t\n\n,,\n"),
        CLEAN.replace("\tnutch.score", "; Nutch.Score"),
        CLEAN.replace("https://example.org/a,b", '"HTTPS://Example.org/a,b",,'),
        CLEAN.replace("a,b", "a,b  # the second"),
        "Our sites\nURL\n# a comment\n" + CLEAN.rstrip(),
    ],
)
def test_a_seed_file_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    assert read(tmp_path, data) == SEEDS


def test_a_skipped_line_is_reported_with_its_number_and_the_remedy(tmp_path, caplog):
    read(tmp_path, CLEAN + "example.net\nhttp://a.test/ http://b.test/\n")

    assert "line 3" in caplog.messages[0]
    assert "write https://example.net" in caplog.messages[0]
    assert "several URLs" in caplog.messages[1]


@pytest.mark.parametrize(("data", "message"), [("# none\n", "no seeds"), ("http://a.test/\tnutch.score=1,5", "1,5")])
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, data, message):
    with pytest.raises(CobnutError, match=message):
        read(tmp_path, data)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("example.com", "write https://example.com"),
        ("./no/such/folder", "existing file or folder"),
        ("", "existing file or folder"),
        ("http://[oops/", "not a valid URL"),
        ("htp://example.com/", "htp: URLs cannot be fetched"),
        ("https://me:hunter2@example.com/", "user name or password"),
    ],
)
def test_a_bad_typed_seed_names_its_fault(text, message):
    with pytest.raises(CobnutError, match=message) as error:
        list(SeedReader(Settings()).read([text]))
    assert "hunter2" not in str(error.value)


@given(st.sampled_from(["", "http://", "file://", "/", "~"]), st.text())
def test_any_typed_text_is_a_seed_or_a_clear_error(start, text):
    try:
        [seed] = SeedReader(Settings()).read([start + text])
    except CobnutError:
        return
    assert seed.url.isascii()


def test_injecting_again_keeps_history(site, crawl):
    site.page("/", "home")
    crawl.run(site.url())

    report = crawl.inject([site.url(), site.url("/#again"), site.url("/new")])

    assert (report.seeds, report.new) == (2, 1)
    assert crawl.status().by_status == {"db_fetched": 1, "db_unfetched": 1}
