from dataclasses import replace

import pytest

from cobnut.pipeline.fetch.memory import Memories
from support.fetching import gaps, pages

COOKIE = {"Set-Cookie": "visit=s3cret-value; Path=/"}


def gated(target):
    def answer(handler):
        if "visit=" in handler.headers.get("Cookie", ""):
            handler.reply("<p>Welcome</p>")
        else:
            handler.reply(status=302, headers={"Location": target, **COOKIE})

    return answer


@pytest.mark.parametrize("target", ["/docs/", "/check"])
def test_a_cookie_check_is_passed_at_once_and_politely(site, fetcher, target):
    site.routes["/docs/"] = gated(target)
    site.redirect("/check", "/docs/", 302)
    fetcher.settings["fetcher.server.delay"] = 0.1

    assert fetcher(site.url("/docs/")).body(site.url("/docs/")) == b"<p>Welcome</p>"
    assert min(gaps(site.requests)) >= 0.1


@pytest.mark.parametrize("cookie", [{}, COOKIE])
@pytest.mark.parametrize("spelling", ["/a/b?PHPSESSID=s3cret", "/a/b;jsessionid=s3cret", "/a/b?utm_id=1", "/a//b"])
def test_a_page_is_fetched_in_the_spelling_that_its_server_insists_on(site, fetcher, spelling, cookie):
    site.serve("/a/b", status=302, headers={"Location": f"{spelling}#top", **cookie})
    site.serve(spelling, "<p>Welcome</p>")

    result = fetcher(site.url("/a/b"))

    assert result.body(site.url("/a/b")) == b"<p>Welcome</p>"
    assert "s3cret" not in str((result.rows(), result.contents))


def test_another_page_is_not_stored_under_the_redirects_url(site, fetcher):
    site.routes["/old"] = gated("/0")

    result = fetcher(site.url("/old"), *pages(site, 2)[1:])

    assert list(result.statuses.values()) == ["fetch_redir_temp", "fetch_success"]
    assert [link["url"] for link in result[site.url("/old")]["outlinks"]] == [site.url("/0")]


@pytest.mark.parametrize("barrier", ["robots.txt", "filter", "origin"])
def test_the_rules_hold_at_the_hop(sites, fetcher, barrier):
    site = sites()
    other = sites(host=site.host)
    site.routes["/"] = gated(other.url("/check") if barrier == "origin" else "/check")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /check" if barrier == "robots.txt" else "")
    fetcher.settings["urlfilter.exclude"] = "check" if barrier == "filter" else ""

    assert fetcher(site.url()).report.redirected == 1
    assert site.requested_paths + other.requested_paths == ["/robots.txt", "/"]


def test_a_check_that_never_passes_ends(site, fetcher):
    site.routes["/"] = lambda handler: handler.reply(
        status=302, headers={"Location": "/", "Set-Cookie": f"n={len(site.requests)}"}
    )
    assert fetcher(site.url()).report.redirected == 1
    assert len(site.requests) == 4


def test_a_round_too_short_for_the_check_still_makes_progress(site, fetcher):
    fetcher(*pages(site, 1))
    site.routes["/"] = gated("/")
    memories = Memories(fetcher.store)
    memories.save(replace(memories.of(site.host), last_request_at=0))
    fetcher.settings |= {"fetcher.server.delay": 3600, "fetcher.timelimit.mins": 1}

    assert fetcher(site.url()).report.redirected == 1


def test_a_sites_cookies_go_back_to_it_alone_in_later_rounds(sites, fetcher):
    site = sites()
    other = sites(host=site.host)
    site.serve("/", "<p>Hello</p>", headers=COOKIE)

    first = fetcher(site.url())
    fetcher(*pages(site, 1), *pages(other, 1))

    assert site.requests[-1].headers["Cookie"] == "visit=s3cret-value"
    assert not any(request.headers["Cookie"] for request in other.requests)
    assert "s3cret" not in str((first.rows(), first.contents))
    assert {path.stat().st_mode & 0o777 for path in fetcher.folder.glob("crawldb/hosts/*/*")} == {0o600}
