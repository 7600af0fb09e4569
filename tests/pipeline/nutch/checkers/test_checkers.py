import logging
from itertools import pairwise
from types import SimpleNamespace

import pytest

from cobnut.pipeline.nutch.checkers import trial
from support.archives import zip_of
from support.nutch import nutch
from support.nutch_conf import normalize_xml, write_conf

NO_DELAY = "-Dfetcher.server.delay=0"


@pytest.fixture(autouse=True)
def without_a_crawl(tmp_path, monkeypatch, executor):
    """In an empty folder, and on workers that are running already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trial, "LocalExecutor", lambda _: SimpleNamespace(map=executor.map, close=lambda: None))


def test_parsechecker_prints_parse_data_and_leaves_nothing_behind(site, tmp_path):
    site.page("/", "some\x1b[2J words", ["/next"], title="Home")

    output = nutch("parsechecker", NO_DELAY, "-dumpText", "-md", "a=b", "-checkRobotsTxt", site.url())
    lines = output.splitlines()

    assert lines[:6] == [
        site.url(),
        "Version: 5",
        "Status: success(1,0)",
        "Title: Home",
        "Outlinks: 1",
        f"  outlink: toUrl: {site.url('/next')} anchor: link",
    ]
    assert any("words" in line and "\x1b" not in line for line in lines[8:])
    assert site.requested_paths == ["/robots.txt", "/"]
    assert not list(tmp_path.iterdir())


def test_urls_on_standard_input_share_robots_txt_and_the_delay(site, caplog):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", content_type="text/plain")
    site.page("/a", "first")
    site.page("/b", "second")
    typed = "".join(f"{site.url(path)}\r\n\r\n" for path in ("/a", "/private", "/b", "/a"))

    with caplog.at_level(logging.ERROR):
        output = nutch("parsechecker", "-Dfetcher.server.delay=0.3", "-stdin", input=typed)

    assert [line for line in output.splitlines() if line.startswith("Title")] == ["Title: /a", "Title: /b", "Title: /a"]
    assert "disallowed by robots.txt" in caplog.text
    assert site.requested_paths == ["/robots.txt", "/a", "/b", "/a"]
    assert all(later.started - earlier.started > 0.25 for earlier, later in pairwise(site.requests))


def test_a_redirect_is_followed_only_when_asked(site):
    site.redirect("/old", "/new")
    site.redirect("/loop", "/loop")
    site.page("/new", "here")

    assert "give -followRedirects" in nutch("parsechecker", NO_DELAY, site.url("/old"), status=255)
    assert "Title: /new" in nutch("parsechecker", NO_DELAY, "-followRedirects", site.url("/old"))
    assert "more than 10 times" in nutch("parsechecker", NO_DELAY, "-followRedirects", site.url("/loop"), status=255)


def test_a_redirect_reaches_neither_another_private_host_nor_a_local_file(sites, tmp_path):
    site, other, secret = sites(), sites(), tmp_path / "secret.txt"
    secret.write_text("hidden words")
    site.redirect("/host", other.url("/"))
    site.redirect("/file", secret.as_uri())

    for path in ("/host", "/file"):
        output = nutch("parsechecker", NO_DELAY, "-followRedirects", "-dumpText", site.url(path), status=255)
        assert output.startswith("Error: Fetch failed")
    assert not other.requests
    assert "hidden words" in nutch("parsechecker", "-dumpText", secret)


def test_force_as_stands_in_for_the_servers_type(site):
    site.serve("/page", "<p>Go <a href=next>on</a>", content_type="text/plain")

    assert "Outlinks: 0" in nutch("parsechecker", NO_DELAY, site.url("/page"))
    assert "Outlinks: 1" in nutch("parsechecker", NO_DELAY, "-forceAs", "text/html", site.url("/page"))


def test_indexchecker_prints_the_fields_of_what_would_be_indexed(site):
    site.page("/", "word " * 40 + "last", title="Home")
    site.serve("/hidden", "<meta name=robots content=noindex><p>text")
    site.serve("/box.zip", zip_of({"note.txt": "packed words"}), content_type="application/zip")

    fields = dict(line.split(" :\t") for line in nutch("indexchecker", NO_DELAY, site.url()).splitlines() if line)
    typed = "\n".join(map(site.url, ["/", "/hidden", "/box.zip"]))
    whole = nutch("indexchecker", NO_DELAY, "-dumpText", "-stdin", input=typed)

    assert [fields[name] for name in ("id", "url", "host", "title")] == [site.url(), site.url(), site.host, "Home"]
    assert len(fields["content"]) == 100
    assert "word last\n" in whole
    assert f"Document discarded: {site.url('/hidden')}" in whole
    assert f"id :\t{site.url('/box.zip::note.txt')}\n" in whole


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["parsechecker"], "Give one URL"),
        (["parsechecker", "no such file"], "neither a web URL nor"),
        (["indexchecker", "-doIndex", "-stdin"], "-doIndex is not supported"),
        (["filterchecker", "-listen", 1234], "-listen is not supported"),
        (["filterchecker", "-filterName", "urlfilter-regexp", "-stdin"], "urlfilter-regex'"),
    ],
)
def test_bad_usage_exits_255(arguments, complaint):
    assert complaint in nutch(*arguments, status=255)


def test_filterchecker_marks_each_url(tmp_path):
    conf = write_conf(
        tmp_path / "conf", {"regex-urlfilter.txt": "-\\.gif$\n+.\n", "domain-urlfilter.txt": "a.example\n"}
    )
    urls = ["http://a.example/", "http://a.example/x.gif", "http://b.example/", "not a URL"]
    typed = ("\ufeff" + "\r\n\r\n".join(urls)).encode()

    def marks(*options):
        lines = nutch("filterchecker", "-stdin", *options, input=typed).splitlines()
        assert [line[1:] for line in lines] == urls
        return "".join(line[0] for line in lines)

    assert marks() == "+++-"
    assert marks("-Durlfilter.exclude=gif") == "+-+-"
    assert marks("--conf", conf, "-filterName", "urlfilter-regex") == "+-+-"
    assert marks("--conf", conf, "-filterName", "urlfilter-domain") == "++--"


def test_normalizerchecker_prints_a_line_for_each_url(tmp_path):
    conf = write_conf(tmp_path / "conf", {"regex-normalize.xml": normalize_xml(("/index\\.html$", "/"))})
    typed = "HTTP://A.example:80/x/../index.html?utm_source=y#top\nnot a URL\nhttp://b.example\n"

    def normalized(*options):
        return nutch("normalizerchecker", "-stdin", *options, input=typed).splitlines()

    assert normalized("-scope", "outlink") == ["http://a.example/index.html", "", "http://b.example/"]
    assert normalized("--conf", conf)[0] == "http://a.example/"
    assert normalized("--conf", conf, "-normalizer", "urlnormalizer-basic")[0] == "http://a.example/index.html"
