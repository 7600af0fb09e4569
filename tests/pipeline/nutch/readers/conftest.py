from types import SimpleNamespace

import pytest

from cobnut.pipeline import Crawl
from cobnut.pipeline.storage.catalogue import segments_on_disk
from support.archives import zip_of
from support.site import Site

ESCAPES = "\x1b]0;owned\x07\x9b2J\u202e"
LATIN_1 = "<html><title>Caf\xe9</title><p>d\xe9j\xe0 vu\r\n\tindented</p>".encode("latin-1")
ODD_NAMES = ["/..%2F..%2Fescaped.html", "/a?x=/../../up", f"/{'long' * 80}.{'e' * 40}", "/Case", "/case"]


@pytest.fixture(scope="package")
def crawled(tmp_path_factory, executor):
    """One finished crawl of two rounds, which no test may change."""
    site, folder = Site(), tmp_path_factory.mktemp("crawled")
    links = ["/a", "/copy", "/moved", "/missing", "/busy", "/private", "/latin", "/box.zip", *ODD_NAMES]
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", content_type="text/plain")
    site.page("/", "home", links, title="Home")
    for path in ("/a", "/copy"):
        site.serve(
            path, f'<meta charset=utf-8><title>A{ESCAPES}</title><p>alpha{ESCAPES}</p><a href="/">back{ESCAPES}</a>'
        )
    site.redirect("/moved", "/a")
    site.serve("/busy", status=500)
    site.serve("/latin", LATIN_1, content_type="text/html; charset=iso-8859-1")
    site.serve("/box.zip", zip_of({"in/note.txt": "packed words"}), content_type="application/zip")
    for number, path in enumerate(ODD_NAMES):
        site.page(path, f"odd page {'x' * number}", title="Odd")
    seeds = folder / "seeds.txt"
    seeds.write_text(f'{site.url("/")}\tnutch.score=5\t=SUM(1)=a,"b";=2+2{ESCAPES}\ttopic=nuts\n', encoding="utf-8")
    crawl = Crawl(folder / "it's [a] crawl", {"fetcher.server.delay": 0})
    crawl.executor = executor
    crawl.inject(seed_file=seeds)
    crawl.run(rounds=2)
    site.stop()
    root = crawl.store.root
    return SimpleNamespace(
        url=site.url,
        sql=crawl.sql,
        root=root,
        crawldb=root / "crawldb",
        segments=[segment.path for segment in segments_on_disk(crawl.store)],
        latin_1=LATIN_1,
    )
