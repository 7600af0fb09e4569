import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.fetch.robots import MAX_BYTES, read_robots
from support.shared import SHARED, needs_shared

CASES = SHARED / "public" / "robots"


def table(name):
    return list(csv.DictReader((CASES / name).read_text().splitlines(), delimiter="\t"))


def allows(text, path, agent="cobnut"):
    body = text if isinstance(text, bytes) else text.encode()
    return read_robots(body, agent).matcher()(f"http://example.test{path}")


@needs_shared
@pytest.mark.parametrize(("kind", "count"), [("standard", 71), ("lenient", 13)])
def test_public_verdicts(kind, count):
    cases = [case for case in table("expected.tsv") if case["kind"] == kind]
    wrong = [
        case
        for case in cases
        if read_robots((CASES / case["file"]).read_bytes(), case["agent"]).matcher()(case["url"])
        != (case["verdict"] == "allow")
    ]
    assert (len(cases), wrong) == (count, [])


@needs_shared
def test_public_directives():
    for case in table("expected-directives.tsv"):
        robots = read_robots((CASES / case["file"]).read_bytes(), case["agent"])
        found = robots.delay if case["property"] == "crawl_delay_seconds" else len(robots.sitemaps)
        assert found == float(case["value"].replace("none", "0")), case


@pytest.mark.parametrize("name", ["nut", "cob", "cobnutter", "cobnut-news", "*bot"])
def test_a_group_for_a_similar_name_is_not_ours(name):
    assert allows(f"User-agent: {name}\nDisallow: /", "/")


@pytest.mark.parametrize("name", ["cobnut", "CobNut", "cobnut/1.0", "other, cobnut", "cobnut # us", "*"])
def test_a_group_for_our_name_is_ours(name):
    assert not allows(f"User-agent: {name}\nDisallow: /", "/")


def test_our_own_empty_group_beats_the_general_one():
    assert allows("User-agent: *\nDisallow: /\n\nUser-agent: cobnut\nDisallow:", "/")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_way_of_saving_gives_the_same_rules(encoding, ending):
    body = f"User-agent: *{ending}Disallow: /café{ending}".encode(encoding)
    assert (allows(body, "/caf%C3%A9"), allows(body, "/cafe")) == (False, True)


def test_a_rule_in_latin_1_matches_those_bytes():
    assert not allows(b"User-agent: *\nDisallow: /caf\xe9", "/caf%E9")


def test_a_rule_that_the_size_limit_cuts_is_dropped():
    start = b"User-agent: *\nDisallow: /a\n".ljust(MAX_BYTES - len(b"\nDisallow: /"), b"#")
    body = start + b"\nDisallow: /b\n"
    assert (allows(body, "/a"), allows(body, "/c")) == (False, True)


@pytest.mark.parametrize(("text", "delay"), [("0.5", 0.5), ("-1", 0), ("nan", 0), ("inf", 0), ("soon", 0)])
def test_crawl_delay_is_a_finite_number(text, delay):
    assert read_robots(f"User-agent: *\nCrawl-delay: {text}".encode(), "cobnut").delay == delay


@given(st.binary())
def test_rubbish_beforehand_hides_no_rule(rubbish):
    assert not allows(b"#" + rubbish + b"\nUser-agent: cobnut\nDisallow: /private", "/private")
