import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.policy import UrlPolicy
from cobnut.plugins.urls import nutch_rules
from support.crawls import pages, refused
from support.nutch_conf import configured, normalize_xml, write_conf

REGEX, DOMAIN, DENY = "regex-urlfilter.txt", "domain-urlfilter.txt", "domaindenylist-urlfilter.txt"
PREFIX, SUFFIX, NORMALIZE = "prefix-urlfilter.txt", "suffix-urlfilter.txt", "regex-normalize.xml"


def policy(tmp_path, name, content):
    return UrlPolicy(configured(tmp_path, {name: content}).settings)


@pytest.mark.parametrize(
    ("name", "content", "accepted", "rejected"),
    [
        (REGEX, "# first match\n+/a/b\n-/a/\n\n+test/", "a.test/a/b a.test/c", "a.test/a/c b.example/"),
        (REGEX, "-(?i)\\.(?:gif|zip)$\n-[?*!@= #]\n+.", "a.test/gif", "a.test/x.GIF a.test/?q=1"),
        (REGEX, "-.*(/[^/]+)/[^/]+\\1/[^/]+\\1/\n+.", "a.test/a/x/a/y/", "a.test/a/x/a/y/a/"),
        (REGEX, "+\\Q/c++/\\E[a-z&&[^x]]\\p{Digit}\\z", "a.test/c++/a1", "a.test/c++/x1 a.test/cc/a1"),
        (REGEX, "-/(?<name>\\w+)/\\k<name>$\n+.", "a.test/a/b", "a.test/a/a"),
        (REGEX, ">A.com\n-/x\n>w.b.com\n-/y\n<\n-/z\n+.", "b.com/x b.com/y", "w.a.com:81/x w.b.com/y c.com/z"),
        (REGEX, " -/indented\n-/a$  # why\n+.", "a.test/indented", "a.test/a"),
        (REGEX, "", "", "a.test/"),
        (DOMAIN, "Example.com\nw.b.org\nco.uk", "x.y.example.com/ w.b.org:81/ a.co.uk/", "b.org/ x.w.b.org/ a.com/"),
        (DOMAIN, "bücher.de\n127.0.0.1\n[::1]", "xn--bcher-kva.de/ 127.0.0.1:8/ [::1]:8/ [::1]/", "127.0.0.2/"),
        (DOMAIN, "# nothing\n", "a.test/", ""),
        (DENY, "example.com\nru", "notexample.com/ a.com/example.com", "w.example.com/ example.com./ a.ru/"),
        ("domainblacklist-urlfilter.txt", "example.com", "a.com/", "example.com/"),
        (PREFIX, "http://a.test/docs\nhttp://b.", "a.test/docs/x b.test/", "a.test/Docs a.test/"),
        (PREFIX, "HTTP://Bücher.de/kö", "xn--bcher-kva.de/k%C3%B6ln", "xn--bcher-kva.de/k"),
        (PREFIX, "# nothing", "", "a.test/"),
        (SUFFIX, "+I\n+P\n.GIF\n.com", "a.com/ a.test/?x.gif", "a.test/x.Gif a.test/x.gif?big"),
        (SUFFIX, "+\n.gif", "a.test/x.GIF a.test/x.gif?big", "a.test/x.gif"),
        (SUFFIX, ".html\n/", "a.test/ a.test/x.html", "a.test/x.pdf"),
    ],
)
def test_rule_files_mean_what_they_do_in_nutch(tmp_path, name, content, accepted, rejected):
    refusal = policy(tmp_path, name, content).refusal

    assert [url for url in accepted.split() if refusal(f"http://{url}")] == []
    assert [url for url in rejected.split() if name not in (refusal(f"http://{url}") or "")] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \t\n"])
def test_rules_may_be_saved_by_any_editor(tmp_path, encoding, line_end):
    refusal = policy(tmp_path, REGEX, line_end.join(["-/a$", "# für", "", "-/b$", "+."]).encode(encoding)).refusal

    assert [refusal(f"http://a.test/{name}") for name in "abc"] == [
        f"excluded by line 1 of {REGEX}",
        f"excluded by line 4 of {REGEX}",
        None,
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (REGEX, "# fine\n+(", r"line 2: \( is not a regular expression"),
        (REGEX, "+.\n\nhttp://a.test", "line 3: 'http://a.test' does not start with"),
        (DOMAIN, "a.com\nhttps://b.com/", "line 2: 'https://b.com/' is not one host"),
        (DENY, "*.a.com", "line 1: .* is not one host"),
        (NORMALIZE, normalize_xml(("a", "b"), ("[", "")), r"line 3: \[ is not a regular expression"),
        (NORMALIZE, normalize_xml(("(a)", "$2")), r"line 2: \$2 in \$2 names no group"),
        (NORMALIZE, "<regex-normalize>\n<regex><pattern>a</pattern></regex></regex-normalize>", "line 2: a rule is"),
        (NORMALIZE, "<regex-normalize>\n\n<regex><pattern>&x=1</pattern>", "line 3: "),
    ],
)
def test_a_bad_rule_names_its_file_and_line(tmp_path, name, content, message):
    with pytest.raises(CobnutError, match=f"conf/{name}, {message}"):
        policy(tmp_path, name, content)


@pytest.mark.parametrize(
    ("rules", "url", "normal"),
    [
        ([(r"/index\.html(\?|$)", "/$1")], "http://a.test/b/index.html?x=1", "http://a.test/b/?x=1"),
        ([("a", "b"), ("b", "c")], "http://x.test/aab", "http://x.test/ccc"),
        ([(r"/(?<id>\d)(x)?$", r"/${id}$2$10\$")], "http://a.test/7", "http://a.test/770$"),
        ([(r"(?i)(;?\b_?(l|j)?sid=.*?)(\?|&|#|$)", "$3"), (r"\?&", r"\?")], "http://a/?SID=1&b=2", "http://a/?b=2"),
        ([("^file://+", "file:/")], "file:///tmp/a", "file:///tmp/a"),
        ([("//a.test", "//WWW.a.test:80"), ("$", "#top")], "http://a.test/", "http://www.a.test/"),
        ([("^http://", "")], "http://a.test/", "http://a.test/"),
    ],
)
def test_rewrites_apply_in_order_and_leave_a_valid_url(tmp_path, rules, url, normal):
    assert policy(tmp_path, NORMALIZE, normalize_xml(*rules)).normalize(url) == normal


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126, exclude_characters="E#"), min_size=1))
def test_quoted_text_matches_itself(text):
    [check] = nutch_rules.rule_filters(Settings().changed({"urlfilter.regex.rules": f"+^x\\Q{text}\\E$"}).urls)

    assert check(f"x{text}") is None
    assert check(f"x{text}x")


def test_a_url_cannot_keep_a_rule_busy(tmp_path, monkeypatch):
    monkeypatch.setattr(nutch_rules, "_RULE_SECONDS", 0.05)

    refusal = policy(tmp_path, REGEX, "-/(a|aa)+$\n+.").refusal

    assert refusal(f"http://b.test/{'a' * 80}b") == f"line 1 of {REGEX} takes too long"


def test_rules_decide_the_scope_and_an_edit_counts_at_the_next_run(site, crawl_with, tmp_path):
    site.page("/docs/", "home", ["/blog/index.html", "/shop/"])
    site.page("/blog/", "blog")
    site.page("/shop/", "shop")
    files = {REGEX: "-/shop/\n+^http://127", NORMALIZE: normalize_xml((r"index\.html$", ""))}
    settings = {"nutch.conf.dir": write_conf(tmp_path / "conf", files)}

    (crawl := crawl_with(settings)).run(site.url("/docs/"))
    assert set(pages(crawl)) == {"/docs/", "/blog/"}
    assert refused(crawl) == {"/shop/": f"excluded by line 1 of {REGEX}"}

    write_conf(tmp_path / "conf", {REGEX: "+^http://127"})
    (crawl := crawl_with(settings)).run()
    assert pages(crawl)["/shop/"] == "db_fetched"
