import math

import pytest

from cobnut.pipeline.fetch.gate import Gate
from support.fetching import in_turn, pages

pytestmark = pytest.mark.usefixtures("short_back_off")


def broken(site, count, folder="/broken/", status=500):
    for number in range(count):
        site.serve(f"{folder}{number}", status=status)
    return [site.url(f"{folder}{number}") for number in range(count)]


def test_a_dead_host_is_given_up_and_its_pages_stay_due(sites, fetcher):
    dead, alive = sites(), sites()
    dead.stop()

    report = fetcher(*pages(dead, 50), *pages(alive, 2)).report

    assert (report.success, report.not_reached) == (2, 50)
    assert fetcher.host(dead.host)["given_up_for"] > 0
    assert fetcher.host(dead.host)["reason"] == "cannot connect: connection refused"
    assert fetcher.host(alive.host)["given_up_for"] is None


def test_a_host_that_dies_between_rounds_is_given_up(site, fetcher):
    urls = pages(site, 20)
    fetcher(urls[0])
    site.stop()

    report = fetcher(*urls).report

    assert (report.retry, report.not_reached) == (1, 19)
    assert fetcher.host(site.host)["given_up_for"] > 0


def test_three_tries_give_up_a_dead_host_even_if_each_takes_a_round(site, fetcher, monkeypatch):
    monkeypatch.setattr(Gate, "pause", lambda *_: postponed.append(True))
    monkeypatch.setattr(Gate, "opens_at", lambda *_: math.inf if postponed and postponed.pop() else 0)
    postponed = []
    site.stop()

    given_up = [fetcher(site.url()) and fetcher.host(site.host)["given_up_for"] for _ in range(3)]

    assert list(map(bool, given_up)) == [False, False, True]


def test_a_name_that_does_not_resolve_is_given_up(fetcher, names):
    assert fetcher("http://nowhere.test/").report.not_reached == 1
    assert "DNS" in fetcher.host("nowhere.test")["reason"]


def test_a_dead_port_does_not_cost_a_host_its_working_one(sites, fetcher):
    alive = sites()
    dead = sites(host=alive.host)
    dead.stop()

    report = fetcher(*pages(dead, 3), *pages(alive, 3)).report

    assert (report.retry, report.success) == (3, 3)
    assert fetcher.host(alive.host)["given_up_for"] is None


def test_a_host_whose_ports_all_die_is_given_up(sites, fetcher):
    old = sites()
    new = sites(host=old.host)
    fetcher(*pages(old, 1), *pages(new, 1))
    old.stop()
    new.stop()

    assert fetcher(*pages(new, 9)).report.not_reached == 8
    assert fetcher.host(new.host)["given_up_for"] > 0


@pytest.mark.parametrize("status", [429, 500])
@pytest.mark.parametrize("connections", [1, 4])
def test_broken_pages_do_not_cost_a_host_its_others(site, fetcher, status, connections):
    fetcher.settings["fetcher.threads.per.queue"] = connections

    report = fetcher(*broken(site, 30, status=status), *pages(site, 5, "/fine/")).report

    assert report.success == 5
    assert fetcher.host(site.host)["given_up_for"] is None


def test_a_run_of_broken_pages_does_not_hide_those_after_it(site, fetcher):
    urls = pages(site, 10)
    broken(site, 8, "/")
    assert fetcher(*urls).report.success == 2


@pytest.mark.parametrize("status", [429, 500])
def test_a_host_that_only_fails_is_given_up(site, fetcher, status):
    assert fetcher(*broken(site, 50, status=status)).report.not_reached >= 44
    assert len(site.requests) == 7
    assert f"HTTP {status}" in fetcher.host(site.host)["reason"]


def test_failures_add_up_across_rounds(site, fetcher):
    for url in broken(site, 6):
        fetcher(url)
    assert fetcher.host(site.host)["given_up_for"] > 0


def test_the_same_few_broken_pages_never_add_up_to_a_dead_host(site, fetcher):
    urls = broken(site, 4)
    for _ in range(3):
        assert fetcher(*urls).report.retry == 4
        assert fetcher.host(site.host)["given_up_for"] is None


def test_a_connection_closed_while_idle_costs_no_page(site, fetcher):
    replies = iter([lambda handler: setattr(handler, "close_connection", True), in_turn({"body": "<p>Hello</p>"})])
    site.routes["/"] = lambda handler: next(replies)(handler)
    assert fetcher(site.url()).report.success == 1


def test_a_page_that_always_drops_the_connection_fails_alone(site, fetcher):
    site.routes["/crash"] = lambda handler: setattr(handler, "close_connection", True)
    report = fetcher(site.url("/crash"), *pages(site, 3)).report
    assert (report.retry, report.success) == (1, 3)
