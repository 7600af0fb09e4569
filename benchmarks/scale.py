"""The same work at two sizes, to show that time grows in proportion and memory does not."""

import json
from pathlib import Path

import numpy as np
from measuring import COBNUT, report, timed
from servers import served

_SITES, _WORDS_A_PAGE, _LINKS_A_PAGE, _PAGES_A_LIST = 4, 300, 10, 500
_FAST = ("-Dfetcher.server.delay=0", "-Dfetcher.threads.per.queue=4")


def pages(work: Path) -> None:
    chance = np.random.default_rng(1)
    letters = np.array(list("abcdefghijklmnoprstuw"))
    words = np.array(["".join(chance.choice(letters, length)) for length in chance.integers(3, 11, 100_000)])
    for total in (10_000, 100_000):
        (folder := work / str(total)).mkdir()
        roots = [_write_site(folder / f"site{n}", total // _SITES, words, chance) for n in range(_SITES)]
        with served(roots, folder) as seeds:
            crawl = timed(COBNUT, "crawl", "--seeds", seeds, "--dir", folder / "crawl", "--json", *_FAST)
        search = timed(COBNUT, "search", words[0], words[100], "--dir", folder / "crawl")
        report(
            f"`crawl` of {json.loads(crawl.output)['documents']:,} pages", crawl, f"`search`: {search.seconds:.2f} s"
        )


def fetch_list(work: Path) -> None:
    (work / "site").mkdir()
    (work / "site/index.html").write_text("<p>" + "words " * 100)
    with served([work / "site"] * _SITES, work) as seeds:
        for total in (100_000, 1_000_000):
            crawl, starts = ("--dir", work / str(total)), seeds.read_text().split()
            (work / "urls").write_text("".join(f"{starts[n % _SITES]}?n={n}\n" for n in range(total)))
            timed(COBNUT, "freegen", work / "urls", *crawl)
            fetch = timed(COBNUT, "fetch", "-all", *_FAST, "-Dgenerate.round.seconds=3600", *crawl)
            assert f"success {total}," in fetch.output, fetch.output
            report(f"`fetch` of one list of {total:,} URLs", fetch)


def _write_site(root: Path, count: int, words: np.ndarray, chance: np.random.Generator) -> Path:
    """Pages of made-up words with Zipf's distribution, two links from the home page."""
    root.mkdir()
    starts = range(0, count, _PAGES_A_LIST)
    (root / "index.html").write_text("".join(f'<a href="list{start}.html">more</a> ' for start in starts))
    for start in starts:
        numbers = range(start, min(count, start + _PAGES_A_LIST))
        (root / f"list{start}.html").write_text("".join(f'<a href="{n}.html">{words[n]}</a> ' for n in numbers))
    for number in range(count):
        text = " ".join(words[(chance.zipf(1.2, _WORDS_A_PAGE) - 1) % len(words)])
        links = " ".join(f'<a href="{n}.html">{words[n]}</a>' for n in chance.integers(0, count, _LINKS_A_PAGE))
        (root / f"{number}.html").write_text(f"<title>{words[number]}</title><p>{text}<p>{links}")
    return root
