import base64
import json
import os
import shutil
import subprocess
import sys

import pytest

from cobnut.pipeline import Crawl
from cobnut.pipeline.registry import HOOK_NAMES
from support.command import cobnut
from support.crawls import found, pages, refused
from support.examples import ROOT, blocks

PAGE = "docs/plugins.md"
TALK = "WEBVTT - The talk\r\n\r\nNOTE x\r\n\r\n1\r\n00:01.000 --> 00:04.000\r\n<v Kim>Nuts &amp; filberts\r\n"


def crawled(folder, seeds, settings, env):
    """Plugins are found when a process starts, so the crawl runs in a new one."""
    program = (
        "import json, sys; from cobnut.pipeline import Crawl; folder, seeds, settings = json.loads(sys.argv[1]);"
        "crawl = Crawl(folder, settings); crawl.run(seeds); crawl.close()"
    )
    given = json.dumps([str(folder), seeds, {"fetcher.server.delay": 0, "executor.workers": 1, **settings}])
    subprocess.run([sys.executable, "-c", program, given], env=env, check=True)
    return Crawl(folder)


def with_plugin(folder, source):
    """The environment in which a module is installed as a plugin."""
    (folder / "acme.py").write_text(source)
    (about := folder / "acme-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[cobnut]\nacme = acme\n")
    return {**os.environ, "PYTHONPATH": str(folder)}


@pytest.mark.parametrize("hook", HOOK_NAMES)
def test_every_hook_is_documented(hook):
    assert f"\n| `{hook}` |" in (ROOT / PAGE).read_text(encoding="utf-8")


def test_the_example_package_installs_and_runs(site, tmp_path):
    source = shutil.copytree(ROOT / "examples/cobnut-subtitles", tmp_path / "source")  # A build leaves files in it.
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "lib", source], check=True)
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "lib")}
    site.page("/", "home", ["talk.en.vtt", "talk.fr.vtt"])
    site.serve("/talk.en.vtt", TALK, content_type="text/vtt")

    crawl = crawled(tmp_path / "crawl", [site.url()], {"plugin.subtitles.languages": "en, de"}, env)
    active = json.loads(cobnut("plugins", "--json", env=env, cwd=tmp_path).stdout)

    [talk] = crawl.sql("SELECT title, text FROM documents WHERE content_type = 'text/vtt'")
    assert (talk["title"], talk["text"].strip()) == ("The talk", "Nuts & filberts")
    assert found(crawl, "filberts") == {"/talk.en.vtt"}
    assert "another language" in refused(crawl)["/talk.fr.vtt"]
    assert list(active) == HOOK_NAMES
    assert active["parsers"][0] == {"plugin": "subtitles", "package": "cobnut-subtitles 1.0", "provides": ["text/vtt"]}


def test_the_pages_examples_make_a_working_plugin(site, tmp_path):
    env = with_plugin(tmp_path, "\n".join(blocks(PAGE, "python")))
    site.page("/", "home", ["a?print=1", "drafts/b", "bundle"])
    site.page("/a", "Internal use only: walnuts")
    site.serve(
        "/bundle", json.dumps({"c.txt": base64.b64encode(b"almonds").decode()}), content_type="application/x-bundle"
    )

    crawl = crawled(tmp_path / "crawl", [site.url(), "note://team/rota"], {}, env)

    assert pages(crawl, "score") == {"/": 1, "/a": 0.5, "/bundle": 0.5, "/rota": 1}
    assert refused(crawl) == {"/drafts/b": "a draft"}
    assert [found(crawl, word) for word in ("walnuts", "almonds", "hazels")] == [set(), {"/bundle::c.txt"}, {"/rota"}]


def test_a_plugin_with_a_misspelt_hook_is_named(tmp_path):
    env = with_plugin(tmp_path, "from cobnut.pipeline.hooks import hookimpl\n@hookimpl\ndef url_filter(): ...")

    [line] = cobnut("plugins", env=env, cwd=tmp_path, check=False).stderr.splitlines()

    assert "The plugin acme" in line
    assert "url_filter" in line
