import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio import ArchiveIterator

from cobnut.pipeline.nutch.readers import dump
from support.nutch import nutch

UNFETCHED = ("content", "fetcher_output")
UNPARSED = ("fetcher", "parse_data", "parse_text")


def copied(segment, to, without=()):
    return shutil.copytree(segment, to, ignore=shutil.ignore_patterns(*without))


def headings(text):
    return re.findall(r"^([\w ]+)::$", text, re.MULTILINE)


def warc_records(folder):
    [path] = folder.iterdir()
    with path.open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        return [(record.rec_type, record.rec_headers, record.content_stream().read()) for record in records]


def test_list_counts_each_stage_and_marks_those_still_to_come(crawled, tmp_path):
    generated = copied(crawled.segments[1], tmp_path / "generated", UNFETCHED + UNPARSED)
    fetched = copied(crawled.segments[1], tmp_path / "fetched", UNPARSED)
    time = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"

    assert re.fullmatch(
        "NAME\t\tGENERATED\tFETCHER START\t\tFETCHER END\t\tFETCHED\tPARSED\n"
        "generated\t13\t\t\\?\t\t\\?\t\\?\t\\?\n"
        f"fetched\t13\t\t{time}\t{time}\t13\t\\?\n",
        nutch("readseg", "-list", generated, fetched),
    )
    listed = json.loads(nutch("readseg", "-list", "-dir", crawled.root / "segments", "-dir", tmp_path, "--json"))
    assert [(each["name"], each["parsed"]) for each in listed] == list(
        zip([segment.name for segment in crawled.segments], [1, 10], strict=True)
    )


def test_get_prints_each_part_that_is_not_left_out(crawled):
    def get(path, *flags):
        return nutch("readseg", "-get", crawled.segments[1], crawled.url(path), *flags)

    whole = get("/a")
    assert headings(whole) == ["Content", "Crawl Generate", "Crawl Fetch", "Crawl Parse", "ParseData", "ParseText"]
    assert "Status: 33 (fetch_success)" in whole
    assert f"Outlinks: 1\n  outlink: toUrl: {crawled.url('/')} anchor: back" in whole
    assert not re.search("[\x1b\x07\x9b\u202e]", whole)
    assert headings(get("/a", "-nocontent", "-nofetch", "-noparsetext")) == [
        "Crawl Generate",
        "Crawl Parse",
        "ParseData",
    ]
    assert headings(get("/a#top", "-nogenerate", "-noparse", "-noparsedata")) == ["Content", "Crawl Fetch", "ParseText"]
    assert "_pst_=notfound(14)" in get("/missing")
    assert "ParseText::\npacked words" in get("/box.zip::in/note.txt")
    assert "<p>d\ufffdj\ufffd vu\n\tindented" in get("/latin")
    assert "<p>déjà vu\n\tindented" in get("/latin", "-recode")
    assert not headings(get("/unknown"))


def test_dump_numbers_the_urls_in_order_and_gathers_the_blocks_of_each(crawled, tmp_path):
    nutch("readseg", "-dump", crawled.segments[1], tmp_path)
    text = (tmp_path / "dump").read_text(encoding="utf-8")
    found = re.findall(r"^Recno:: (\d+)\nURL:: (.*?)\n(.*?)(?=^Recno|\Z)", text, re.MULTILINE | re.DOTALL)
    records = {url: record for _, url, record in found}

    assert [(int(number), url) for number, url, _ in found] == list(enumerate(sorted(records)))
    assert headings(records[crawled.url("/latin")]) == ["CrawlDatum"] * 3 + ["Content", "ParseData", "ParseText"]
    assert "Title: Café\n" in records[crawled.url("/latin")]
    assert "Status: 67 (linked)" in records[crawled.url("/")]


def test_dump_replaces_only_an_earlier_dump(crawled, tmp_path):
    for segment in crawled.segments:
        nutch("readseg", "-dump", segment, tmp_path)
    assert "Café" in (tmp_path / "dump").read_text(encoding="utf-8")

    (tmp_path / "dump").write_text("mine")
    assert "already exists" in nutch("readseg", "-dump", crawled.segments[0], tmp_path, status=255)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("without", "blocks", "files"),
    [(UNFETCHED + UNPARSED, {"CrawlDatum"}, 0), (UNPARSED, {"CrawlDatum", "Content"}, 9)],
)
def test_an_unfinished_segment_outside_any_crawl_can_be_read(crawled, tmp_path, without, blocks, files):
    segment = copied(crawled.segments[1], tmp_path / "kept", without)

    nutch("readseg", "-dump", segment, tmp_path / "text")
    nutch("dump", "-segment", segment, "-outputDir", tmp_path / "files")
    nutch("warc", tmp_path / "warc", segment, "-includeParseData", "-includeParseText")

    assert set(headings((tmp_path / "text/dump").read_text(encoding="utf-8"))) == blocks
    assert len(list(tmp_path.glob("files/*/*/*"))) == files
    assert [kind for kind, _, _ in warc_records(tmp_path / "warc")] == ["warcinfo"] + ["response"] * files


@pytest.mark.parametrize(
    "arguments",
    [
        ["readseg", "."],
        ["readseg", "-list"],
        ["readseg", "-get", "."],
        ["readseg", "-dump", ".", "out"],
        ["dump", "-segment", ".", "-outputDir", "out"],
        ["warc", "out", "nowhere"],
    ],
)
def test_bad_usage_exits_255_and_writes_nothing(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    assert nutch(*arguments, status=255).startswith("Error: ")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "pattern"),
    [
        ([], r"\w\w/\w\w/\w{32}_latin\.html"),
        (["-flatdir"], r"\w{32}_latin\.html"),
        (["-reverseUrlDirs"], r"1/0/0/127/[0-9A-F]{64}"),
    ],
)
def test_every_page_gets_a_file_of_its_own_inside_the_folder(crawled, tmp_path, flags, pattern):
    out = tmp_path / "deep/down/out"
    nutch("dump", "-segment", crawled.root / "segments", "-outputDir", out, *flags)
    maps = [out / f"{segment.name}_filenameToUrl.json" for segment in crawled.segments]
    files = {url: Path(name) for path in maps for name, url in json.loads(path.read_text()).items()}

    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {*maps, *files.values()}
    assert {url: hashlib.md5(path.read_bytes()).hexdigest() for url, path in files.items()} == {
        page["url"]: page["md5"] for page in crawled.sql("FROM pages WHERE md5 IS NOT NULL")
    }
    assert re.fullmatch(pattern, str(files[crawled.url("/latin")].relative_to(out)))


def test_dump_takes_several_types_and_leaves_existing_files_alone(crawled, tmp_path):
    command = ("dump", "-segment", crawled.segments[1], "-outputDir", tmp_path, "-flatdir")
    nutch(*command, "-mimetype", "application/pdf", "application/zip")
    [archive] = set(tmp_path.iterdir()) - set(tmp_path.glob("*.json"))
    archive.write_text("mine")
    nutch(*command)

    assert archive.name.endswith("_box.zip")
    assert archive.read_text() == "mine"
    counts = nutch("dump", "-segment", crawled.segments[1], "-mimeStats", "-mimetype", "application/zip")
    assert '{"mimeType":"text/html","count":"8"}\n]\nTotal count: 9\n' in counts
    assert counts.endswith("Total filtered count: 1\n")


@settings(max_examples=30)
@given(st.text("ab./%-_", max_size=90), st.text())
def test_no_url_names_a_file_outside_the_folder(host, rest):
    for name_of in (dump._flat_name, dump._nested_name, dump._reversed_host_name):
        names = name_of(f"http://{host}/{rest}").split("/")
        assert all(re.fullmatch(r"[\w-][\w.%-]{0,99}", name, re.ASCII) for name in names)


def test_warc_has_each_response_and_what_was_parsed_from_it(crawled, tmp_path):
    again = copied(crawled.segments[0], tmp_path / "again")
    flags = ("-includeParseData", "-includeParseText", "-onlySuccessfulResponses")
    nutch("warc", tmp_path / "out", again, "-dir", crawled.root / "segments", *flags)
    records = warc_records(tmp_path / "out")
    by_url = {(kind, headers["WARC-Target-URI"]): (headers, body) for kind, headers, body in records}
    response, body = by_url["response", crawled.url("/latin")]
    conversion, text = by_url["conversion", crawled.url("/latin")]

    assert body == crawled.latin_1
    assert "déjà vu" in text.decode()
    assert conversion["WARC-Refers-To"] == response["WARC-Record-ID"]
    assert json.loads(by_url["metadata", crawled.url("/latin")][1])["title"] == "Café"
    assert by_url["conversion", crawled.url("/box.zip::in/note.txt")][1] == b"packed words"
    assert len({headers["WARC-Record-ID"] for _, headers, _ in records}) == len(records)
    assert "already exists" in nutch("warc", tmp_path / "out", again, status=255)
