import pytest

from support.parsing import SITE, links_of


def test_a_malformed_link_is_counted_and_costs_only_itself(parse_one):
    row = parse_one('<a href="http://[your-host/">x</a><a href=/ok>y</a>')
    assert [link["refusal"] for link in row["outlinks"]] == ["not a valid URL", None]
    assert links_of(row) == ["/ok"]


def test_only_links_that_can_lead_to_other_documents_are_kept(parse_one):
    row = parse_one(
        """<link rel=stylesheet href=s.css><link rel=next href=2.html><script src=s.js></script><img src=i.png>
        <a href=#top>top</a><a href=page.html#x>self</a><a href=mailto:a@example.test>mail</a><form action=f></form>
        <a href=" a.html#x "><img alt=Apple></a><map><area href=b alt=Beech></map><iframe src=c></iframe>
        <object data=d.pdf></object><a href=e><div>Elder</div><div>tree</div></a>"""
    )
    anchors = {link["url"].removeprefix(f"{SITE}/dir/"): link["anchor"] for link in row["outlinks"]}
    assert anchors == {"2.html": "", "a.html": "Apple", "b": "Beech", "c": "", "d.pdf": "", "e": "Elder tree"}


def test_frames_are_links(parse_one):
    assert links_of(parse_one("<frameset><frame src=a><frame src=b></frameset>")) == ["/dir/a", "/dir/b"]


@pytest.mark.parametrize(
    ("base", "expected"),
    [("../other/", "/other/a"), (f"{SITE}/x/y", "/x/a"), ("http://[", "/dir/a"), ("javascript:void(0)", "/dir/a")],
)
def test_links_are_relative_to_the_first_base_if_it_is_usable(parse_one, base, expected):
    assert links_of(parse_one(f'<base target=_top><base href="{base}"><base href=/no/><a href=a>a</a>')) == [expected]


@pytest.mark.parametrize(
    ("content", "redirects", "noindex"),
    [
        ("0; URL='new.html'", ["/dir/new.html"], True),
        ("5", [], False),
        ("5;url=page.html", [], False),
        ("900;url=/out", [], False),
    ],
)
def test_a_prompt_meta_refresh_to_another_page_is_a_redirect(parse_one, content, redirects, noindex):
    row = parse_one(f'<meta http-equiv=Refresh content="{content}">Text')
    assert (links_of(row, "redirect"), row["noindex"]) == (redirects, noindex)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<link rel=canonical href=/a?utm_source=x><link rel=Canonical href=/a?utm_source=x>", f"{SITE}/a"),
        ("<link rel=canonical href=/a><link rel=canonical href=/b>", None),
        ("<p>Comment: <link rel=canonical href=/a>", None),
        ("<link rel=canonical href=http://[>", None),
    ],
)
def test_canonical_links(parse_one, markup, expected):
    assert parse_one(markup)["canonical"] == expected


def test_feeds_are_discovered_but_not_those_of_comments(parse_one):
    row = parse_one(
        """<link rel=alternate type=application/atom+xml href=/atom><link rel=sitemap href=/map.xml>
        <link rel=alternate type=application/rss+xml title="Post Comments Feed" href=feed/>
        <link rel=alternate type=application/json href=/api>"""
    )
    assert links_of(row) == links_of(row, "sitemap") == ["/atom", "/map.xml"]


def test_nofollow_links_are_recorded_but_not_followed(parse_one):
    row = parse_one('<a rel="ugc NoFollow" href=/a>a</a><a rel=nofollow href=/b>b</a><a href=/b>b</a>')
    refusals = {link["url"]: link["refusal"] for link in row["outlinks"]}
    assert refusals == {f"{SITE}/a": "marked nofollow", f"{SITE}/b": None}


@pytest.mark.parametrize(
    ("meta", "header", "expected"),
    [
        ('name=ROBOTS content="NoIndex"', "", {"noindex"}),
        ('name=robots content="none"', "", {"noindex", "nofollow"}),
        ('name=robots content="noarchive nofollow"', "", {"noarchive", "nofollow"}),
        ('name=robots content="index, max-image-preview: none, max-snippet:-1"', "", set()),
        ('name=robots content="max-snippet:20, noindex"', "", {"noindex"}),
        ('name=robots content="max-snippet:20 noindex"', "", {"noindex"}),
        ("name=Cobnut content=nofollow", "", {"nofollow"}),
        ("name=otherbot content=noindex", "", set()),
        ("", "noindex, nofollow", {"noindex", "nofollow"}),
        ("", "noarchive, otherbot: noindex, nofollow", {"noarchive"}),
        ("", "otherbot: nofollow\nnoindex", {"noindex"}),
        ("", "otherbot: noindex, COBNUT: nofollow", {"nofollow"}),
        ("", "unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noindex", {"noindex"}),
    ],
)
def test_robots_rules_for_all_robots_or_for_us_are_obeyed(parse_one, meta, header, expected):
    row = parse_one(f"<meta {meta}><a href=/a>a</a>", headers={"x-robots-tag": header})
    obeyed = {"noindex": row["noindex"], "noarchive": row["noarchive"], "nofollow": not links_of(row)}
    assert {rule for rule, holds in obeyed.items() if holds} == expected


def test_the_cap_on_links_is_recorded_when_it_is_hit(parse_one):
    row = parse_one("".join(f"<a href=/{n}>x</a>" for n in range(5)), settings={"db.max.outlinks.per.page": 2})
    assert (links_of(row), row["reason"]) == (["/0", "/1"], "links cut short (db.max.outlinks.per.page)")
