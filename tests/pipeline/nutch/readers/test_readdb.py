import csv
import hashlib
import json
import re
from collections import Counter

import duckdb
import pytest

from cobnut.pipeline.nutch.conditions import urls_where
from cobnut.pipeline.nutch.readers import SQL
from cobnut.pipeline.storage.store import Store
from cobnut.pipeline.terminal import printable
from support.command import cobnut
from support.crawls import path_of
from support.nutch import nutch

DATE = r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d UTC \d{4}"


def dumped(crawled, out, *options):
    nutch("readdb", crawled.crawldb, "-dump", out, *options)
    assert [path.name for path in out.iterdir()] == ["part-r-00000"]
    return (out / "part-r-00000").read_text(encoding="utf-8")


def test_stats_are_on_standard_output_with_a_tab_before_each_value(crawled):
    lines = cobnut("readdb", crawled.crawldb, "-stats", "-sort").stdout.splitlines()
    values = dict(line.split(":\t") for line in lines)
    pages = crawled.sql("FROM pages")
    statuses = Counter(page["status"] for page in pages)

    assert lines[0] == f"TOTAL urls:\t{len(pages)}"
    assert values["shortest fetch interval"] == "30 days, 00:00:00"
    assert re.fullmatch(DATE, values["avg of fetch times"])
    assert values["retry 1"] == "1"
    assert float(values["max score"]) == pytest.approx(max(page["score"] for page in pages))
    assert float(values["min score"]) <= float(values["score quantile 0.5"]) <= float(values["max score"])
    assert values["status 2 (db_fetched)"] == str(statuses["db_fetched"])
    assert lines[lines.index("status 3 (db_gone):\t2") + 1] == "   127.0.0.1 :\t2"
    as_json = json.loads(nutch("readdb", "--dir", crawled.root, "-stats", "--json"))
    assert {name: each["urls"] for name, each in as_json["statuses"].items()} == statuses


def test_an_empty_crawldb_has_a_total_and_empty_dumps(store, tmp_path):
    assert nutch("readdb", store.root / "crawldb", "-stats") == "TOTAL urls:\t0\n"
    nutch("readdb", store.root / "crawldb", "-dump", tmp_path / "out")
    assert (tmp_path / "out/part-r-00000").read_text() == ""


def test_a_url_has_nutchs_record_however_it_is_spelled(crawled):
    [page] = crawled.sql("FROM pages WHERE url LIKE '%/latin'")
    assert re.fullmatch(
        f"URL: {page['url']}\nVersion: 7\nStatus: 2 \\(db_fetched\\)\nFetch time: {DATE}\nModified time: {DATE}\n"
        "Retries since fetch: 0\nRetry interval: 2592000 seconds \\(30 days\\)\nScore: 0.\\d+\n"
        f"Signature: {page['md5']}\nMetadata: \n \t_depth_=2\n\t_pst_=success\\(1\\)\n\tnutch.protocol.code=200\n\n",
        nutch("readdb", crawled.crawldb, "-url", crawled.url("/x/../latin#top").replace("http", "HTTP")),
    )
    assert "_pst_=robots_denied(18)" in nutch("readdb", crawled.crawldb, "-url", crawled.url("/private"))
    assert nutch("readdb", crawled.crawldb, "-url", "it's not") == "URL: it's not\nnot found\n"
    moved = json.loads(nutch("readdb", crawled.crawldb, "-url", crawled.url("/moved"), "--json"))
    assert (moved["statusCode"], moved["metadata"]["_pst_"]) == (5, f"moved(12): {crawled.url('/a')}")


def test_top_n_lists_the_best_down_to_a_lowest_score(crawled, tmp_path):
    nutch("readdb", crawled.crawldb, "-topN", 3, tmp_path / "three")
    nutch("readdb", crawled.crawldb, "-topN", 3, tmp_path / "one", 4.5)
    best = [page["url"] for page in crawled.sql("FROM pages ORDER BY score DESC, url LIMIT 3")]

    assert re.findall(r"^[\d.]+\t(.*)", (tmp_path / "three/part-r-00000").read_text(), re.MULTILINE) == best
    assert (tmp_path / "one/part-r-00000").read_text().split()[1:] == [crawled.url("/")]


def test_every_format_has_every_page_in_url_order_and_nothing_that_acts(crawled, tmp_path):
    urls = [page["url"] for page in crawled.sql("FROM pages ORDER BY url")]
    normal, table, lines = (dumped(crawled, tmp_path / name, "-format", name) for name in ("normal", "csv", "json"))
    rows = list(csv.DictReader(table.splitlines()))
    objects = [json.loads(line) for line in lines.splitlines()]

    assert re.findall(r"^(\S+)\tVersion: 7$", normal, re.MULTILINE) == urls
    assert [row["Url"] for row in rows] == [each["url"] for each in objects] == urls
    assert (rows[0]["Status name"], rows[0]["Retry interval days"]) == ("db_fetched", "30.0")
    assert rows[0]["Metadata"].endswith("|||topic:nuts|||")
    assert objects[0]["metadata"]["topic"] == "nuts"
    assert not re.search("[\x1b\x07\x9b\u202e]", normal + table + lines)
    for separator in ",;":
        cells = [cell for row in csv.reader(table.splitlines(), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        (["-status", "DB_GONE"], ["/missing", "/private"]),
        (["-regex", ".*/[cC]ase"], ["/Case", "/case"]),
        (["-regex", "case"], []),
        (["-retry", 1], ["/busy"]),
        (["-sample", 0], []),
        (["-expr", "score > 4 AND interval = 2592000 AND fetchTime > modifiedTime AND signature = md5"], ["/"]),
        (["-expr", "metadata['topic'] == 'nuts' -- the seed"], ["/"]),
        (["-expr", "code = 404 OR retries > 0", "-status", "db_gone"], ["/missing"]),
    ],
)
def test_filters(crawled, tmp_path, options, paths):
    lines = dumped(crawled, tmp_path, "-format", "json", *options).splitlines()
    assert [path_of(json.loads(line)["url"]) for line in lines] == paths


def test_generate_shares_the_condition(crawled):
    assert urls_where(Store.open(crawled.root), "retries > 0") == [crawled.url("/busy")]


@pytest.mark.parametrize(
    "condition",
    [
        "true; COPY pages TO '{file}'",
        "true) TO '{file}'; SELECT (1",
        "url IN (FROM query('COPY pages TO ''{file}'''))",
        "EXISTS (FROM enable_logging(storage = 'file', storage_path = '{file}'))",
        "EXISTS (FROM read_text('{secret}'))",
        "status == 'db_gone' && retries > 1",
        "no_such_column > 1",
    ],
)
def test_a_condition_can_only_read_the_crawldb(crawled, tmp_path, condition):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    condition = condition.format(file=tmp_path / "written.csv", secret=secret)

    message = nutch("readdb", crawled.crawldb, "-dump", tmp_path / "out", "-expr", condition, status=255)

    assert len(message.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [secret]


def test_a_dump_as_a_crawldb_can_be_read_again(crawled, tmp_path):
    nutch("readdb", crawled.crawldb, "-dump", tmp_path / "crawldb", "-format", "crawldb", "-regex", r".*\d/a?")

    assert nutch("readdb", tmp_path / "crawldb", "-stats").startswith("TOTAL urls:\t2\n")
    same = ("-url", crawled.url("/a"))
    assert nutch("readdb", tmp_path / "crawldb", *same) == nutch("readdb", crawled.crawldb, *same)
    assert nutch("readlinkdb", tmp_path / "linkdb", "-url", crawled.url("/")).count("fromUrl") == 1


def test_the_output_folder_may_be_reached_by_any_path(crawled, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "here")
    monkeypatch.chdir(tmp_path / "here")

    for out in ("../up", "../link/it's [new]/deeper", "."):
        nutch("readdb", f"{crawled.crawldb}/", "-dump", out, "-format", "csv")
        assert (tmp_path / "here" / out / "part-r-00000").read_text().startswith("Url,")


def test_no_file_is_replaced(crawled, tmp_path):
    (tmp_path / "part-r-00000").write_text("mine")

    assert "already exists" in nutch("readdb", crawled.crawldb, "-dump", tmp_path, status=255)
    assert "already exists" in nutch("readdb", crawled.crawldb, "-topN", 1, tmp_path, status=255)
    assert "is a file" in nutch("readdb", crawled.crawldb, "-dump", tmp_path / "part-r-00000/in", status=255)
    over_itself = ("-dump", crawled.crawldb, "-format", "crawldb")
    assert "already exists" in nutch("readdb", crawled.crawldb, *over_itself, status=255)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "Give -stats"),
        (["-listen", 1234], "-listen is not supported"),
        (["-pagemd5", "xyz"], "32 hexadecimal"),
        (["-dump", "out", "-status", "fetched"], "db_fetched"),
        (["-dump", "out", "-regex", "("], "missing )"),
        (["-stats", "-status", "db_gone"], "go with -dump"),
        (["-dumplinks", "--json"], "--json goes with"),
    ],
)
def test_bad_usage_exits_255(crawled, tmp_path, monkeypatch, options, complaint):
    monkeypatch.chdir(tmp_path)
    assert complaint in nutch("readdb", crawled.crawldb, *options, status=255)
    assert not list(tmp_path.iterdir())


def test_classic_pages_by_url_and_by_md5(crawled):
    def urls(*options):
        return re.findall(r"^URL: (.*)", nutch("readdb", crawled.crawldb, *options), re.MULTILINE)

    [page] = crawled.sql("FROM pages WHERE url LIKE '%/copy'")
    unfetched = crawled.url("/busy")

    assert f"ID: {page['md5']}\n" in nutch("readdb", crawled.crawldb, "-pageurl", page["url"])
    assert nutch("readdb", crawled.crawldb, "-pageurl", crawled.url("/unknown")) == "null\n"
    assert nutch("readdb", crawled.crawldb, "-pagemd5", page["md5"].upper()).startswith("Found 2 pages.\nPage 0: ")
    assert urls("-pagemd5", page["md5"]) == [crawled.url("/a"), page["url"]]
    assert urls("-pagemd5", hashlib.md5(unfetched.encode()).hexdigest()) == [unfetched]
    assert urls("-dumppageurl") == sorted(each["url"] for each in crawled.sql("FROM pages"))
    by_md5 = crawled.sql("FROM pages ORDER BY coalesce(md5, md5(url)), url")
    assert urls("-dumppagemd5") == [each["url"] for each in by_md5]
    assert urls("-toppages", 1) == [crawled.url("/")]


def test_classic_links_come_from_content_and_not_from_a_url(crawled):
    [page] = crawled.sql("FROM pages WHERE url LIKE '%/copy'")
    to_home = nutch("readdb", crawled.crawldb, "-linkurl", crawled.url("/"))

    assert to_home == nutch("readdb", crawled.crawldb, "-linkmd5", page["md5"])
    assert to_home.startswith(f"Found 1 links.\nLink 0: Version: 5\nID: {page['md5']}\n")
    assert "targetHasOutlink: true" in to_home
    assert nutch("readdb", crawled.crawldb, "-linkmd5", "0" * 32) == "Found 0 links.\n"
    assert f"from {page['url']}\n to {crawled.url('/')}\n\n" in nutch("readdb", crawled.crawldb, "-dumplinks")


def test_readlinkdb(crawled, tmp_path):
    linkdb, home = crawled.root / "linkdb", crawled.url("/")
    inlinks = nutch("readlinkdb", linkdb, "-url", home)
    nutch("readlinkdb", linkdb, "-dump", tmp_path, "-regex", ".*/(latin|case)")

    assert re.findall(r"fromUrl: (\S+) anchor: back", inlinks) == [crawled.url("/a"), crawled.url("/copy")]
    assert not re.search("[\x1b\x07\x9b\u202e]", inlinks)
    assert nutch("readlinkdb", linkdb, "-url", crawled.url("/unknown")) == " - no link information.\n"
    assert (tmp_path / "part-r-00000").read_text() == "".join(
        f"{crawled.url(path)}\tInlinks:\n fromUrl: {home} anchor: link metadata: \n\n" for path in ("/case", "/latin")
    )


def test_sql_disarms_the_same_characters_as_python():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x10100)]))
    with duckdb.connect() as connection:
        connection.execute((SQL / "shapes.sql").read_text())
        assert connection.execute("SELECT printable(?)", [text]).fetchone() == (printable(text),)
