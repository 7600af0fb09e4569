from support.examples import run_examples


def test_the_python_pages_examples_work(site, tmp_path):
    site.page("/docs/", "Hazel", ["pruning.html", "old.html"], title="Home")
    site.page("/docs/pruning.html", "Pruning a hazel", title="Pruning")
    (tmp_path / "my-crawl").mkdir()
    (tmp_path / "my-crawl/cobnut.toml").write_text("fetcher.server.delay = 0")

    printed = run_examples("docs/python.md", "python", tmp_path, {"https://example.com": site.url("")})

    expected = ["2 documents", f"{site.url('/docs/pruning.html')} Pruning", "404", "2 matches", "2 fetched", "Bad seed"]
    assert [text for text in expected if text not in printed] == [], printed
