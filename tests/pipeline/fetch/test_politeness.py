import threading
import time
from email.utils import formatdate

import pytest

from cobnut.pipeline.fetch import task
from cobnut.pipeline.fetch.queues import queue_of
from support.fetching import Fetcher, gaps, in_turn, pages

PAGE = {"body": "<p>Open again</p>"}


def test_the_delay_holds_across_rounds_and_workers(sites, tmp_path, executor):
    web = [sites() for _ in range(3)]
    fetcher = Fetcher(tmp_path, {"fetcher.server.delay": 0.3}, executor)

    for order in (web, web[1:] + web[:1]):
        assert fetcher(*(url for site in order for url in pages(site, 2))).report.success == 6

    assert min(gap for site in web for gap in gaps(site.requests)) >= 0.3


def test_crawl_delay_holds_with_no_delay_and_many_connections(site, fetcher):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.3")
    fetcher.settings["fetcher.threads.per.queue"] = 4

    assert fetcher(*pages(site, 3)).report.success == 3
    assert min(gaps(site.requests)) >= 0.25  # With several connections it is counted from when a request sets out.
    assert fetcher.host(site.host)["pace"] >= 0.3


def test_a_crawl_delay_longer_than_a_round_pauses_the_host(site, fetcher):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 3600")

    assert fetcher(*pages(site, 2)).report.not_reached == 2
    assert 3500 < fetcher.host(site.host)["paused_for"] <= 3600
    assert fetcher.host(site.host)["reason"] == "a delay of 3600 s between requests"


@pytest.mark.parametrize("limit", [1, 3])
def test_connections_reach_their_limit_and_no_more(site, fetcher, limit):
    together, active, seen = threading.Barrier(limit, timeout=30), set(), []

    def answer(handler):
        active.add(handler)
        together.wait()
        seen.append(len(active))
        time.sleep(0.02)
        active.remove(handler)
        handler.reply("<p>Hello</p>")

    site.serve("/robots.txt", status=404)
    site.fallback = answer
    fetcher.settings["fetcher.threads.per.queue"] = limit

    assert fetcher(*(site.url(f"/{number}") for number in range(9))).report.success == 9
    assert max(seen) == limit


def test_many_hosts_are_fetched_at_once(sites, fetcher):
    web = [sites() for _ in range(30)]
    together = threading.Barrier(len(web), timeout=15)
    for site in web:
        site.routes["/"] = lambda handler: (together.wait(), handler.reply("<p>Hello</p>"))

    assert fetcher(*(site.url() for site in web)).report.success == len(web)


@pytest.mark.parametrize("mode", ["byDomain", "byIP"])
def test_hosts_of_one_queue_share_its_delay(site, fetcher, names, mode):
    names |= {"a.example.com": site.host, "b.example.com": site.host}
    site.page("/", "Hello")
    fetcher.settings |= {"fetcher.queue.mode": mode, "fetcher.server.delay": 0.2}

    for name in names:
        assert fetcher(f"http://{name}:{site.port}/").report.success == 1

    assert min(gaps(site.requests)) >= 0.2


@pytest.mark.parametrize(("host", "queue"), [("a.b.example.co.uk", "example.co.uk"), ("127.0.0.9", "127.0.0.9")])
def test_a_domain_queue_is_named_for_the_registered_domain(host, queue):
    assert queue_of(host, "byDomain") == queue


@pytest.mark.parametrize("form", ["seconds", "date", "neither"])
def test_a_throttling_host_pauses_and_then_gives_every_page(site, fetcher, form):
    now, urls = time.time(), pages(site, 3)
    headers = {"Retry-After": {"seconds": 2, "date": formatdate(now + 3, usegmt=True), "neither": None}[form]}
    site.routes["/0"] = in_turn({"status": 429, "headers": headers}, PAGE)

    assert fetcher(*urls).report.success == 3
    throttled, resumed = (request.started for request in site.requests[1:3])
    assert resumed >= {"seconds": throttled + 2, "date": now + 2, "neither": throttled + 1}[form]


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_pause_holds_across_rounds_while_others_go_on(sites, fetcher, status):
    busy, idle = sites(), sites()
    urls = pages(busy, 2) + pages(idle, 2)
    busy.serve("/0", status=status, headers={"Retry-After": 600})

    for _ in range(2):
        assert set(fetcher(*urls).statuses) == set(urls[2:])
        assert 500 < fetcher.host(busy.host)["paused_for"] <= 600

    assert busy.requested_paths == ["/robots.txt", "/0"]
    assert f"HTTP {status}" in fetcher.host(busy.host)["reason"]


def test_server_errors_are_met_with_growing_pauses(site, fetcher):
    urls = pages(site, 3)
    site.fallback, site.routes = lambda handler: handler.reply(status=500), {}
    site.serve("/robots.txt", status=404)

    assert fetcher(*urls).report.retry == 3
    _, first, second = gaps(site.requests)
    assert first >= 0.25
    assert second >= 0.5


def test_the_rounds_time_limit_leaves_the_rest_due(site, fetcher):
    fetcher.settings |= {"fetcher.server.delay": 0.2, "fetcher.timelimit.mins": 0.01}
    report = fetcher(*pages(site, 20)).report
    assert report.not_reached == 20 - report.success >= 17


def test_a_host_slower_than_planned_does_not_stretch_the_round(sites, fetcher, monkeypatch):
    slow = sites()
    slow.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.2")
    monkeypatch.setattr(task, "_MIN_QUEUE_SECONDS", 0)
    fetcher.settings["generate.round.seconds"] = 0.4

    assert fetcher(*pages(slow, 20)).report.not_reached >= 17
