from cobnut.pipeline.settings.file import read_settings
from cobnut.pipeline.settings.translation import ALIASES
from support.examples import ROOT, blocks, run_examples
from support.settings_page import COMMAND, PAGE, current_page


def test_the_settings_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), f"docs/settings.md is stale. Run: {COMMAND}"


def test_the_settings_pages_examples_work(tmp_path):
    (path := tmp_path / "cobnut.toml").write_text(*blocks("docs/settings.md", "toml"))

    settings = read_settings(path)

    assert (settings.fetch.delay, settings.fetch.bearer) == (2.5, (("https://wiki.example.com", "${WIKI_TOKEN}"),))
    assert "crawl.depth = 2  # command line" in run_examples("docs/settings.md", "sh", tmp_path)


def test_every_translated_property_is_documented():
    page = (ROOT / "docs/nutch-configuration.md").read_text(encoding="utf-8")

    assert [name for name in ALIASES if name not in page and f"{name.rpartition('.')[0]}.*" not in page] == []


def test_the_conf_folder_in_the_docs_is_read_and_saved(tmp_path):
    (tmp_path / "urls").write_text("http://127.0.0.1/\n")

    printed = run_examples("docs/nutch-configuration.md", "sh", tmp_path, {"https://example.com": "http://127.0.0.1"})

    assert 'crawl.scope = "all"' in printed
    assert "http.redirect.max" in printed
    assert read_settings(tmp_path / "crawl/cobnut.toml").fetch.agent == "acme-bot"
