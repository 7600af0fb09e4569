import pytest

from cobnut.pipeline.fetch.addresses import AddressGuard, network_of
from cobnut.pipeline.fetch.interfaces import FetchError
from cobnut.pipeline.fetch.memory import HostMemory
from support.fetching import pages

PUBLIC = "93.184.216.34"  # Only ever judged, like every address here that is not loopback.


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "::1",
        "::",
        "fe80::1%1",
        "fd00::1",
        "fec0::1",
        "::ffff:127.0.0.1",
        "::127.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:7f00:1::",
    ],
)
def test_inner_addresses_are_private(address):
    assert network_of(address).startswith("private")


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_outer_addresses_are_public(address):
    assert network_of(address) == "public"


@pytest.mark.parametrize(("first", "later"), [(PUBLIC, "127.0.0.1"), ("10.0.0.1", "169.254.0.1")])
def test_a_seeded_host_cannot_turn_inward(first, later):
    guard = AddressGuard(HostMemory("wiki.test"), is_seeded=True, allows_all=False)
    guard.reached(first)

    guard.check(first)
    with pytest.raises(FetchError, match="first seen"):
        guard.check(later)


def test_a_host_that_was_not_seeded_is_judged_by_its_address(site, fetcher, names):
    names["innocent.test"] = site.host
    urls = [f"http://innocent.test:{site.port}/", *pages(site, 2)]

    result = fetcher(*urls, is_seeded=False)

    assert set(result.statuses.values()) == {"fetch_denied"}
    assert "private" in result[urls[0]]["reason"]
    assert "private" in fetcher.host("innocent.test")["reason"]
    assert site.requests == []


def test_the_first_judgement_lasts_across_rounds(site, fetcher, names):
    names["wiki.test"] = site.host
    site.page("/", "Hello")
    url = f"http://wiki.test:{site.port}/"
    assert fetcher(url).report.success == 1

    names["wiki.test"] = "10.0.0.1"
    assert fetcher(url).report.denied == 1


def test_the_guard_can_be_lifted(site, fetcher):
    fetcher.settings["fetcher.allow.private.addresses"] = True
    assert fetcher(*pages(site, 1), is_seeded=False).report.success == 1
